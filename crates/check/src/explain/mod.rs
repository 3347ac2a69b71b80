//! What `clinit which` says: which copy of a class wins, and what lies behind a crash.

mod crash;
mod diagnosis;
mod resolution;
mod which;

pub use self::crash::Crash;
pub use self::diagnosis::Diagnosis;
pub use self::resolution::{Candidate, Outcome, Resolution, Step};
