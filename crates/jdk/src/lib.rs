//! The JDK's start-up and natives.
