//! Marking lowered code as that of a later [`Revision`] of its class.

use clinit_model::Revision;

use crate::{ArrayType, Body, Constant, Insn};

impl Body {
    pub(crate) fn mark(&mut self, revision: Revision) {
        let caught = self.handlers.iter_mut().filter_map(|handler| Some(&mut handler.class.as_mut()?.0));
        for number in self.insns.iter_mut().filter_map(pool_index).chain(caught).chain(&mut self.pcs) {
            *number = revision.mark(*number);
        }
    }
}

/// The entry of a class file's pool that the instruction names.
fn pool_index(insn: &mut Insn) -> Option<&mut u32> {
    Some(match insn {
        Insn::LoadConstant { constant, .. } => match constant {
            Constant::String(index) => &mut index.0,
            Constant::Class(index) => &mut index.0,
            Constant::MethodType(index) => &mut index.0,
            Constant::MethodHandle(index) => &mut index.0,
            Constant::Dynamic(index, _) => &mut index.0,
            Constant::OwnClass => return None,
        },
        Insn::New { class, .. }
        | Insn::NewArray { ty: ArrayType::OfClass(class), .. }
        | Insn::NewMultiArray { class, .. }
        | Insn::CheckCast { class, .. }
        | Insn::InstanceOf { class, .. } => &mut class.0,
        Insn::GetField { field, .. }
        | Insn::PutField { field, .. }
        | Insn::GetStatic { field, .. }
        | Insn::PutStatic { field, .. } => &mut field.0,
        Insn::Invoke { method, .. } => &mut method.0,
        Insn::InvokeDynamic { site, .. } => &mut site.0,
        _ => return None,
    })
}
