//! The checks that need no types, made on all code whether it can run or not: that operands are in range and that
//! control lands on instructions. They leave the code decoded and cut into blocks.

use clinit_dex::{
    AccessKind, Args, BinaryOp, CodeItem, CompareKind, DexFile, IndexKind, Instruction, InvokeKind, MoveKind, NumType,
    Opcode, Reg, SwitchKind, TryItem,
};

use super::Check;
use super::budget::Budget;

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub instruction: Instruction<'a>,
    pub pc: u32,
    /// The block that starts here, if anything jumps here.
    pub block: Option<u32>,
    pub within: Option<TryItem>,
}

/// A method's code as a list of *steps*, one for each instruction, and its blocks. One value serves all methods of a
/// class, so that its buffers are reused.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub steps: Vec<Step<'a>>,
    /// The first step of each block, in order.
    pub blocks: Vec<u32>,
    /// For each code unit, the step that starts there.
    step_by_pc: Vec<u32>,
}

const INSIDE_STEP: u32 = u32::MAX;

impl<'a> Layout<'a> {
    pub fn scan(&mut self, dex: &DexFile, code: &CodeItem<'a>, budget: &mut Budget) -> Check {
        self.decode(code)?;
        self.scan_tries(code, budget)?;
        self.mark_target(0);
        for at in 0..self.steps.len() {
            let Step { instruction, pc, .. } = &self.steps[at];
            check_registers(instruction, code.registers_size)?;
            check_indices(dex, code, instruction, *pc)?;
            match *instruction {
                Instruction::Goto { target } | Instruction::If { target, .. } | Instruction::IfZero { target, .. } => {
                    self.scan_branch(code, *pc, target)?
                }
                Instruction::Switch { kind, payload, .. } => self.scan_switch(code, *pc, kind, payload, budget)?,
                Instruction::FillArrayData { payload, .. } => self.check_payload(code, *pc, payload, Payload::Data)?,
                Instruction::Unused(opcode) => reject!("unexpected opcode {opcode}"),
                _ => {}
            }
        }
        self.blocks.sort_unstable();
        for (block, &step) in (0..).zip(&self.blocks) {
            self.steps[step as usize].block = Some(block);
        }
        Ok(())
    }

