//! The VM lock: a thread has it alone, or shares it with others that only interpret. [`Turns`] has the rules.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, OnceLock, PoisonError};
use std::time::{Duration, Instant};

#[cfg(test)]
use self::model::{AtomicBool, AtomicU8, Mutex, MutexGuard, thread};
#[cfg(not(test))]
use std::{
    sync::atomic::{AtomicBool, AtomicU8},
    sync::{Mutex, MutexGuard},
    thread,
};

use super::turns::{Turn, Turns};

/// How long the first in line spins before it sleeps. Most turns that are cut short end sooner than it could wake.
const SPIN: Duration = if cfg!(test) { Duration::ZERO } else { Duration::from_micros(40) };

// What a waiter is told.
const NOTHING: u8 = 0;
const LOOK_AGAIN: u8 = 1;
const RUN_ALONE: u8 = 2;
const RUN_SHARED: u8 = 3;

struct Waiter {
    thread: thread::Thread,
    /// It changes only while the turns are locked.
    news: AtomicU8,
}

impl Waiter {
    fn tell(&self, news: u8) {
        self.news.store(news, Release);
        self.thread.unpark();
    }

    fn granted(&self) -> Option<Turn> {
        match self.news.load(Acquire) {
            RUN_ALONE => Some(Turn::Alone),
            RUN_SHARED => Some(Turn::Shared),
            _ => None,
        }
    }
}

type Lines<'l> = MutexGuard<'l, Turns<Arc<Waiter>>>;

/// On a cache line of its own, since every branch of every thread reads it.
#[repr(align(64))]
pub(crate) struct Attention(pub AtomicBool);

pub(crate) struct VmLock {
    turns: Mutex<Turns<Arc<Waiter>>>,
    /// Asks the running threads to stop at their next branch, which is their safepoint.
    pub attention: Attention,
    processors: usize,
    exit_status: OnceLock<i32>,
}

impl VmLock {
    /// The calling thread has the first turn, alone.
    pub fn new(processors: usize) -> VmLock {
        let mut turns = Turns::new(processors, Instant::now());
        turns.try_begin(Instant::now());
        VmLock {
            turns: Mutex::new(turns),
            attention: Attention(AtomicBool::new(false)),
            processors,
            exit_status: OnceLock::new(),
        }
    }

    pub fn processors(&self) -> usize {
        self.processors
    }

    fn turns(&self) -> Lines<'_> {
        self.turns.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a turn alone.
    pub fn acquire(&self) {
        self.wait_for(self.turns(), Turn::Alone);
    }

    /// Ends the calling thread's turn.
    pub fn release(&self) {
        let mut turns = self.turns();
        turns.leave(Instant::now());
        self.admit(&mut turns);
    }

    /// Ends the calling thread's turn, and waits for another. One who asks to share may be given a turn alone.
    /// `shared_since` is when the thread began to run, if its turn was shared.
    pub fn exchange(&self, wanted: Turn, shared_since: Option<Instant>) -> Turn {
        let now = Instant::now();
        let mut turns = self.turns();
        if let (Turn::Alone, Some(since)) = (wanted, shared_since) {
            turns.cut_short(now - since);
        }
        turns.leave(now);
        self.wait_for(turns, wanted)
    }

