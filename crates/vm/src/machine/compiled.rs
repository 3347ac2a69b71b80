//! Machine code that has been loaded, and how near a method is to having some.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};
use std::sync::{Mutex, PoisonError};

use clinit_compiler::{Assumption, CodeSpace, Symbol, Unit};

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

/// Which unit is at each address of the code space. A running thread looks here when it leaves compiled code.
#[derive(Default)]
pub(crate) struct UnitMap {
    start: usize,
    /// One for each [`CodeSpace::ALIGNMENT`] bytes. The compiler owns the units.
    lines: Vec<AtomicPtr<Compiled>>,
}

impl UnitMap {
    pub fn new(space: &CodeSpace) -> UnitMap {
        UnitMap { start: space.start(), lines: Vec::new() }
    }

    fn line_of(&self, address: usize) -> usize {
        address.wrapping_sub(self.start) / CodeSpace::ALIGNMENT
    }

    /// The unit that a call with this return address is in.
    #[inline]
    pub fn with_call_before(&self, address: usize) -> Option<&Compiled> {
        // SAFETY: a unit is freed only once it has been removed, which takes `&mut self`.
        unsafe { self.lines.get(self.line_of(address.wrapping_sub(1)))?.load(Acquire).as_ref() }
    }

    pub fn has_room_for(&self, unit: &Compiled) -> bool {
        self.line_of(unit.addresses.end) <= self.lines.len()
    }

    pub fn make_room_for(&mut self, unit: &Compiled) {
        const FEWEST_LINES: usize = 1024;
        let count = self.line_of(unit.addresses.end).next_power_of_two().max(FEWEST_LINES);
        self.lines.resize_with(count, AtomicPtr::default);
    }

    pub fn insert(&self, unit: &Rc<Compiled>) {
        self.fill(unit, Rc::as_ptr(unit));
    }

    pub fn remove(&mut self, unit: &Compiled) {
        self.fill(unit, ptr::null());
    }

    fn fill(&self, unit: &Compiled, with: *const Compiled) {
        let lines = &self.lines[self.line_of(unit.addresses.start)..self.line_of(unit.addresses.end)];
        lines.iter().for_each(|line| line.store(with.cast_mut(), Release));
    }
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
    /// Only the holder of the VM lock changes it.
    history: Mutex<Option<Box<History>>>,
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

    pub fn recall<T>(&self, read: impl FnOnce(&History) -> Option<T>) -> Option<T> {
        read(self.history.lock().unwrap_or_else(PoisonError::into_inner).as_deref()?)
    }

    pub fn recall_entry<T>(&self, loop_at: Option<u32>, read: impl FnOnce(&Entry) -> Option<T>) -> Option<T> {
        self.recall(|history| read(history.entries.iter().find(|entry| entry.loop_at == loop_at)?))
    }

    pub fn change<T>(&self, change: impl FnOnce(&mut History) -> T) -> T {
        change(self.history.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default())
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
