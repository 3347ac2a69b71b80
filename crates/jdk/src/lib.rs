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
//! Each module uses only those below it:
//!
//! | Module | Has |
//! |---|---|
//! | `boot` | Opening a JDK, and booting it or restoring its snapshot |
//! | `runtime` | The answers to what the VM asks of a platform |
//! | `release` | What differs between JDKs, in one file or folder for each |
//! | `start` | The steps of a run that all JDKs share |
//! | `management`, `misc`, `lang`, `loading`, `stack`, `zip`, `intrinsics` | Natives, by package |
//! | `state` | What the natives keep between calls |
//!
//! Reflection, `java.lang.invoke`, JNI and system calls are crates of their own.
#![cfg(target_os = "linux")]

mod boot;
mod boot_loader;
mod intrinsics;
mod lang;
mod loading;
mod management;
mod misc;
mod null_message;
mod options;
mod properties;
mod release;
mod runtime;
mod stack;
mod start;
mod state;
mod zip;

pub use clinit_report::{Output as ReportOutput, RunReport};

pub use crate::boot::{BootError, Setup, boot, builds_of, on_vm_stack, tune_malloc};
pub use crate::loading::define::define_class;
pub use crate::options::{Agent, BootOptions, CompilerOptions, RunOptions};
pub use crate::runtime::Extension;
pub use crate::start::{
    Main, Stream, describe, invoke_main, launch, prepare_run, print_version, rehearse, run_to_exit,
};
pub use crate::state::{at_halt, extension_state, native_libraries};
