//! Dispatch tables. There is one for each method that is called, not for each class: most methods never are.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;

use clinit_compiler::Shape;
use clinit_linker::ResolvedMethod;

use super::Code;
use crate::{ClassId, Signature};

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry(ClassId, Option<NonNull<Code>>);

const EMPTY: Entry = Entry(ClassId(0), None);
const FIRST_CAPACITY: usize = 4;

/// What one call selects for each class of receiver that it has met.
///
/// Compiled code reads the first three fields. See [`Link::Callee`](clinit_compiler::Link::Callee).
#[repr(C)]
pub(crate) struct Selector {
    entry: usize,
    table: Cell<*const Entry>,
    mask: Cell<u32>,
    /// Open addressing, a power of two in size and at most a quarter full, so that the first probe nearly always decides.
    targets: UnsafeCell<Box<[Entry]>>,
    count: Cell<usize>,
    pub(crate) call: ResolvedMethod,
}

impl Selector {
    /// `entry` is the code that searches the table.
    pub(crate) fn new(call: ResolvedMethod, entry: usize) -> Selector {
        let (table, mask, targets, count) =
            (Cell::new(std::ptr::null()), Cell::new(0), UnsafeCell::default(), Cell::new(0));
        let selector = Selector { entry, table, mask, targets, count, call };
        selector.rebuild(|_| true);
        selector
    }

    /// How compiled code makes the call, if it can.
    pub(crate) fn shape(&self) -> Option<Shape> {
        let signature = Signature::new(self.call.method.descriptor(), false);
        Shape::new(&signature.parameters, true, signature.result)
    }

    #[inline(always)]
    fn targets(&self) -> &[Entry] {
        // SAFETY: no method of the selector calls out while it holds this.
        unsafe { &*self.targets.get() }
    }

    /// `None` also for the class of null, which is that of an empty entry.
    #[inline(always)]
    pub(crate) fn target(&self, receiver: ClassId) -> Option<NonNull<Code>> {
        let targets = self.targets();
        let mut index = receiver.0 as usize;
        loop {
            // SAFETY: the length is a power of two.
            let Entry(class, target) = unsafe { *targets.get_unchecked(index & (targets.len() - 1)) };
            if class == receiver || class == EMPTY.0 {
                return target;
            }
            index += 1;
        }
    }

    pub(crate) fn learn(&self, receiver: ClassId, target: NonNull<Code>) {
        self.count.set(self.count.get() + 1);
        if self.count.get() * 4 > self.targets().len() {
            self.rebuild(|_| true);
        }
        // SAFETY: nothing else refers to the table.
        insert(unsafe { &mut *self.targets.get() }, Entry(receiver, Some(target)));
    }

    fn rebuild(&self, keep: impl Fn(ClassId) -> bool) {
        let kept = self.targets().iter().filter(|&&Entry(class, _)| class != EMPTY.0 && keep(class));
        let mut targets = vec![EMPTY; (self.count.get() * 4).next_power_of_two().max(FIRST_CAPACITY)];
        kept.for_each(|&entry| insert(&mut targets, entry));
        // SAFETY: nothing else refers to the table.
        unsafe { *self.targets.get() = targets.into() };
        self.table.set(self.targets().as_ptr());
        self.mask.set(self.targets().len() as u32 - 1);
    }

    pub(crate) fn retain(&self, keep: impl Fn(ClassId) -> bool) {
        let count = self.targets().iter().filter(|&&Entry(class, _)| class != EMPTY.0 && keep(class)).count();
        if self.count.replace(count) != count {
            self.rebuild(keep);
        }
    }
}

fn insert(targets: &mut [Entry], entry: Entry) {
    let probes = (entry.0.0 as usize..).map(|index| index % targets.len());
    let free = probes.into_iter().find(|&index| targets[index].0 == EMPTY.0).expect("the probes never end");
    targets[free] = entry;
}
