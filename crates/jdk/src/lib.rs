//! Boots the user's OpenJDK on the VM, and supplies the natives that HotSpot and the JDK's libraries would.
//!
//! A run has three steps. A snapshot is taken after the first, and a zygote forks after the second and repeats it.
//!
//! | Step | Depends on | Does |
//! |---|---|---|
//! | [`boot`] | the JDK and [`BootOptions`] | `System.initPhase1` to `3`, on one thread |
//! | [`prepare_run`] | the process and [`RunOptions`] | sets properties, and redoes the statics that hold on to them |
//! | [`run_to_exit`] | the program | lets threads start, runs it, and shuts down as `java` does |
//!
//! What differs between JDKs is in `release/`, one file for each.
#![cfg(target_os = "linux")]

mod agent;
mod app_loader;
mod boot_loader;
mod intrinsics;
mod invoke;
pub mod jni;
mod lang;
mod management;
pub mod mirror;
mod misc;
mod null_message;
mod options;
mod os;
pub mod reflect;
mod release;
mod runtime;
mod stack;
mod start;

pub use crate::agent::Agent;
pub use crate::lang::define::define_class;
pub use crate::options::{BootOptions, RunOptions};
use crate::release::release;
pub use crate::runtime::{Extension, JdkRuntime};
pub use crate::stack::callers;
pub use crate::start::{
    BootError, Main, Setup, at_halt, boot, describe, invoke_main, launch, on_vm_stack, prepare_run, print_version,
    rehearse, run_to_exit, tune_malloc,
};