    fn wait_for<'l>(&'l self, mut turns: Lines<'l>, wanted: Turn) -> Turn {
        if turns.try_begin(Instant::now()) {
            self.calm_down();
            return Turn::Alone;
        }
        let me = Arc::new(Waiter { thread: thread::current(), news: AtomicU8::new(NOTHING) });
        turns.join_line(me.clone(), wanted);
        self.admit(&mut turns);
        loop {
            if let Some(turn) = me.granted() {
                return turn;
            }
            me.news.store(NOTHING, Relaxed);
            let is_first = turns.first_in_line(wanted).is_some_and(|first| Arc::ptr_eq(first, &me));
            let patience = is_first.then(|| turns.deadline(wanted).saturating_duration_since(Instant::now()));
            let patience = patience.map(|left| if cfg!(test) { Duration::ZERO } else { left });
            if patience == Some(Duration::ZERO) {
                self.attention.0.store(true, Relaxed);
            }
            drop(turns);
            self.pause(&me, patience);
            if let Some(turn) = me.granted() {
                return turn;
            }
            turns = self.turns();
        }
    }

    /// Returns when there is news or the patience is up, and at times for no reason.
    fn pause(&self, me: &Waiter, patience: Option<Duration>) {
        let has_news = || me.news.load(Relaxed) != NOTHING;
        let left = patience.filter(|left| !left.is_zero());
        if self.processors > 1 && patience.is_some_and(|patience| patience <= SPIN) {
            let (start, longest) = (Instant::now(), left.unwrap_or(SPIN));
            while !has_news() && start.elapsed() < longest {
                std::hint::spin_loop();
            }
            if has_news() || left.is_some() {
                return;
            }
        }
        left.map_or_else(thread::park, thread::park_timeout);
    }

    fn admit(&self, turns: &mut Lines) {
        let mut admitted = smallvec::SmallVec::<[_; 4]>::new();
        if turns.admit(Instant::now(), |waiter, turn| admitted.push((waiter, turn))) {
            self.calm_down();
        }
        if admitted.is_empty() {
            return;
        }
        for (waiter, turn) in admitted {
            waiter.tell(if turn == Turn::Alone { RUN_ALONE } else { RUN_SHARED });
        }
        // Those who are now first in line set their clocks.
        [Turn::Alone, Turn::Shared]
            .into_iter()
            .filter_map(|line| turns.first_in_line(line))
            .for_each(|first| first.tell(LOOK_AGAIN));
    }

    /// For the start of a turn, while the turns are locked.
    fn calm_down(&self) {
        self.attention.0.store(self.exit_status().is_some(), Relaxed);
    }

    /// The first status given stands.
    pub fn halt(&self, status: i32) {
        let _turns = self.turns();
        self.exit_status.get_or_init(|| status);
        self.attention.0.store(true, Relaxed);
    }

    pub fn exit_status(&self) -> Option<i32> {
        self.exit_status.get().copied()
    }
}

/// Shuttle runs the lock under many schedules of its threads. Its clock stands still, so here nobody has patience.
#[cfg(test)]
mod model {
    use std::sync::Arc;
    use std::sync::atomic::Ordering::SeqCst;

    pub use shuttle::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
    pub use shuttle::sync::{Mutex, MutexGuard};
    pub use shuttle::thread;

    use super::{Turn, VmLock};

    const PROCESSORS: usize = 2;
    /// What a thread that runs alone adds to the count of those that run.
    const ALONE: usize = 100;

    fn run(turn: Turn, running: &AtomicUsize) {
        let weight = if turn == Turn::Alone { ALONE } else { 1 };
        let others = running.fetch_add(weight, SeqCst);
        assert!(others == 0 || turn == Turn::Shared && others < PROCESSORS, "{turn:?} beside {others}");
        running.fetch_sub(weight, SeqCst);
    }

    #[test]
    fn nobody_runs_beside_a_thread_that_is_alone_and_nobody_waits_for_ever() {
        let scenario = || {
            let (lock, running) = (Arc::new(VmLock::new(PROCESSORS)), Arc::new(AtomicUsize::new(0)));
            let threads = [[Turn::Shared, Turn::Alone], [Turn::Shared, Turn::Shared], [Turn::Alone, Turn::Shared]].map(
                |wishes| {
                    let (lock, running) = (lock.clone(), running.clone());
                    thread::spawn(move || {
                        lock.acquire();
                        run(Turn::Alone, &running);
                        wishes.into_iter().for_each(|wanted| run(lock.exchange(wanted, None), &running));
                        lock.release();
                    })
                },
            );
            lock.release();
            threads.into_iter().for_each(|thread| thread.join().unwrap());
        };
        shuttle::check_random(scenario, 20_000);
    }

    #[test]
    fn a_thread_that_never_blocks_is_asked_to_stop_for_each_that_waits() {
        let scenario = || {
            let (lock, served) = (Arc::new(VmLock::new(PROCESSORS)), Arc::new(AtomicUsize::new(0)));
            for _ in 0..2 {
                let (lock, served) = (lock.clone(), served.clone());
                thread::spawn(move || {
                    lock.acquire();
                    lock.exchange(Turn::Shared, None);
                    served.fetch_add(1, SeqCst);
                    lock.release();
                });
            }
            while served.load(SeqCst) < 2 {
                if lock.attention.0.load(SeqCst) {
                    lock.exchange(Turn::Shared, None);
                }
                thread::yield_now();
            }
            lock.release();
        };
        shuttle::check_random(scenario, 20_000);
    }
}
