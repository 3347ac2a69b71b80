//! Tests of whether a field is null or false.

use clinit_ir::{Body, Insn, Reg, lower};
use clinit_model::{FieldIndex, Method};

/// Whether the instruction at `pc` casts or uses the value of a field that the method tests for null.
///
/// Where a class of the platform is missing it has no instances, so such a field is null and the use does not run.
pub(crate) fn uses_tested_field(method: Method, pc: u32) -> bool {
    let Ok(body) = lower(method.class(), method.index()) else { return false };
    let subject = |(at, insn): (usize, &Insn)| match *insn {
        _ if body.pcs[at] != pc => None,
        Insn::CheckCast { src: object, .. } | Insn::GetField { object, .. } | Insn::PutField { object, .. } => {
            Some((at, object))
        }
        Insn::Invoke { kind, args, .. } if kind != clinit_ir::InvokeKind::Static => {
            Some((at, *body.args(args).first()?))
        }
        _ => None,
    };
    let used = body.insns.iter().enumerate().find_map(subject);
    let Some((at, field)) = used.and_then(|(at, object)| Some((at, source_field(&body, at, object)?))) else {
        return false;
    };
    let tests_field = |(test, insn): (usize, &Insn)| matches!(*insn, Insn::IfLiteral { a, literal: 0, .. } if source_field(&body, test, a) == Some(field));
    body.insns[..at].iter().enumerate().any(tests_field)
}

/// The fields whose value the method compares with null, zero or false.
pub(crate) fn tested_fields(method: Method) -> Vec<FieldIndex> {
    let Ok(body) = lower(method.class(), method.index()) else { return Vec::new() };
    let tested = |(at, insn): (usize, &Insn)| match *insn {
        Insn::IfLiteral { a, literal: 0, .. } => source_field(&body, at, a),
        _ => None,
    };
    body.insns.iter().enumerate().filter_map(tested).collect()
}

/// The field that was last read into `register`, in the few instructions before `at`.
fn source_field(body: &Body, at: usize, mut register: Reg) -> Option<FieldIndex> {
    const NEARBY: usize = 32;
    for &insn in body.insns[..at].iter().rev().take(NEARBY) {
        match insn {
            _ if insn.result().is_none_or(|(written, _)| written != register) => {}
            Insn::Move { src, .. } | Insn::CheckCast { src, .. } => register = src,
            Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => return Some(field),
            _ => return None,
        }
    }
    None
}
