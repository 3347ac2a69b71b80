//! Shortens jumps, in place: no instruction moves, so no label or pc changes.

use crate::insn::{Insn, Label};

pub(crate) fn shorten(insns: &mut [Insn]) {
    for at in 0..insns.len() {
        let mut insn = insns[at];
        let Some(target) = insn.target_mut() else { continue };
        if let Insn::Goto { target: onward } = insns[target.index()] {
            *target = onward;
        }
        insns[at] = match insn {
            Insn::Goto { target } => in_place_of_goto(insns[target.index()], target, at).unwrap_or(insn),
            _ => insn,
        };
    }
}

/// What does the work of a goto at `at`, and also that of the `destination` that it finds at `target`.
fn in_place_of_goto(mut destination: Insn, target: Label, at: usize) -> Option<Insn> {
    match &mut destination {
        Insn::ReturnVoid | Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnLiteral { .. } => {}
        // The end of a loop, whose test leaves for the instruction after it.
        Insn::If { condition, target: exit, .. } | Insn::IfLiteral { condition, target: exit, .. }
            if exit.index() == at + 1 =>
        {
            (*condition, *exit) = (condition.negated(), Label(target.0 + 1));
        }
        _ => return None,
    }
    Some(destination)
}
