//! Android lets two loaders disagree on a class in a signature, and then uses one's instances as the other's. That works
//! where the two copies are alike, and corrupts a device's heap where they are not. Here each such use is checked.

use std::sync::Arc;

use clinit_ir::{Insn, Reg};
use clinit_linker::{self as linker, FieldAccess as Access, Signature};
use clinit_model::FieldIndex;

use crate::machine::Frame;
use crate::machine::op::Op;
use crate::{ClassId, FieldId, LoaderId, Obj, Result, Thread, Vm};

impl Vm {
    pub(crate) fn has_rival(&self, class: ClassId) -> bool {
        self.class(class).running_if_used().is_some_and(|running| running.has_rival.get())
    }
}

impl Thread {
    /// Says that verified code may take some other object for an instance of a class of this name, because the verifier
    /// saw other classes than the program has come to load. That holds for such classes that are defined later too.
    pub fn distrust_name(&mut self, name: &str) {
        if self.distrusted_names.insert(name.into()) {
            let namesakes =
                self.classes.iter().filter(|class| class.name() == name).map(|class| class.linked().clone());
            Vec::from_iter(namesakes).iter().for_each(|class| self.guard_lineage_of(class));
        }
    }

    pub(crate) fn guard_if_distrusted(&mut self, class: ClassId) {
        if !self.distrusted_names.is_empty() && self.distrusted_names.contains(self.class(class).name()) {
            self.guard_lineage_of(&self.class(class).linked().clone());
        }
    }

    fn guard_lineage_of(&mut self, class: &Arc<linker::Class>) {
        class.lineage().filter(|class| class.is_dex()).for_each(|class| self.guard_fields_of(class.id));
    }

    /// Makes every use of the class's instance fields take the slow path, also in calls that were inlined.
    pub(crate) fn guard_fields_of(&mut self, class: ClassId) {
        if self.class(class).running().has_rival.replace(true) {
            return;
        }
        self.stop_others();
        self.caveats.has_rivals = true;
        self.invalidate_all_code();
        let users = self
            .classes
            .iter()
            .filter(|class| class.loader() != LoaderId::BOOT)
            .filter_map(|class| class.running_if_used());
        let methods = users.flat_map(|running| &running.methods).filter_map(|method| method.get());
        for code in methods.flat_map(|method| method.codes()) {
            for (insn, op) in code.bytecode().into_iter().flat_map(|bytecode| &bytecode.body.insns).zip(&code.ops) {
                if matches!(insn, Insn::GetField { .. } | Insn::PutField { .. } | Insn::Invoke { .. }) {
                    self.set_op(op, Op::Unlinked);
                }
            }
        }
    }

    /// Reads or writes a field of a class that has a rival.
    pub(super) fn access_guarded(
        &mut self,
        frame: Frame,
        object: Reg,
        index: FieldIndex,
        access: Access,
        value: Reg,
    ) -> Result<()> {
        let (object, field) = self.guarded_field(frame, object, index, access)?;
        self.access_field(frame, object, field, access, value);
        Ok(())
    }

    /// The object in `register`, if it has the field, or one just like it in the same place.
    fn guarded_field(
        &mut self,
        frame: Frame,
        register: Reg,
        index: FieldIndex,
        access: Access,
    ) -> Result<(Obj, FieldId)> {
        let field = self.resolve_field(frame.method(), index, access)?;
        let object = self.non_null(frame, register)?;
        if self.is_instance(object, field.class) {
            return Ok((object, field));
        }
        let (declared, from) = (self.field(field), self.class(field.class).linked().clone());
        let stand_in = linker::find_field(self.class_of(object).linked(), declared.name(), declared.descriptor());
        let is_alike = |other: &linker::Field| {
            other.class.loader != LoaderId::BOOT
                && !other.access().is_static()
                && self.field_slot(other.id()) == self.field_slot(field)
        };
        let Some(stand_in) = stand_in.filter(is_alike) else {
            let has_namesake = self.class_of(object).linked().lineage().any(|class| class.name() == from.name());
            let wanted = from.java_name() + if has_namesake { " of another loader" } else { "" };
            return Err(self.broken_assumption(frame, object, &wanted));
        };
        self.constrain_stand_in(Signature::Field { from, field: stand_in }).map(|()| (object, field))
    }

    /// Values cross between loaders through a stand-in as they do through a member that was resolved.
    pub(super) fn constrain_stand_in(&mut self, signature: Signature) -> Result<()> {
        self.linking(|t| Ok(linker::constrain_stand_in(t, signature)?))
    }
}
