//! One register IR for both bytecodes.
//!
//! [`lower`] translates a method without loading a class or trusting a verifier. [`ReferenceMaps`] tells the
//! collector which registers hold references; it is computed apart because few methods are on a stack during a
//! collection.

mod body;
mod builder;
mod dalvik;
mod error;
mod insn;
mod jumps;
mod jvm;
pub mod limits;
mod liveness;
mod operands;
mod operator;
mod reference_maps;
mod revision;
mod signature;
mod slot_sets;

use clinit_model::{ClassDef, Code, Revision};

pub use body::{ArrayData, Body, Handler, Switch, SwitchKeys};
pub use error::{LowerError, LowerErrorKind};
pub use insn::{Args, ArrayDataIndex, ArrayType, CallResult, Constant, Insn, Label, Reg, SwitchIndex};
pub use liveness::Liveness;
pub use operator::{CompareOp, Condition, Element, FloatOp, IntOp, InvokeKind, Kind, Primitive, UnaryOp};
pub use reference_maps::ReferenceMaps;

/// Translates the code of the class's method at position `method`, in the class's latest revision.
pub fn lower(class: &ClassDef, method: u32) -> Result<Body, LowerError> {
    lower_checking(class, method, &[])
}

/// As [`lower`], but a method from a dex runs each of `checks`, which are in order, before the instruction at its pc.
pub fn lower_checking(class: &ClassDef, method: u32, checks: &[(u32, Insn)]) -> Result<Body, LowerError> {
    let (method, (revision, latest)) = (class.method(method), class.latest_revision());
    if revision != Revision::ORIGINAL {
        let revised = latest.find_method(method.name(), method.descriptor());
        let mut body = lower(latest, revised.ok_or(LowerError { pc: 0, kind: LowerErrorKind::NoCode })?.index())?;
        body.mark(revision);
        return Ok(body);
    }
    match (method.code(), class.class_file()) {
        (Some(Code::Jvm(code)), Some(file)) => jvm::lower(method, &code, file.pool()),
        (Some(Code::Dex(code)), _) => dalvik::lower(&code, checks),
        _ => Err(LowerError { pc: 0, kind: LowerErrorKind::NoCode }),
    }
}
