//! Questioning inputs that have been read.

use std::fmt;

use anstream::adapter::strip_str;

use crate::{Report, cli};

/// A [`Graph`](crate::Graph) whose inputs have been read. Threads may share it.
#[derive(Debug)]
pub struct Program(pub(crate) clinit_check::Codebase);

impl Program {
    /// Finds the linkage errors that a run would throw. It runs no code, and uses every core.
    ///
    /// If the classes together are past one of clinit's limits, the report has just one error, named `too-complex`.
    pub fn check(&self) -> Report {
        Report(self.0.check_or_report_limit())
    }

    /// Says which copy of `class`, such as `com.example.Api`, the loader called `from` gives. On Android it answers
    /// for the highest level.
    ///
    /// # Errors
    ///
    /// If there is no such loader. That no copy loads is an answer, not an error.
    pub fn which(&self, class: &str, from: &str) -> Result<Resolution, Error> {
        self.0.which(class, Some(from)).map(Resolution).map_err(Error::new)
    }
}

/// Which copy of a class wins. It displays as `clinit which` prints it.
#[derive(Clone, Debug)]
pub struct Resolution(clinit_check::Resolution);

impl Resolution {
    /// The loader that defines the class: `boot`, `platform` or one of the graph's. `None` if no copy loads.
    pub fn loader(&self) -> Option<&str> {
        self.0.loader.as_deref()
    }

    /// The input that holds the winner, with `!` before an entry of an archive. `None` if no copy loads.
    pub fn location(&self) -> Option<&str> {
        self.0.location.as_deref()
    }

    /// Why the winner won or why there is none, for people to read.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", strip_str(&cli::walk::render(&self.0)))
    }
}

/// An input or a setting that cannot be used. The message names it and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Error {
        Error(cause.to_string())
    }
}
