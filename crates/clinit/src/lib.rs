//! A class-loading runtime and link checker for Java and Android.

#[cfg(target_os = "linux")]
mod call;
#[doc(hidden)]
pub mod cli;

#[cfg(target_os = "linux")]
pub use call::{Call, CallError};
