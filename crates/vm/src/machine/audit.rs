//! The state of an audit, in which the interpreter checks each op before it runs it. See `interpreter/audit.rs`.

/// An audit that is under way.
pub(crate) struct Audit {
    pub ops_left: u32,
    pub stopped: Option<AuditStop>,
}

/// Why an audit has ended the code early.
#[derive(Debug, PartialEq, Eq)]
pub enum AuditStop {
    OutOfOps,
    /// The next op would have broken type safety, in this way.
    Violation(String),
}
