//! ART's messages, as in `common_throws.cc`. Dalvik has none.

use clinit_ir::{Insn, InvokeKind};
use clinit_linker::Rule;
use clinit_model::descriptor::{java_field, java_method};
use clinit_model::{ClassDef, FieldIndex, MethodIndex};
use clinit_vm::{MethodId, Thread};

/// For the instruction that the top frame is at.
pub fn describe(t: &Thread) -> Option<String> {
    if !t.platform.is_android() || t.platform.has(Rule::Dalvik) {
        return None;
    }
    let frame = t.frames().next()?;
    let def = t.class(frame.method.class).def()?;
    let body = clinit_ir::lower(def, frame.method.index).ok()?;
    let mut insns = body.insns.iter().zip(&body.pcs);
    let (&insn, _) = insns.find(|&(insn, &pc)| Some(pc) == frame.pc && insn.can_throw())?;
    let fixed = match insn {
        Insn::Invoke { kind, method, .. } => return call(def, kind, method),
        Insn::InvokePolymorphic { method, .. } => return call(def, InvokeKind::Virtual, method),
        Insn::GetField { field, .. } => return field_access(t, frame.method, "read from", field),
        Insn::PutField { field, .. } => return field_access(t, frame.method, "write to", field),
        Insn::ArrayLoad { .. } => "Attempt to read from null array",
        Insn::ArrayStore { .. } => "Attempt to write to null array",
        Insn::FillArray { .. } => "null array in FILL_ARRAY_DATA",
        Insn::ArrayLength { .. } => "Attempt to get length of null array",
        Insn::MonitorEnter { .. } | Insn::MonitorExit { .. } => {
            "Attempt to do a synchronize operation on a null object"
        }
        Insn::Throw { .. } => "throw with null exception",
        _ => return None,
    };
    Some(fixed.into())
}

fn call(def: &ClassDef, kind: InvokeKind, method: MethodIndex) -> Option<String> {
    let kind = match kind {
        InvokeKind::Interface => "interface",
        InvokeKind::Direct | InvokeKind::Special => "direct",
        InvokeKind::Super => "super",
        InvokeKind::Virtual | InvokeKind::Static => "virtual",
    };
    let method = def.method_ref(method)?;
    let method = java_method(method.class, method.name, method.descriptor);
    Some(format!("Attempt to invoke {kind} method '{method}' on a null object reference"))
}

/// Names the field by the class that declares it.
fn field_access(t: &Thread, method: MethodId, action: &str, field: FieldIndex) -> Option<String> {
    let from = t.class(method.class);
    let field = from.def()?.field_ref(field)?;
    let resolved =
        t.loaded_class(from.loader(), field.class).and_then(|owner| t.find_field(owner, field.name, field.descriptor));
    let declarer = resolved.map_or(field.class, |resolved| t.class(resolved.class).name());
    let field = java_field(declarer, field.name, field.descriptor);
    let mut message = format!("Attempt to {action} field '{field}' on a null object reference");
    if t.platform.has(Rule::NullFieldAccessNamesMethod) {
        message += &format!(" in method '{:?}'", t.method(method));
    }
    Some(message)
}
