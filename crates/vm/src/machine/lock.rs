//! The VM lock, and the safepoints at which its holder stops the other threads.
//!
//! A thread either holds the lock, or runs Java code beside the holder, or is blocked. It starts to run only by letting go of
//! the lock. So a holder that finds no thread running is *alone* for as long as it holds on, and it holds on until another
//! thread asks: a program with one thread never takes the lock twice.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock, PoisonError};
use std::time::{Duration, Instant};
#[cfg(not(test))]
use std::{
    sync::atomic::{AtomicBool, AtomicU8},
    sync::{Mutex, MutexGuard},
    thread,
};

#[cfg(test)]
use shuttle::{
    sync::atomic::{AtomicBool, AtomicU8},
    sync::{Mutex, MutexGuard},
    thread,
};
use smallvec::SmallVec;

/// How long a waiter spins before it sleeps. Most waits end sooner than it could wake.
const SPIN: Duration = Duration::from_micros(25);
/// A free lock goes to whoever comes first, which is rarely a thread that must wake up. So once in this time it is handed
/// to the first in line, if that has been woken in vain. One that has yet to get a processor would keep all others waiting.
const PATIENCE: Duration = Duration::from_millis(1);

/// For the same reason, those further back in line look for themselves: first after [`PATIENCE`], and at last this often.
const LONGEST_SLEEP: Duration = Duration::from_millis(16);

/// Threads that collide on the lock more often than this spend more time in passing it about than they gain by running at once.
const CROWDED: Duration = Duration::from_micros(8);
/// After so many such collisions, a thread that finds the lock held rests for a while, and leaves it to the holder.
const COLLISIONS_BEFORE_RESTING: u32 = 8;
const REST: Duration = Duration::from_micros(500);

/// What a thread does while it lacks the lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outside {
    /// It runs Java code, and [pauses](VmLock::pause) at its next branch when it is asked to.
    Running,
    /// It touches nothing of the VM's.
    Blocked,
}

// What a waiter is told.
const NOTHING: u8 = 0;
const TRY_AGAIN: u8 = 1;
const GO_ON: u8 = 2;

struct Waiter {
    thread: thread::Thread,
    since: Instant,
    /// These two change only while the state is locked.
    news: AtomicU8,
    was_woken_in_vain: AtomicBool,
}

impl Waiter {
    fn new() -> Arc<Waiter> {
        let (news, was_woken_in_vain) = (AtomicU8::new(NOTHING), AtomicBool::new(false));
        Arc::new(Waiter { thread: thread::current(), since: Instant::now(), news, was_woken_in_vain })
    }
}

/// The threads that have news. They are woken once the state has been unlocked, since that takes a system call.
#[derive(Default)]
struct Woken(SmallVec<[Arc<Waiter>; 2]>);

impl Woken {
    fn tell(&mut self, waiter: Arc<Waiter>, news: u8) {
        waiter.news.store(news, Release);
        self.0.push(waiter);
    }

    fn wake(self) {
        self.0.iter().for_each(|waiter| waiter.thread.unpark());
    }
}

struct State {
    running: usize,
    /// The holder, while it waits for the running threads to stop.
    stopper: Option<Arc<Waiter>>,
    /// Those that have stopped for it.
    paused: Vec<Arc<Waiter>>,
    /// Those that want the lock.
    line: VecDeque<Arc<Waiter>>,
    last_handover: Instant,
    /// Those that want it, but leave it to the holder for now.
    resting: VecDeque<Arc<Waiter>>,
    /// When a thread last got the lock after it had found it held, and how often that has happened in quick succession.
    last_collision: Instant,
    crowding: u32,
}

impl State {
    fn stop_running(&mut self, woken: &mut Woken) {
        self.running -= 1;
        if let Some(stopper) = self.stopper.take_if(|_| self.running == 0) {
            woken.tell(stopper, GO_ON);
        }
    }

