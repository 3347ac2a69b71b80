//! The answer of `clinit which`.

use serde::Serialize;

/// The answer to the question which copy of a class wins.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Resolution {
    /// The class's name, with dots.
    pub class: String,
    /// The loader that was asked.
    pub from: String,
    /// The loader that defines the class: `boot`, `platform` or one of the graph's. `None` if no copy loads.
    pub loader: Option<String>,
    /// Where the winner is.
    pub location: Option<String>,
    /// Why the winner won, or why there is none.
    pub reason: String,
    /// The exception, with its text, if the class fails to load or to link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Every copy, whether or not the walk comes to it.
    pub copies: Vec<Candidate>,
    pub walk: Step,
}

/// One copy of a class.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    pub loader: String,
    pub location: String,
    pub outcome: Outcome,
    /// Whether its members or its code differ from the winner's, or without a winner, from the first copy's.
    pub differs: bool,
}

/// A loader, with what it asks and searches in order; or a place that is searched, with its outcome.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// There is no copy here.
    Absent,
    Wins,
    /// The walk ends before this copy.
    Hidden,
    /// The walk comes to this copy, but it cannot be loaded.
    Fails,
    /// The loader that was asked never looks here.
    Unseen,
}
