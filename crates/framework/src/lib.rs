//! The Android classes that clinit provides.
