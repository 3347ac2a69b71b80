//! From a JDK's folder to an exit status.

mod boot;
mod exit;
pub mod launcher;
pub mod locale;
mod per_run;
pub mod properties;
pub mod redo;
mod rehearsal;
mod snapshot;
mod trace;

pub use self::boot::{BootError, Setup, boot, initialize_all, on_vm_stack, start_main_thread, tune_malloc};
pub use self::exit::{at_halt, describe, halt, run_to_exit};
pub use self::launcher::{Main, invoke_main, launch, print_version};
pub use self::per_run::{Started, prepare_run, run_options};
pub use self::rehearsal::rehearse;
