//! Making the calls and reporting each one, on the VM's thread.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use clinit_call::{CallError, Caller, Exception, Json, Request, Returned};
use clinit_vm::Thread;
use serde::{Deserialize, Serialize};

use super::streams::{Results, without_controls};
use super::supervisor::Clock;
use crate::cli::terminal;

/// The length of one request of a batch.
const MAX_LINE: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Text,
    Json,
    Batch,
}

pub struct Session {
    pub caller: Caller,
    /// The one call to make, or the defaults of a batch's.
    pub request: Request,
    pub mode: Mode,
}

/// A request of a batch.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    id: Option<Json>,
    method: Option<String>,
    #[serde(default)]
    args: Vec<Json>,
    new: Option<Vec<Json>>,
}

#[derive(Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Json>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    Result(Json),
    Exception(Exception),
    Error(String),
}

type Outcome = Result<Returned, CallError>;

impl Session {
    /// Gives the exit status.
    pub fn serve(
        mut self,
        t: &mut Thread,
        requests: Option<File>,
        results: &Results,
        clock: &Clock,
    ) -> io::Result<i32> {
        if let Some(requests) = requests {
            return self.serve_batch(t, BufReader::new(requests), results, clock);
        }
        let outcome = clock.time(None, || self.caller.call(t, &self.request));
        let status = status_of(&outcome);
        match outcome {
            Err(CallError::Request(reason)) => terminal::error(reason),
            outcome if self.mode == Mode::Json => results.json(&Reply { id: None, body: body_of(outcome) })?,
            Ok(Returned { text, .. }) => text.iter().try_for_each(|text| results.text(text))?,
            Err(CallError::Threw(exception)) => {
                io::stderr().write_all(without_controls(&exception.trace).as_bytes())?;
                if exception.trace.contains("Operation not permitted") {
                    terminal::note(
                        "the sandbox may have refused this; see the --allow options in `clinit call --help`",
                    );
                }
            }
            Err(CallError::Exited) => {}
        }
        Ok(status)
    }

    fn serve_batch(
        &mut self,
        t: &mut Thread,
        mut requests: BufReader<File>,
        results: &Results,
        clock: &Clock,
    ) -> io::Result<i32> {
        let (mut status, mut bytes) = (0, Vec::new());
        for number in 1_u64.. {
            bytes.clear();
            // The code's own threads run while we wait.
            let length = t.blocking(|| requests.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes))?;
            match length as u64 {
                0 => break,
                MAX_LINE => return Err(io::Error::other(format!("line {number} is over {} MiB", MAX_LINE >> 20))),
                _ => {}
            }
            let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            if text.is_empty() {
                continue;
            }
            let (id, outcome) = match self.read(text) {
                Ok((id, request)) => (id.clone(), clock.time(id, || self.caller.call(t, &request))),
                Err(why) => (None, Err(CallError::Request(format!("line {number}: {why}")))),
            };
            status = status.max(status_of(&outcome));
            results.json(&Reply { id, body: body_of(outcome) })?;
        }
        Ok(status)
    }

    fn read(&self, text: &[u8]) -> Result<(Option<Json>, Request), String> {
        let line = match text[0] {
            b'[' => serde_json::from_slice(text).map(|args| Line { args, ..Line::default() }),
            _ => serde_json::from_slice(text),
        };
        let Line { id, method, args, new } = line.map_err(|error| error.to_string().replace(" line 1 ", " "))?;
        let method = method.unwrap_or_else(|| self.request.method.clone());
        if method.is_empty() {
            return Err("no method is named, here or on the command line".into());
        }
        let constructor_arguments = new.unwrap_or_else(|| self.request.constructor_arguments.clone());
        Ok((id, Request { method, arguments: args, constructor_arguments }))
    }
}

fn status_of(outcome: &Outcome) -> i32 {
    match outcome {
        Ok(_) => 0,
        Err(CallError::Threw(_) | CallError::Exited) => 1,
        Err(CallError::Request(_)) => 2,
    }
}

fn body_of(outcome: Outcome) -> Body {
    match outcome {
        Ok(returned) => Body::Result(returned.json),
        Err(CallError::Threw(exception)) => Body::Exception(exception),
        Err(CallError::Request(reason)) => Body::Error(reason),
        Err(CallError::Exited) => Body::Error("the code exited".into()),
    }
}
