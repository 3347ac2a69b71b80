//! What a check finds.

use clinit_loaders::{CopyId, LoaderGraph, class_symbol, thrown_text};
use clinit_platform::Levels;
use serde::{Serialize, Serializer};

use crate::{Excuse, Severity};

/// The result of a check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many class definitions the inputs hold.
    pub classes: usize,
    /// The API levels that were checked, on Android.
    #[serde(serialize_with = "bounds", skip_serializing_if = "Option::is_none")]
    pub api: Option<Levels>,
    /// The JDK's feature release, on the JVM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jdk: Option<u16>,
    /// The classes that the manifests name for a launcher to start.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub main_classes: Vec<String>,
    pub unchecked: Vec<Unchecked>,
    /// One for each root cause: the most severe first, and among errors the likeliest to be thrown.
    pub findings: Vec<Finding>,
    /// How many findings a baseline or an ignore rule has taken away.
    pub suppressed: usize,
}

/// One root cause, with all its uses.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub severity: Severity,
    /// The exception's class, such as `java.lang.NoSuchMethodError`. A hazard that throws nothing by itself is a
    /// `duplicate-class`, a `duplicate-entry`, a `split-package`, a `missing-abi`, a `missing-provider`, a
    /// `removed-api`, an `init-cycle` or an `init-deadlock`.
    pub error: String,
    /// The class or member at fault, in smali form: `Lp/C;`, `Lp/C;->m(I)V` or `Lp/C;->f:I`. A type that
    /// reflection does not give is left out, as in `Lp/C;->m(I)` and `Lp/C;->f`.
    pub symbol: String,
    /// The text that a run throws, on Android at the highest level affected.
    pub message: String,
    /// The levels affected, on Android.
    #[serde(serialize_with = "bounds", skip_serializing_if = "Option::is_none")]
    pub api: Option<Levels>,
    /// The two libraries whose versions disagree: the one that needs the symbol, and the one that should have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict: Option<[String; 2]>,
    /// The most severe first.
    pub uses: Vec<Use>,
    /// For an error, the methods from an entry point to the first use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<String>,
    /// Which copy won, what comes near to the symbol, and the like.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

/// A place that needs a symbol.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Use {
    /// A method in smali form, or a class if it is the declaration that needs the symbol.
    pub method: String,
    /// The input that holds it, as typed, with `!` before an entry of an archive.
    pub location: String,
    pub line: Option<u32>,
    /// The source file's name, as the class states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub severity: Severity,
    /// Why the use is less than an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excuse: Option<Excuse>,
    /// The exception's class and its text, if they are not the finding's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<String>,
    /// Each instruction that the use stands for.
    #[serde(skip)]
    pub(super) positions: Vec<Position>,
}

/// An instruction as a stack trace gives it, which is what a mapping translates: by its line, or in dex code that has no
/// lines, by its offset.
#[derive(Clone, Debug)]
pub(super) struct Position {
    pub at: u32,
    /// If the instruction calls an outline: that method, and the position of the fault in it.
    pub in_outline: Option<(String, u32)>,
}

/// Something that could not be judged.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unchecked {
    /// A symbol in smali form, or a file.
    pub what: String,
    pub reason: String,
    #[serde(serialize_with = "bounds", skip_serializing_if = "Option::is_none")]
    pub api: Option<Levels>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Use>,
}

impl Report {
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }
}

impl Finding {
    /// Whether this is Dalvik's refusal to let a pre-verified class use one from another dex file.
    #[doc(hidden)]
    pub fn is_preverified(&self) -> bool {
        self.message.starts_with("Class ref in pre-verified class")
    }

    /// The exception as a stack trace's first line has it.
    pub fn thrown(&self) -> String {
        thrown_text(&self.error, &self.message)
    }
}

impl Use {
    /// A use by the declaration of a class.
    pub(super) fn by_class(loaders: &LoaderGraph, copy: CopyId, severity: Severity) -> Use {
        Use {
            method: class_symbol(loaders.name(copy)),
            location: loaders.element(copy).location.to_string(),
            line: None,
            file: loaders.def(copy).and_then(|def| def.source_file()).map(str::to_owned),
            severity,
            excuse: None,
            throws: None,
            positions: Vec::new(),
        }
    }
}

impl Unchecked {
    pub(crate) fn new(what: impl Into<String>, reason: impl Into<String>) -> Unchecked {
        Unchecked { what: what.into(), reason: reason.into(), api: None, uses: Vec::new() }
    }
}

fn bounds<S: Serializer>(levels: &Option<Levels>, serializer: S) -> Result<S::Ok, S::Error> {
    levels.map(|levels| [levels.lowest(), levels.highest()]).serialize(serializer)
}
