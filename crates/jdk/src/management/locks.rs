//! Which thread holds or awaits which lock: a monitor, or a synchronizer of `java.util.concurrent`.

use std::iter::successors;

use clinit_vm::{Field, Obj, Result, Thread};
use rustc_hash::FxHashMap;

const THREAD: &str = "java/lang/Thread";
const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
const PARK_BLOCKER: Field<Option<Obj>> = Field::new(THREAD, "parkBlocker");
const OWNER: Field<Option<Obj>> = Field::new(SYNCHRONIZER, "exclusiveOwnerThread");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locks {
    Monitors,
    All,
}

/// The lock that a thread waits for, and the thread that holds it.
pub fn awaited(t: &mut Thread, thread: Obj, locks: Locks) -> Result<(Option<Obj>, Option<Obj>)> {
    let synchronizer = t.boot_class(SYNCHRONIZER)?;
    if let Some(monitor) = t.thread_of(thread).and_then(|id| t.awaited_monitor(id)) {
        return Ok((Some(t.root(monitor)), monitor_owner(t, monitor)));
    }
    let blocker = t.get(thread, PARK_BLOCKER)?.filter(|_| locks == Locks::All);
    let owned = blocker.filter(|&blocker| t.is_instance(blocker, synchronizer));
    Ok((blocker, owned.map_or(Ok(None), |owned| t.get(owned, OWNER))?))
}

fn monitor_owner(t: &mut Thread, monitor: Obj) -> Option<Obj> {
    let owner = t.monitor_owner(monitor)?;
    t.thread_objects().into_iter().find(|&thread| t.thread_of(thread) == Some(owner)).map(|thread| t.root(thread))
}

/// A `Thread[]` of those that wait for one another in a cycle, or null.
pub fn deadlocked(t: &mut Thread, locks: Locks) -> Result<Option<Obj>> {
    let threads: Vec<_> = t.thread_objects().into_iter().map(|thread| t.root(thread)).collect();
    let mut waits_for = FxHashMap::default();
    for &thread in &threads {
        waits_for.extend(awaited(t, thread, locks)?.1.map(|owner| (thread, owner)));
    }
    let is_in_cycle = |thread: &Obj| {
        successors(waits_for.get(thread), |next| waits_for.get(next))
            .take(waits_for.len())
            .any(|reached| reached == thread)
    };
    let (class, stuck): (_, Vec<_>) = (t.boot_class(THREAD)?, threads.into_iter().filter(is_in_cycle).collect());
    (!stuck.is_empty()).then(|| t.object_array_from(class, stuck, |_, thread| Ok(thread))).transpose()
}

/// Locks with the threads that hold them. Nothing lists these, so they are found by a walk of the heap.
#[derive(Default)]
pub struct Held {
    monitors: Vec<(Obj, Obj)>,
    synchronizers: Vec<(Obj, Obj)>,
}

impl Held {
    pub fn find(t: &mut Thread, monitors: bool, synchronizers: bool) -> Result<Held> {
        let (class, mut held) = (t.boot_class(SYNCHRONIZER)?, Held::default());
        if monitors {
            for lock in t.reachable_objects(|vm, object| vm.monitor_owner(object).is_some()) {
                held.monitors.extend(monitor_owner(t, lock).map(|owner| (lock, owner)));
            }
        }
        if synchronizers {
            for lock in t.reachable_objects(|vm, object| vm.is_instance(object, class)) {
                held.synchronizers.extend(t.get(lock, OWNER)?.map(|owner| (lock, owner)));
            }
        }
        Ok(held)
    }

    /// An `Object[]` of a thread's monitors, and one of its synchronizers.
    pub fn by(&self, t: &mut Thread, thread: Obj) -> Result<(Obj, Obj)> {
        let mut array = |locks: &[(Obj, Obj)]| {
            let own: Vec<_> = locks.iter().filter(|(_, owner)| *owner == thread).collect();
            t.object_array_from(t.well_known.object, own, |_, &(lock, _)| Ok(lock))
        };
        Ok((array(&self.monitors)?, array(&self.synchronizers)?))
    }
}
