//! Predicts the linkage errors that a run would throw, without running anything.
//!
//! A check is five steps, and each uses only those before it. [`Codebase::check`] runs the last four.
//!
//! | Step | Module | Gives |
//! |---|---|---|
//! | Unpack the inputs and put them on their loaders' paths | `read` | a [`Codebase`] |
//! | Link every class and resolve every reference | `link` | the call graph, and each site that fails |
//! | Find the entry points, and what can run from them | `reach` | the levels at which each method runs |
//! | Decide how much each site matters | `judge` | a verdict |
//! | Make one finding of each root cause | `report` | a [`Report`] |
//!
//! `code` reads one method's bytecode for any of them. `explain` answers `clinit which` from their results.

mod code;
mod error;
mod explain;
mod judge;
mod limits;
mod link;
mod progress;
mod reach;
mod read;
mod report;
mod severity;

pub use clinit_loaders::readable;
pub use clinit_platform::{Levels, ModuleOptions};
pub use error::{Error, Result};
pub use explain::{Candidate, Crash, Diagnosis, Outcome, Resolution, Step};
pub use link::{EarlyClass, EarlyLibrary, INSTALLER_CLASS, LOADED_EARLY, StartUp};
pub use progress::Progress;
pub use read::{APP, Codebase, GraphSpec, Input, LoaderSpec, Options};
pub use report::{Baseline, Dependencies, Finding, IgnoreRule, Mapping, Report, Unchecked, Use};
pub use severity::{Excuse, Severity};
