//! `code_item`s: instructions, payloads and handlers.

use clinit_dex::{IndexKind, Opcode, SwitchKind, TypeIdx, payload};
use hashbrown::HashMap;

use super::bytes::Put;
use super::layout::{FAR_IF_WIDTH, Layout, is_goto};
use super::{IdSet, WriteError};
use crate::tree::{Code, Label, Op, Operand, Payload};

const HEADER_SIZE: usize = 16;

/// Appends the item to `out`, whose length is a multiple of four.
pub(super) fn put(
    out: &mut Vec<u8>,
    code: &Code,
    layout: &Layout,
    debug_offset: u32,
    ids: &IdSet,
) -> Result<(), WriteError> {
    let (start, ranges) = (out.len(), try_ranges(code, layout));
    let try_count = u16::try_from(ranges.len()).map_err(|_| WriteError::Handlers)?;
    [code.registers, code.ins, code.outs, try_count].into_iter().for_each(|field| out.u16(field));
    out.u32(debug_offset);
    out.u32(0);
    for (label, op) in (0..).zip(&code.ops) {
        put_op(out, op, label, layout, ids);
    }
    put_payloads(out, start + HEADER_SIZE, code, layout);
    let units = (out.len() - start - HEADER_SIZE) as u32 / 2;
    out[start + 12..][..4].copy_from_slice(&units.to_le_bytes());
    if ranges.is_empty() { Ok(()) } else { put_tries(out, &ranges, layout, ids) }
}

fn put_op(out: &mut Vec<u8>, op: &Op, label: Label, layout: &Layout, ids: &IdSet) {
    let (mut units, width) = (op.units, layout.width(label));
    let halves = |word: u32| [word as u16, (word >> 16) as u16];
    match op.operand {
        Operand::None | Operand::Payload { .. } => {}
        Operand::Id(id) if id.kind == IndexKind::String && width == 3 => {
            units[0] = units[0] & 0xff00 | u16::from(Opcode::CONST_STRING_JUMBO.0);
            [units[1], units[2]] = halves(ids.number(id));
        }
        Operand::Id(id) => units[1] = ids.number(id) as u16,
        Operand::Polymorphic(method, proto) => {
            [units[1], units[3]] = [ids.number(method), ids.number(proto)].map(|n| n as u16)
        }
        Operand::Branch(target) => {
            let distance = layout.distance(label, target);
            [units[1], units[2]] = halves(distance as u32);
            match width {
                1 => units[0] = u16::from_le_bytes([Opcode::GOTO.0, distance as u8]),
                2 if is_goto(op) => units[0] = Opcode::GOTO_16.0.into(),
                3 => units[0] = Opcode::GOTO_32.0.into(),
                FAR_IF_WIDTH => {
                    // Opposite conditions are neighbours, the first of each pair even.
                    let [low, high] = halves((distance - 2) as u32);
                    units = [units[0] ^ 1, FAR_IF_WIDTH as u16, Opcode::GOTO_32.0.into(), low, high];
                }
                _ => {}
            }
        }
    }
    units[..width as usize].iter().for_each(|&unit| out.u16(unit));
}

/// Appends the payloads, and points their instructions at them.
fn put_payloads(out: &mut Vec<u8>, units_start: usize, code: &Code, layout: &Layout) {
    let with_payload = (0..).zip(&code.ops).filter_map(|(label, op)| match &op.operand {
        Operand::Payload { rank, payload } => Some((*rank, label, payload)),
        _ => None,
    });
    let mut payloads: Vec<_> = with_payload.collect();
    payloads.sort_by_key(|&(rank, ..)| rank);
    for (_, label, payload) in payloads {
        out.align(4);
        let instruction = units_start + 2 * layout.pc(label) as usize;
        let distance = (out.len() - instruction) as u32 / 2;
        out[instruction + 2..][..4].copy_from_slice(&distance.to_le_bytes());
        match &**payload {
            Payload::Switch { kind, cases } => {
                let is_packed = *kind == SwitchKind::Packed;
                out.extend(if is_packed { payload::PACKED_SWITCH } else { payload::SPARSE_SWITCH });
                out.u16(cases.len() as u16);
                if is_packed {
                    out.u32(cases.first().map_or(0, |&(key, _)| key as u32));
                } else {
                    cases.iter().for_each(|&(key, _)| out.u32(key as u32));
                }
                cases.iter().for_each(|&(_, target)| out.u32(layout.distance(label, target) as u32));
            }
            Payload::Array { element_width, count, data } => {
                out.extend(payload::ARRAY_DATA);
                out.u16(*element_width);
                out.u32(*count);
                out.extend(data);
                out.align(2);
            }
        }
    }
}

type Catches = [(Option<TypeIdx>, Label)];

/// Each try's start, length and handlers. One that has outgrown its 16-bit length is split.
fn try_ranges<'c>(code: &'c Code, layout: &Layout) -> Vec<(u32, u16, &'c Catches)> {
    let mut ranges = Vec::new();
    for item in &code.tries {
        let mut start = item.start;
        while start < item.end {
            let end = layout.label_before(layout.pc(start) + 0xffff).min(item.end);
            ranges.push((layout.pc(start), layout.distance(start, end) as u16, &item.catches[..]));
            start = end;
        }
    }
    ranges
}

fn put_tries(
    out: &mut Vec<u8>,
    ranges: &[(u32, u16, &Catches)],
    layout: &Layout,
    ids: &IdSet,
) -> Result<(), WriteError> {
    let (mut lists, mut offsets) = (Vec::new(), HashMap::new());
    for &(.., catches) in ranges {
        offsets.entry(catches).or_insert_with(|| {
            let offset = lists.len();
            put_catches(&mut lists, catches, layout, ids);
            offset
        });
    }
    let mut count = Vec::new();
    count.uleb128(offsets.len() as u32);
    out.align(4);
    for &(start, length, catches) in ranges {
        out.u32(start);
        out.u16(length);
        out.u16((count.len() + offsets[catches]).try_into().map_err(|_| WriteError::Handlers)?);
    }
    out.extend(count.iter().chain(&lists));
    Ok(())
}

fn put_catches(out: &mut Vec<u8>, catches: &Catches, layout: &Layout, ids: &IdSet) {
    let typed = catches.iter().filter(|(ty, _)| ty.is_some()).count();
    out.sleb128(if typed < catches.len() { -(typed as i32) } else { typed as i32 });
    for &(ty, handler) in catches {
        ty.into_iter().for_each(|ty| out.uleb128(ids.number(ty)));
        out.uleb128(layout.pc(handler));
    }
}