    /// Counts a collision, and gives whether it is better to rest than to wait in line.
    fn is_crowded(&mut self) -> bool {
        let is_quick = self.last_collision.elapsed() < CROWDED;
        self.crowding =
            if is_quick { (self.crowding + 1).min(4 * COLLISIONS_BEFORE_RESTING) } else { self.crowding / 2 };
        self.crowding >= COLLISIONS_BEFORE_RESTING
    }
}

/// On a cache line of their own, since every branch of every thread reads the first.
#[repr(align(64))]
pub(crate) struct Signals {
    /// Asks the threads that run Java code to stop at their next branch, which is their safepoint.
    pub attention: AtomicBool,
    is_alone: AtomicBool,
}

pub(crate) struct VmLock {
    state: Mutex<State>,
    /// It changes only while the state is locked.
    is_held: AtomicBool,
    pub signals: Signals,
    processors: usize,
    patience: Duration,
    exit_status: OnceLock<i32>,
}

impl VmLock {
    /// The calling thread holds it.
    pub fn new(processors: usize) -> VmLock {
        let ((running, stopper, paused, line, resting, crowding), now) = (Default::default(), Instant::now());
        let state =
            State { running, stopper, paused, line, last_handover: now, resting, last_collision: now, crowding };
        VmLock {
            state: Mutex::new(state),
            is_held: AtomicBool::new(true),
            signals: Signals { attention: AtomicBool::new(false), is_alone: AtomicBool::new(true) },
            processors,
            patience: PATIENCE,
            exit_status: OnceLock::new(),
        }
    }

    /// For a model, which has no clock: one that neither spins nor rests, and that is handed over either always or never.
    #[cfg(test)]
    pub fn for_model(hands_over: bool) -> VmLock {
        VmLock { patience: if hands_over { Duration::ZERO } else { Duration::MAX }, ..VmLock::new(1) }
    }

    pub fn processors(&self) -> usize {
        self.processors
    }

    /// Whether the running threads leave one for the holder, were it to spin instead of sleeping.
    pub fn has_spare_processor(&self) -> bool {
        self.processors > self.state().running.max(1)
    }

    /// Whether the calling thread, which is not blocked, holds the lock and no other runs.
    #[inline(always)]
    pub fn is_alone(&self) -> bool {
        self.signals.is_alone.load(Relaxed)
    }

