//! What each instruction reads, writes and does to control flow.

use crate::body::Body;
use crate::insn::{CallResult, Constant, Insn, Label, Reg};
use crate::operator::Kind::{self, Narrow, Reference, Wide};

impl Insn {
    /// The register written. A move or a constant counts as a primitive here, whatever it carries.
    pub fn result(mut self) -> Option<(Reg, Kind)> {
        self.result_mut().map(|(dst, kind)| (*dst, kind))
    }

    /// For a call, the register that its callee returns into, even if nothing takes the result.
    pub fn call_result(self) -> Option<Reg> {
        match self {
            Insn::Invoke { result, .. }
            | Insn::InvokePolymorphic { result, .. }
            | Insn::InvokeDynamic { result, .. } => Some(result.dst),
            _ => None,
        }
    }

    pub(crate) fn result_mut(&mut self) -> Option<(&mut Reg, Kind)> {
        use Insn::*;
        Some(match self {
            Move { dst, .. } | Const { dst, .. } | Compare { dst, .. } | Int { dst, .. } => (dst, Narrow),
            Float { dst, .. } | IntLiteral { dst, .. } | SubtractFrom { dst, .. } => (dst, Narrow),
            ArrayLength { dst, .. } | InstanceOf { dst, .. } => (dst, Narrow),
            MoveWide { dst, .. } | ConstWide { dst, .. } | Long { dst, .. } => (dst, Wide),
            Double { dst, .. } | LongLiteral { dst, .. } => (dst, Wide),
            LoadConstant { dst, constant: Constant::Dynamic(_, kind) } => (dst, *kind),
            LoadConstant { dst, .. } | CheckCast { dst, .. } | New { dst, .. } => (dst, Reference),
            NewArray { dst, .. } | NewMultiArray { dst, .. } | NewFilledArray { dst, .. } => (dst, Reference),
            Unary { op, dst, .. } => (dst, op.result()),
            ArrayLoad { element, dst, .. } => (dst, element.kind()),
            GetField { kind, dst, .. } | GetStatic { kind, dst, .. } => (dst, *kind),
            Invoke { result, .. } | InvokePolymorphic { result, .. } | InvokeDynamic { result, .. } => {
                let CallResult { dst, kind } = result;
                (dst, (*kind)?)
            }
            Goto { .. } | If { .. } | IfLiteral { .. } | Switch { .. } | Throw { .. } => return None,
            ReturnVoid | Return { .. } | ReturnWide { .. } | ReturnLiteral { .. } => return None,
            FillArray { .. } | ArrayStore { .. } | PutField { .. } | PutStatic { .. } => return None,
            MonitorEnter { .. } | MonitorExit { .. } | Assume { .. } => return None,
        })
    }

    /// Calls `visit` with each slot that the instruction reads.
    #[inline]
    pub(crate) fn for_each_read(self, body: &Body, mut visit: impl FnMut(usize)) {
        use Insn::*;
        let mut read = |kind: Kind, regs: &[Reg]| {
            for reg in regs {
                visit(reg.index());
                if kind == Wide {
                    visit(reg.index() + 1);
                }
            }
        };
        match self {
            Const { .. } | ConstWide { .. } | LoadConstant { .. } | New { .. } | GetStatic { .. } => {}
            Goto { .. } | ReturnVoid | ReturnLiteral { .. } => {}
            Move { src, .. } | Switch { src, .. } | Return { src } => read(Narrow, &[src]),
            MoveWide { src, .. } | ReturnWide { src } => read(Wide, &[src]),
            Unary { op, src, .. } => read(op.operand(), &[src]),
            Compare { op, a, b, .. } => read(op.operand(), &[a, b]),
            Int { a, b, .. } | Float { a, b, .. } | If { a, b, .. } => read(Narrow, &[a, b]),
            Long { op, a, b, .. } => {
                read(Wide, &[a]);
                read(if op.is_shift() { Narrow } else { Wide }, &[b]);
            }
            Double { a, b, .. } => read(Wide, &[a, b]),
            IntLiteral { a, .. } | SubtractFrom { a, .. } | IfLiteral { a, .. } => read(Narrow, &[a]),
            LongLiteral { a, .. } => read(Wide, &[a]),
            NewArray { length, .. } => read(Narrow, &[length]),
            Throw { exception } => read(Reference, &[exception]),
            FillArray { array, .. } | ArrayLength { array, .. } => read(Reference, &[array]),
            ArrayLoad { array, index, .. } => read(Narrow, &[array, index]),
            ArrayStore { element, src, array, index } => {
                read(Narrow, &[array, index]);
                read(element.kind(), &[src]);
            }
            GetField { object, .. } | MonitorEnter { object } | MonitorExit { object } => read(Reference, &[object]),
            PutField { kind, src, object, .. } => {
                read(Reference, &[object]);
                read(kind, &[src]);
            }
            PutStatic { kind, src, .. } => read(kind, &[src]),
            CheckCast { src, .. } | InstanceOf { src, .. } | Assume { src, .. } => read(Reference, &[src]),
            NewMultiArray { lengths: args, .. }
            | NewFilledArray { elements: args, .. }
            | Invoke { args, .. }
            | InvokePolymorphic { args, .. }
            | InvokeDynamic { args, .. } => read(Narrow, body.args(args)),
        }
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Insn::Goto { target } | Insn::If { target, .. } | Insn::IfLiteral { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn falls_through(self) -> bool {
        use Insn::*;
        let returns = matches!(self, ReturnVoid | Return { .. } | ReturnWide { .. } | ReturnLiteral { .. });
        !returns && !matches!(self, Goto { .. } | Switch { .. } | Throw { .. })
    }

    /// Whether an exception can arise here. The reference maps hold only for handlers entered from such an
    /// instruction.
    pub fn can_throw(self) -> bool {
        use Insn::*;
        match self {
            Int { op, .. } | Long { op, .. } => op.divides(),
            Move { .. } | MoveWide { .. } | Const { .. } | ConstWide { .. } | Unary { .. } | Compare { .. } => false,
            Float { .. } | Double { .. } | IntLiteral { .. } | LongLiteral { .. } | SubtractFrom { .. } => false,
            Goto { .. } | If { .. } | IfLiteral { .. } | Switch { .. } | Assume { .. } => false,
            ReturnVoid | Return { .. } | ReturnWide { .. } | ReturnLiteral { .. } => false,
            _ => true,
        }
    }
}

impl Body {
    /// Calls `visit` with each instruction that can follow the one at `at` when nothing is thrown.
    pub fn for_each_successor(&self, at: usize, mut visit: impl FnMut(usize)) {
        let mut insn = self.insns[at];
        if insn.falls_through() {
            visit(at + 1);
        }
        if let Some(target) = insn.target_mut() {
            visit(target.index());
        }
        if let Insn::Switch { table, .. } = insn {
            let switch = &self.switches[table.0 as usize];
            switch.targets.iter().chain([&switch.default]).for_each(|target| visit(target.index()));
        }
    }
}
