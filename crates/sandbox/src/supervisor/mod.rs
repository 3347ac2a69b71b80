//! The supervisor's side: starting a worker, exchanging lines with it, and ending it.

mod attributes;
mod guard;
mod listener;
mod output;
mod process;
mod usage;

use std::ffi::OsString;
use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::process::ExitStatus;
use std::time::Duration;
use std::{env, mem};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{SendFlags, send};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use self::guard::Guard;
use self::output::Output;
pub use self::output::{Printing, escape_controls};
use self::process::Process;
use crate::protocol::{self, Orders, Progress};
use crate::{Files, Footprint, Notice, Policy, Role};

/// What one read can give: the size of a pipe's buffer.
const CHUNK: usize = 64 << 10;

/// What worker to start.
pub struct Plan {
    pub role: &'static Role,
    /// `None` for no sandbox. The supervisor then still keeps the clock and escapes what is printed.
    pub policy: Option<Policy>,
    /// What the worker may use while it sets up, beside the policy's files.
    pub setup_files: Files,
    pub setup_variables: Vec<(OsString, OsString)>,
    pub footprint: Footprint,
    pub printing: Printing,
}

/// Why a worker did not get as far as running code.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("this kernel cannot contain the code: {0}")]
    Unenforceable(String),
    /// What the worker said, such as that an input is damaged.
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Ended(#[from] Ending),
    #[error("cannot start a worker process: {0}")]
    Io(#[from] io::Error),
}

/// Why a worker has no more to say. It has been killed, with all that it started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    #[error("timed out after {0:?}")]
    TimedOut(Duration),
    #[error("took more than {} of memory outside the heap", size(*.0))]
    Memory(u64),
    #[error("started more than {0} threads and processes")]
    Threads(u64),
    #[error("gave more than {} of output", size(*.0))]
    Output(u64),
    #[error("wrote more than {} to files", size(*.0))]
    Disk(u64),
    #[error("sent its supervisor something other than a reply")]
    Garbled,
    #[error("ended without a result{}", .0.map(|status| format!(" ({status})")).unwrap_or_default())]
    Died(Option<ExitStatus>),
}

/// In the spelling of `-Xmx`.
fn size(bytes: u64) -> String {
    let units = [(30, "g"), (20, "m"), (10, "k")];
    let unit = units.into_iter().find(|&(shift, _)| bytes.trailing_zeros() >= shift);
    unit.map_or_else(|| format!("{bytes} bytes"), |(shift, name)| format!("{}{name}", bytes >> shift))
}

/// A supervisor's hold on its worker. Dropping it kills the worker and all that it started.
pub struct Worker {
    guard: Guard,
    process: Process,
    requests: UnixStream,
    /// Requests that the socket has had no room for yet.
    unsent: Vec<u8>,
    /// How many requests have no reply yet.
    unanswered: usize,
    replies: PipeReader,
    received: Received,
    output: Output,
    output_cap: u64,
    ending: Option<Ending>,
}

/// What has been read from the worker.
#[derive(Default)]
struct Received {
    bytes: Vec<u8>,
    /// The bytes before this have been handed out.
    taken: usize,
    /// The bytes before this are whole lines.
    complete: usize,
}

impl Worker {
    /// Starts a worker on a job, and waits until it is confined. Its code may be running when this returns.
    pub fn start(plan: Plan, job: &impl Serialize, notify: &mut dyn FnMut(Notice)) -> Result<Worker, StartError> {
        let Plan { role, policy, setup_files, setup_variables, footprint, printing } = plan;
        let (requests, workers_end) = UnixStream::pair()?;
        let (mut output, [stdout, stderr]) = Output::new(printing)?;
        let mut process = Process::spawn(role, [workers_end.into(), stdout, stderr])?;

        let is_allowed =
            |name: &OsString| policy.iter().all(|policy| policy.variables.iter().any(|own| **own == *name));
        let variables = env::vars_os().filter(|(name, _)| is_allowed(name)).collect();
        let orders = Orders { policy, setup_files, variables, setup_variables };
        let descriptors =
            send_whole(&requests, &line_of(&orders)?).and_then(|()| protocol::receive_descriptors(&requests));
        let mut descriptors = descriptors.unwrap_or_default().into_iter();
        let Some(replies) = descriptors.next() else {
            let status = process.end();
            output.finish();
            return Err(Ending::Died(status).into());
        };

        let contained = orders.policy.as_ref().zip(descriptors.next());
        let guard = Guard::start(process.id(), contained, &orders.setup_files, footprint)?;
        let mut worker = Worker {
            guard,
            process,
            requests,
            unsent: line_of(job)?,
            unanswered: 0,
            replies: replies.into(),
            received: Received::default(),
            output,
            output_cap: orders.policy.map_or(u64::MAX, |policy| policy.caps.output),
            ending: None,
        };
        worker.follow_setup(notify)?;
        Ok(worker)
    }

    fn follow_setup(&mut self, notify: &mut dyn FnMut(Notice)) -> Result<(), StartError> {
        // The cap is for the code, and may be less than these messages take.
        let output_cap = mem::replace(&mut self.output_cap, crate::limits::OUTPUT);
        loop {
            match self.next_reply()? {
                Progress::Notice(notice) => notify(notice),
                Progress::Unenforceable(reason) => return Err(StartError::Unenforceable(reason)),
                Progress::Failed(reason) => return Err(StartError::Failed(reason)),
                Progress::Confined(writable) => {
                    self.guard.narrow_to(&writable)?;
                    self.output_cap = output_cap;
                    self.unsent.push(b'\n');
                    return Ok(());
                }
            }
        }
    }

