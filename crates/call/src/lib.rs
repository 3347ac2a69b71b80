//! Calling methods of a class path in a contained worker, with arguments and results in text or JSON.
//!
//! [`Calls`] says what to call. `session` and `batch` run in the supervisor, and `worker` and `caller` in the worker.
#![cfg(target_os = "linux")]

mod batch;
mod caller;
pub mod limits;
mod protocol;
mod session;
mod worker;

pub use batch::Batch;
pub use protocol::{CallError, Exception, Target};
pub use session::{Calls, JsonOutcome};
