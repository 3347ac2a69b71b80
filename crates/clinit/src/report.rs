//! What a check finds.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use anstream::adapter::strip_str;

use crate::{Baseline, Error, Mapping, cli};

/// The result of a check. It displays as `clinit check` prints it.
#[derive(Clone, Debug)]
pub struct Report(pub(crate) clinit_check::Report);

impl Report {
    /// How many class definitions the inputs hold.
    pub fn classes(&self) -> usize {
        self.0.classes
    }

    /// One for each root cause, the most severe first.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding<'_>> {
        self.0.findings.iter().map(Finding)
    }

    /// Whether any finding is a [`Severity::Error`].
    pub fn has_errors(&self) -> bool {
        self.0.errors().next().is_some()
    }

    /// Each symbol or file that could not be judged, with the reason.
    pub fn unchecked(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.unchecked.iter().map(|unchecked| (&*unchecked.what, &*unchecked.reason))
    }

    /// Restores the source's names and lines. A message stays as it is thrown. Do this before a baseline is made or
    /// applied, so that the baseline lasts from build to build.
    #[must_use]
    pub fn with_mapping(mut self, mapping: &Mapping) -> Report {
        mapping.0.apply(&mut self.0);
        self
    }

    /// Leaves out what the baseline accepts.
    #[must_use]
    pub fn with_baseline(mut self, baseline: &Baseline) -> Report {
        baseline.0.apply(&mut self.0);
        self
    }

    /// How many findings a baseline has taken away.
    pub fn suppressed(&self) -> usize {
        self.0.suppressed
    }

    /// The report in SARIF 2.1.0. Source files are looked for under `source_root`, and named relative to it.
    ///
    /// # Errors
    ///
    /// If `source_root` is no folder, or has too many files to search.
    pub fn to_sarif(&self, source_root: impl AsRef<Path>) -> Result<String, Error> {
        cli::sarif::render(&self.0, source_root.as_ref()).map_err(|error| Error::new(format_args!("{error:#}")))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", strip_str(&cli::report::render(&self.0, cli::report::Detail::Brief)))
    }
}

/// How much a finding matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It is caught, or behind a test of the API level or of a class's presence.
    Note,
    /// No entry point reaches it, or it is a hazard that need not throw.
    Warning,
    /// It is reachable and unguarded.
    Error,
}

impl Severity {
    fn of(severity: clinit_check::Severity) -> Severity {
        match severity {
            clinit_check::Severity::Note => Severity::Note,
            clinit_check::Severity::Warning => Severity::Warning,
            clinit_check::Severity::Error => Severity::Error,
        }
    }
}

/// One root cause, with all its uses. It displays with its path, notes and advice.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a>(&'a clinit_check::Finding);

impl<'a> Finding<'a> {
    /// That of its most severe use.
    pub fn severity(self) -> Severity {
        Severity::of(self.0.severity)
    }

    /// The exception's class, such as `java.lang.NoSuchMethodError`, or a hazard's name, such as `duplicate-class`.
    pub fn error(self) -> &'a str {
        &self.0.error
    }

    /// The class or member at fault, in smali form: `Lp/C;`, `Lp/C;->m(I)V` or `Lp/C;->f:I`.
    pub fn symbol(self) -> &'a str {
        &self.0.symbol
    }

    /// The text that a run throws, on Android at the highest level affected.
    pub fn message(self) -> &'a str {
        &self.0.message
    }

    /// From the lowest level affected to the highest. `None` on the JVM.
    pub fn api_levels(self) -> Option<RangeInclusive<u32>> {
        self.0.api.and_then(|levels| Some(levels.lowest()?..=levels.highest()?))
    }

    /// The places that need the symbol, the most severe first.
    pub fn uses(self) -> impl ExactSizeIterator<Item = Use<'a>> {
        self.0.uses.iter().map(move |place| Use(place, self.0))
    }
}

impl fmt::Display for Finding<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", strip_str(&cli::report::render_finding(self.0, false)))
    }
}

/// A place that needs a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a>(&'a clinit_check::Use, &'a clinit_check::Finding);

impl<'a> Use<'a> {
    /// How much the fault matters here.
    pub fn severity(self) -> Severity {
        Severity::of(self.0.severity)
    }

    /// A method in smali form, or a class if it is the declaration that needs the symbol.
    pub fn method(self) -> &'a str {
        &self.0.method
    }

    /// The input that holds it, with `!` before an entry of an archive.
    pub fn location(self) -> &'a str {
        &self.0.location
    }

    /// The line in the source, if the class file or dex has kept it.
    pub fn line(self) -> Option<u32> {
        self.0.line
    }

    /// What a run throws here, as `Throwable.toString` gives it. One root cause may surface as several exceptions.
    pub fn throws(self) -> String {
        self.0.throws.clone().unwrap_or_else(|| self.1.thrown())
    }
}
