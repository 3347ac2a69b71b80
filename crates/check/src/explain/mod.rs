//! What `clinit which` says: which copy of a class wins, and what lies behind a crash.

mod crash;
mod resolution;
mod which;

pub use self::crash::{Crash, Diagnosis};
pub use self::resolution::{Candidate, Outcome, Resolution, Step};
