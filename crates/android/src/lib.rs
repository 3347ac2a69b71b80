//! Android on top of the JDK: the natives of the classes in `java/`, ART's own search of loaders, and start-up.
//!
//! No Android class is loaded until the JDK has booted, so one snapshot serves every API level.
//!
//! | To | Call |
//! |---|---|
//! | start a VM | [`Startup`] |
//! | run a main class | [`run_main`] |
//! | start an installed app | [`launch_app`] |
//! | call one method | [`call::Caller`] |
#![cfg(target_os = "linux")]

mod app;
pub mod call;
mod chain;
mod dex_files;
mod extension;
mod failures;
mod gaps;
mod libraries;
mod lookup;
mod members;
mod replaced;
mod start;
mod startup;
mod system;
mod verify;

pub use app::{Launch, launch_app};
pub use gaps::explain_gap;
pub use libraries::refuse_native_code;
pub use start::run_main;
pub use startup::Startup;
