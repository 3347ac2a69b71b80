//! The instructions that run whenever their method does.

use clinit_ir::{Insn, lower};
use clinit_model::Method;
use rustc_hash::FxHashSet;

/// The pcs that no branch jumps over and no `return` comes before. A path that throws does not count.
pub(crate) fn unconditional_pcs(method: Method) -> FxHashSet<u32> {
    let mut pcs = FxHashSet::default();
    let Ok(body) = lower(method.class(), method.index()) else { return pcs };
    let mut furthest_target = 0;
    for (at, insn) in body.insns.iter().enumerate() {
        pcs.extend((furthest_target <= at).then_some(body.pcs[at]));
        if matches!(insn, Insn::ReturnVoid | Insn::Return { .. } | Insn::ReturnWide { .. } | Insn::ReturnLiteral { .. })
        {
            break;
        }
        body.for_each_successor(at, |next| furthest_target = furthest_target.max(next));
    }
    pcs
}
