//! The calling convention, from both ends. See [`Shape`].

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;

use super::values::machine_type;
use super::{Emitter, MEMORY};
use crate::graph::{StateId, Value};
use crate::{Gate, Link, Shape, SiteKind, Type};

type Arguments = SmallVec<[ir::Value; 6]>;

fn signature_of(convention: CallConv, parameters: &[ir::Type], results: &[ir::Type]) -> ir::Signature {
    let [params, returns] = [parameters, results].map(|types| types.iter().map(|&ty| AbiParam::new(ty)).collect());
    ir::Signature { params, returns, call_conv: convention }
}

impl Emitter<'_> {
    pub(super) fn emit_entry(&mut self) {
        let (shape, entry) = (self.graph.shape, self.new_block());
        let mut parameters = vec![types::I64];
        if self.graph.starts_at_loop {
            parameters.push(types::I64);
        } else {
            parameters.extend(shape.parameters().take(Shape::IN_REGISTERS).map(machine_type));
        }
        self.cursor.func.signature =
            signature_of(self.convention, &parameters, shape.result.map(machine_type).as_slice());
        self.parameters = parameters.into_iter().map(|ty| self.cursor.func.dfg.append_block_param(entry, ty)).collect();
        // Only the interpreter needs to be told which method is called.
        self.parameters.remove(0);
        self.go_to_block(entry, false);
    }

    pub(super) fn parameter(&mut self, index: usize, ty: Type) -> ir::Value {
        let passed_as = self.graph.shape.parameters().nth(index).expect("the method has this parameter");
        let passed = self.parameters.get(index).copied().unwrap_or_else(|| {
            let (thread, offset) = (self.thread(), self.target.thread.arguments + 8 * index as i32);
            self.ins().load(machine_type(passed_as), MEMORY, thread, offset)
        });
        self.convert(passed, passed_as, ty)
    }

    pub(super) fn signature(&mut self, parameters: &[ir::Type], results: &[ir::Type]) -> ir::SigRef {
        self.import(signature_of(self.convention, parameters, results))
    }

    fn import(&mut self, signature: ir::Signature) -> ir::SigRef {
        *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.cursor.func.import_signature(signature.clone()))
    }

    fn call_address(
        &mut self,
        convention: CallConv,
        address: ir::Value,
        arguments: &[ir::Value],
        results: &[ir::Type],
    ) -> ir::Inst {
        let parameters: SmallVec<[_; 6]> =
            arguments.iter().map(|&argument| self.cursor.func.dfg.value_type(argument)).collect();
        let signature = self.import(signature_of(convention, &parameters, results));
        self.ins().call_indirect(signature, address, arguments)
    }

    pub(super) fn call_gate(&mut self, gate: Gate, arguments: &[ir::Value], results: &[ir::Type]) -> ir::Inst {
        let address = self.link(Link::Gate(gate));
        self.call_address(self.convention, address, arguments, results)
    }

    /// Calls a gate that keeps all registers.
    pub(super) fn call_rarely(&mut self, gate: Gate, arguments: &[ir::Value]) -> ir::Inst {
        let address = self.link(Link::Gate(gate));
        self.call_address(CallConv::PreserveAll, address, arguments, &[])
    }

    pub(super) fn ask_rarely(&mut self, gate: Gate, arguments: &[ir::Value]) -> ir::Value {
        self.call_rarely(gate, arguments);
        self.thread_field(Type::Long, self.target.thread.answer)
    }

    /// The method at the class's first choice in the selector's table, if it is for that class, or else the selector itself.
    pub(super) fn lookup(&mut self, selector: Value, class: Value) -> ir::Value {
        let (selector, class) = (self.value(selector, Type::Long), self.value(class, Type::Int));
        // Another thread may be adding to the table, and writes each pair in the opposite order.
        let (mask, table) = (self.load_in_order(types::I32, selector, 16), self.load_in_order(types::I64, selector, 8));
        let index = self.ins().band(class, mask);
        let offset = self.ins().ishl_imm_u(index, 4);
        let offset = self.ins().uextend(types::I64, offset);
        let entry = self.ins().iadd(table, offset);
        let (listed, method) = (self.load_in_order(types::I32, entry, 0), self.load_in_order(types::I64, entry, 8));
        let is_found = self.ins().icmp(IntCC::Equal, class, listed);
        self.ins().select(is_found, method, selector)
    }

    fn load_in_order(&mut self, ty: ir::Type, base: ir::Value, offset: i64) -> ir::Value {
        let address = self.ins().iadd_imm_s(base, offset);
        self.ins().atomic_load(ty, ir::MemFlagsData::trusted(), address)
    }

    pub(super) fn call(&mut self, shape: Shape, state: StateId, ty: Type, inputs: &[Value]) -> ir::Value {
        let site = self.site(SiteKind::Call, state, &[]);
        let mut arguments = Arguments::from_iter([self.value(inputs[0], Type::Long)]);
        for ((index, &argument), passed_as) in (0..).zip(&inputs[1..]).zip(shape.parameters()) {
            let argument = self.value(argument, passed_as);
            if index < Shape::IN_REGISTERS {
                arguments.push(argument);
            } else {
                let (thread, offset) = (self.thread(), self.target.thread.arguments + 8 * index as i32);
                self.ins().store(MEMORY, argument, thread, offset);
            }
        }
        let (entry, returned_as) = (self.load_as(Type::Long, arguments[0], 0), shape.result.unwrap_or(Type::Int));
        let call = self.call_address(self.convention, entry, &arguments, &[machine_type(returned_as)]);
        self.tag(call, site);
        self.convert(self.cursor.func.dfg.first_result(call), returned_as, ty)
    }

    fn pass_operands(&mut self, operands: &[Value]) -> ir::Value {
        let (thread, mut offset) = (self.thread(), self.target.thread.operands);
        for &operand in operands {
            let stored = self.stored_form(operand);
            self.ins().store(MEMORY, stored, thread, offset);
            offset += self.cursor.func.dfg.value_type(stored).bytes() as i32;
        }
        thread
    }

    pub(super) fn service(&mut self, state: StateId, ty: Type, inputs: &[Value]) -> ir::Value {
        let site = self.site(SiteKind::Call, state, &[]);
        self.pass_operands(&inputs[1..]);
        let arguments =
            [self.value(inputs[0], Type::Long), self.constant(self.graph[state].position.into(), Type::Long)];
        let call = self.call_gate(Gate::Service, &arguments, &[machine_type(ty)]);
        self.tag(call, site);
        self.cursor.func.dfg.first_result(call)
    }

    pub(super) fn intrinsic(&mut self, inputs: &[Value]) -> ir::Value {
        let arguments = [self.pass_operands(&inputs[1..]), self.value(inputs[0], Type::Long)];
        let call = self.call_gate(Gate::Intrinsic, &arguments, &[types::I64, types::I64]);
        let &[result, is_done] = self.cursor.func.dfg.inst_results(call) else { unreachable!("it has two results") };
        self.intrinsic_result = Some(result);
        is_done
    }
}
