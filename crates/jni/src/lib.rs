//! JNI, for libraries built for the host.
//!
//! Native code runs without the VM lock, and each JNI function takes it again. Objects never move, so a local
//! reference is the object itself, kept alive by its thread's roots.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod abi;
mod foreign;
mod interface;
mod jdk_libraries;
mod library;

pub use self::foreign::{NO_HANDLE, register_foreign_linker};
pub use self::interface::ThreadHooks;
pub use self::jdk_libraries::JdkLibraries;
pub use self::library::{Libraries, LoadFailure};
