//! The worker's side: entering the sandbox, and talking to the supervisor.

mod calls;
mod entry;
mod files;

use std::error::Error;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use landlock::RulesetError;
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::entry::Role;
use crate::protocol::{self, Orders, Progress};
use crate::{Files, Notice, Policy};

/// A worker's link to its supervisor.
pub struct Supervisor {
    requests: BufReader<UnixStream>,
    replies: Arc<PipeWriter>,
    orders: Orders,
    first_thread: FirstThread,
}

/// The way to the process's first thread, which waits to confine itself. Before Linux 7.0 no other thread can do that
/// for it, and code that can write anywhere in memory could take it over.
struct FirstThread {
    files: Sender<Files>,
    confined: Receiver<Result<(), RulesetError>>,
}

impl Supervisor {
    /// The next line from the supervisor, or `None` once it has no more.
    pub fn receive<'a>(&mut self, line: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        line.clear();
        self.requests.read_until(b'\n', line).ok()?;
        line.strip_suffix(b"\n")
    }

    /// The job, which is the supervisor's first line.
    pub fn job<T: DeserializeOwned>(&mut self) -> T {
        read_message(&mut self.requests).unwrap_or_else(|error| self.fail(error))
    }

    pub fn reply(&self, reply: &impl Serialize) {
        send(&self.replies, reply);
    }

    /// A function that sends a reply and ends the process, from whichever thread calls it.
    pub fn last_reply<T: Serialize>(&self) -> impl FnOnce(T) + use<T> {
        let replies = self.replies.clone();
        move |reply| {
            send(&replies, &reply);
            entry::end_process()
        }
    }

    /// Only for a worker that is not confined yet.
    pub fn notify(&self, notice: Notice) {
        self.reply(&Progress::Notice(notice));
    }

    /// Ends a worker that is not confined yet.
    pub fn fail(&self, reason: impl Display) -> ! {
        self.reply(&Progress::Failed(format!("{reason:#}")));
        entry::end_process()
    }

    /// `None` if there is no sandbox.
    pub fn policy(&self) -> Option<&Policy> {
        self.orders.policy.as_ref()
    }

    /// Ends the setting up, so that untrusted code can run. Of the files that were for setting up, only `kept` can
    /// still be used. The process may have no thread but the caller and the first.
    pub fn confine(&mut self, kept: &Files) {
        let mut writable = Vec::new();
        if let Some(policy) = self.policy() {
            let files = policy.files.and(kept);
            if let Err(error) = self.restrict_both_threads(&files, policy) {
                self.fail(format_args!("cannot enter the sandbox: {error}"));
            }
            writable = files.write;
        }
        entry::replace_environment(&self.orders.variables);
        self.reply(&Progress::Confined(writable));
        if self.receive(&mut Vec::new()).is_none() {
            entry::end_process();
        }
    }

    fn restrict_both_threads(&self, files: &Files, policy: &Policy) -> Result<(), Box<dyn Error>> {
        if files::restrict(files, policy)? == files::Reach::AllThreads {
            return Ok(());
        }
        self.first_thread.files.send(files.clone())?;
        self.first_thread.confined.recv()??;
        Ok(files::expect_threads(2)?)
    }
}

/// The whole life of a worker, on the process's first thread.
fn live(role: &Role, socket: UnixStream) -> io::Result<()> {
    let mut requests = BufReader::new(socket);
    let orders: Orders = read_message(&mut requests)?;
    let variables: Vec<(OsString, OsString)> = [&orders.variables[..], &orders.setup_variables].concat();
    entry::replace_environment(&variables);

    let entered = orders.policy.as_ref().map(|policy| enter_sandbox(policy, &orders.setup_files)).transpose();
    let (reading_end, replies) = io::pipe()?;
    let listener = entered.iter().flatten().map(OwnedFd::as_fd);
    protocol::send_descriptors(requests.get_ref(), &Vec::from_iter([reading_end.as_fd()].into_iter().chain(listener)))?;
    if let Err(error) = entered {
        send(&replies, &Progress::Unenforceable(error.to_string()));
        return Ok(());
    }
    // With the listener, the code could answer its own system calls.
    drop((entered, reading_end));

    let ((files, wanted), (done, confined)) = (mpsc::channel(), mpsc::channel());
    let (policy, work) = (orders.policy.clone(), role.work);
    let first_thread = FirstThread { files, confined };
    let supervisor = Supervisor { requests, replies: Arc::new(replies), orders, first_thread };
    let working = thread::Builder::new().stack_size(role.stack_size).spawn(move || work(supervisor))?;
    if let (Some(policy), Ok(files)) = (policy, wanted.recv()) {
        // The other thread fails if it gets no answer.
        let _ = done.send(files::restrict(&files, &policy).map(drop));
    }
    working.join().map_err(|_| io::Error::other("the worker panicked"))
}

/// Gives the listener on which the supervisor hears of the system calls that it decides.
fn enter_sandbox(policy: &Policy, setup_files: &Files) -> Result<OwnedFd, Box<dyn Error>> {
    // `rustix` reads such facts at their first use, by means that the sandbox refuses.
    rustix::param::page_size();
    drop_capabilities()?;
    if files::restrict(&policy.files.and(setup_files), policy).map_err(|_| files::requirement(policy))?
        == files::Reach::ThisThread
    {
        files::expect_threads(1)?;
    }
    calls::restrict(policy).map_err(|error| format!("it cannot filter system calls with seccomp: {error}").into())
}

/// Root keeps only its right to pass over the modes of files, so that it can still use what it has named.
fn drop_capabilities() -> io::Result<()> {
    let kept = capabilities(None)?.effective & CapabilitySet::DAC_OVERRIDE;
    Ok(set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() },
    )?)
}

fn read_message<T: DeserializeOwned>(requests: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    requests.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn send(mut replies: &PipeWriter, message: &impl Serialize) {
    let sent = serde_json::to_vec(message).map_err(io::Error::from).and_then(|mut line| {
        line.push(b'\n');
        replies.write_all(&line)
    });
    if let Err(error) = sent {
        eprintln!("clinit: cannot reply: {error}");
        entry::end_process();
    }
}
