//! Machine code that has been loaded, and how near a method is to having some.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU32};

use clinit_compiler::{Assumption, Symbol, Unit};

use super::{Code, Selector};
use crate::{ClassId, Obj};

/// What a [`Symbol`] stands for in this run. None keeps anything alive: code is dropped with the first of its entities.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entity {
    Class(ClassId),
    Object(Obj),
    /// Each of these belongs to the class beside it.
    Method(NonNull<Code>, ClassId),
    Selector(NonNull<Selector>, ClassId),
}

impl Entity {
    pub fn of_code(code: &Code) -> Entity {
        Entity::Method(code.into(), code.method.class)
    }
}

/// What a compiled method's symbols stand for. One is unbound only while the code that uses it cannot be reached.
#[derive(Default)]
pub(crate) struct Bindings(pub Vec<Cell<Option<Entity>>>);

impl Bindings {
    pub fn get(&self, symbol: Symbol) -> Option<Entity> {
        self.0.get(symbol.0 as usize)?.get()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().filter_map(Cell::get)
    }

    pub fn class(&self, symbol: Symbol) -> Option<ClassId> {
        if let Entity::Class(class) = self.get(symbol)? { Some(class) } else { None }
    }

    pub fn object(&self, symbol: Symbol) -> Option<Obj> {
        if let Entity::Object(object) = self.get(symbol)? { Some(object) } else { None }
    }

    /// The caller knows that the method's class is alive.
    pub fn code<'a>(&self, symbol: Symbol) -> Option<&'a Code> {
        // SAFETY: code stays at its address for as long as its class lives.
        if let Entity::Method(code, _) = self.get(symbol)? { Some(unsafe { code.as_ref() }) } else { None }
    }

    /// As [`code`](Self::code).
    pub fn selector<'a>(&self, symbol: Symbol) -> Option<&'a Selector> {
        // SAFETY: so does a selector.
        if let Entity::Selector(selector, _) = self.get(symbol)? { Some(unsafe { selector.as_ref() }) } else { None }
    }
}

/// A unit in the code space. It stays there until it has been retired and no frame runs it.
pub(crate) struct Compiled {
    pub addresses: Range<usize>,
    pub loop_at: Option<u32>,
    pub unit: Unit,
    pub bindings: Bindings,
    /// The groups of assumptions that are not yet known to hold. Only code from ahead of time has any.
    pub awaited: RefCell<Vec<Vec<Assumption>>>,
    pub standing: Cell<Standing>,
    /// How often a check in it has failed.
    pub exits: AtomicU32,
    /// The code's own counter.
    pub countdown: AtomicI32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Current,
    /// Nothing enters it any more, but the frames that run it may go on.
    Replaced,
    /// Its frames leave for the interpreter as soon as they are returned to.
    Invalid,
}

/// A method's way from the interpreter to machine code.
#[derive(Default)]
pub(crate) struct Tier {
    /// The calls that the interpreter makes before it next asks what to do. It stays at zero while there is code.
    pub countdown: AtomicI32,
    /// The calls that will have been made by then.
    calls: AtomicU32,
    /// The laps of all its loops, and those since it was last called.
    pub laps: AtomicU32,
    pub laps_in_call: AtomicU32,
    pub calls_at_last_lap: AtomicU32,
    /// Only a thread that runs alone changes it.
    pub history: RefCell<Option<Box<History>>>,
}

/// What has been compiled of a method: one entry for its start, and one for each loop at which it is entered.
#[derive(Default)]
pub(crate) struct History {
    pub entries: Vec<Entry>,
    pub has_failed_hoisted_check: bool,
    pub is_uncompilable: bool,
}

#[derive(Default)]
pub(crate) struct Entry {
    pub loop_at: Option<u32>,
    pub current: Option<Rc<Compiled>>,
    pub is_pending: bool,
    /// How often this run has compiled it.
    pub attempts: u8,
    /// A bit for each stored version that has been loaded, or can never be.
    pub used_versions: u8,
}

impl Tier {
    /// Counts a call, and gives whether it is time to ask what to do.
    #[inline(always)]
    pub fn count_call(&self) -> bool {
        let left = self.countdown.load(Relaxed);
        if left > 0 {
            self.countdown.store(left - 1, Relaxed);
        }
        left <= 0
    }

    pub fn calls(&self) -> u32 {
        self.calls.load(Relaxed).saturating_sub(self.countdown.load(Relaxed).max(0) as u32)
    }

    pub fn ask_again_after(&self, calls: u32) {
        self.calls.store(self.calls().saturating_add(calls), Relaxed);
        self.countdown.store(calls as i32, Relaxed);
    }

    /// Reads the history, in any turn.
    pub fn recall<T>(&self, read: impl FnOnce(&History) -> Option<T>) -> Option<T> {
        // SAFETY: nothing changes it while `read` runs.
        read(unsafe { self.history.try_borrow_unguarded() }.ok()?.as_deref()?)
    }

    pub fn recall_entry<T>(&self, loop_at: Option<u32>, read: impl FnOnce(&Entry) -> Option<T>) -> Option<T> {
        self.recall(|history| read(history.entries.iter().find(|entry| entry.loop_at == loop_at)?))
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut History) -> T) -> T {
        change(self.history.borrow_mut().get_or_insert_default())
    }

    pub fn change_entry<T>(&self, loop_at: Option<u32>, change: impl FnOnce(&mut Entry) -> T) -> T {
        self.change(|History { entries, .. }| {
            let position = entries.iter().position(|entry| entry.loop_at == loop_at).unwrap_or_else(|| {
                entries.push(Entry { loop_at, ..Entry::default() });
                entries.len() - 1
            });
            change(&mut entries[position])
        })
    }
}
