//! Which calls are replaced by the code of their method, and how.

use std::borrow::Cow;
use std::mem;

use clinit_ir::Insn;

use super::Builder;
use super::calls::{Callee, Outcomes};
use super::control::Scope;
use super::registers::Slot;
use crate::graph::Value;
use crate::{Implementation, Method, Symbol, limits};

impl Builder<'_, '_> {
    /// Whether knowing the callee gains more than a test of the receiver's class costs.
    pub(super) fn is_worth_a_direct_call(&mut self, callee: Callee, frequency: f32) -> bool {
        matches!(callee.implementation, Implementation::Builtin(_) | Implementation::Intrinsic)
            || self.is_worth_inlining(callee, frequency)
    }

    fn is_worth_inlining(&mut self, callee: Callee, frequency: f32) -> bool {
        let Some(method) = self.runtime.peek(callee.symbol) else { return false };
        let methods = self.scopes.iter().map(|scope| scope.method).chain([method]);
        let registers: usize = methods.map(|method| usize::from(method.body.frame_size) + limits::FRAME_OVERHEAD).sum();
        let repeats = self.scopes.iter().filter(|scope| scope.symbol == callee.symbol).count();
        let is_adapter = callee.implementation == Implementation::Adapter;
        let deepest = limits::MAX_INLINING_DEPTH * if is_adapter { 2 } else { 1 };
        if registers > limits::MAX_REGISTERS_AT_ONCE || self.scopes.len() > deepest || repeats > 1 && !is_adapter {
            return false;
        }
        let size = self.live_size(callee.symbol, method);
        if size <= limits::TRIVIAL_SIZE && repeats == 0
            || is_adapter && size <= limits::HOT_SIZE && frequency >= limits::RARE
        {
            return self.size < 4 * limits::INLINING_BUDGET;
        }
        if self.size + size > limits::INLINING_BUDGET || frequency < limits::RARE {
            return false;
        }
        let has_profile = self.runtime.calls(callee.symbol) >= limits::MIN_SAMPLES;
        let is_bulky = self.runtime.code_size(callee.symbol).is_some_and(|bytes| bytes > limits::MAX_INLINED_CODE);
        let most = if frequency >= limits::HOT && has_profile { limits::HOT_SIZE } else { limits::SMALL_SIZE };
        size <= most && !is_bulky
    }

    /// How many of a method's instructions can be reached by the branches that have been seen.
    fn live_size(&mut self, symbol: Symbol, method: Method) -> usize {
        if let Some(&size) = self.live_sizes.get(&symbol) {
            return size;
        }
        let (mut is_seen, mut pending, mut size) = (vec![false; method.body.insns.len()], vec![0], 0);
        while let Some(at) = pending.pop().filter(|_| size <= limits::HOT_SIZE) {
            if mem::replace(&mut is_seen[at], true) {
                continue;
            }
            let insn = method.body.insns[at];
            size += usize::from(!matches!(
                insn,
                Insn::Move { .. } | Insn::MoveWide { .. } | Insn::Const { .. } | Insn::Goto { .. }
            ));
            match insn {
                Insn::If { target, .. } | Insn::IfLiteral { target, .. } if self.options.speculates => {
                    let [taken, passed] = self.runtime.branch(symbol, at as u32);
                    pending.extend((taken > 0 || passed < limits::MIN_SAMPLES).then_some(target.index()));
                    pending.extend((passed > 0 || taken < limits::MIN_SAMPLES).then_some(at + 1));
                }
                _ => method.body.for_each_successor(at, |next| pending.push(next)),
            }
        }
        self.live_sizes.insert(symbol, size);
        size
    }

    /// Parses the callee in place of the call, if that is worth it.
    pub(super) fn inline(&mut self, callee: Callee, arguments: &[Value], outcomes: &mut Outcomes) -> bool {
        if !self.is_worth_inlining(callee, self.flow.frequency) {
            return false;
        }
        self.open_group();
        let Some(method) = self.runtime.method(callee.symbol) else { return false };
        let (caller, order) = (self.state_in_call(), Cow::Borrowed(&method.outline.from_start));
        let own_registers = mem::replace(&mut self.flow.registers, vec![Slot::Unset; method.body.frame_size.into()]);
        self.scopes.push(Scope::new(callee.symbol, method, order, Some(caller), self.flow.block, callee.shape.result));
        self.set_arguments(arguments, callee.shape);
        self.parse_scope();
        let mut returns = self.scopes.pop().expect("it was pushed above").returns;
        returns.iter_mut().for_each(|outcome| outcome.flow.registers.clone_from(&own_registers));
        outcomes.append(&mut returns);
        true
    }
}
