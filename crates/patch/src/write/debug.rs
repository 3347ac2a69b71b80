//! `debug_info_item`s.

use clinit_dex::{DebugEvent, StringIdx};

use super::IdSet;
use super::bytes::Put;
use super::layout::Layout;
use crate::tree::Debug;

const END_SEQUENCE: u8 = 0x00;
const ADVANCE_PC: u8 = 0x01;
const ADVANCE_LINE: u8 = 0x02;
const START_LOCAL: u8 = 0x03;
const START_LOCAL_EXTENDED: u8 = 0x04;
const END_LOCAL: u8 = 0x05;
const RESTART_LOCAL: u8 = 0x06;
const SET_PROLOGUE_END: u8 = 0x07;
const SET_EPILOGUE_BEGIN: u8 = 0x08;
const SET_FILE: u8 = 0x09;
const FIRST_SPECIAL: u8 = 0x0a;
const LINE_BASE: i32 = -4;
const LINE_RANGE: i32 = 15;

pub(super) fn put(out: &mut Vec<u8>, debug: &Debug, layout: &Layout, ids: &IdSet) {
    let string = |text: Option<StringIdx>| text.map(|text| ids.number(text));
    out.uleb128(debug.line_start);
    out.uleb128(debug.parameter_names.len() as u32);
    debug.parameter_names.iter().for_each(|&name| out.uleb128p1(string(name)));
    let (mut pc, mut line) = (0, debug.line_start);
    for &(position, event) in &debug.events {
        let step = layout.pc_of(position).saturating_sub(pc);
        pc += step;
        if step != 0 && !matches!(event, DebugEvent::Line(_)) {
            put_with_operand(out, ADVANCE_PC, step);
        }
        match event {
            DebugEvent::Line(next) => put_line(out, step, next.wrapping_sub(std::mem::replace(&mut line, next)) as i32),
            DebugEvent::StartLocal(local) => {
                let opcode = if local.signature.is_some() { START_LOCAL_EXTENDED } else { START_LOCAL };
                put_with_operand(out, opcode, local.register);
                out.uleb128p1(string(local.name));
                out.uleb128p1(local.ty.map(|ty| ids.number(ty)));
                if local.signature.is_some() {
                    out.uleb128p1(string(local.signature));
                }
            }
            DebugEvent::EndLocal { register } => put_with_operand(out, END_LOCAL, register),
            DebugEvent::RestartLocal { register } => put_with_operand(out, RESTART_LOCAL, register),
            DebugEvent::PrologueEnd => out.push(SET_PROLOGUE_END),
            DebugEvent::EpilogueBegin => out.push(SET_EPILOGUE_BEGIN),
            DebugEvent::SourceFile(name) => {
                out.push(SET_FILE);
                out.uleb128p1(string(name));
            }
        }
    }
    (0..debug.overrun).for_each(|_| put_line(out, 1, 1));
    out.push(END_SEQUENCE);
}

fn put_with_operand(out: &mut Vec<u8>, opcode: u8, operand: u32) {
    out.push(opcode);
    out.uleb128(operand);
}

/// One special opcode, after whatever part of the two steps it cannot hold.
fn put_line(out: &mut Vec<u8>, pc_step: u32, mut line_step: i32) {
    if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&line_step) {
        out.push(ADVANCE_LINE);
        out.sleb128(std::mem::take(&mut line_step));
    }
    let special = FIRST_SPECIAL + (line_step - LINE_BASE) as u8;
    let with_step = u8::try_from(u64::from(special) + u64::from(pc_step) * LINE_RANGE as u64);
    if with_step.is_err() {
        put_with_operand(out, ADVANCE_PC, pc_step);
    }
    out.push(with_step.unwrap_or(special));
}
