//! What a command has to say against its result.

use std::fmt;
use std::str::FromStr;

use clinit_check::Levels;
use serde::{Serialize, Serializer};

/// A warning, or a reason for a refusal.
#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    /// The classes, files or calls concerned, one a line.
    pub details: Vec<String>,
    pub remedy: String,
    /// The devices that it concerns.
    #[serde(skip)]
    pub levels: Levels,
}

/// A cause that may lie behind others comes before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    Manifest,
    Obfuscation,
    Resources,
    NativeLibraries,
    LoadedEarly,
    StaleCode,
    Preverified,
    Linkage,
    Unchecked,
    Unproven,
    Installer,
    MainDex,
}

impl ProblemKind {
    /// The kinds for which a patch is refused, unless the user accepts them.
    pub const REFUSALS: [ProblemKind; 9] = {
        use ProblemKind::*;
        [Manifest, Obfuscation, Resources, NativeLibraries, LoadedEarly, StaleCode, Preverified, Linkage, Unchecked]
    };

    pub fn name(self) -> &'static str {
        match self {
            ProblemKind::Manifest => "manifest",
            ProblemKind::Obfuscation => "obfuscation",
            ProblemKind::Resources => "resources",
            ProblemKind::NativeLibraries => "native-libraries",
            ProblemKind::LoadedEarly => "loaded-early",
            ProblemKind::StaleCode => "stale-code",
            ProblemKind::Preverified => "preverified",
            ProblemKind::Linkage => "linkage",
            ProblemKind::Unchecked => "unchecked",
            ProblemKind::Unproven => "unproven",
            ProblemKind::Installer => "installer",
            ProblemKind::MainDex => "main-dex",
        }
    }
}

impl FromStr for ProblemKind {
    type Err = String;

    fn from_str(name: &str) -> Result<ProblemKind, String> {
        let mut kinds = ProblemKind::REFUSALS.into_iter();
        kinds.find(|kind| kind.name() == name).ok_or_else(|| format!("{name} is no kind of refusal"))
    }
}

impl fmt::Display for ProblemKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for ProblemKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>, remedy: impl Into<String>) -> Problem {
        Problem { kind, message: message.into(), details: Vec::new(), remedy: remedy.into(), levels: Levels::ALL }
    }

    pub(crate) fn at(self, levels: Levels) -> Problem {
        Problem { levels, ..self }
    }

    /// The problem, if there is anything that it concerns.
    pub fn about(self, details: impl IntoIterator<Item = String>) -> Option<Problem> {
        Some(Problem { details: details.into_iter().collect(), ..self }).filter(|problem| !problem.details.is_empty())
    }
}
