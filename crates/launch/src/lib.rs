//! From options to a running program, on the JVM or on Android.
#![cfg(target_os = "linux")]

mod startup;

pub use startup::Startup;
