//! Which registers the collector must treat as roots, before each instruction.
//!
//! A register is a root if it holds a reference or null on *every* path to the instruction, and is either still to
//! be read or a class file's local variable. A zero constant counts as null, since dex does not type it; if it is
//! really an `int`, the collector ignores it all the same.

use clinit_model::ClassDef;

use crate::body::Body;
use crate::insn::{Insn, Label, Reg};
use crate::liveness::{catchers, liveness};
use crate::operator::Kind;
use crate::signature::Signature;
use crate::slot_sets::{Sets, assign, contains};

#[derive(Clone, Debug)]
pub struct ReferenceMaps(Sets);

impl ReferenceMaps {
    /// Analyses the `body` that [`lower`](crate::lower) made of `method`.
    pub fn new(body: &Body, class: &ClassDef, method: u32) -> ReferenceMaps {
        let arguments = Signature::of(class.method(method)).into_iter().flat_map(Signature::arguments);
        let mut roots = references(body, arguments);
        let mut wanted = liveness(body);
        let mut locals = vec![0; wanted.width];
        (0..body.locals_end.index()).for_each(|slot| assign(&mut locals, slot, true));
        for at in 0..body.insns.len() {
            wanted.unite(at, &locals);
            roots.intersect(at, wanted.get(at));
        }
        ReferenceMaps(roots)
    }

    /// The registers that hold a reference or null when `at` is about to run, or is running.
    pub fn before(&self, at: Label) -> impl Iterator<Item = Reg> + '_ {
        self.0.get(at.index()).iter().enumerate().flat_map(|(position, &word)| {
            let remainders = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            remainders
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg(position as u16 * 64 + rest.trailing_zeros() as u16))
        })
    }

    /// Whether [`before`](Self::before) gives this register.
    pub fn holds_reference(&self, at: Label, register: Reg) -> bool {
        contains(self.0.get(at.index()), register.index())
    }

    /// The registers that are roots only until the call at `at` has been made, which gives their references to the callee.
    pub fn handed_over(&self, body: &Body, at: Label) -> impl Iterator<Item = Reg> {
        let result = body.insns[at.index()].result().map(|(dst, _)| dst);
        self.before(at).filter(move |&register| {
            let is_kept = Some(register) != result && self.holds_reference(Label(at.0 + 1), register);
            let is_kept_by_handler = || catchers(body, at.index()).any(|it| self.holds_reference(it.target, register));
            register.index() >= body.locals_end.index() && !is_kept && !is_kept_by_handler()
        })
    }
}

/// The forward analysis: the slots that are sure to hold a reference or null.
fn references(body: &Body, arguments: impl Iterator<Item = Kind>) -> Sets {
    let mut sets = Sets::new(body);
    let mut state = vec![0; sets.width];
    let argument_slots = arguments.flat_map(|kind| std::iter::repeat_n(kind, kind.slots().into()));
    for (slot, kind) in (body.first_arg.index()..).zip(argument_slots.take(body.arg_slots.into())) {
        assign(&mut state, slot, kind == Kind::Reference);
    }

    let mut reached = vec![false; body.insns.len()];
    let mut flow = |sets: &mut Sets, pending: &mut Vec<usize>, to: usize, state: &[u64]| {
        let first_visit = !std::mem::replace(&mut reached[to], true);
        if first_visit {
            sets.unite(to, state);
        }
        if first_visit || sets.intersect(to, state) {
            pending.push(to);
        }
    };
    let mut pending = Vec::new();
    flow(&mut sets, &mut pending, 0, &state);
    while let Some(at) = pending.pop() {
        for handler in catchers(body, at) {
            state.copy_from_slice(sets.get(at));
            assign(&mut state, handler.exception.index(), true);
            flow(&mut sets, &mut pending, handler.target.index(), &state);
        }
        state.copy_from_slice(sets.get(at));
        apply(body.insns[at], &mut state);
        body.for_each_successor(at, |next| flow(&mut sets, &mut pending, next, &state));
    }
    sets
}

fn apply(insn: Insn, references: &mut [u64]) {
    let Some((dst, kind)) = insn.result() else { return };
    let is_reference = match insn {
        Insn::Move { src, .. } => contains(references, src.index()),
        Insn::Const { value, .. } => value == 0,
        _ => kind == Kind::Reference,
    };
    assign(references, dst.index(), is_reference);
    if kind == Kind::Wide {
        assign(references, dst.index() + 1, false);
    }
}
