//! The steps from a new VM to an exit status that all JDKs share. `release/` puts them together for each.

mod exit;
pub mod launcher;
mod main_thread;
mod per_run;
pub mod redo;
mod rehearsal;
pub mod reports;
mod trace;

pub use self::exit::{describe, run_to_exit};
pub use self::launcher::{Main, Stream, invoke_main, launch, print_version};
pub use self::main_thread::{initialize_all, start_main_thread};
pub use self::per_run::prepare_run;
pub use self::rehearsal::rehearse;
