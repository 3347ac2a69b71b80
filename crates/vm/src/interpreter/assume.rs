//! Checking the types that the dex verifier could not prove. ART trusts them, and lets bad code corrupt its heap.

use clinit_ir::{Insn, Reg};
use clinit_linker::{ClassUse, FieldAccess};
use clinit_model::ClassIndex;
use clinit_model::descriptor::class_name_of;

use crate::machine::Frame;
use crate::machine::op::{Op, TypeTest};
use crate::{ClassId, LoaderId, MethodId, Obj, Result, Thread, Thrown};

impl Thread {
    pub(super) fn assumption_checks(&self, method: MethodId) -> Vec<(u32, Insn)> {
        let all = self.class(method.class).running().assumptions.get().into_iter().flatten();
        all.filter(|assumed| assumed.method == method.index)
            .map(|assumed| {
                (assumed.pc, Insn::Assume { src: Reg(assumed.register), class: ClassIndex(assumed.class.0) })
            })
            .collect()
    }

    /// For a register that is not null. If the class is missing, the object passes, but as in ART it cannot be stored in a
    /// field of that type.
    pub(super) fn link_assumption(&mut self, frame: Frame, src: Reg, class: ClassIndex) -> Result<()> {
        self.resolve_field_of(frame, src)?;
        if let Some(class) = self.assumed_class(frame.method().class, class)? {
            self.set_op(frame.op(), Op::CheckCast(TypeTest { dst: src, src, class }));
            return Ok(());
        }
        if is_stored_in_field(frame, src) && !self.platform.has(clinit_linker::Rule::Dalvik) {
            self.resolve_class(frame.method().class, class, ClassUse::Constant)?;
        }
        self.pass_as_missing_class(frame, src, class)?;
        frame.advance();
        Ok(())
    }

    /// If the check is of a field's holder, a missing field is the error that ART would throw, whatever the object is.
    fn resolve_field_of(&mut self, frame: Frame, holder: Reg) -> Result<()> {
        let (field, access) = match checked_instruction(frame) {
            Some(Insn::GetField { object, field, .. }) if object == holder => (field, FieldAccess::Get),
            Some(Insn::PutField { object, field, .. }) if object == holder => (field, FieldAccess::Put),
            _ => return Ok(()),
        };
        self.resolve_field(frame.method(), field, access).map(drop)
    }

    /// Nothing can use an object as an instance of a missing class, with the three exceptions that are handled here.
    fn pass_as_missing_class(&mut self, frame: Frame, src: Reg, index: ClassIndex) -> Result<()> {
        let from = self.class(frame.method().class).clone();
        let Some(name) = from.def().and_then(|def| def.class_ref(index)) else { return Ok(()) };
        // The class may turn up later, in a dex that the program adds to its path.
        self.distrust_name(class_name_of(name.trim_start_matches('[')));
        // An array's elements can be read without its class. And a class that only the app's API level lacks is still
        // one of the JDK's, whose code would use the object as one.
        let usable_as = if name.starts_with('[') { "[Ljava/lang/Object;" } else { name };
        let Ok(usable_as) = clinit_linker::load(self, LoaderId::BOOT, usable_as) else { return Ok(()) };
        match frame.get::<Option<Obj>>(src) {
            Some(object) if !usable_as.is_interface() && !self.is_instance(object, usable_as.id) => {
                Err(self.broken_assumption(frame, object, &usable_as.java_name()))
            }
            _ => Ok(()),
        }
    }

    /// Any object will do for an interface.
    fn assumed_class(&mut self, from: ClassId, index: ClassIndex) -> Result<Option<ClassId>> {
        let from = self.class(from).clone();
        let name = from.def().and_then(|def| def.class_ref(index)).ok_or_else(|| self.bad_constant(from.id()))?;
        match self.load_class(from.loader(), name) {
            Ok(class) if self.class(class).linked().is_interface() => Ok(Some(self.well_known.object)),
            Ok(class) => Ok(Some(class)),
            Err(thrown) if self.is_linkage_error(thrown) => Ok(None),
            Err(thrown) => Err(thrown),
        }
    }

    #[cold]
    pub(super) fn broken_assumption(&mut self, frame: Frame, object: Obj, wanted: &str) -> Thrown {
        let (method, found) = (self.method(frame.method()), self.class_of(object).source_name());
        let message = format!("{method:?} uses a {found} as a {wanted}");
        self.throw("java/lang/VerifyError", message)
    }
}

/// The instruction that the check at `frame` stands before.
fn checked_instruction(frame: Frame) -> Option<Insn> {
    let code = frame.code();
    let mut rest = code.bytecode().into_iter().flat_map(|bytecode| &bytecode.body.insns[frame.position()..]);
    rest.find(|insn| !matches!(insn, Insn::Assume { .. })).copied()
}

fn is_stored_in_field(frame: Frame, value: Reg) -> bool {
    matches!(checked_instruction(frame), Some(Insn::PutField { src, .. } | Insn::PutStatic { src, .. }) if src == value)
}
