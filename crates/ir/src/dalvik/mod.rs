//! Lowers Dalvik bytecode, which is nearly the IR already. The frame gains two scratch slots at its end.
//!
//! `ACC_SYNCHRONIZED` is ignored: ART honours it on native methods alone, and compilers emit the locking.

mod instruction;

use clinit_dex::{CodeItem, Instruction};
use clinit_model::ClassIndex;

use crate::body::{ArrayData, Body, Handler, Switch, SwitchKeys};
use crate::builder::Builder;
use crate::error::{LowerError, LowerErrorKind, Result};
use crate::insn::{ArrayDataIndex, Insn, Label, Reg, SwitchIndex};

pub(crate) fn lower(code: &CodeItem, checks: &[(u32, Insn)]) -> std::result::Result<Body, LowerError> {
    let out = Builder::new(code.insns_size() as usize / 2 + 1);
    let mut lowerer = Lowerer { code, out, scratch: Reg(code.registers_size) };
    lowerer.lower_method(checks).map_err(|kind| lowerer.out.error(kind))?;
    lowerer.out.finish(|pcs, target| Some(label_at(pcs, target.0)))
}

/// Targets are pcs until the body is finished.
struct Lowerer<'a> {
    code: &'a CodeItem<'a>,
    out: Builder,
    scratch: Reg,
}

impl Lowerer<'_> {
    fn lower_method(&mut self, checks: &[(u32, Insn)]) -> Result<()> {
        let CodeItem { registers_size, ins_size, .. } = *self.code;
        self.out.body.frame_size = registers_size.checked_add(2).ok_or(LowerErrorKind::TooLarge)?;
        self.out.body.first_arg = Reg(registers_size.checked_sub(ins_size).ok_or(LowerErrorKind::BadRegister)?);
        self.out.body.arg_slots = ins_size;

        let (mut pc, mut checks) = (0, checks.iter().peekable());
        let mut ends_flow = false;
        while pc < self.code.insns_size() {
            self.out.pc = pc;
            while let Some(&(_, check)) = checks.next_if(|(at, _)| *at == pc) {
                self.out.emit(check);
            }
            let (instruction, width) = self.code.instruction_at(pc).map_err(|_| LowerErrorKind::BadInstruction)?;
            pc += width;
            ends_flow = matches!(
                instruction,
                Instruction::ReturnVoid
                    | Instruction::Return { .. }
                    | Instruction::Throw { .. }
                    | Instruction::Goto { .. }
            );
            self.lower_instruction(instruction, pc)?;
        }
        // Verification allows code that never runs to fall off the end, or to jump to a `nop` there. Both need an
        // instruction to lead to.
        if !ends_flow {
            self.out.pc = pc;
            self.trap();
        }
        self.lower_handlers()
    }

    /// Throws, at a place that verified code never reaches.
    fn trap(&mut self) {
        self.out.emit(Insn::Const { dst: self.scratch, value: 0 });
        self.out.emit(Insn::Throw { exception: self.scratch });
    }

    fn lower_handlers(&mut self) -> Result<()> {
        for item in self.code.tries() {
            let pcs = &self.out.body.pcs;
            let range = label_at(pcs, item.start)..label_at(pcs, item.end);
            for catch in self.code.catches(&item).map_err(|_| LowerErrorKind::BadHandler)? {
                let exception = match self.code.instruction_at(catch.handler) {
                    Ok((Instruction::MoveException { dst }, _)) => Reg(dst),
                    _ => self.scratch,
                };
                let class = catch.ty.map(|ty| ClassIndex(ty.0));
                self.out.add_handler(Handler {
                    range: range.clone(),
                    class,
                    target: Label(catch.handler),
                    exception,
                })?;
            }
        }
        Ok(())
    }

    fn switch_table(&mut self, payload: u32, next: u32) -> Result<SwitchIndex> {
        let table = self.code.switch_table(payload).map_err(|_| LowerErrorKind::BadInstruction)?;
        let cases = table.cases(self.out.pc);
        let mut keys = cases.clone().map(|(key, _)| key);
        let keys = match table.kind {
            clinit_dex::SwitchKind::Packed => SwitchKeys::From(keys.next().unwrap_or(0)),
            clinit_dex::SwitchKind::Sparse => SwitchKeys::Sorted(keys.collect()),
        };
        let targets = cases.map(|(_, target)| Label(target)).collect();
        self.out.add_switch(Switch { keys, targets, default: Label(next) })
    }

    fn array_data(&mut self, payload: u32) -> Result<ArrayDataIndex> {
        match self.code.array_data(payload) {
            Ok(clinit_dex::ArrayData { element_width: size @ (1 | 2 | 4 | 8), data, .. }) => {
                self.out.add_array_data(ArrayData { element_size: size as u8, bytes: data.into() })
            }
            _ => Err(LowerErrorKind::BadInstruction),
        }
    }
}

/// The first instruction from `pc` on, as some bytecodes leave none of their own.
fn label_at(pcs: &[u32], pc: u32) -> Label {
    Label(pcs.partition_point(|&earlier| earlier < pc) as u32)
}
