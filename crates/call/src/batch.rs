//! Passing the requests of a batch to the worker, and pairing its replies with them.
//!
//! Requests are sent ahead of their turn, since a call can take less time than waking a process does. The worker sends
//! each reply as soon as it has it, so the supervisor knows which call is running.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::time::Duration;
use std::{mem, thread};

use clinit_sandbox::{Ending, Worker};
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::protocol::Reply;
use crate::{CallError, limits};

/// With this many requests ahead of it, the worker is left to gather replies for a moment, and need not wake us for each.
const LONG_QUEUE: usize = 512;
const GATHERING: Duration = Duration::from_micros(500);

pub struct Batch {
    worker: Worker,
    timeout: Option<Duration>,
    writes_trace: bool,
    input: Input,
    /// The requests that have no reply yet, oldest first.
    pending: VecDeque<Pending>,
    is_over: bool,
}

struct Input {
    /// `None` once it has ended.
    file: Option<File>,
    /// Why it ended early. This is reported after the replies to the requests before it.
    failure: Option<io::Error>,
    /// The start of a line whose end has not been read yet.
    unfinished: Vec<u8>,
    lines: u64,
}

struct Pending {
    line: u64,
    id: Option<Json>,
}

/// Takes the id of a request and its outcome.
type Report<'a> = &'a mut dyn FnMut(Option<Json>, Result<&RawValue, CallError>);

impl Batch {
    pub(crate) fn new(worker: Worker, input: File, timeout: Option<Duration>, writes_trace: bool) -> Batch {
        let input = Input { file: Some(input), failure: None, unfinished: Vec::new(), lines: 0 };
        Batch { worker, timeout, writes_trace, input, pending: VecDeque::new(), is_over: false }
    }

    /// Waits for one outcome or more, and reports them in order. Gives `false`, and reports none, once the batch is over.
    ///
    /// The clock stands still between two steps, so a slow reader of the replies makes no call time out.
    pub fn step(&mut self, report: Report) -> io::Result<bool> {
        while !self.is_over {
            if self.input.file.is_none() && self.pending.is_empty() {
                self.finish();
                return self.input.failure.take().map_or(Ok(false), Err);
            }
            match self.wait() {
                Ok(()) if !self.worker.has_reply() => continue,
                Ok(()) => self.report_replies(report),
                Err(ending) => self.report_end(ending.into(), report),
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn wait(&mut self) -> Result<(), Ending> {
        if !self.pending.is_empty() {
            self.worker.start_clock(self.timeout);
        }
        let wants_input = self.pending.len() < limits::READ_AHEAD && !self.worker.is_busy();
        let input = self.input.file.as_ref().filter(|_| wants_input);
        if self.worker.wait(input.map(File::as_fd))? {
            self.input.read(|line, request| {
                self.pending.push_back(Pending { line, id: id_of(request) });
                self.worker.send(request);
            });
        }
        if self.pending.len() >= LONG_QUEUE {
            thread::sleep(GATHERING);
        }
        Ok(())
    }

    fn report_replies(&mut self, report: Report) {
        self.worker.stop_clock();
        while self.worker.has_reply() {
            let reply = self.worker.take_reply().unwrap_or_else(|ending| Reply::Failed(ending.into()));
            let outcome = match (reply, self.pending.front()) {
                (Reply::Unreadable(why), Some(request)) => {
                    Err(CallError::Refused(format!("line {}: {why}", request.line)))
                }
                (reply, _) => reply.into_json(),
            };
            match outcome {
                Err(error) if error.is_final() => return self.report_end(error, report),
                outcome => match self.pending.pop_front() {
                    Some(request) => report(request.id, outcome),
                    None => return self.report_end(Ending::Garbled.into(), report),
                },
            }
        }
    }

    fn report_end(&mut self, error: CallError, report: Report) {
        self.is_over = true;
        self.worker.kill();
        report(self.pending.pop_front().and_then(|request| request.id), Err(error));
    }

    fn finish(&mut self) {
        self.is_over = true;
        if self.writes_trace {
            self.worker.start_clock(self.timeout);
            self.worker.let_finish();
        }
    }
}

impl Input {
    /// Reads once, and gives `accept` the number and the text of each line that is now whole and is not blank.
    fn read(&mut self, mut accept: impl FnMut(u64, &[u8])) {
        let Some(mut file) = self.file.take() else { return };
        let mut buffer = [0; 64 << 10];
        let new = match file.read(&mut buffer) {
            Ok(0) => b"\n",
            Ok(length) => {
                self.file = Some(file);
                &buffer[..length]
            }
            Err(error) => return self.fail(io::Error::other(format!("cannot read the requests: {error}"))),
        };
        for piece in new.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(piece);
            if self.unfinished.len() >= limits::REQUEST {
                return self.fail(io::Error::other(format!(
                    "line {} is over {} MiB",
                    self.lines + 1,
                    limits::REQUEST >> 20
                )));
            }
            if piece.ends_with(b"\n") {
                self.lines += 1;
                let line = &self.unfinished;
                let request = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
                if !request.is_empty() {
                    accept(self.lines, request);
                }
                self.unfinished.clear();
            }
        }
    }

    fn fail(&mut self, error: io::Error) {
        drop(mem::take(&mut self.unfinished));
        (self.file, self.failure) = (None, Some(error));
    }
}

/// The supervisor keeps each id itself, so that the worker cannot answer for another request.
fn id_of(request: &[u8]) -> Option<Json> {
    #[derive(Deserialize)]
    struct Identified {
        id: Option<Json>,
    }
    if !request.starts_with(b"{") {
        return None;
    }
    serde_json::from_slice::<Identified>(request).ok()?.id
}
