//! Blocks, branches and checks.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, types};

use super::values::machine_type;
use super::{Emitter, MEMORY};
use crate::graph::{BlockId, Comparison, End, Graph, Op, StateId, Test, Value};
use crate::{Cause, Gate, Link, SiteKind, Type, limits};

/// A switch with more cases, of which at least a quarter are used, jumps through a table.
const MAX_CASES_COMPARED: usize = 3;

impl Emitter<'_> {
    pub(super) fn new_block(&mut self) -> ir::Block {
        self.cursor.func.dfg.make_block()
    }

    /// Adds a block to the function, and goes on in it.
    pub(super) fn go_to_block(&mut self, block: ir::Block, is_cold: bool) {
        let is_cold = is_cold || self.block != Graph::ENTRY && self.graph[self.block].frequency < limits::RARE;
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        self.cursor.goto_bottom(block);
    }

    /// `false` if there is nothing to emit: nothing leads to the block, or all that does has gone straight on.
    pub(super) fn start_block(&mut self, block: BlockId) -> bool {
        if block == Graph::ENTRY {
            return true;
        }
        let Some((label, homes)) = self.blocks[block.0 as usize].clone() else { return false };
        (self.block, self.homes) = (block, homes);
        self.go_to_block(label, false);
        true
    }

    /// The label of a block that the current one leads to.
    fn label_of(&mut self, block: BlockId) -> ir::Block {
        if let Some((label, homes)) = &mut self.blocks[block.0 as usize] {
            homes.meet(&self.homes);
            return *label;
        }
        let label = self.new_block();
        for &phi in &self.graph[block].phis {
            let parameter = self.cursor.func.dfg.append_block_param(label, machine_type(self.graph[phi].ty));
            self.values[phi.0 as usize] = Some(parameter);
        }
        self.blocks[block.0 as usize] = Some((label, self.homes.clone()));
        label
    }

    pub(super) fn emit_end(&mut self) {
        let graph = self.graph;
        match &graph[self.block].end {
            End::Open => unreachable!("the graph is whole"),
            End::Jump(target, arguments) => {
                if let Some(number) = graph.loops.iter().position(|found| found.entry == self.block) {
                    self.settle_for_loop(number);
                }
                let given = arguments.iter().zip(&graph[*target].phis);
                let arguments =
                    Vec::from_iter(given.map(|(&value, &phi)| BlockArg::from(self.value(value, graph[phi].ty))));
                let label = self.label_of(*target);
                self.ins().jump(label, &arguments);
            }
            End::Branch(condition, targets) => {
                let [yes, no] = targets.map(|target| self.label_of(target));
                let holds_mostly = graph[targets[0]].frequency > graph[targets[1]].frequency;
                let (condition, [rare, usual]) =
                    (condition.being(!holds_mostly), if holds_mostly { [no, yes] } else { [yes, no] });
                self.branch(condition.test, condition.a, condition.b, rare, usual);
            }
            End::Switch { value, cases, default } => {
                let cases = Vec::from_iter(cases.iter().map(|&(key, target)| (key, self.label_of(target))));
                let (value, default) = (self.value(*value, Type::Int), self.label_of(*default));
                self.switch(value, &cases, default);
            }
            End::Return(value) => {
                let result = graph.shape.result.map(|ty| match value {
                    Some(value) => self.value(*value, ty),
                    None => self.constant(0, ty),
                });
                self.ins().return_(result.as_slice());
            }
            End::Exit(state, cause) => {
                let exit = self.exit(*state, *cause);
                self.ins().jump(exit, &[]);
            }
        }
    }

    /// Whether the test holds, or else whether it fails, as the second says.
    fn test(&mut self, test: Test, a: Value, b: Value) -> (ir::Value, bool) {
        let [a, b] = [a, b].map(|operand| self.value(operand, test.ty));
        if !test.ty.is_floating() {
            return (self.ins().icmp(integer_code(test.comparison), a, b), true);
        }
        // Not every processor has the comparisons that hold for a NaN.
        let comparison = if test.if_unordered { test.comparison.negated() } else { test.comparison };
        (self.ins().fcmp(ordered_code(comparison), a, b), !test.if_unordered)
    }

    pub(super) fn truth_of(&mut self, test: Test, a: Value, b: Value) -> ir::Value {
        let (flag, holds) = self.test(test, a, b);
        let flag = self.ins().uextend(types::I32, flag);
        if holds { flag } else { self.ins().bxor_imm_u(flag, 1) }
    }

    /// Cranelift lays the second target out next.
    fn branch(&mut self, test: Test, a: Value, b: Value, yes: ir::Block, no: ir::Block) {
        let (flag, holds) = self.test(test, a, b);
        let (first, second) = if holds { (yes, no) } else { (no, yes) };
        self.ins().brif(flag, first, &[], second, &[]);
    }

    /// Goes to `rare` if the flag is set, and otherwise on.
    pub(super) fn divert_if(&mut self, flag: ir::Value, rare: ir::Block) {
        let next = self.new_block();
        self.ins().brif(flag, rare, &[], next, &[]);
        self.go_to_block(next, false);
    }

    fn switch(&mut self, value: ir::Value, cases: &[(i32, ir::Block)], default: ir::Block) {
        if cases.len() <= MAX_CASES_COMPARED {
            for &(key, target) in cases {
                let is_chosen = self.ins().icmp_imm_s(IntCC::Equal, value, i64::from(key));
                self.divert_if(is_chosen, target);
            }
            self.ins().jump(default, &[]);
            return;
        }
        let (first, last) = (i64::from(cases[0].0), i64::from(cases[cases.len() - 1].0));
        if last - first > 4 * cases.len() as i64 {
            let ((lower, upper), upper_half) = (cases.split_at(cases.len() / 2), self.new_block());
            let is_upper = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, value, i64::from(upper[0].0));
            self.divert_if(is_upper, upper_half);
            self.switch(value, lower, default);
            self.go_to_block(upper_half, false);
            return self.switch(value, upper, default);
        }
        let mut targets = vec![default; (last - first + 1) as usize];
        cases.iter().for_each(|&(key, target)| targets[(i64::from(key) - first) as usize] = target);
        let pool = &mut self.cursor.func.dfg.value_lists;
        let targets = Vec::from_iter(targets.into_iter().map(|target| ir::BlockCall::new(target, [], pool)));
        let table = ir::JumpTableData::new(ir::BlockCall::new(default, [], pool), &targets);
        let (table, first) = (self.cursor.func.create_jump_table(table), self.constant(first, Type::Int));
        let index = self.ins().isub(value, first);
        self.ins().br_table(index, table);
    }

    pub(super) fn check(&mut self, test: Test, inputs: &[Value], state: StateId, cause: Cause) {
        let (mut failure, next) = (self.exit(state, cause), self.new_block());
        if let Some(&object) = inputs.get(2) {
            failure = self.aside(|emitter| {
                let object = emitter.value(object, Type::Reference);
                emitter.ins().brif(object, failure, &[], next, &[]);
            });
        }
        self.branch(test, inputs[0], inputs[1], next, failure);
        self.go_to_block(next, false);
    }

    pub(super) fn check_entry(&mut self, state: StateId) {
        let ops = self.graph.blocks.iter().flat_map(|block| &block.nodes).map(|&value| self.graph[value].op);
        // Code that calls nothing takes little stack, and ends soon. One that polls only needs an exit, for its landing.
        if !ops.into_iter().any(|op| op.is_call() || matches!(op, Op::Poll(_))) {
            return;
        }
        let exit = self.exit(state, Cause::Check);
        // One comparison does for both, since the limit becomes the highest address while threads are asked to stop.
        let attention = self.attention(types::I64);
        let all_ones_if_asked = self.ins().ineg(attention);
        let limit = self.thread_field(Type::Long, self.target.thread.stack_limit);
        let limit = self.ins().bor(all_ones_if_asked, limit);
        let frame = self.ins().get_frame_pointer(types::I64);
        let must_leave = self.ins().icmp(IntCC::UnsignedLessThan, frame, limit);
        self.divert_if(must_leave, exit);
    }

    fn attention(&mut self, ty: ir::Type) -> ir::Value {
        let address = self.link(Link::Attention);
        self.ins().uload8(ty, MEMORY, address, 0)
    }

    /// It is the last node of its lap, so it does not matter what it does to homes that the loop does not keep.
    pub(super) fn poll(&mut self, state: StateId, kept_alive: &[Value]) {
        let (is_asked, next) = (self.attention(types::I32), self.new_block());
        let pause = self.aside(|emitter| {
            let site = emitter.site(SiteKind::Poll, state, kept_alive);
            let call = emitter.call_rarely(Gate::Poll, &[]);
            emitter.tag(call, site);
            emitter.ins().jump(next, &[]);
        });
        self.ins().brif(is_asked, pause, &[], next, &[]);
        self.go_to_block(next, false);
    }

    pub(super) fn is_open(&mut self, word: Value) -> ir::Value {
        let word = self.value(word, Type::Long);
        let open_to = self.ins().atomic_load(types::I32, ir::MemFlagsData::trusted(), word);
        let own = self.thread_field(Type::Int, self.target.thread.lock_word);
        let (to_all, to_me) =
            (self.ins().icmp_imm_s(IntCC::Equal, open_to, -1), self.ins().icmp(IntCC::Equal, open_to, own));
        let is_open = self.ins().bor(to_all, to_me);
        self.ins().uextend(types::I32, is_open)
    }

    pub(super) fn count_down(&mut self, counter: Value) -> ir::Value {
        let counter = self.value(counter, Type::Long);
        let before = self.load_as(Type::Int, counter, 0);
        let after = self.ins().iadd_imm_s(before, -1);
        self.ins().store(MEMORY, after, counter, 0);
        after
    }
}

fn integer_code(comparison: Comparison) -> IntCC {
    match comparison {
        Comparison::Eq => IntCC::Equal,
        Comparison::Lt => IntCC::SignedLessThan,
        Comparison::Gt => IntCC::SignedGreaterThan,
        Comparison::Below => IntCC::UnsignedLessThan,
        _ => integer_code(comparison.negated()).complement(),
    }
}

fn ordered_code(comparison: Comparison) -> FloatCC {
    match comparison {
        Comparison::Eq => FloatCC::Equal,
        Comparison::Ne => FloatCC::OrderedNotEqual,
        Comparison::Lt | Comparison::Below => FloatCC::LessThan,
        Comparison::Ge | Comparison::NotBelow => FloatCC::GreaterThanOrEqual,
        Comparison::Gt => FloatCC::GreaterThan,
        Comparison::Le => FloatCC::LessThanOrEqual,
    }
}
