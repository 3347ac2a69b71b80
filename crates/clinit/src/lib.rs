//! A class-loading runtime and link checker for Java and Android.

#[doc(hidden)]
pub mod cli;
