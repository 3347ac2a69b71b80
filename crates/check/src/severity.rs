//! How much a fault matters, and why it may matter less.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is caught, or behind a test of the API level or of a class's presence.
    Note,
    /// No entry point reaches it, or it is a hazard that need not throw.
    Warning,
    /// It is reachable and unguarded.
    Error,
}

/// Why a use of something that fails is less than an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Excuse {
    Caught,
    Guarded,
    Unreachable,
    /// A dependency needs a library that is wholly absent, on only some of its paths.
    Optional,
    /// It is in a dependency, and a run gets there only by many branches, or through code that expects it to fail.
    Unlikely,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}
