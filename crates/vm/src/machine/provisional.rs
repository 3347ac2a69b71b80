//! Ops that may have to be linked again.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;

use super::op::Op;
use crate::ClassId;

/// The ops that count on a class that this thread is still initialising. Other threads must not run them, and nor may
/// this one if the initialiser fails.
#[derive(Default)]
pub(crate) struct Provisional(Vec<(ClassId, NonNull<Cell<Op>>)>);

impl Provisional {
    pub fn add(&mut self, awaited: ClassId, op: &Cell<Op>) {
        self.0.push((awaited, op.into()));
    }

    pub fn confirm(&mut self, class: ClassId) {
        self.0.retain(|&(awaited, _)| awaited != class);
    }

    pub fn revert(&mut self) {
        for (_, op) in self.0.drain(..) {
            // SAFETY: this runs before any code is unloaded, and before another thread can unload any.
            unsafe { op.as_ref() }.set(Op::Unlinked);
        }
    }
}
