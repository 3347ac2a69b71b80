//! Walking a method's blocks: branches, switches, loops and returns.

use std::borrow::Cow;
use std::mem;

use clinit_ir::{Label, Reg, Switch, SwitchKeys};
use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::registers::Slot;
use super::{Builder, Ended, Step};
use crate::graph::{BlockId, Condition, End, Loop, Op, StateId, Value};
use crate::interface::BlockOrder;
use crate::{Method, Symbol, Type, Wager, limits};

/// A method that is being parsed.
pub(super) struct Scope<'vm> {
    pub symbol: Symbol,
    pub method: Method<'vm>,
    /// The state of the method that it is inlined into.
    pub caller: Option<StateId>,
    pub position: u32,
    /// The ways in which an inlined method returns.
    pub returns: Vec<Outcome>,
    result: Option<Type>,
    order: Cow<'vm, BlockOrder>,
    /// The graph's block in which it starts.
    first_block: BlockId,
    /// The method's block that is being parsed.
    block: usize,
    /// By the method's block.
    arrivals: Vec<Arrival>,
}

/// A way in which a call can end.
pub(super) struct Outcome {
    pub flow: Flow,
    pub value: Option<Value>,
}

/// What becomes of a jump to a block.
enum Arrival {
    /// It waits for the block to be parsed.
    Awaited(Vec<Flow>),
    /// It closes this loop, and gives values for the phis of these registers.
    Loop(usize, Vec<(Reg, Type)>),
    /// The block seemed to be out of reach when its turn came.
    Missed,
}

impl<'vm> Scope<'vm> {
    pub fn new(
        symbol: Symbol,
        method: Method<'vm>,
        order: Cow<'vm, BlockOrder>,
        caller: Option<StateId>,
        first_block: BlockId,
        result: Option<Type>,
    ) -> Scope<'vm> {
        let arrivals = order.loops.iter().map(|_| Arrival::Awaited(Vec::new())).collect();
        Scope {
            symbol,
            method,
            caller,
            position: 0,
            returns: Vec::new(),
            result,
            order,
            first_block,
            block: 0,
            arrivals,
        }
    }

    /// Whether the current instruction is not the last of its block.
    pub fn has_more_in_block(&self) -> bool {
        self.position + 1 < self.method.outline.positions(&self.order, self.block).end
    }
}

impl Builder<'_, '_> {
    /// Parses the innermost scope, which starts with the current flow.
    pub(super) fn parse_scope(&mut self) {
        let (flow, scope) = (self.flow.take(), self.scope_mut());
        scope.arrivals[scope.order.blocks[0]] = Arrival::Awaited(vec![flow]);
        for rank in 0..scope.order.blocks.len() {
            let scope = self.scope_mut();
            scope.block = scope.order.blocks[rank];
            if let Arrival::Awaited(flows) = mem::replace(&mut scope.arrivals[scope.block], Arrival::Missed)
                && !flows.is_empty()
            {
                let Err(Ended) = self.parse_block(flows);
            }
        }
    }

    fn parse_block(&mut self, flows: Vec<Flow>) -> Step<std::convert::Infallible> {
        let scope = self.scope_mut();
        let positions = scope.method.outline.positions(&scope.order, scope.block);
        scope.position = positions.start;
        self.merge(flows);
        self.start_loop();
        for position in positions.clone() {
            self.parse_instruction(position)?;
        }
        Err(self.go_to(Label(positions.end)))
    }

    /// If the current block heads a loop, gives a phi to each register that the loop may change.
    fn start_loop(&mut self) {
        let Some(found) = self.scope().order.loops[self.scope().block].clone() else { return };
        let (entry, entry_state) = (self.flow.block, self.state_before());
        let dominator = if found.is_irreducible { self.scope().first_block } else { entry };
        let header = self.graph.add_block(dominator, self.flow.frequency * limits::LAPS);
        self.graph.is_irreducible |= found.is_irreducible;

        let (mut carried, mut slots) = (Vec::new(), 0..self.flow.registers.len() as u16);
        let changes = |slot: u16| found.is_irreducible || found.assigns[usize::from(slot)];
        while let Some(slot) = slots.next() {
            let (register, is_wide) = (Reg(slot), self.flow.wide_in(Reg(slot)).is_some());
            if !self.is_live(register) {
                self.flow.registers[register.index()] = Slot::Unset;
            } else if changes(slot) || is_wide && changes(slot + 1) {
                let ty = self.type_of_phi(register, is_wide);
                slots.start += u16::from(ty.is_wide());
                carried.push((register, ty));
            }
        }
        let arguments = carried.iter().map(|&(register, ty)| self.read(register, ty)).collect();
        self.graph[entry].end = End::Jump(header, arguments);
        for &(register, ty) in &carried {
            let phi = self.graph.add_phi(ty, header);
            self.write(register, phi);
        }
        (self.flow.block, self.flow.frequency, self.flow.group) = (header, self.graph[header].frequency, None);
        self.flow.memory.clear();
        self.note_call();

        let (latches, blocks) = Default::default();
        self.graph.loops.push(Loop { header, entry, entry_state, latches, blocks, parent: None });
        let (number, scope) = (self.graph.loops.len() - 1, self.scope_mut());
        scope.arrivals[scope.block] = Arrival::Loop(number, carried);
    }

