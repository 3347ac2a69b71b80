//! Which registers the collector must treat as roots, before each instruction.
//!
//! A register is a root if it holds a reference or null on *every* path to the instruction, and is either still to
//! be read or a class file's local variable. A zero constant counts as null, since dex does not type it; if it is
//! really an `int`, the collector ignores it all the same.

use clinit_model::ClassDef;

use crate::body::{Body, Handler};
use crate::insn::{Insn, Label, Reg};
use crate::operator::Kind;
use crate::signature::Signature;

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

/// The backward analysis: the slots whose values may yet be read.
fn liveness(body: &Body) -> Sets {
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
fn catchers(body: &Body, at: usize) -> impl Iterator<Item = &Handler> {
    let mut open = body.insns[at].can_throw();
    body.handlers_at(Label(at as u32)).take_while(move |handler| {
        let reachable = open;
        open &= handler.class.is_some();
        reachable
    })
}

/// A set of slots for each instruction. All lie in one allocation, where a `FixedBitSet` would take one for each.
#[derive(Clone, Debug)]
struct Sets {
    /// Words in a set.
    width: usize,
    words: Box<[u64]>,
}

impl Sets {
    fn new(body: &Body) -> Sets {
        let width = usize::from(body.frame_size).div_ceil(64);
        Sets { width, words: vec![0; width * body.insns.len()].into() }
    }

    fn get(&self, at: usize) -> &[u64] {
        &self.words[at * self.width..][..self.width]
    }

    fn unite(&mut self, at: usize, other: &[u64]) -> bool {
        self.combine(at, other, |a, b| a | b)
    }

    fn intersect(&mut self, at: usize, other: &[u64]) -> bool {
        self.combine(at, other, |a, b| a & b)
    }

    /// Says whether the set changed.
    fn combine(&mut self, at: usize, other: &[u64], op: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (word, &other) in self.words[at * self.width..].iter_mut().zip(other) {
            let combined = op(*word, other);
            changed |= std::mem::replace(word, combined) != combined;
        }
        changed
    }
}

fn contains(set: &[u64], slot: usize) -> bool {
    set[slot / 64] >> (slot % 64) & 1 == 1
}

fn assign(set: &mut [u64], slot: usize, member: bool) {
    set[slot / 64] = set[slot / 64] & !(1 << (slot % 64)) | u64::from(member) << (slot % 64);
}
