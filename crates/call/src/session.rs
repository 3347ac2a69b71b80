//! Starting a worker for one call or a batch, in the supervisor.

use std::fs::File;

use clinit_launch::{Containment, VmSettings};
use clinit_sandbox::{Notice, Printing, StartError, Worker};
use serde_json::json;
use serde_json::value::RawValue;

use crate::protocol::{Job, Reply};
use crate::worker::CALL_WORKER;
use crate::{Batch, CallError, Target};

/// A result that has been checked to be one JSON value. It is not taken apart, which could take much memory.
pub type JsonOutcome = Result<Box<RawValue>, CallError>;

/// What to call, and on what VM. What the code prints goes to this process's standard error.
pub struct Calls {
    pub settings: VmSettings,
    pub containment: Containment,
    pub target: Target,
    /// Whether the app's own `Application` and its providers start before the first call.
    pub starts_app: bool,
}

impl Calls {
    /// Makes one call, and gives its result as text, or `None` for `void`.
    pub fn once_for_text(
        self,
        arguments: &[String],
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Result<Option<String>, CallError>, StartError> {
        Ok(self.once(arguments, Printing::BesideText, notify)?.into_text())
    }

    pub fn once_for_json(
        self,
        arguments: &[String],
        notify: &mut dyn FnMut(Notice),
    ) -> Result<JsonOutcome, StartError> {
        Ok(self.once(arguments, Printing::BesideJson, notify)?.into_json())
    }

    /// Starts a batch whose requests are the lines of `input`.
    pub fn batch(self, input: File, notify: &mut dyn FnMut(Notice)) -> Result<Batch, StartError> {
        let worker = self.start(Printing::BesideJson, notify)?;
        Ok(Batch::new(worker, input, self.containment.timeout, self.writes_trace()))
    }

    fn once(
        &self,
        arguments: &[String],
        printing: Printing,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Reply<Box<RawValue>>, StartError> {
        let mut worker = self.start(printing, notify)?;
        worker.send(json!(arguments).to_string().as_bytes());
        worker.start_clock(self.containment.timeout);
        let reply = worker.next_reply().unwrap_or_else(|ending| Reply::Failed(ending.into()));
        if self.writes_trace() {
            worker.let_finish();
        }
        Ok(reply)
    }

    fn start(&self, printing: Printing, notify: &mut dyn FnMut(Notice)) -> Result<Worker, StartError> {
        let wants_text = printing == Printing::BesideText;
        let job = Job {
            settings: self.settings.clone(),
            target: self.target.clone(),
            starts_app: self.starts_app,
            wants_text,
        };
        self.containment.start(&CALL_WORKER, &self.settings, &job, printing, notify)
    }

    /// If so, the worker has work to do after its last reply.
    fn writes_trace(&self) -> bool {
        self.settings.java.trace.is_some()
    }
}
