//! Android's start-up and natives.
