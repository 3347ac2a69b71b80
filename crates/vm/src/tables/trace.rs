//! The record that `--trace` keeps: a span of time for each class's loading, verification and initialisation.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::ThreadId;
use crate::limits::MAX_TRACE_SPANS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Load,
    Verify,
    Initialize,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub phase: Phase,
    pub class: String,
    /// The defining loader, or if nothing was defined, the one that was asked.
    pub loader: String,
    /// `None` if nothing was defined.
    pub source: Option<String>,
    pub trigger: String,
    /// The class of what was thrown.
    pub error: Option<String>,
    pub thread: String,
    /// Since the trace began.
    pub start: Duration,
    pub end: Duration,
}

#[derive(Debug)]
pub struct Trace {
    pub spans: Vec<(ThreadId, Span)>,
    /// How many spans there was no room for.
    pub omitted: usize,
    pub(crate) began: Instant,
    /// For each thread, the spans that it is in, each with the depth of the stack at its start.
    pub(crate) open: FxHashMap<ThreadId, Vec<(Span, usize)>>,
}

impl Phase {
    pub fn verb(self) -> &'static str {
        match self {
            Phase::Load => "load",
            Phase::Verify => "verify",
            Phase::Initialize => "initialize",
        }
    }
}

impl Trace {
    pub(crate) fn close(&mut self, thread: ThreadId, span: Span) {
        if self.spans.len() < MAX_TRACE_SPANS {
            self.spans.push((thread, Span { end: self.began.elapsed(), ..span }));
        } else {
            self.omitted += 1;
        }
    }
}
