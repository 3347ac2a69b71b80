//! How sure it is that an instruction runs when its method does.

use clinit_ir::{Body, Insn, lower};
use clinit_model::Method;

/// A count of reasons why something may not happen. Zero is certain, and a branch that may go around it adds one.
pub(crate) type Doubt = u16;

/// More branches than this around one instruction are mostly the cases of one `switch`, or the terms of one condition.
const MOST_BRANCHES: Doubt = 3;
/// For code that runs only when something has gone wrong: a handler, or the making of an exception.
const ON_FAILURE: Doubt = 4;

/// The doubt of each instruction of one method, in the order of their pcs.
pub(crate) struct Branches(Vec<(u32, Doubt)>);

impl Branches {
    pub fn of(method: Method) -> Branches {
        let Ok(body) = lower(method.class(), method.index()) else { return Branches(Vec::new()) };
        let (is_normal, must_throw) = (runs_without_exception(&body), leads_straight_to_throw(&body));

        // By instruction: how many forward jumps land there.
        let mut landings = vec![0; body.insns.len()];
        let (mut jumps_in_flight, mut may_have_returned): (Doubt, _) = (0, false);
        let mut doubts = Vec::with_capacity(body.insns.len());
        for (at, insn) in body.insns.iter().enumerate() {
            jumps_in_flight = jumps_in_flight.saturating_sub(landings[at]);
            let branches = jumps_in_flight.saturating_add(may_have_returned.into()).min(MOST_BRANCHES);
            let is_failure = !is_normal[at] || must_throw[at] && branches > 0;
            doubts.push((body.pcs[at], if is_failure { ON_FAILURE } else { branches }));

            may_have_returned |= is_normal[at] && is_return(insn);
            let mut furthest = at + 1;
            body.for_each_successor(at, |next| furthest = furthest.max(next));
            if furthest > at + 1 && is_normal[at] {
                jumps_in_flight = jumps_in_flight.saturating_add(1);
                landings[furthest] = Doubt::saturating_add(landings[furthest], 1);
            }
        }
        doubts.sort_unstable();
        Branches(doubts)
    }

    /// Lowering folds some instructions into the next, so a pc without an entry takes the one that follows.
    pub fn at(&self, pc: u32) -> Doubt {
        let position = self.0.partition_point(|&(other, _)| other < pc);
        self.0.get(position).map_or(0, |&(_, doubt)| doubt)
    }
}

fn is_return(insn: &Insn) -> bool {
    matches!(insn, Insn::ReturnVoid | Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnLiteral { .. })
}

fn runs_without_exception(body: &Body) -> Vec<bool> {
    let mut is_reached = vec![body.handlers.is_empty(); body.insns.len()];
    let mut pending = vec![0];
    while let Some(at) = pending.pop() {
        if is_reached.get_mut(at).is_some_and(|is_reached| !std::mem::replace(is_reached, true)) {
            body.for_each_successor(at, |next| pending.push(next));
        }
    }
    is_reached
}

fn leads_straight_to_throw(body: &Body) -> Vec<bool> {
    let mut must_throw = vec![false; body.insns.len()];
    for (at, insn) in body.insns.iter().enumerate().rev() {
        let (mut has_successor, mut all_throw) = (false, true);
        body.for_each_successor(at, |next| (has_successor, all_throw) = (true, all_throw && must_throw[next]));
        must_throw[at] = matches!(insn, Insn::Throw { .. }) || has_successor && all_throw;
    }
    must_throw
}