    /// The step at a pc that has been checked.
    #[inline]
    pub fn step_at(&self, pc: u32) -> &Step<'a> {
        &self.steps[self.step_by_pc[pc as usize] as usize]
    }

    fn index_at(&self, pc: u32) -> Option<usize> {
        self.step_by_pc.get(pc as usize).filter(|&&step| step != INSIDE_STEP).map(|&step| step as usize)
    }

    /// Makes the instruction at `pc` the start of a block. Gives `false` if no instruction starts there.
    fn mark_target(&mut self, pc: u32) -> bool {
        let Some(step) = self.index_at(pc) else { return false };
        // The 0 is a placeholder. Blocks are numbered once all are known.
        if self.steps[step].block.replace(0).is_none() {
            self.blocks.push(step as u32);
        }
        true
    }

    fn decode(&mut self, code: &CodeItem<'a>) -> Check {
        let size = code.insns_size();
        if size == 0 {
            reject!("code item has no opcode");
        }
        self.steps.clear();
        self.blocks.clear();
        self.step_by_pc.clear();
        self.step_by_pc.resize(size as usize, INSIDE_STEP);
        let mut pc = 0;
        while pc < size {
            let Ok(units) = code.units_at(pc) else { reject!("code did not end where expected ({pc} vs. {size})") };
            self.step_by_pc[pc as usize] = self.steps.len() as u32;
            self.steps.push(Step { instruction: clinit_dex::decode(units, pc), pc, block: None, within: None });
            pc += units.len() as u32;
        }
        Ok(())
    }

    fn scan_tries(&mut self, code: &CodeItem, budget: &mut Budget) -> Check {
        let (size, mut covered) = (code.insns_size(), 0);
        for item @ TryItem { start, end, .. } in code.tries() {
            if start < covered || start >= end || end > size {
                reject!("bad exception entry: startAddr={start} endAddr={end} (size={size})");
            }
            covered = end;
            let Some(first) = self.index_at(start) else {
                reject!("'try' block starts inside an instruction ({start})")
            };
            self.steps[first..].iter_mut().take_while(|step| step.pc < end).for_each(|step| step.within = Some(item));
            for handler in code.catches(&item)?.map(|catch| catch.handler) {
                budget.spend(1)?;
                if !self.mark_target(handler) {
                    reject!("exception handler starts at bad address ({handler})");
                }
                if let Instruction::MoveResult { .. } = self.step_at(handler).instruction {
                    reject!("exception handler begins with move-result* ({handler})");
                }
            }
        }
        Ok(())
    }

    fn scan_branch(&mut self, code: &CodeItem, pc: u32, target: u32) -> Check {
        if target == pc && code.opcode_at(pc) != Some(Opcode::GOTO_32) {
            reject!("branch offset of zero not allowed at{pc:#x}");
        }
        if !self.mark_target(target) {
            reject!("invalid branch target {} (-> {target:#x}) at {pc:#x}", offset(pc, target));
        }
        Ok(())
    }

    fn scan_switch(&mut self, code: &CodeItem, pc: u32, kind: SwitchKind, payload: u32, budget: &mut Budget) -> Check {
        self.check_payload(code, pc, payload, Payload::Switch)?;
        let Some(table) = code.switch_table(payload).ok().filter(|table| table.kind == kind) else {
            let found = u16::from_le_bytes(code.units()[payload as usize]);
            let wanted = if kind == SwitchKind::Packed { 0x100 } else { 0x200 };
            reject!("wrong signature for switch table ({found:x}, wanted {wanted:x})")
        };
        let (cases, count) = (table.cases(pc), table.cases(pc).len());
        budget.spend(count)?;
        let keys = cases.clone().map(|(key, _)| key);
        if let Some((last, key)) = keys.clone().zip(keys.clone().skip(1)).find(|(last, key)| key <= last) {
            match kind {
                SwitchKind::Sparse => reject!("invalid sparse switch: last key={last}, this={key}"),
                SwitchKind::Packed => {
                    let first = keys.clone().next().unwrap_or_default();
                    reject!("invalid packed switch: first_key={first}, switch_count={count}")
                }
            }
        }
        for (case, (_, target)) in cases.enumerate() {
            if !self.mark_target(target) {
                reject!("invalid switch target {} (-> {target:#x}) at {pc:#x}[{case}]", offset(pc, target));
            }
        }
        Ok(())
    }

    fn check_payload(&self, code: &CodeItem, pc: u32, payload: u32, kind: Payload) -> Check {
        let (what, label) = if kind == Payload::Switch { ("switch", "switch") } else { ("array data", "data") };
        let place = || format!("at {pc}, {label} offset {}", offset(pc, payload));
        if payload.saturating_add(2) > code.insns_size() {
            reject!("invalid {what} start: {}, count {}", place(), code.insns_size());
        }
        if payload % 2 == 1 {
            reject!("unaligned {what} table: {}", place());
        }
        if self.index_at(payload).is_none() {
            reject!("{what} table {} not correctly visited, probably bad padding.", place());
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Payload {
    Switch,
    Data,
}

fn offset(from: u32, to: u32) -> i32 {
    to.wrapping_sub(from) as i32
}

#[inline]
fn check_registers(instruction: &Instruction, count: u16) -> Check {
    use Instruction::*;
    let check = |register: Reg, is_wide: bool| match is_wide {
        false if register >= count => reject!("register index out of range ({register} >= {count})"),
        true if register.saturating_add(1) >= count => {
            reject!("wide register index out of range ({register}+1 >= {count})")
        }
        _ => Ok(()),
    };
    let narrow = |register| check(register, false);
    let number = |register, ty| check(register, matches!(ty, NumType::Long | NumType::Double));
    let value = |register, kind| check(register, kind == AccessKind::Wide);
    match *instruction {
        Nop | ReturnVoid | Goto { .. } | SwitchPayload(_) | ArrayPayload(_) | Unused(_) => Ok(()),
        Move { kind, dst, src } => check(dst, kind == MoveKind::Wide).and(check(src, kind == MoveKind::Wide)),
        MoveResult { kind, dst: a } | Return { kind, src: a } => check(a, kind == MoveKind::Wide),
        ConstWide { dst, .. } => check(dst, true),
        MoveException { dst: a }
        | Const { dst: a, .. }
        | ConstString { dst: a, .. }
        | ConstClass { dst: a, .. }
        | ConstMethodHandle { dst: a, .. }
        | ConstMethodType { dst: a, .. }
        | MonitorEnter { object: a }
        | MonitorExit { object: a }
        | CheckCast { object: a, .. }
        | NewInstance { dst: a, .. }
        | FillArrayData { array: a, .. }
        | Throw { exception: a }
        | Switch { src: a, .. }
        | IfZero { a, .. } => narrow(a),
        InstanceOf { dst: a, object: b, .. }
        | ArrayLength { dst: a, array: b }
        | NewArray { dst: a, length: b, .. }
        | If { a, b, .. }
        | IntToByte { dst: a, src: b }
        | IntToChar { dst: a, src: b }
        | IntToShort { dst: a, src: b }
        | BinaryLiteral { dst: a, src: b, .. } => narrow(a).and(narrow(b)),
        Compare { kind, dst, a, b } => {
            let is_wide = !matches!(kind, CompareKind::FloatL | CompareKind::FloatG);
            narrow(dst).and(check(a, is_wide)).and(check(b, is_wide))
        }
        ArrayGet { kind, dst: a, array, index } | ArrayPut { kind, src: a, array, index } => {
            value(a, kind).and(narrow(array)).and(narrow(index))
        }
        InstanceGet { kind, dst: a, object, .. } | InstancePut { kind, src: a, object, .. } => {
            value(a, kind).and(narrow(object))
        }
        StaticGet { kind, dst: a, .. } | StaticPut { kind, src: a, .. } => value(a, kind),
        Neg { ty, dst, src } | Not { ty, dst, src } => number(dst, ty).and(number(src, ty)),
        Convert { from, to, dst, src } => number(dst, to).and(number(src, from)),
        Binary { op, ty, dst, a, b } => number(dst, ty).and(number(a, ty)).and(number(b, second_operand(op, ty))),
        Invoke { kind: InvokeKind::Static, args, .. } | InvokeCustom { args, .. } | FilledNewArray { args, .. } => {
            check_args(args, 0, count)
        }
        Invoke { args, .. } | InvokePolymorphic { args, .. } => check_args(args, 1, count),
    }
}

/// A shift's distance is an int, whatever it shifts.
pub(super) fn second_operand(op: BinaryOp, ty: NumType) -> NumType {
    if matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) { NumType::Int } else { ty }
}

#[inline]
fn check_args(args: Args, fewest: u8, limit: u16) -> Check {
    match args {
        Args::List { count, .. } if count < fewest || count > 5 => {
            reject!("invalid arg count ({count}) in non-range invoke")
        }
        Args::List { count, registers } => {
            match registers[..count.into()].iter().find(|&&register| u16::from(register) >= limit) {
                Some(register) => reject!("invalid reg index ({register}) in non-range invoke (>= {limit})"),
                None => Ok(()),
            }
        }
        Args::Range { count, .. } if count < fewest => reject!("invalid arg count ({count}) in range invoke"),
        Args::Range { count, first } if u32::from(first) + u32::from(count) > limit.into() => {
            reject!("invalid reg index {count}+{first} in range invoke (> {limit})")
        }
        Args::Range { .. } => Ok(()),
    }
}

#[inline]
fn check_indices(dex: &DexFile, code: &CodeItem, instruction: &Instruction, pc: u32) -> Check {
    let check = |kind, index: u32| match dex.count(kind) {
        count if index < count => Ok(()),
        count if kind == IndexKind::Proto => reject!("bad prototype index {index} (max {count})"),
        count => reject!("bad {kind} index {index} (max {count})"),
    };
    let Some(kind) = code.opcode_at(pc).and_then(Opcode::index_kind) else { return Ok(()) };
    check(kind, u16::from_le_bytes(code.units()[pc as usize + 1]).into())?;
    match *instruction {
        Instruction::ConstString { string, .. } => check(IndexKind::String, string.0),
        Instruction::InvokePolymorphic { proto, .. } => check(IndexKind::Proto, proto.0),
        Instruction::NewInstance { ty, .. } => match dex.type_descriptor(ty)? {
            descriptor if descriptor.starts_with('L') => Ok(()),
            descriptor => reject!("can't call new-instance on type '{descriptor}'"),
        },
        Instruction::NewArray { ty, .. } => match dex.type_descriptor(ty)? {
            descriptor if descriptor.starts_with('[') => Ok(()),
            descriptor => reject!("can't new-array class '{descriptor}' (not an array)"),
        },
        _ => Ok(()),
    }
}