    #[inline(always)]
    pub fn wants_attention(&self) -> bool {
        self.signals.attention.load(Relaxed)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a running thread: takes the lock if it is free.
    pub fn try_acquire(&self) -> bool {
        if self.is_held.load(Relaxed) {
            return false;
        }
        let mut state = self.state();
        let is_free = !self.is_held.load(Relaxed);
        if is_free {
            state.running -= 1;
            self.set_held(&state, true);
        }
        is_free
    }

    /// Waits for the lock. Meanwhile the thread counts as stopped.
    pub fn acquire(&self, from: Outside) {
        let (mut state, mut woken) = (self.state(), Woken::default());
        if from == Outside::Running {
            state.stop_running(&mut woken);
        }
        if !self.is_held.load(Relaxed) {
            return self.set_held(&state, true);
        }
        if from == Outside::Running && self.processors > 1 && state.is_crowded() {
            state = self.rest(state, mem::take(&mut woken));
        }
        self.wait_in_line(state, woken).last_collision = Instant::now();
    }

    /// Returns when it is time for this thread to have the lock, or a holder has blocked.
    fn rest<'l>(&'l self, mut state: MutexGuard<'l, State>, woken: Woken) -> MutexGuard<'l, State> {
        let me = Waiter::new();
        state.resting.push_back(me.clone());
        let time = REST * state.resting.len() as u32;
        drop(state);
        woken.wake();
        thread::park_timeout(time);
        let mut state = self.state();
        state.resting.retain(|waiter| !Arc::ptr_eq(waiter, &me));
        state
    }

    /// Returns with the lock held.
    fn wait_in_line<'l>(&'l self, mut state: MutexGuard<'l, State>, mut woken: Woken) -> MutexGuard<'l, State> {
        let me = Waiter::new();
        state.line.push_back(me.clone());
        self.expect_company();
        let mut sleep = PATIENCE;
        while self.is_held.load(Relaxed) {
            drop(state);
            mem::take(&mut woken).wake();
            if !self.spin_until(|| me.news.load(Relaxed) != NOTHING || !self.is_held.load(Relaxed)) {
                thread::park_timeout(sleep);
                sleep = (2 * sleep).min(LONGEST_SLEEP);
            }
            state = self.state();
            match me.news.swap(NOTHING, Relaxed) {
                GO_ON => return state,
                TRY_AGAIN => me.was_woken_in_vain.store(true, Relaxed),
                _ => {}
            }
        }
        state.line.retain(|waiter| !Arc::ptr_eq(waiter, &me));
        self.set_held(&state, true);
        state
    }

    /// Has a holder that is alone let go at its next branch.
    pub fn expect_company(&self) {
        if self.is_alone() {
            self.signals.attention.store(true, Relaxed);
        }
    }

    /// Lets go of the lock, and lets the threads that were stopped go on.
    pub fn release(&self, to: Outside) {
        let (mut state, mut woken) = (self.state(), Woken::default());
        state.running += state.paused.len() + usize::from(to == Outside::Running);
        let last_handover = state.last_handover;
        let heir = state.line.pop_front_if(|first| {
            first.was_woken_in_vain.load(Relaxed) && first.since.max(last_handover).elapsed() >= self.patience
        });
        self.set_held(&state, heir.is_some());
        if let Some(heir) = heir {
            state.last_handover = Instant::now();
            woken.tell(heir, GO_ON);
        } else if let Some(first) = state.line.front().filter(|first| first.news.load(Relaxed) == NOTHING) {
            woken.tell(first.clone(), TRY_AGAIN);
        } else if let Some(rested) = state.resting.pop_front_if(|_| to == Outside::Blocked) {
            woken.tell(rested, TRY_AGAIN);
        }
        state.paused.drain(..).for_each(|paused| woken.tell(paused, GO_ON));
        drop(state);
        woken.wake();
    }

    fn set_held(&self, state: &State, is_held: bool) {
        let is_alone = is_held && state.running == 0;
        let attention = is_alone && !state.line.is_empty() || self.exit_status().is_some();
        self.is_held.store(is_held, Relaxed);
        // To test them first spares the running threads their cache line.
        for (signal, value) in [(&self.signals.is_alone, is_alone), (&self.signals.attention, attention)] {
            if signal.load(Relaxed) != value {
                signal.store(value, Relaxed);
            }
        }
    }

    /// For the holder: waits until it is alone.
    pub fn stop_others(&self) {
        if self.is_alone() {
            return;
        }
        let mut state = self.state();
        if state.running == 0 {
            return self.set_held(&state, true);
        }
        let me = state.stopper.insert(Waiter::new()).clone();
        // It stays set, so that the holder lets them go on as soon as it can.
        self.signals.attention.store(true, Relaxed);
        drop(state);
        self.wait_to_go_on(&me);
        self.signals.is_alone.store(true, Relaxed);
    }

    /// For a running thread whose attention is wanted: waits for as long as the holder needs to be alone.
    pub fn pause(&self) {
        let (mut state, mut woken) = (self.state(), Woken::default());
        if state.stopper.is_none() {
            return;
        }
        let me = Waiter::new();
        state.paused.push(me.clone());
        state.stop_running(&mut woken);
        drop(state);
        woken.wake();
        self.wait_to_go_on(&me);
    }

    fn wait_to_go_on(&self, me: &Waiter) {
        while !self.spin_until(|| me.news.load(Acquire) == GO_ON) {
            thread::park();
        }
    }

    /// Gives whether it `is_over` soon enough.
    fn spin_until(&self, is_over: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        while !is_over() {
            if self.processors == 1 || start.elapsed() > SPIN {
                return false;
            }
            std::hint::spin_loop();
        }
        true
    }

    /// The first status given stands.
    pub fn halt(&self, status: i32) {
        let _state = self.state();
        self.exit_status.get_or_init(|| status);
        self.signals.attention.store(true, Relaxed);
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status.get().copied()
    }
}
