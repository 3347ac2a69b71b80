//! Collects a body's parts, and checks the guarantees that [`Body`] makes.

use crate::body::{ArrayData, Body, Handler, Switch};
use crate::error::{LowerError, LowerErrorKind, Result};
use crate::insn::{Args, ArrayDataIndex, Insn, Label, Reg, SwitchIndex};
use crate::operator::{IntOp, Primitive};
use crate::{jumps, limits};

/// Until [`Builder::finish`], the targets of branches and handlers are in the front end's own terms.
pub(crate) struct Builder {
    pub body: Body,
    /// The pc of the instruction being lowered.
    pub pc: u32,
    table_entries: usize,
}

impl Builder {
    pub fn new(expected_insns: usize) -> Builder {
        let body = Body {
            insns: Vec::with_capacity(expected_insns),
            pcs: Vec::with_capacity(expected_insns),
            frame_size: 0,
            first_arg: Reg(0),
            arg_slots: 0,
            locals_end: Reg(0),
            arg_pool: Vec::with_capacity(expected_insns),
            switches: Vec::new(),
            array_data: Vec::new(),
            handlers: Vec::new(),
        };
        Builder { body, pc: 0, table_entries: 0 }
    }

    /// The label of the next instruction.
    pub fn here(&self) -> Label {
        Label(self.body.insns.len() as u32)
    }

    #[inline]
    pub fn emit(&mut self, insn: Insn) {
        self.body.insns.push(insn);
        self.body.pcs.push(self.pc);
    }

    pub fn emit_binary(&mut self, ty: Primitive, op: IntOp, dst: Reg, a: Reg, b: Reg) -> Result<()> {
        let insn = match (ty, op.on_floats()) {
            (Primitive::Int, _) => Insn::Int { op, dst, a, b },
            (Primitive::Long, _) => Insn::Long { op, dst, a, b },
            (Primitive::Float, Some(op)) => Insn::Float { op, dst, a, b },
            (Primitive::Double, Some(op)) => Insn::Double { op, dst, a, b },
            _ => return Err(LowerErrorKind::BadInstruction),
        };
        self.emit(insn);
        Ok(())
    }

    pub fn error(&self, kind: LowerErrorKind) -> LowerError {
        LowerError { pc: self.pc, kind }
    }

    pub fn add_args(&mut self, regs: impl IntoIterator<Item = Reg>) -> Result<Args> {
        let start = self.body.arg_pool.len();
        self.body.arg_pool.extend(regs);
        let len = u16::try_from(self.body.arg_pool.len() - start).ok().filter(|&len| len <= limits::ARGUMENTS);
        let len = len.ok_or(LowerErrorKind::TooLarge)?;
        Ok(Args { start: start as u32, len })
    }

    pub fn add_switch(&mut self, switch: Switch) -> Result<SwitchIndex> {
        self.count_table(switch.targets.len())?;
        self.body.switches.push(switch);
        Ok(SwitchIndex(self.body.switches.len() as u32 - 1))
    }

    pub fn add_array_data(&mut self, data: ArrayData) -> Result<ArrayDataIndex> {
        self.count_table(data.bytes.len())?;
        self.body.array_data.push(data);
        Ok(ArrayDataIndex(self.body.array_data.len() as u32 - 1))
    }

    pub fn add_handler(&mut self, handler: Handler) -> Result<()> {
        self.body.handlers.push(handler);
        within(self.body.handlers.len(), limits::HANDLERS)
    }

    fn count_table(&mut self, entries: usize) -> Result<()> {
        self.table_entries += entries;
        within(self.table_entries, limits::TABLE_ENTRIES)
    }

    /// Turns every target into a true label with `place`, which is given the pcs, and checks the result.
    pub fn finish(self, place: impl Fn(&[u32], Label) -> Option<Label>) -> std::result::Result<Body, LowerError> {
        let mut body = self.body;
        let whole = |kind| LowerError { pc: 0, kind };
        within(body.insns.len(), limits::INSNS).map_err(whole)?;
        if body.insns.len() as u64 * u64::from(body.frame_size) > limits::REFERENCE_MAP_BITS {
            return Err(whole(LowerErrorKind::TooLarge));
        }
        place_targets(&mut body, place)?;
        check_registers(&body)?;
        jumps::shorten(&mut body.insns);
        Ok(body)
    }
}

pub(crate) fn within(count: usize, limit: usize) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(LowerErrorKind::TooLarge) }
}

fn place_targets(
    body: &mut Body,
    place: impl Fn(&[u32], Label) -> Option<Label>,
) -> std::result::Result<(), LowerError> {
    let Body { insns, pcs, switches, handlers, .. } = body;
    let bad_target = |pc| LowerError { pc, kind: LowerErrorKind::BadTarget };
    let place = |target: &mut Label, pc| {
        *target = place(pcs, *target).filter(|label| label.index() < pcs.len()).ok_or(bad_target(pc))?;
        Ok(())
    };
    for (insn, &pc) in insns.iter_mut().zip(pcs.iter()) {
        if let Some(target) = insn.target_mut() {
            place(target, pc)?;
        } else if let Insn::Switch { table, .. } = insn {
            let switch = &mut switches[table.0 as usize];
            switch.targets.iter_mut().chain([&mut switch.default]).try_for_each(|target| place(target, pc))?;
        }
    }
    handlers.iter_mut().try_for_each(|handler| place(&mut handler.target, 0))?;
    match insns.last() {
        Some(last) if !last.falls_through() => Ok(()),
        _ => Err(bad_target(pcs.last().copied().unwrap_or(0))),
    }
}

fn check_registers(body: &Body) -> std::result::Result<(), LowerError> {
    let check = |slots_needed: usize, pc| {
        if slots_needed <= body.frame_size.into() {
            Ok(())
        } else {
            Err(LowerError { pc, kind: LowerErrorKind::BadRegister })
        }
    };
    check(body.first_arg.index() + usize::from(body.arg_slots), 0)?;
    body.handlers.iter().try_for_each(|handler| check(handler.exception.index() + 1, 0))?;
    for (insn, &pc) in body.insns.iter().zip(&body.pcs) {
        let mut slots_needed = insn.result().map_or(0, |(dst, kind)| dst.index() + usize::from(kind.slots()));
        insn.for_each_read(body, |slot| slots_needed = slots_needed.max(slot + 1));
        check(slots_needed, pc)?;
    }
    Ok(())
}
