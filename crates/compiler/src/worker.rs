//! The thread that turns graphs into machine code while the program goes on.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use crate::{Backend, Draft, Error, Target, Unit, limits};

/// What has become of the draft that was given this number.
type Finished = (u64, Result<Unit, Error>);

/// How much the worker has in hand. Any thread may look.
#[derive(Default)]
pub struct Backlog {
    waiting: AtomicUsize,
    finished: AtomicUsize,
}

impl Backlog {
    pub fn has_room(&self) -> bool {
        self.waiting.load(Relaxed) < limits::QUEUE
    }

    pub fn has_finished(&self) -> bool {
        self.finished.load(Relaxed) > 0
    }
}

/// Its thread starts with the first draft, and ends when the worker is dropped.
pub struct Worker {
    target: Target,
    drafts: Option<Sender<(u64, Draft)>>,
    finished: (Sender<Finished>, Receiver<Finished>),
    backlog: Arc<Backlog>,
    /// For compiling on the caller's thread.
    own_backend: Option<Backend>,
}

impl Worker {
    pub fn new(target: Target) -> Worker {
        Worker { target, drafts: None, finished: mpsc::channel(), backlog: Arc::default(), own_backend: None }
    }

    pub fn backlog(&self) -> &Arc<Backlog> {
        &self.backlog
    }

    /// If the system gives no thread, this one does the work.
    pub fn submit(&mut self, number: u64, draft: Draft) {
        self.drafts = self.drafts.take().or_else(|| self.start());
        let Some(drafts) = &self.drafts else { return self.compile_now(number, draft) };
        self.backlog.waiting.fetch_add(1, Relaxed);
        drafts.send((number, draft)).expect("the worker's thread outlives its queue");
    }

    pub fn compile_now(&mut self, number: u64, draft: Draft) {
        let unit = compile(&mut self.own_backend, self.target, draft);
        self.backlog.finished.fetch_add(1, Relaxed);
        self.finished.0.send((number, unit)).expect("the worker has the receiver");
    }

    pub fn take_finished(&mut self) -> Option<Finished> {
        let finished = self.finished.1.try_recv().ok()?;
        self.backlog.finished.fetch_sub(1, Relaxed);
        Some(finished)
    }

    /// Waits for a draft that has been submitted and not taken.
    pub fn wait_for_finished(&mut self) -> Finished {
        let finished = self.finished.1.recv().expect("the worker has a sender");
        self.backlog.finished.fetch_sub(1, Relaxed);
        finished
    }

    fn start(&self) -> Option<Sender<(u64, Draft)>> {
        let ((drafts, queue), finished) = (mpsc::channel(), self.finished.0.clone());
        let (backlog, target) = (self.backlog.clone(), self.target);
        let work = move || {
            let mut backend = None;
            for (number, draft) in queue {
                let unit = compile(&mut backend, target, draft);
                backlog.waiting.fetch_sub(1, Relaxed);
                backlog.finished.fetch_add(1, Relaxed);
                let _ = finished.send((number, unit));
            }
        };
        thread::Builder::new().name("compiler".into()).spawn(work).ok().map(|_| drafts)
    }
}

/// A method that the compiler fails on can still be interpreted, so a panic ends only its compilation.
fn compile(backend: &mut Option<Backend>, target: Target, draft: Draft) -> Result<Unit, Error> {
    let mut taken = backend.take().map_or_else(|| Backend::new(target), Ok)?;
    let compiled = panic::catch_unwind(AssertUnwindSafe(|| taken.compile(draft)));
    let unit = compiled.map_err(|_| Error::Refused("it panicked".into()))?;
    *backend = Some(taken);
    unit
}
