//! What a command has to say against its result.

use serde::Serialize;

/// A warning, or a reason for a refusal.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    /// The classes, files or calls concerned, one a line.
    pub details: Vec<String>,
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Linkage,
    Unchecked,
    LoadedEarly,
    Obfuscation,
    StaleCode,
    Preverified,
    Manifest,
    Resources,
    NativeLibraries,
    MainDex,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem { kind, message: message.into(), details: Vec::new(), remedy: remedy.into() }
    }

    /// The problem, if there is anything that it concerns.
    pub(crate) fn about(self, details: impl IntoIterator<Item = String>) -> Option<Problem> {
        Some(Problem { details: details.into_iter().collect(), ..self }).filter(|problem| !problem.details.is_empty())
    }
}
