//! From options to a running program, on the JVM or on Android.
//!
//! | To | Use |
//! |---|---|
//! | start a VM in this process | [`Startup`] |
//! | start one in a contained worker | [`Containment::start`], and in the worker [`start_confined`] |
//! | compile a program for later runs | [`Workshop`] |
//! | install and start an app there | [`AppLaunch`] |
#![cfg(target_os = "linux")]

mod ahead;
mod app;
mod compilation;
mod confined;
mod containment;
mod question;
mod startup;

pub use ahead::{Linked, Workshop};
pub use app::{AppEnd, AppLaunch};
pub use compilation::Compilation;
pub use confined::start_confined;
pub use containment::{Containment, VmSettings};
pub use question::Question;
pub use startup::Startup;
