//! Running a session on a VM in the sandbox, while the process's first thread keeps the time.

use std::io::ErrorKind;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use clinit_call::Json;
use clinit_launch::Startup;
use clinit_sandbox::{self as sandbox, Policy};

use super::session::{Body, Mode, Reply, Session};
use super::streams::{Results, take_requests};
use crate::cli::terminal;

const TIMED_OUT: i32 = 124;

enum Event {
    /// The VM has written its snapshot, and waits at the barrier to go on.
    Booted(Arc<Barrier>),
    /// A call has begun, for the request with this id.
    Began(Option<Json>),
    Ended,
}

/// Tells the first thread of each call, if there is a time limit.
pub struct Clock(Option<Sender<Event>>);

impl Clock {
    pub fn time<T>(&self, id: Option<Json>, call: impl FnOnce() -> T) -> T {
        let send = |event| self.0.as_ref().map(|events| events.send(event));
        send(Event::Began(id));
        let outcome = call();
        send(Event::Ended);
        outcome
    }
}

/// Returns only if the VM cannot start.
pub fn run(
    startup: &Startup,
    policy: &Policy,
    timeout: Option<Duration>,
    session: Session,
) -> anyhow::Result<ExitCode> {
    let (mode, results) = (session.mode, Arc::new(Results::take().context("cannot use standard output")?));
    let requests = (mode == Mode::Batch).then(take_requests).transpose().context("cannot use standard input")?;
    let (events, inbox) = mpsc::channel();
    let serve = || -> anyhow::Result<ExitCode> {
        let (events, mut t) = (events, startup.boot()?);
        let for_halt = results.clone();
        clinit_jdk::at_halt(&mut t, move |_, status| {
            abandon(&for_halt, mode, None, format!("the code exited with status {status}"), 1)
        });
        startup.prepare(&mut t)?;
        if !policy.native_code {
            clinit_android::refuse_native_code(&mut t, "clinit call loads native code only with --allow-native");
        }
        let barrier = Arc::new(Barrier::new(2));
        events.send(Event::Booted(barrier.clone()))?;
        barrier.wait();
        sandbox::enter(policy)?;

        let clock = Clock(timeout.map(|_| events));
        let status = clinit_jdk::run_to_exit(&mut t, |t| match session.serve(t, requests, &results, &clock) {
            Ok(status) => process::exit(status),
            Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(0),
            Err(error) => abandon(&results, Mode::Text, None, error.to_string(), 2),
        });
        Ok(ExitCode::from(status as u8))
    };
    thread::scope(|scope| {
        let vm = thread::Builder::new().stack_size(clinit_vm::limits::NATIVE_STACK).spawn_scoped(scope, serve)?;
        supervise(&inbox, policy, timeout.unwrap_or(Duration::MAX), &results, mode);
        vm.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    })
}

fn supervise(inbox: &Receiver<Event>, policy: &Policy, timeout: Duration, results: &Results, mode: Mode) {
    while let Ok(event) = inbox.recv() {
        match event {
            Event::Booted(barrier) => match sandbox::confine_thread(policy) {
                Ok(()) => drop(barrier.wait()),
                Err(error) => abandon(results, Mode::Text, None, error.to_string(), 2),
            },
            Event::Began(id) => {
                if let Err(RecvTimeoutError::Timeout) = inbox.recv_timeout(timeout) {
                    abandon(results, mode, id, format!("the call timed out after {timeout:?}"), TIMED_OUT);
                }
            }
            Event::Ended => {}
        }
    }
}

/// Ends the process without a result.
fn abandon(results: &Results, mode: Mode, id: Option<Json>, reason: String, status: i32) -> ! {
    terminal::error(&reason);
    if mode != Mode::Text {
        // The status says the same.
        let _ = results.json(&Reply { id, body: Body::Error(reason) });
    }
    process::exit(status)
}
