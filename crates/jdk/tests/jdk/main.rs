//! Boots each JDK that the tests know of.
#![cfg(target_os = "linux")]

mod natives;
