//! The table of live threads.

use std::cell::Cell;
use std::num::NonZeroU16;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Instant;

use super::{Alarm, LeftRoots, Vm};
use crate::{ClassId, Obj, ThreadId, limits};

/// What a thread cannot go on without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    Monitor(Obj),
    Initialization(ClassId),
    /// A notification on this object, which if it is a thread means its end.
    End(Obj),
    /// The end of another thread's call of this loader.
    Load(Obj),
    PendingReferences,
    /// The end of all other threads that are not daemons.
    LastThread,
}

/// Whether a thread will go on by itself.
#[derive(Clone, Copy, Default)]
pub(crate) enum Activity {
    #[default]
    Busy,
    /// Not before this time, if there is one, unless another thread wakes it.
    Idle(Option<Instant>),
}

#[derive(Default)]
pub(crate) struct ThreadRecord {
    pub object: Option<Obj>,
    pub is_daemon: bool,
    /// `None` until it has an OS thread.
    pub alarm: Option<Arc<Alarm>>,
    pub roots: Arc<LeftRoots>,
    pub awaits: Option<Awaited>,
    pub activity: Cell<Activity>,
    /// `LockSupport`'s permit.
    pub has_permit: bool,
}

/// A thread that Java code has started, and that has no OS thread yet.
#[derive(Clone, Copy)]
pub(crate) struct QueuedStart {
    pub id: ThreadId,
    pub stack_size: Option<usize>,
}

pub(crate) struct Threads {
    records: Vec<Option<ThreadRecord>>,
    pub stack_size: usize,
    /// While this is `Some`, threads that are started wait here for an OS thread.
    pub queued: Option<Vec<QueuedStart>>,
    /// The reference handler and the finalizer, until there is work for them. Most short runs have none.
    pub dormant: Vec<QueuedStart>,
    pub allocated_by_ended: u64,
    /// See [`Vm::wake`].
    pub(super) woken: Cell<Vec<Arc<Alarm>>>,
}

impl Threads {
    pub fn new(stack_size: usize) -> Threads {
        Threads {
            records: Vec::new(),
            stack_size,
            queued: Some(Vec::new()),
            dormant: Vec::new(),
            allocated_by_ended: 0,
            woken: Cell::default(),
        }
    }

    pub fn add(&mut self, object: Option<Obj>, is_daemon: bool) -> Option<ThreadId> {
        let index = self.records.iter().position(Option::is_none).unwrap_or(self.records.len());
        if index == limits::MAX_THREADS {
            return None;
        }
        if index == self.records.len() {
            self.records.push(None);
        }
        self.records[index] = Some(ThreadRecord { object, is_daemon, ..ThreadRecord::default() });
        Some(id_at(index))
    }

    pub fn get(&self, id: ThreadId) -> Option<&ThreadRecord> {
        self.records.get(index_of(id))?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThreadId, &ThreadRecord)> {
        self.records.iter().enumerate().filter_map(|(index, record)| Some((id_at(index), record.as_ref()?)))
    }

    /// For a halt: makes every thread look again at what it waits for, at once.
    pub fn wake_all(&self) {
        self.iter().filter_map(|(_, record)| record.alarm.as_deref()).for_each(Alarm::ring);
    }
}

fn id_at(index: usize) -> ThreadId {
    ThreadId(NonZeroU16::MIN.saturating_add(index as u16))
}

fn index_of(id: ThreadId) -> usize {
    usize::from(id.0.get() - 1)
}

impl Index<ThreadId> for Threads {
    type Output = ThreadRecord;

    fn index(&self, id: ThreadId) -> &ThreadRecord {
        self.get(id).expect("the thread is alive")
    }
}

impl IndexMut<ThreadId> for Threads {
    fn index_mut(&mut self, id: ThreadId) -> &mut ThreadRecord {
        self.records[index_of(id)].as_mut().expect("the thread is alive")
    }
}

impl Vm {
    /// Makes a thread look again at what it waits for. It needs the lock for that, so it sleeps on until this one lets go.
    pub(crate) fn wake(&self, id: ThreadId) {
        if let Some(ThreadRecord { activity, alarm: Some(alarm), .. }) = self.threads.get(id) {
            activity.set(Activity::Busy);
            let mut woken = self.threads.woken.take();
            woken.push(alarm.clone());
            self.threads.woken.set(woken);
            self.common.expect_company();
        }
    }

    pub(crate) fn remove_thread(&mut self, id: ThreadId) {
        self.threads.records[index_of(id)] = None;
        self.wake_awaiting(Awaited::LastThread);
    }

    pub(crate) fn wake_awaiting(&self, awaited: Awaited) {
        self.threads.iter().filter(|(_, record)| record.awaits == Some(awaited)).for_each(|(id, _)| self.wake(id));
    }

    /// The live thread that a `java.lang.Thread` stands for.
    pub fn thread_of(&self, object: Obj) -> Option<ThreadId> {
        self.threads.iter().find(|(_, record)| record.object == Some(object)).map(|(id, _)| id)
    }

    /// The `java.lang.Thread` of every live thread, queued ones included. They are not rooted.
    pub fn thread_objects(&self) -> Vec<Obj> {
        self.threads.iter().filter_map(|(_, record)| record.object).collect()
    }

    /// The object whose monitor a thread is waiting to enter.
    pub fn awaited_monitor(&self, thread: ThreadId) -> Option<Obj> {
        match self.threads[thread].awaits {
            Some(Awaited::Monitor(object)) => Some(object),
            _ => None,
        }
    }

    /// How many threads have an OS thread. A fork or a snapshot needs this to be one.
    pub fn os_thread_count(&self) -> usize {
        self.threads.iter().count() - self.threads.queued.as_ref().map_or(0, Vec::len) - self.threads.dormant.len()
    }
}
