//! Recording what the interpreter would have, for where compiled code stops.

use clinit_ir::{Label, Reg};

use super::flow::Anchor;
use super::{Builder, Ended};
use crate::graph::{End, State, StateId};
use crate::{Cause, Wager};

impl Builder<'_, '_> {
    /// The state in which the current instruction is about to run.
    pub(super) fn state_before(&mut self) -> StateId {
        let (method, at) = (self.scope().method, Label(self.scope().position));
        self.capture(|register| method.outline.liveness.before(at, register))
    }

    /// The state in which the current instruction has made its call.
    pub(super) fn state_in_call(&mut self) -> StateId {
        let (method, at) = (self.scope().method, Label(self.scope().position));
        self.capture(|register| method.outline.liveness.across(method.body, at, register))
    }

    fn capture(&mut self, is_needed: impl Fn(Reg) -> bool) -> StateId {
        let (mut values, mut slots) = (Vec::new(), 0..self.flow.registers.len() as u16);
        while let Some(slot) = slots.find(|&slot| is_needed(Reg(slot))) {
            let wide = self.flow.wide_in(Reg(slot)).inspect(|_| slots.start += 1);
            values.push((slot, wide.unwrap_or_else(|| self.narrow(Reg(slot)))));
        }
        let scope = self.scope();
        self.graph.states.push(State { caller: scope.caller, method: scope.symbol, position: scope.position, values });
        StateId(self.graph.states.len() as u32 - 1)
    }

    /// The state that a check fails to. The current instruction must have had no effect yet.
    pub(super) fn anchor(&mut self) -> StateId {
        let anchor =
            self.flow.anchor.unwrap_or_else(|| Anchor { state: self.state_before(), first_node: self.next_node() });
        self.flow.anchor.insert(anchor).state
    }

    /// Says that something has been done that must not be done twice.
    pub(super) fn note_effect(&mut self) {
        self.flow.anchor = None;
    }

    /// Says that other code has run, and with it perhaps the collector.
    pub(super) fn note_call(&mut self) {
        self.note_effect();
        self.flow.young_from = self.next_node();
    }

    /// Leaves for the interpreter because of something that should not have happened.
    pub(super) fn fail(&mut self) -> Ended {
        let state = self.anchor();
        self.graph[self.flow.block].end = End::Exit(state, Cause::Check);
        Ended
    }

    /// Leaves the current instruction to the interpreter, since it has never run.
    pub(super) fn leave_unlinked(&mut self) -> Ended {
        self.bet(Wager::NeverLinked);
        self.fail()
    }

    /// Leaves the current instruction to the interpreter, as always.
    pub(super) fn leave(&mut self) -> Ended {
        let state = self.state_before();
        self.graph[self.flow.block].end = End::Exit(state, Cause::Expected);
        Ended
    }
}
