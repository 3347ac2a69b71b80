//! Edits to the code of a class file. None changes a length, so all else in the file stays right.

use std::ops::Range;

use clinit_classfile::{ClassFile, instruction_length};

use super::choices::Choices;

const NOP: u8 = 0;

pub fn set_version(bytes: &mut [u8], major: u8) {
    bytes[7] = major;
}

/// Makes `count` edits to one method. With faults in two, which one a JVM reports would depend on its order of methods.
pub fn apply(bytes: &mut [u8], count: usize, choices: &mut Choices) {
    let method = MethodParts::choose(bytes, choices);
    for _ in 0..count {
        let place = choices.below(method.instructions.len());
        let instruction = method.instructions[place].clone();
        match choices.below(8) {
            0 => bytes[instruction].fill(NOP),
            1 => change_opcode(&mut bytes[instruction], choices),
            2 => nudge(&mut bytes[instruction.end - 1], choices),
            3 => {
                let next = method.instructions.get(place + 1).unwrap_or(&instruction);
                bytes[instruction.start..next.end].rotate_left(instruction.len());
            }
            4 => nudge(&mut bytes[choices.pick(&method.tables)], choices),
            _ => {
                let alike = method.instructions.iter().filter(|other| other.len() == instruction.len());
                bytes.copy_within(choices.pick(&Vec::from_iter(alike)).clone(), instruction.start);
            }
        }
    }
}

/// Where the parts of a method's `Code` attribute are in the file.
struct MethodParts {
    instructions: Vec<Range<usize>>,
    /// The bytes of its sizes, its handlers and its frames.
    tables: Vec<usize>,
}

impl MethodParts {
    fn choose(bytes: &[u8], choices: &mut Choices) -> MethodParts {
        let file = ClassFile::parse(bytes.to_vec().into()).unwrap();
        let mut methods = Vec::from_iter(file.methods());
        // The generated method comes last.
        methods.reverse();
        let method = choices.pick(&methods);
        let (code, start) =
            (method.code().unwrap().unwrap(), method.attributes().get("Code").unwrap().reader().offset());

        let code_start = start + 8;
        let starts = code.instructions().map(|instruction| instruction.unwrap().0);
        let range_from = |pc: u32| {
            let length = instruction_length(code.bytecode, pc).unwrap();
            code_start + pc as usize..code_start + (pc + length) as usize
        };
        let handlers_start = code_start + code.bytecode.len() + 2;
        let mut tables = vec![start + 1, start + 3];
        tables.extend((handlers_start + 1..).step_by(2).take(4 * code.handlers.len()));
        if let Some(frames) = code.attributes.get("StackMapTable") {
            tables.extend((frames.reader().offset()..).take(frames.data().len()));
        }
        MethodParts { instructions: starts.map(range_from).collect(), tables }
    }
}

/// Takes a nearby opcode of the same length. The forms of one instruction for different types are neighbours.
fn change_opcode(instruction: &mut [u8], choices: &mut Choices) {
    let opcode = instruction[0].wrapping_add_signed(choices.below(33) as i8 - 16);
    if instruction_length(&[opcode], 0) == Some(instruction.len() as u32) {
        instruction[0] = opcode;
    }
}

fn nudge(byte: &mut u8, choices: &mut Choices) {
    *byte = byte.wrapping_add_signed(choices.pick(&[1, -1, 2, -2, 3, -3, 4, -4]));
}
