//! What the supervisor of some calls and its worker tell each other.

use clinit_launch::VmSettings;
use clinit_sandbox::Ending;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// What a worker is started with.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub settings: VmSettings,
    pub target: Target,
    pub starts_app: bool,
    /// Whether results are wanted as text rather than as JSON.
    pub wants_text: bool,
}

/// What to call, unless a request says otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Target {
    /// `p.Class.method`, `p.Class.method(int,byte[])` or `Lp/Class;->method(I[B)V`. In `p.Class(int).method`, the
    /// types choose among the receiver's constructors.
    pub method: String,
    /// For an instance method, the arguments of the receiver's constructor.
    pub constructor_arguments: Vec<Json>,
}

/// The worker's answer to one request. A request is a line of a batch, as the user wrote it.
#[derive(Serialize, Deserialize)]
pub enum Reply<J> {
    Json(J),
    /// `None` for `void`.
    Text(Option<String>),
    /// The line is not a request, for this reason.
    Unreadable(String),
    Failed(CallError),
}

/// Why a call has no result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallError {
    /// There is no such method, or the arguments do not fit it.
    Refused(String),
    Threw(Exception),
    /// The code has ended the VM, with this status.
    Exited(i32),
    /// The supervisor has lost or killed the worker. A worker cannot claim this.
    #[serde(skip)]
    Stopped(Ending),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exception {
    pub class: String,
    pub message: Option<String>,
    /// As `printStackTrace` gives it.
    pub trace: String,
}

impl CallError {
    /// Whether the worker can make no more calls.
    pub fn is_final(&self) -> bool {
        matches!(self, CallError::Exited(_) | CallError::Stopped(_))
    }
}

impl From<Ending> for CallError {
    fn from(ending: Ending) -> CallError {
        CallError::Stopped(ending)
    }
}

impl<J> Reply<J> {
    pub fn into_json(self) -> Result<J, CallError> {
        match self {
            Reply::Json(json) => Ok(json),
            other => Err(other.into_error()),
        }
    }

    pub fn into_text(self) -> Result<Option<String>, CallError> {
        match self {
            Reply::Text(text) => Ok(text),
            other => Err(other.into_error()),
        }
    }

    /// For a reply that is not the kind of result that was asked for.
    fn into_error(self) -> CallError {
        match self {
            Reply::Failed(error) => error,
            Reply::Unreadable(reason) => CallError::Refused(reason),
            Reply::Json(_) | Reply::Text(_) => Ending::Garbled.into(),
        }
    }
}
