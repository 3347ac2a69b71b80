//! Running untrusted code in a contained worker process, under a supervisor that trusts nothing the worker sends.
//!
//! The worker is another process, since `Unsafe` lets Java code get round any check inside a VM. It is the running
//! program started again, and turns into a worker before that program's `main` begins (see [`worker_role!`]). So it
//! shares no memory and no lock with its host.
//!
//! | Step | The supervisor, which holds a [`Worker`] | The worker, which holds a [`Supervisor`] |
//! |---|---|---|
//! | Start | Sends the policy and the job | Closes inherited descriptors, and filters its system calls |
//! | Set up | Passes on notices | Reads the input and fills caches, but runs none of the input's code |
//! | Confine | Narrows what it will change for the worker | Gives up the files that only setting up needed |
//! | Run | Sends requests, escapes output, keeps the clock and the caps | Runs the code, and replies |
//!
//! Landlock decides which files the worker can use, and seccomp which system calls. Seccomp hands a few calls to the
//! supervisor, which decides what neither can.
#![cfg(target_os = "linux")]

pub mod limits;
mod policy;
mod protocol;
mod supervisor;
mod worker;

pub use policy::{Caps, Files, Footprint, Policy};
pub use protocol::Notice;
pub use supervisor::{Ending, Plan, Printing, StartError, Worker, escape_controls};
pub use worker::{Role, Supervisor};
