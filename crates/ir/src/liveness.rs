//! Which slots have a value that may yet be read.

use crate::body::{Body, Handler};
use crate::insn::{Label, Reg};
use crate::slot_sets::{Sets, assign, contains};

#[derive(Clone, Debug)]
pub struct Liveness(Sets);

impl Liveness {
    pub fn new(body: &Body) -> Liveness {
        Liveness(liveness(body))
    }

    /// Whether the slot is needed when the instruction at `at` is about to run.
    pub fn before(&self, at: Label, slot: Reg) -> bool {
        contains(self.0.get(at.index()), slot.index())
    }

    /// Whether the slot is needed once the call at `at` has been made, whether it then returns or throws.
    pub fn across(&self, body: &Body, at: Label, slot: Reg) -> bool {
        let result = body.insns[at.index()].result();
        let is_overwritten = result.is_some_and(|(dst, kind)| slot.0.wrapping_sub(dst.0) < kind.slots());
        let is_wanted_by = |handler: &Handler| slot != handler.exception && self.before(handler.target, slot);
        self.before(at, slot)
            && (!is_overwritten && self.before(Label(at.0 + 1), slot) || catchers(body, at.index()).any(is_wanted_by))
    }
}

pub(crate) fn liveness(body: &Body) -> Sets {
    let mut sets = Sets::new(body);
    let mut state = vec![0; sets.width];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (at, insn) in body.insns.iter().enumerate().rev() {
            for handler in catchers(body, at) {
                state.copy_from_slice(sets.get(handler.target.index()));
                assign(&mut state, handler.exception.index(), false);
                changed |= sets.unite(at, &state);
            }
            state.fill(0);
            body.for_each_successor(at, |next| state.iter_mut().zip(sets.get(next)).for_each(|(a, b)| *a |= b));
            if let Some((dst, kind)) = insn.result() {
                (dst.index()..).take(kind.slots().into()).for_each(|slot| assign(&mut state, slot, false));
            }
            insn.for_each_read(body, |slot| assign(&mut state, slot, true));
            changed |= sets.unite(at, &state);
        }
    }
    sets
}

/// The handlers that the instruction at `at` can enter: none after one that catches everything.
pub(crate) fn catchers(body: &Body, at: usize) -> impl Iterator<Item = &Handler> {
    let mut open = body.insns[at].can_throw();
    body.handlers_at(Label(at as u32)).take_while(move |handler| {
        let reachable = open;
        open &= handler.class.is_some();
        reachable
    })
}
