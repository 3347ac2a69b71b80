//! Edits to the code of a dex class.

use clinit_dex::{Format, Opcode};
use clinit_patch::tree::{Class, Code, Label, Op, Operand};

use super::choices::Choices;

/// Makes `count` edits to one method.
pub fn apply(class: &mut Class, count: usize, choices: &mut Choices) {
    // The generated method comes last.
    let index = class.methods.len() - 1 - choices.below(class.methods.len());
    let code = class.methods[index].code.as_mut().expect("every method of a program has code");
    for _ in 0..count {
        let [place, other] = [(); 2].map(|()| choices.below(code.ops.len()));
        match choices.below(8) {
            0 => code.ops[place] = Op::new(Opcode::NOP, 0, Operand::None),
            1 => change_opcode(&mut code.ops[place], choices),
            2 => code.ops[place] = code.ops[other].clone(),
            3 => code.ops.swap(place, place.saturating_sub(1)),
            4 => change_operand(code, place, other, choices),
            5 => change_handler(code, other as Label, choices),
            _ => change_register(&mut code.ops[place], choices.below(code.registers.min(16).into()) as u16, choices),
        }
    }
}

/// Takes a nearby opcode with the same operands. The forms of one instruction for different types are neighbours.
fn change_opcode(op: &mut Op, choices: &mut Choices) {
    let shape = |opcode: Opcode| (opcode.format(), opcode.index_kind());
    let opcode = Opcode(op.opcode().0.wrapping_add_signed(choices.below(17) as i8 - 8));
    if shape(opcode) == shape(op.opcode()) {
        op.set_opcode(opcode);
    }
}

/// Sends a branch to `other`, or has an instruction name another of the method's types, fields or methods.
fn change_operand(code: &mut Code, place: usize, other: usize, choices: &mut Choices) {
    let mut ids = Vec::from_iter(code.ids());
    match &mut code.ops[place].operand {
        Operand::Branch(target) => *target = other as Label,
        Operand::Id(id) => {
            ids.retain(|other| other.kind == id.kind);
            *id = choices.pick(&ids);
        }
        _ => {}
    }
}

fn change_handler(code: &mut Code, label: Label, choices: &mut Choices) {
    if code.tries.is_empty() {
        return;
    }
    let index = choices.below(code.tries.len());
    let item = &mut code.tries[index];
    match choices.below(3) {
        0 => item.start = label.min(item.end - 1),
        1 => item.end = label.max(item.start + 1),
        _ => item.catches[0].1 = label,
    }
}

fn change_register(op: &mut Op, register: u16, choices: &mut Choices) {
    // Where a format has registers: a code unit, and a shift within it.
    let places: &[(usize, u16)] = match op.opcode().format() {
        Format::F10x | Format::F10t | Format::F20t | Format::F30t => return,
        Format::F12x | Format::F22t | Format::F22s | Format::F22c => &[(0, 8), (0, 12)],
        Format::F22x | Format::F22b => &[(0, 8), (1, 0)],
        Format::F23x => &[(0, 8), (1, 0), (1, 8)],
        Format::F35c => &[(2, 0), (2, 4), (2, 8)],
        _ => &[(0, 8)],
    };
    let (unit, shift) = choices.pick(places);
    op.units[unit] = op.units[unit] & !(0xf << shift) | register << shift;
}
