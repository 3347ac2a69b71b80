//! Safepoints, monitors and initialisation under many schedules of their threads. Shuttle fails a schedule that ends in a deadlock.
//!
//! The lock and each protocol's steps are the VM's own. The waiting and waking around them is as in `thread/monitor.rs` and
//! `class/initialize.rs`, which need a whole VM.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use shuttle::sync::Mutex;
use shuttle::sync::atomic::{AtomicU32, AtomicUsize};
use shuttle::thread;

use super::lock::VmLock;
use super::{ClassState, Duty, Outside};
use crate::ThreadId;
use crate::tables::{LockWord, Monitor, try_enter, try_exit};

const THREADS: usize = 3;
const SCHEDULES: usize = 5_000;

struct World {
    lock: VmLock,
    /// How many threads are in Java code, and how many hold the lock.
    running: AtomicUsize,
    holders: AtomicUsize,
    threads: Mutex<Vec<(ThreadId, thread::Thread)>>,
    word: AtomicU32,
    monitor: Mutex<Monitor>,
    /// What the monitor guards.
    guarded: AtomicUsize,
    /// Each is the superclass of the next.
    classes: [Mutex<ClassState>; 2],
    initializers_run: [AtomicUsize; 2],
}

struct Actor {
    world: Arc<World>,
    id: ThreadId,
    holds_lock: bool,
}

/// Runs `act` on each thread with its number, and then `check`.
fn explore(act: fn(&mut Actor, usize), check: fn(&World)) {
    let scenario = move |hands_over| {
        let world = Arc::new(World {
            lock: VmLock::for_model(hands_over),
            running: AtomicUsize::new(0),
            holders: AtomicUsize::new(0),
            threads: Mutex::default(),
            word: AtomicU32::new(0),
            monitor: Mutex::default(),
            guarded: AtomicUsize::new(0),
            classes: [ClassState::Linked; 2].map(Mutex::new),
            initializers_run: [0; 2].map(AtomicUsize::new),
        });
        let start = |number: usize| {
            let (world, id) = (world.clone(), ThreadId(NonZeroU16::MIN.saturating_add(number as u16)));
            thread::spawn(move || {
                world.lock.acquire(Outside::Blocked);
                world.threads.lock().unwrap().push((id, thread::current()));
                let mut actor = Actor { world, id, holds_lock: true };
                act(&mut actor, number);
                actor.lock_vm();
                actor.world.lock.release(Outside::Blocked);
            })
        };
        let threads = Vec::from_iter((0..THREADS).map(start));
        world.lock.release(Outside::Blocked);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        check(&world);
    };
    for hands_over in [false, true] {
        shuttle::check_random(move || scenario(hands_over), SCHEDULES);
    }
}

impl Actor {
    /// Java code, up to a safepoint and past it.
    fn run_java(&mut self) {
        let lock = &self.world.lock;
        if self.holds_lock && (!lock.is_alone() || lock.wants_attention()) {
            lock.release(Outside::Running);
            self.holds_lock = false;
        }
        self.world.running.fetch_add(1, SeqCst);
        assert_eq!(lock.is_alone(), self.holds_lock);
        self.world.running.fetch_sub(1, SeqCst);
        if !self.holds_lock && lock.wants_attention() {
            lock.pause();
        }
    }

    fn lock_vm(&mut self) {
        if !self.holds_lock && !self.world.lock.try_acquire() {
            self.world.lock.acquire(Outside::Running);
        }
        self.holds_lock = true;
        assert_eq!(self.world.holders.fetch_add(1, SeqCst), 0);
        self.world.holders.fetch_sub(1, SeqCst);
    }

    fn wait_until(&mut self, is_over: impl Fn(&mut Actor) -> bool) {
        while !is_over(self) {
            self.world.lock.release(Outside::Blocked);
            thread::park();
            self.world.lock.acquire(Outside::Blocked);
        }
    }

    fn wake(&self, is_meant: impl Fn(ThreadId) -> bool) {
        let threads = self.world.threads.lock().unwrap();
        threads.iter().filter(|(id, _)| is_meant(*id)).for_each(|(_, thread)| thread.unpark());
    }
}

#[test]
fn one_thread_holds_the_lock_and_none_runs_once_it_has_stopped_them() {
    let act = |actor: &mut Actor, number| {
        for round in 0..2 {
            actor.run_java();
            actor.lock_vm();
            if (number + round) % 2 == 0 {
                actor.world.lock.stop_others();
            }
            assert!(!actor.world.lock.is_alone() || actor.world.running.load(SeqCst) == 0);
        }
    };
    explore(act, |world| assert!(!world.lock.wants_attention()));
}

#[test]
fn a_thread_that_never_blocks_gives_way_to_those_that_want_the_lock_or_a_stop() {
    let act = |actor: &mut Actor, number| {
        if number > 0 {
            actor.world.lock.stop_others();
            actor.world.guarded.fetch_add(1, SeqCst);
        }
        while actor.world.guarded.load(SeqCst) < THREADS - 1 {
            actor.run_java();
            thread::yield_now();
        }
    };
    explore(act, |world| assert_eq!(world.guarded.load(SeqCst), THREADS - 1));
}

