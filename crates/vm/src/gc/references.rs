//! Handing `java.lang.ref` references over to the JDK's reference handler.

use std::time::Duration;

use crate::machine::Awaited;
use crate::tables::Strength;
use crate::{Obj, Result, Thread};

/// How long an allocation that is about to fail waits for cleaners and finalizers to let go of memory.
const GRACE: Duration = Duration::from_millis(2);

impl Thread {
    pub(super) fn hand_over_references(&mut self, references: &[(Obj, Strength)]) {
        let offsets = self.well_known.offsets;
        for &(reference, strength) in references {
            if strength != Strength::Final {
                self.heap.write(reference, offsets.referent, None::<Obj>);
            }
            let previous = self.collector.pending.replace(reference);
            self.heap.write(reference, offsets.discovered_reference, previous);
            self.heap.write(reference, offsets.next_reference, reference);
        }
        if self.has_pending_references() {
            self.wake_awaiting(Awaited::PendingReferences);
        }
    }

    /// Whoever asks may go on to wait for the reference handler, so this sees to it that there is one.
    pub fn has_pending_references(&mut self) -> bool {
        if self.collector.pending.is_some() {
            self.rouse_dormant_threads();
        }
        self.collector.pending.is_some()
    }

    /// The first of the pending references. The others follow by their `discovered` fields.
    pub fn take_pending_references(&mut self) -> Option<Obj> {
        self.collector.pending.take().map(|first| self.root(first))
    }

    pub fn wait_for_pending_references(&mut self) -> Result<()> {
        self.wait_for(Awaited::PendingReferences, |vm| vm.collector.pending.is_some())
    }

    pub(crate) fn let_references_be_handled(&mut self) -> Result<()> {
        if self.has_pending_references() { self.wait_until(Some(GRACE), |_| Ok(false)) } else { Ok(()) }
    }
}