    pub(super) fn go_to(&mut self, target: Label) -> Ended {
        let scope = self.scopes.last_mut().expect("there is a scope");
        let next = scope.method.outline.successor(&scope.order, scope.block, target.0);
        let from = mem::replace(&mut scope.position, target.0);
        match &mut scope.arrivals[next] {
            Arrival::Awaited(flows) => flows.push(self.flow.take()),
            Arrival::Missed => drop(self.leave()),
            Arrival::Loop(number, carried) => {
                let (number, carried) = (*number, carried.clone());
                self.close_loop(number, &carried);
            }
        }
        self.scope_mut().position = from;
        Ended
    }

    fn close_loop(&mut self, number: usize, carried: &[(Reg, Type)]) {
        let (state, latch) = (self.state_before(), self.flow.block);
        let arguments = carried.iter().map(|&(register, ty)| self.read(register, ty)).collect();
        self.append(Op::Poll(state), Type::Int, &[]);
        self.graph[latch].end = End::Jump(self.graph.loops[number].header, arguments);
        self.graph.loops[number].latches.push(latch);
    }

    pub(super) fn branch(&mut self, condition: Condition, target: Label) -> Step {
        let (method, position) = (self.scope().symbol, self.scope().position);
        let way = |is_taken| if is_taken { target } else { Label(position + 1) };
        if let Some(is_taken) = self.outcome_of(condition) {
            return Err(self.go_to(way(is_taken)));
        }
        let [taken, passed] = self.runtime.branch(method, position);
        // The loop that the code is entered at may not have ended yet, but it will.
        let may_end_loop = self.graph.starts_at_loop && self.scopes.len() == 1 && target.0 <= position;
        if self.is_ruled_out(taken.min(passed), taken.max(passed)) && !may_end_loop {
            self.bet(if taken == 0 { Wager::NeverTaken } else { Wager::AlwaysTaken });
            self.check(condition.being(taken != 0))?;
            return Err(self.go_to(way(taken != 0)));
        }
        let share = (taken as f32 + 0.5) / (taken as f32 + passed as f32 + 1.0);
        for (flow, is_taken) in self.split(condition, share).into_iter().zip([true, false]) {
            self.flow = flow;
            self.go_to(way(is_taken));
        }
        Err(Ended)
    }

    fn is_ruled_out(&self, count: u32, others: u32) -> bool {
        self.options.speculates && count == 0 && others >= limits::MIN_SAMPLES
    }

    /// Ends the current block with a branch. Gives the flow in which the condition holds, and the one in which it fails.
    pub(super) fn split(&mut self, condition: Condition, share: f32) -> [Flow; 2] {
        let from = self.flow.block;
        let flows = [self.fork(share), self.fork(1.0 - share)];
        self.graph[from].end = End::Branch(condition, [flows[0].block, flows[1].block]);
        for (flow, holds) in flows.iter().zip([true, false]) {
            self.flow.block = flow.block;
            self.learn(condition.being(holds));
        }
        flows
    }

    pub(super) fn switch(&mut self, value: Value, table: &Switch) -> Ended {
        if let Some(key) = self.graph.constant_in(value) {
            return self.go_to(table.target(key as i32));
        }
        let (method, position) = (self.scope().symbol, self.scope().position);
        let counts = Vec::from_iter((0..=table.targets.len()).map(|case| self.runtime.case(method, position, case)));
        let total = counts.iter().fold(0u32, |total, &count| total.saturating_add(count));
        let mut by_target = FxHashMap::<Label, u32>::default();
        for (case, &count) in counts.iter().enumerate() {
            let sum = by_target.entry(table.target_of(case)).or_default();
            *sum = sum.saturating_add(count);
        }

        // `None` stands for all the targets that have never been chosen.
        let (mut ways, mut blocks) = (Vec::<(Option<Label>, Flow)>::new(), Vec::new());
        for case in 0..counts.len() {
            let count = by_target[&table.target_of(case)];
            let target = Some(table.target_of(case)).filter(|_| !self.is_ruled_out(count, total / 8));
            if target.is_none() {
                self.bet(Wager::NeverCase(case as u32));
            }
            let way = ways.iter().position(|(other, _)| *other == target).unwrap_or_else(|| {
                ways.push((target, self.fork((count as f32 + 1.0) / (total as f32 + by_target.len() as f32))));
                ways.len() - 1
            });
            blocks.push(ways[way].1.block);
        }
        let default = blocks.pop().expect("the last case is the default");
        let key = |case: usize| match &table.keys {
            SwitchKeys::From(first) => first.wrapping_add(case as i32),
            SwitchKeys::Sorted(keys) => keys[case],
        };
        let mut cases = Vec::from_iter((0..blocks.len()).map(key).zip(blocks).filter(|&(_, block)| block != default));
        cases.sort_unstable();
        self.graph[self.flow.block].end = End::Switch { value, cases, default };
        for (target, flow) in ways {
            self.flow = flow;
            let Ended = if let Some(target) = target { self.go_to(target) } else { self.fail() };
        }
        Ended
    }

    pub(super) fn return_with(&mut self, value: Option<Value>) -> Ended {
        let value = value.filter(|_| self.scope().result.is_some());
        if self.scopes.len() == 1 {
            self.graph[self.flow.block].end = End::Return(value);
        } else {
            let flow = self.flow.take();
            self.scope_mut().returns.push(Outcome { flow, value });
        }
        Ended
    }
}