    /// Queues a request of one line. It is sent while we [`wait`](Self::wait).
    pub fn send(&mut self, line: &[u8]) {
        self.unsent.extend_from_slice(line);
        self.unsent.push(b'\n');
        self.unanswered += 1;
    }

    /// Whether so much is queued that more should be held back.
    pub fn is_busy(&self) -> bool {
        self.unsent.len() >= CHUNK
    }

    /// Kills the worker unless the clock is stopped within `limit`. A clock that is running goes on as it was.
    pub fn start_clock(&self, limit: Option<Duration>) {
        limit.into_iter().for_each(|limit| self.guard.start_clock(limit));
    }

    pub fn stop_clock(&self) {
        self.guard.stop_clock();
    }

    pub fn has_reply(&self) -> bool {
        self.received.taken < self.received.complete
    }

    /// The next reply, if [`has_reply`](Self::has_reply) says that there is one.
    pub fn take_reply<'a, T: Deserialize<'a>>(&'a mut self) -> Result<T, Ending> {
        let Received { bytes, taken, complete } = &mut self.received;
        let length = memchr::memchr(b'\n', &bytes[*taken..*complete]).ok_or(Ending::Garbled)?;
        let line = &bytes[*taken..][..length];
        *taken += length + 1;
        self.unanswered = self.unanswered.saturating_sub(1);
        if length as u64 > self.output_cap {
            return Err(Ending::Output(self.output_cap));
        }
        serde_json::from_slice(line).map_err(|_| Ending::Garbled)
    }

    /// Waits for the next reply.
    pub fn next_reply<T: DeserializeOwned>(&mut self) -> Result<T, Ending> {
        while !self.has_reply() {
            self.wait(None)?;
        }
        self.take_reply()
    }

    /// Waits until something happens, and passes on requests and output. Gives whether `input` can be read.
    ///
    /// What the worker printed before a reply is passed on before that reply can be taken. Its end is reported by the
    /// first call after the one that brought its last replies.
    pub fn wait(&mut self, input: Option<BorrowedFd>) -> Result<bool, Ending> {
        if let Some(ending) = &self.ending {
            return Err(ending.clone());
        }
        self.send_queued();
        let (has_replies, has_input) = self.poll(input).map_err(|_| self.end(None))?;
        let is_open = !has_replies || self.read_replies();
        self.output.relay();
        if self.is_over_output_cap() {
            let ending = self.end(Some(Ending::Output(self.output_cap)));
            // Of several calls, those that have replied are not the ones to blame.
            return if self.unanswered > 1 { Ok(false) } else { Err(ending) };
        }
        if self.has_reply() {
            self.output.end_call();
        }
        if !is_open {
            self.end(None);
        }
        Ok(has_input)
    }

    fn is_over_output_cap(&self) -> bool {
        // With several requests under way, the last two reads may hold what other calls printed.
        let of_others = if self.unanswered > 1 { 2 * CHUNK as u64 } else { 0 };
        let unfinished_reply = (self.received.bytes.len() - self.received.complete) as u64;
        self.output.printed().saturating_sub(of_others).max(unfinished_reply) > self.output_cap
    }

    /// Gives whether the replies and the input can be read.
    fn poll(&self, input: Option<BorrowedFd>) -> io::Result<(bool, bool)> {
        let readable = [self.replies.as_fd()].into_iter().chain(input).chain(self.output.pipes());
        let mut watched: Vec<_> = readable.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        if !self.unsent.is_empty() {
            watched.push(PollFd::new(&self.requests, PollFlags::OUT));
        }
        retry_on_intr(|| poll(&mut watched, None))?;
        Ok((!watched[0].revents().is_empty(), input.is_some() && !watched[1].revents().is_empty()))
    }

    fn send_queued(&mut self) {
        if self.unsent.is_empty() {
            return;
        }
        match send(&self.requests, &self.unsent, SendFlags::DONTWAIT | SendFlags::NOSIGNAL) {
            Ok(length) => drop(self.unsent.drain(..length)),
            Err(Errno::AGAIN | Errno::INTR) => {}
            // The worker has closed its end. Its replies tell the rest.
            Err(_) => self.unsent.clear(),
        }
    }

    /// Gives whether more may follow.
    fn read_replies(&mut self) -> bool {
        let Received { bytes, taken, complete } = &mut self.received;
        bytes.drain(..*taken);
        *complete -= mem::take(taken);
        let start = bytes.len();
        bytes.resize(start + CHUNK, 0);
        let length = self.replies.read(&mut bytes[start..]).unwrap_or(0);
        bytes.truncate(start + length);
        if let Some(last) = memchr::memrchr(b'\n', &bytes[start..]) {
            *complete = start + last + 1;
        }
        length > 0
    }

    /// Tells the worker that no request will follow, and waits for its last reply, its end or the clock.
    pub fn let_finish(&mut self) {
        // The worker may have gone already, and nothing depends on how it ends.
        let _ = self.requests.shutdown(Shutdown::Write);
        let _ = self.next_reply::<IgnoredAny>();
    }

    /// Kills the worker and all that it started, and passes on the rest of what they printed.
    pub fn kill(&mut self) {
        self.end(None);
    }

    fn end(&mut self, cause: Option<Ending>) -> Ending {
        // The guard goes by the process's id, so it must stop while that is still the worker's.
        let verdict = self.guard.stop();
        let status = self.process.end();
        self.output.finish();
        self.ending.get_or_insert(cause.or(verdict).unwrap_or(Ending::Died(status))).clone()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
    }
}

fn line_of(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// Unlike a plain write, this raises no `SIGPIPE` in a host that does not ignore it.
fn send_whole(socket: &UnixStream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        bytes = &bytes[retry_on_intr(|| send(socket, bytes, SendFlags::NOSIGNAL))?..];
    }
    Ok(())
}
