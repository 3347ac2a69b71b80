//! Dalvik's pre-verification: whether dexopt, which sees the boot classes and one dex, marks a class of that dex.

use std::sync::Arc;

use clinit_dex::{CodeItem, Instruction, InvokeKind, TypeIdx};
use clinit_linker::{
    Class, ClassUse, Failure, FieldAccess, Host, Invoke, Method, Result, resolve_class, resolve_field, resolve_method,
};
use clinit_model::{ClassDef, ClassIndex, Code, FieldIndex, MethodIndex};

/// Whether everything that the code of `class` names can be resolved. `host` must give only the classes that dexopt
/// sees. A class for which it answers "unknown" counts as resolved.
///
/// A class that fails verification never runs, so the answer for one does not matter.
pub fn is_preverified<H: Host>(host: &mut H, class: &Arc<Class>) -> bool {
    let Some(def) = class.def() else { return false };
    def.methods().all(|method| match method.code() {
        Some(Code::Dex(code)) => {
            Dexopt { host, def, site: Method { class: class.clone(), index: method.index() } }.resolves_all(&code)
        }
        _ => true,
    })
}

struct Dexopt<'a, H> {
    host: &'a mut H,
    def: &'a ClassDef,
    site: Method,
}

impl<H: Host> Dexopt<'_, H> {
    fn resolves_all(&mut self, code: &CodeItem) -> bool {
        let mut caught = code.tries().flat_map(|item| code.catches(&item)).flatten().filter_map(|catch| catch.ty);
        caught.all(|ty| self.class(ty, ClassUse::Constant))
            && code.instructions().all(|step| step.is_ok_and(|(_, instruction)| self.resolves(instruction)))
    }

    fn resolves(&mut self, instruction: Instruction) -> bool {
        use Instruction::*;
        match instruction {
            NewInstance { ty, .. } => self.class(ty, ClassUse::New),
            ConstClass { ty, .. } | InstanceOf { ty, .. } => self.class(ty, ClassUse::Constant),
            CheckCast { ty, .. } | NewArray { ty, .. } | FilledNewArray { ty, .. } => self.class(ty, ClassUse::Other),
            InstanceGet { field, .. } => self.field(field.0, FieldAccess::Get),
            InstancePut { field, .. } => self.field(field.0, FieldAccess::Put),
            StaticGet { field, .. } => self.field(field.0, FieldAccess::GetStatic),
            StaticPut { field, .. } => self.field(field.0, FieldAccess::PutStatic),
            Invoke { kind, method, .. } => self.method(method.0, kind),
            _ => true,
        }
    }

    fn class(&mut self, ty: TypeIdx, usage: ClassUse) -> bool {
        match self.def.type_ref(ClassIndex(ty.0)).and_then(|ty| ty.class_name()) {
            Some(name) => may_succeed(resolve_class(self.host, &self.site.class, name, usage)),
            None => true,
        }
    }

    fn field(&mut self, index: u32, access: FieldAccess) -> bool {
        let reference = self.def.field_ref(FieldIndex(index));
        reference.is_some_and(|reference| may_succeed(resolve_field(self.host, &self.site, reference, access)))
    }

    fn method(&mut self, index: u32, kind: InvokeKind) -> bool {
        let invoke = match kind {
            InvokeKind::Virtual => Invoke::Virtual,
            InvokeKind::Super => Invoke::Super,
            InvokeKind::Direct => Invoke::Direct,
            InvokeKind::Static => Invoke::Static,
            InvokeKind::Interface => Invoke::Interface,
        };
        let reference = self.def.method_ref(MethodIndex(index));
        reference.is_some_and(|reference| may_succeed(resolve_method(self.host, &self.site.class, reference, invoke)))
    }
}

fn may_succeed<T, E>(outcome: Result<T, E>) -> bool {
    matches!(outcome, Ok(_) | Err(Failure::Unknown(_)))
}
