//! From a `code_item` to [`Code`]: addresses become labels, and payloads join their instructions.

use clinit_dex::{
    CodeItem, DebugEvent, DebugInfo, Format, Instruction, Local, MethodIdx, Opcode, ProtoIdx, Result, payload,
};

use super::{Detail, Reader, malformed};
use crate::tree::{Code, Debug, Id, Label, Op, Operand, Payload, Position, Try};

/// Lines past the end of the code take no memory, and little time.
const OVERRUN_PER_WEIGHT: usize = 32;

/// The pc of each instruction that is neither a payload nor the padding before one.
struct Starts {
    pcs: Vec<u32>,
    code_offset: u32,
}

impl Starts {
    fn of(item: &CodeItem, code_offset: u32) -> Result<Starts> {
        let (mut pcs, mut pc) = (Vec::with_capacity(item.units().len() / 2), 0);
        while pc < item.insns_size() {
            let units = item.units_at(pc)?;
            if !matches!(units[0], payload::PACKED_SWITCH | payload::SPARSE_SWITCH | payload::ARRAY_DATA) {
                pcs.push(pc);
            } else {
                pcs.pop_if(|last| *last % 2 == 1 && item.opcode_at(*last) == Some(Opcode::NOP) && *last + 1 == pc);
            }
            pc += units.len() as u32;
        }
        Ok(Starts { pcs, code_offset })
    }

    fn target(&self, pc: u32) -> Result<Label> {
        let found = self.pcs.binary_search(&pc).map(|label| label as Label);
        found.map_err(|_| malformed(self.code_offset, "a branch or handler leads to no instruction"))
    }

    /// The first instruction at or after `pc`.
    fn bound(&self, pc: u32) -> Label {
        self.pcs.partition_point(|&start| start < pc) as Label
    }

    fn position(&self, pc: u32) -> Position {
        let op = self.bound(pc + 1).saturating_sub(1);
        Position { op, unit: self.pcs.get(op as usize).map_or(0, |&start| pc.saturating_sub(start)) }
    }
}

impl Reader<'_, '_> {
    pub(super) fn code(&mut self, offset: u32, detail: Detail) -> Result<Option<Code>> {
        let Some(item) = self.dex.code_item(offset)? else { return Ok(None) };
        self.weigh(item.units().len() + item.tries().len())?;
        let starts = Starts::of(&item, offset)?;
        let mut ops = Vec::with_capacity(starts.pcs.len());
        for &pc in &starts.pcs {
            ops.push(self.op(&item, pc, &starts)?);
        }
        let mut tries = Vec::new();
        for range in item.tries() {
            let catches = item.catches(&range)?.map(|catch| {
                self.weigh(1)?;
                Ok((catch.ty.map(|ty| self.ty(ty)).transpose()?, starts.target(catch.handler)?))
            });
            let catches = catches.collect::<Result<_>>()?;
            tries.push(Try { start: starts.bound(range.start), end: starts.bound(range.end), catches });
        }
        tries.retain(|item| item.start < item.end);
        let info = if detail == Detail::Everything { self.dex.debug_info(&item)? } else { None };
        let debug = info.map(|info| self.debug(&info, item.insns_size(), &starts)).transpose()?;
        Ok(Some(Code { registers: item.registers_size, ins: item.ins_size, outs: item.outs_size, ops, tries, debug }))
    }

    fn op(&mut self, item: &CodeItem, pc: u32, starts: &Starts) -> Result<Op> {
        let mut op = Op { units: [0; 5], operand: Operand::None };
        op.units.iter_mut().zip(item.units_at(pc)?).for_each(|(unit, &bytes)| *unit = u16::from_le_bytes(bytes));
        let (format, index_kind) = (op.opcode().format(), op.opcode().index_kind());
        let mut take = |at: usize| u32::from(std::mem::take(&mut op.units[at]));
        op.operand = match (format, index_kind) {
            (Format::F45cc | Format::F4rcc, _) => {
                let (method, proto) = (self.index(MethodIdx(take(1)))?, self.index(ProtoIdx(take(3)))?);
                Operand::Polymorphic(MethodIdx(method), ProtoIdx(proto))
            }
            (Format::F31c, Some(kind)) => Operand::Id(self.id(Id { kind, index: take(1) | take(2) << 16 })?),
            (_, Some(kind)) => Operand::Id(self.id(Id { kind, index: take(1) })?),
            (Format::F10t | Format::F20t | Format::F21t | Format::F22t | Format::F30t | Format::F31t, _) => {
                op.units[1..].fill(0);
                op.units[0] &= if format == Format::F10t { 0xff } else { 0xffff };
                self.destination(item, pc, starts)?
            }
            _ => Operand::None,
        };
        Ok(op)
    }

    fn destination(&mut self, item: &CodeItem, pc: u32, starts: &Starts) -> Result<Operand> {
        let (rank, payload) = match item.instruction_at(pc)?.0 {
            Instruction::Goto { target } | Instruction::If { target, .. } | Instruction::IfZero { target, .. } => {
                return starts.target(target).map(Operand::Branch);
            }
            Instruction::Switch { payload, .. } => {
                let table = item.switch_table(payload)?;
                let cases = table.cases(pc).map(|(key, target)| Ok((key, starts.target(target)?)));
                (payload, Payload::Switch { kind: table.kind, cases: cases.collect::<Result<_>>()? })
            }
            Instruction::FillArrayData { payload, .. } => {
                let clinit_dex::ArrayData { element_width, count, data } = item.array_data(payload)?;
                (payload, Payload::Array { element_width, count, data: data.to_vec() })
            }
            other => unreachable!("{other:?} has no destination"),
        };
        self.weigh(item.units_at(rank)?.len() / 2)?;
        Ok(Operand::Payload { rank, payload: Box::new(payload) })
    }

    fn debug(&mut self, info: &DebugInfo, code_size: u32, starts: &Starts) -> Result<Debug> {
        let (mut events, mut overrun) = (Vec::new(), 0);
        let (mut reached, mut line) = (0, info.line_start);
        for event in info.events() {
            let (pc, event) = event?;
            if (reached..=code_size).contains(&pc) {
                events.push((starts.position(pc), self.event(event)?));
            } else if pc == reached + 1 && event == DebugEvent::Line(line.wrapping_add(1)) {
                overrun += 1;
            } else {
                break;
            }
            (reached, line) = (pc, if let DebugEvent::Line(next) = event { next } else { line });
        }
        self.weigh(events.len() + info.parameter_names().len() + overrun as usize / OVERRUN_PER_WEIGHT)?;
        let names = info.parameter_names().map(|name| name.map(|name| self.string(name)).transpose());
        Ok(Debug { line_start: info.line_start, parameter_names: names.collect::<Result<_>>()?, events, overrun })
    }

    fn event(&self, event: DebugEvent) -> Result<DebugEvent> {
        let string = |text: Option<_>| text.map(|text| self.string(text)).transpose();
        Ok(match event {
            DebugEvent::StartLocal(Local { register, name, ty, signature }) => {
                let ty = ty.map(|ty| self.ty(ty)).transpose()?;
                DebugEvent::StartLocal(Local { register, name: string(name)?, ty, signature: string(signature)? })
            }
            DebugEvent::SourceFile(name) => DebugEvent::SourceFile(string(name)?),
            other => other,
        })
    }
}
