//! Finding the field or method that a method handle stands for (JVMS §5.4.3.5).

use clinit_linker::{self as linker, Call, FieldAccess, Invoke, ResolvedMethod};
use clinit_model::ReferenceKind;
use clinit_vm::{ClassId, FieldId, Result, Thread};

/// A symbolic reference whose class is known.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub kind: ReferenceKind,
    pub class: ClassId,
    pub name: &'a str,
    pub descriptor: &'a str,
}

pub(super) enum Member {
    Field(FieldId),
    Method(ResolvedMethod),
}

impl Reference<'_> {
    /// Checks `caller`'s access to a method, as an instruction would. Access to a field is left to the JDK's code.
    pub fn resolve(self, t: &mut Thread, caller: Option<ClassId>) -> Result<Member> {
        use ReferenceKind::*;
        t.link(self.class)?;
        match self.kind {
            GetField => self.field(t, caller, FieldAccess::Get),
            PutField => self.field(t, caller, FieldAccess::Put),
            GetStatic => self.field(t, caller, FieldAccess::GetStatic),
            PutStatic => self.field(t, caller, FieldAccess::PutStatic),
            InvokeStatic => self.method(t, caller, Invoke::Static),
            InvokeVirtual => self.method(t, caller, Invoke::Virtual),
            InvokeInterface => self.method(t, caller, Invoke::Interface),
            InvokeSpecial | NewInvokeSpecial => self.method(t, caller, Invoke::Special),
        }
    }

    fn field(self, t: &mut Thread, caller: Option<ClassId>, access: FieldAccess) -> Result<Member> {
        let named = t.class(self.class).linked().clone();
        let caller = caller.map(|caller| t.class(caller).linked().clone());
        let field =
            t.linking(|t| linker::link_field(t, caller.as_ref(), &named, self.name, self.descriptor, access))?;
        Ok(Member::Field(field.id()))
    }

    fn method(self, t: &mut Thread, caller: Option<ClassId>, invoke: Invoke) -> Result<Member> {
        let named = t.class(self.class).linked().clone();
        // What dex instructions may call is narrower than what a handle may. Only a super call needs its caller.
        let caller = caller.map(|caller| t.class(caller).linked().clone());
        let caller = caller.filter(|caller| !caller.is_dex() || invoke == Invoke::Special);
        t.linking(|t| linker::link_method(t, caller.as_ref(), &named, self.name, self.descriptor, invoke))
            .map(Member::Method)
    }
}

/// Whether a call has to look at its receiver's class.
pub(super) fn dispatches(call: &ResolvedMethod) -> bool {
    call.call == Call::Select && call.method.is_virtual() && !call.method.access().is_final()
}
