//! Printing the outcomes of calls. All that comes from the worker is text that must not drive a terminal.

use std::io::{self, IsTerminal, Write};

use clinit_call::{CallError, Exception};
use clinit_sandbox::escape_controls;
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::cli::sandbox::{self, describe_ending};
use crate::cli::terminal::{self, Versioned};

#[derive(Serialize)]
struct Reply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Json>,
    #[serde(flatten)]
    body: Body<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Body<'a> {
    Result(&'a RawValue),
    Exception(Exception),
    Error(String),
}

/// Replies in JSON that are waiting to be printed.
#[derive(Default)]
pub struct Replies {
    lines: Vec<u8>,
    /// Why the worker can make no more calls, if it cannot.
    end: Option<String>,
    /// The highest exit status of the calls so far.
    pub status: u8,
}

impl Replies {
    pub fn add(&mut self, id: Option<Json>, outcome: Result<&RawValue, CallError>) {
        self.status = self.status.max(outcome.as_ref().map_or_else(status_of, |_| 0));
        let body = match outcome {
            Ok(result) => Body::Result(result),
            Err(CallError::Threw(exception)) => Body::Exception(exception),
            Err(error) => {
                self.end = error.is_final().then(|| describe(&error));
                Body::Error(describe(&error))
            }
        };
        serde_json::to_writer(&mut self.lines, &Versioned::new(Reply { id, body })).expect("a reply is plain data");
        self.lines.push(b'\n');
    }

    /// Gives `false` if the reader has gone.
    pub fn print(&mut self) -> io::Result<bool> {
        self.end.take().iter().for_each(terminal::error);
        let is_plain = self.lines.iter().all(|byte| matches!(byte, b'\n' | b' '..=b'~'));
        if !is_plain {
            self.lines = terminal::escape_json(&String::from_utf8_lossy(&self.lines)).into_bytes();
        }
        let is_read = print(&self.lines);
        self.lines.clear();
        is_read
    }
}

/// Prints the outcome of one call as text, and gives the exit status.
pub fn print_text(outcome: Result<Option<String>, CallError>) -> io::Result<u8> {
    match &outcome {
        // A pipe gets the result as it is.
        Ok(Some(text)) if !io::stdout().is_terminal() => drop(print(format!("{text}\n").as_bytes())?),
        Ok(Some(text)) => drop(print((escape_controls(text.as_bytes()) + "\n").as_bytes())?),
        Ok(None) => {}
        Err(CallError::Threw(exception)) => {
            // If standard error is closed there is nobody left to tell.
            let _ = writeln!(io::stderr(), "{}", escape_controls(exception.trace.trim_end().as_bytes()));
            if sandbox::may_have_refused(&exception.trace) {
                terminal::note("the sandbox may have refused this; see the --allow options in `clinit call --help`");
            }
        }
        Err(error) => terminal::error(describe(error)),
    }
    Ok(outcome.as_ref().map_or_else(status_of, |_| 0))
}

/// Gives `false` if the reader has gone, which is no failure.
fn print(bytes: &[u8]) -> io::Result<bool> {
    match io::stdout().write_all(bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

fn status_of(error: &CallError) -> u8 {
    match error {
        CallError::Threw(_) | CallError::Exited(_) => 1,
        CallError::Refused(_) => 2,
        CallError::Stopped(ending) => sandbox::status_of(ending),
    }
}

fn describe(error: &CallError) -> String {
    match error {
        CallError::Refused(reason) => reason.clone(),
        CallError::Threw(exception) => exception.trace.clone(),
        CallError::Exited(status) => format!("the code exited with status {status}"),
        CallError::Stopped(ending) => describe_ending("the call", ending),
    }
}
