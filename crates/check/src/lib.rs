//! Predicts the linkage errors that a run would throw, without running anything.
//!
//! | Step | Module |
//! |---|---|
//! | Describe the loaders, and unpack and read their inputs | `graph`, `input`, `program` |
//! | Supply the platform's classes | `library`, `api` |
//! | Stand in for the VM as the linker's host, at each API level | `link` |
//! | Link every class and resolve every reference | `scan`, `code` |
//! | Learn what can run, at which levels, under which handlers | `reach` |
//! | Make one finding of each root cause | `report`, `hazards`, `startup`, `explain` |

pub mod api;
mod code;
mod error;
mod explain;
mod graph;
mod hazards;
mod input;
mod levels;
mod library;
mod limits;
mod link;
mod program;
mod progress;
mod reach;
mod report;
mod scan;
mod startup;

pub use error::{Error, Result};
pub use explain::{Candidate, Crash, Diagnosis, Outcome, Resolution, Step, readable};
pub use graph::{APP, Graph, Loader};
pub use input::Input;
pub use levels::Levels;
pub use program::{Options, Program};
pub use progress::Progress;
pub use report::{Baseline, Excuse, Finding, IgnoreRule, Mapping, Report, Severity, Unchecked, Use};
pub use startup::EarlyClass;
