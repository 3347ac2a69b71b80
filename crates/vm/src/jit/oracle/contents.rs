//! The fields and elements that never change, and so are constants to the compiler.

use clinit_compiler::Literal;
use clinit_heap::{ARRAY_BASE, ARRAY_LENGTH};
use clinit_model::{Annotated, AnnotationConstant, AnnotationTable};

use super::Oracle;
use crate::tables::STATICS_BASE;
use crate::{Class, FieldId, Kind, LoaderId, Obj, Value};

/// A larger number may well be a seed or a time, which would make stored code unfit for the next run.
const LARGEST_NUMBER: u64 = 1 << 20;

impl Oracle<'_> {
    pub(super) fn content(&mut self, object: Obj, offset: u32) -> Option<Literal> {
        let class = self.t.class_of(object);
        if class.linked().is_array() {
            return (offset == ARRAY_LENGTH).then(|| Literal::Narrow(self.t.heap.array_length(object) as i32));
        }
        let is_static = class.id() == self.t.well_known.class && offset >= STATICS_BASE;
        let owners = self.t.superclasses(if is_static { self.t.mirrored(object) } else { class.id() });
        let (owner, index) = owners.into_iter().find_map(|owner| {
            let declared = &owner.layout.slots[..owner.def()?.fields().len()];
            Some((owner, declared.iter().position(|slot| (slot.offset, slot.is_static) == (offset, is_static))? as u32))
        })?;
        let field = FieldId { class: owner.id(), index };
        let (kind, is_final, is_stable) =
            (self.t.field_slot(field).1, self.t.field(field).access().is_final(), is_stable(owner, index));
        let bits = self.t.heap.read_bits(object, offset, kind);
        let is_trusted = match is_static {
            true => {
                owner.is_initialized()
                    && owner.name() != "java/lang/System"
                    && !self.t.caveats.written_finals.contains(&(owner.id(), offset))
            }
            false => has_trusted_finals(owner),
        };
        let is_stable_array = is_stable && self.t.field(field).descriptor().starts_with('[');
        (is_trusted && (is_final || is_stable && bits != 0))
            .then(|| self.literal(Value::from_bits(kind, bits), is_stable_array))?
    }

    pub(super) fn stable_element(&mut self, array: Obj, index: u32) -> Option<Literal> {
        let is_there = self.t.class_of(array).element_kind()? == Kind::Reference
            && (index as usize) < self.t.heap.array_length(array);
        let element =
            is_there.then(|| self.t.heap.read::<Option<Obj>>(array, ARRAY_BASE + index * Kind::Reference.size()))??;
        Some(Literal::Object(self.object_symbol(element)))
    }

    fn literal(&mut self, value: Value, is_stable_array: bool) -> Option<Literal> {
        match value {
            Value::Reference(Some(array)) if is_stable_array => Some(Literal::StableArray(self.object_symbol(array))),
            Value::Reference(Some(object)) => Some(Literal::Object(self.object_symbol(object))),
            Value::Reference(None) => Some(Literal::Narrow(0)),
            Value::Int(number) if u64::from(number.unsigned_abs()) <= LARGEST_NUMBER => Some(Literal::Narrow(number)),
            Value::Long(number) if number.unsigned_abs() <= LARGEST_NUMBER => Some(Literal::Wide(number)),
            _ => None,
        }
    }
}

/// Whether nothing changes the final fields of its instances, as reflection can those of most classes.
fn has_trusted_finals(class: &Class) -> bool {
    let is_jdks = |name: &str| {
        // The target of a call site is final, and yet the VM sets it.
        name.starts_with("java/lang/invoke/") && name != "java/lang/invoke/CallSite" || name == "java/lang/String"
    };
    class.linked().is_hidden() || class.loader() == LoaderId::BOOT && is_jdks(class.name())
}

/// Whether the JDK has marked a field as one that is set at most once. It is then the field's only annotation.
fn is_stable(class: &Class, field: u32) -> bool {
    let Some(def) = class.def().filter(|_| class.loader() == LoaderId::BOOT && class.name() != "java/lang/String")
    else {
        return false;
    };
    let Some(&[0, 1, high, low, 0, 0]) = def.annotations(Annotated::Field(field), AnnotationTable::Declaration) else {
        return false;
    };
    let name = def.annotation_constant(u16::from_be_bytes([high, low]));
    matches!(
        name,
        Some(AnnotationConstant::Utf8(b"Ljdk/internal/vm/annotation/Stable;" | b"Ljava/lang/invoke/Stable;"))
    )
}
