//! Gives instructions their addresses, widening those whose string or branch no longer fits.

use clinit_dex::{Format, IndexKind, Opcode};

use super::IdSet;
use crate::tree::{Code, Label, Op, Operand, Position};

/// An `if` that cannot reach becomes the opposite `if` around a `goto/32`.
pub(super) const FAR_IF_WIDTH: u32 = 5;

/// Widening one branch can put another out of reach. After this many rounds all are made as wide as they can be.
const ROUNDS: usize = 16;

/// No instruction gets narrower, so code that fits keeps its addresses.
pub(super) struct Layout {
    /// The pc of each instruction, then that of the end.
    starts: Vec<u32>,
}

impl Layout {
    pub fn of(code: &Code, ids: &IdSet) -> Layout {
        let mut widths: Vec<_> = code.ops.iter().map(|op| least_width(op, ids)).collect();
        for round in 0.. {
            let layout = Layout::with_widths(&widths);
            let mut is_settled = true;
            for (label, (op, width)) in (0..).zip(code.ops.iter().zip(&mut widths)) {
                let Operand::Branch(target) = op.operand else { continue };
                let needed = branch_width(op, if round < ROUNDS { layout.distance(label, target) } else { i32::MAX });
                is_settled &= needed <= *width;
                *width = needed.max(*width);
            }
            if is_settled {
                return layout;
            }
        }
        unreachable!("the widest branches reach everywhere")
    }

    fn with_widths(widths: &[u32]) -> Layout {
        let ends = widths.iter().scan(0, |pc, width| {
            *pc += width;
            Some(*pc)
        });
        Layout { starts: [0].into_iter().chain(ends).collect() }
    }

    pub fn pc(&self, label: Label) -> u32 {
        self.starts[label as usize]
    }

    pub fn width(&self, label: Label) -> u32 {
        self.pc(label + 1) - self.pc(label)
    }

    pub fn distance(&self, from: Label, to: Label) -> i32 {
        self.pc(to).wrapping_sub(self.pc(from)) as i32
    }

    /// A position can lie in the payloads, after the last instruction, but not beyond the start of the next one.
    pub fn pc_of(&self, Position { op, unit }: Position) -> u32 {
        let is_last = op as usize + 2 >= self.starts.len();
        self.pc(op) + if is_last { unit } else { unit.min(self.width(op)) }
    }

    /// The last instruction that starts at or before `pc`.
    pub fn label_before(&self, pc: u32) -> Label {
        self.starts.partition_point(|&start| start <= pc) as Label - 1
    }
}

fn least_width(op: &Op, ids: &IdSet) -> u32 {
    let opcode = match op.operand {
        Operand::Id(id) if id.kind == IndexKind::String && ids.number(id) > 0xffff => Opcode::CONST_STRING_JUMBO,
        _ => op.opcode(),
    };
    opcode.format().width() as u32
}

pub(super) fn is_goto(op: &Op) -> bool {
    matches!(op.opcode().format(), Format::F10t | Format::F20t | Format::F30t)
}

fn branch_width(op: &Op, distance: i32) -> u32 {
    match (is_goto(op), i16::try_from(distance).is_ok()) {
        (true, true) if i8::try_from(distance).is_ok() => 1,
        (_, true) => 2,
        (true, false) => 3,
        (false, false) => FAR_IF_WIDTH,
    }
}
