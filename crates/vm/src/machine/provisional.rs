//! Ops that may have to be linked again.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::op::Op;
use super::{OpCell, Vm};
use crate::ClassId;

/// The ops that count on a class that the holder of the VM lock is still initialising. Other threads must not run them,
/// so there are some only while it is alone. Nor may it run them itself once the initialiser has failed.
#[derive(Default)]
pub(crate) struct Provisional(Vec<(ClassId, NonNull<OpCell>)>);

impl Provisional {
    pub fn add(&mut self, awaited: ClassId, op: &OpCell) {
        self.0.push((awaited, op.into()));
    }

    pub fn confirm(&mut self, class: ClassId) {
        self.0.retain(|&(awaited, _)| awaited != class);
    }
}

impl Vm {
    pub(crate) fn unlink_provisional_ops(&mut self) {
        while let Some((_, op)) = self.provisional.0.pop() {
            // SAFETY: this runs before any code is unloaded, and before another thread can unload any.
            self.set_op(unsafe { op.as_ref() }, Op::Unlinked);
        }
    }
}