impl LockWord for AtomicU32 {
    fn update(&self, change: impl Fn(u32) -> u32) -> u32 {
        self.fetch_update(SeqCst, SeqCst, |word| Some(change(word))).unwrap()
    }
}

/// Monitors.
impl Actor {
    fn fast_path(&self, change: fn(u32, ThreadId) -> Option<u32>) -> bool {
        self.world.word.fetch_update(SeqCst, SeqCst, |word| change(word, self.id)).is_ok()
    }

    fn step<T>(&mut self, step: impl FnOnce(&mut Monitor, &AtomicU32, ThreadId) -> T) -> T {
        self.lock_vm();
        step(&mut self.world.monitor.lock().unwrap(), &self.world.word, self.id)
    }

    fn contend(&mut self, entries: u64) {
        self.wait_until(|actor| actor.step(|monitor, word, id| monitor.take(word, id, entries)));
    }

    fn synchronized(&mut self, work: impl FnOnce(&mut Actor)) {
        self.run_java();
        if !self.fast_path(try_enter) && !self.step(Monitor::enter) {
            self.contend(1);
        }
        work(self);
        self.run_java();
        if !self.fast_path(try_exit) {
            let next = self.step(|monitor, word, _| monitor.exit(word));
            self.wake(|id| Some(id) == next);
        }
    }

    /// With `times_out`, the wait ends at the first chance.
    fn wait(&mut self, times_out: bool) {
        let (entries, next) = self.step(|monitor, word, id| {
            monitor.start_waiting(id);
            monitor.release(word)
        });
        self.wake(|id| Some(id) == next);
        self.run_java();
        self.lock_vm();
        self.wait_until(|actor| times_out || !actor.step(|monitor, _, id| monitor.is_waiting(id)));
        self.step(|monitor, _, id| monitor.stop_waiting(id));
        self.contend(entries);
    }

    /// Loses a count unless the monitor keeps the others out.
    fn count(&mut self) {
        let before = self.world.guarded.load(SeqCst);
        self.run_java();
        self.world.guarded.store(before + 1, SeqCst);
    }
}

#[test]
fn a_monitor_lets_one_thread_in_at_a_time_and_each_in_the_end() {
    let act = |actor: &mut Actor, number| {
        actor.synchronized(|actor| actor.synchronized(Actor::count));
        actor.synchronized(|actor| {
            if number == 0 {
                actor.wait(true);
            }
            actor.count();
        });
    };
    explore(act, |world| assert_eq!((world.guarded.load(SeqCst), world.word.load(SeqCst)), (2 * THREADS, 0)));
}

#[test]
fn no_notification_is_lost() {
    let go_in_order = |actor: &mut Actor, number| {
        let when_due = |actor: &mut Actor| {
            while actor.world.guarded.load(SeqCst) != number {
                actor.wait(false);
            }
            actor.count();
            actor.step(|monitor, word, _| monitor.notify(word, usize::MAX));
        };
        actor.synchronized(|actor| actor.synchronized(when_due));
    };
    explore(go_in_order, |world| assert_eq!((world.guarded.load(SeqCst), world.word.load(SeqCst)), (THREADS, 0)));
}

/// Initialisation.
impl Actor {
    fn duty(&self, class: usize) -> Duty {
        self.world.classes[class].lock().unwrap().duty_of(self.id)
    }

    /// Gives whether the class can be used. The initialiser of the class `failing` throws.
    fn initialize(&mut self, class: usize, failing: Option<usize>) -> bool {
        self.run_java();
        if *self.world.classes[class].lock().unwrap() == ClassState::Initialized {
            return true;
        }
        self.lock_vm();
        self.wait_until(|actor| actor.duty(class) != Duty::Wait);
        if self.duty(class) != Duty::Initialize {
            return self.duty(class) == Duty::Proceed;
        }
        *self.world.classes[class].lock().unwrap() = ClassState::Initializing(self.id);
        let has_superclass_ready = class == 0 || self.initialize(class - 1, failing);
        if has_superclass_ready {
            assert!(self.initialize(class, failing), "an initialiser may use its own class");
            self.world.initializers_run[class].fetch_add(1, SeqCst);
        }
        self.lock_vm();
        let is_usable = has_superclass_ready && failing != Some(class);
        let state = if is_usable { ClassState::Initialized } else { ClassState::Erroneous(None) };
        *self.world.classes[class].lock().unwrap() = state;
        self.wake(|_| true);
        is_usable
    }
}

fn runs(world: &World) -> [usize; 2] {
    world.initializers_run.each_ref().map(|runs| runs.load(SeqCst))
}

#[test]
fn each_initializer_runs_once_and_before_any_use() {
    let act = |actor: &mut Actor, number| {
        let class = number % 2;
        assert!(actor.initialize(class, None));
        assert!(runs(&actor.world)[..=class].iter().all(|&runs| runs == 1));
    };
    explore(act, |world| assert_eq!(runs(world), [1, 1]));
}

#[test]
fn a_failed_initializer_fails_every_thread_and_every_subclass() {
    explore(|actor, number| assert!(!actor.initialize(number % 2, Some(0))), |world| assert_eq!(runs(world), [1, 0]));
}
