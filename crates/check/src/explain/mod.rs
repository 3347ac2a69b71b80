//! Saying why: the advice under a finding, which copy of a class wins, and what lies behind a crash.

mod advice;
mod crash;
mod names;
mod which;

pub(crate) use self::advice::Adviser;
pub use self::crash::{Crash, Diagnosis};
pub(crate) use self::names::Smali;
pub use self::names::readable;
pub use self::which::{Candidate, Outcome, Resolution, Step};
