//! How a thread sleeps until another wakes it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

/// A little more than it takes to wake a processor. Two threads that hand work to and fro then never sleep.
const SPIN: Duration = Duration::from_micros(50);

/// It orders nothing: the sleeper takes the VM lock before it looks at what it has waited for.
pub(crate) struct Alarm {
    thread: thread::Thread,
    has_rung: AtomicBool,
    was_soon: AtomicBool,
}

impl Alarm {
    /// For the calling thread.
    pub fn new() -> Alarm {
        Alarm { thread: thread::current(), has_rung: false.into(), was_soon: false.into() }
    }

    pub fn ring(&self) {
        self.has_rung.store(true, Relaxed);
        self.thread.unpark();
    }

    /// Returns when it has rung or the time is up, and at times for no reason. It spins first, if it `may_spin` and its last
    /// sleep was short.
    pub fn sleep(&self, time: Option<Duration>, may_spin: bool) {
        let start = Instant::now();
        let spins = may_spin && self.was_soon.load(Relaxed) && time.is_none_or(|time| time > SPIN);
        while spins && !self.has_rung.load(Relaxed) && start.elapsed() < SPIN {
            std::hint::spin_loop();
        }
        if !self.has_rung.load(Relaxed) {
            time.map_or_else(thread::park, |time| thread::park_timeout(time.saturating_sub(start.elapsed())));
        }
        self.was_soon.store(self.has_rung.swap(false, Relaxed) && start.elapsed() < 3 * SPIN, Relaxed);
    }
}
