//! Dispatch tables. There is one for each method that is called, not for each class: most methods never are.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};

use clinit_compiler::Shape;
use clinit_linker::ResolvedMethod;

use super::{Code, Vm};
use crate::{ClassId, Signature};

/// The target is written first, and the class is read first.
#[derive(Default)]
#[repr(C)]
struct Entry {
    /// Zero in an empty entry.
    class: AtomicU32,
    target: AtomicPtr<Code>,
}

const FIRST_CAPACITY: usize = 4;

/// What one call selects for each class of receiver that it has met. Running threads search it while it grows.
///
/// Compiled code reads the first three fields. See [`Link::Callee`](clinit_compiler::Link::Callee).
#[repr(C)]
pub(crate) struct Selector {
    entry: usize,
    /// Open addressing, a power of two in size and at most a quarter full, so that the first probe nearly always decides.
    table: AtomicPtr<Entry>,
    /// It is written after the table and read before it. An old mask with a new table can at worst miss a class.
    mask: AtomicU32,
    /// The current table is the last. A running thread may still be searching one of the others.
    tables: RefCell<Vec<Vec<Entry>>>,
    count: Cell<usize>,
    pub(crate) call: ResolvedMethod,
}

impl Selector {
    /// `entry` is the code that searches the table.
    pub(crate) fn new(call: ResolvedMethod, entry: usize) -> Selector {
        let (table, mask, tables, count) = Default::default();
        let selector = Selector { entry, table, mask, tables, count, call };
        selector.replace_table(Vec::new());
        selector
    }

    /// How compiled code makes the call, if it can.
    pub(crate) fn shape(&self) -> Option<Shape> {
        let signature = Signature::new(self.call.method.descriptor(), false);
        Shape::new(&signature.parameters, true, signature.result)
    }

    /// `None` also for the class of null, which is that of an empty entry.
    #[inline(always)]
    pub(crate) fn target(&self, receiver: ClassId) -> Option<NonNull<Code>> {
        let (mask, table) = (self.mask.load(Acquire), self.table.load(Acquire));
        let mut index = receiver.0;
        loop {
            // SAFETY: the table is no smaller than the mask says, and is freed only while this thread is stopped.
            let entry = unsafe { &*table.add((index & mask) as usize) };
            match entry.class.load(Acquire) {
                0 => return None,
                class if class == receiver.0 => return NonNull::new(entry.target.load(Relaxed)),
                _ => index += 1,
            }
        }
    }

    /// For the holder of the VM lock.
    pub(crate) fn learn(&self, receiver: ClassId, target: NonNull<Code>) {
        if (self.count.get() + 1) * 4 > self.mask.load(Relaxed) as usize + 1 {
            return self.replace_table([self.targets(), vec![(receiver, target.as_ptr())]].concat());
        }
        self.count.set(self.count.get() + 1);
        insert(self.tables.borrow().last().expect("there is a table"), receiver, target.as_ptr());
    }

    /// If any class is to go, this stops the other threads.
    pub(crate) fn retain(&self, vm: &Vm, keep: impl Fn(ClassId) -> bool) {
        let mut kept = self.targets();
        kept.retain(|&(class, _)| keep(class));
        if kept.len() < self.count.get() {
            vm.common.stop_others();
            self.tables.borrow_mut().clear();
            self.replace_table(kept);
        }
    }

    fn targets(&self) -> Vec<(ClassId, *mut Code)> {
        let tables = self.tables.borrow();
        let entries = tables.last().into_iter().flatten();
        let targets = entries.map(|entry| (ClassId(entry.class.load(Relaxed)), entry.target.load(Relaxed)));
        targets.filter(|(class, _)| class.0 != 0).collect()
    }

    fn replace_table(&self, targets: Vec<(ClassId, *mut Code)>) {
        let capacity = (targets.len() * 4).next_power_of_two().max(FIRST_CAPACITY);
        let table = Vec::from_iter((0..capacity).map(|_| Entry::default()));
        self.count.set(targets.len());
        targets.into_iter().for_each(|(class, target)| insert(&table, class, target));
        self.table.store(table.as_ptr().cast_mut(), Release);
        self.mask.store(capacity as u32 - 1, Release);
        self.tables.borrow_mut().push(table);
    }
}

fn insert(table: &[Entry], class: ClassId, target: *mut Code) {
    let mut probes = (class.0 as usize..).map(|index| &table[index % table.len()]);
    let free = probes.find(|entry| entry.class.load(Relaxed) == 0).expect("the probes never end");
    free.target.store(target, Relaxed);
    free.class.store(class.0, Release);
}
