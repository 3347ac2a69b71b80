//! Subtype tests, as casts and array stores make them (JVMS §6.5, `checkcast`).

use crate::{ClassId, Obj, Vm};

impl Vm {
    /// Whether a value of class `from` may be cast to `to`.
    #[inline(always)]
    pub fn is_subtype(&self, from: ClassId, to: ClassId) -> bool {
        let ask = move || self.class(from).linked().is_subtype_of(self.class(to).linked());
        from == to || self.subtypes.answer(from, to.0, ask)
    }

    #[inline]
    pub fn is_instance(&self, object: Obj, class: ClassId) -> bool {
        self.is_subtype(self.heap.class_of(object), class)
    }

    /// Whether an array of class `array` may hold a value of class `value`.
    #[inline(always)]
    pub(crate) fn is_storable(&self, value: ClassId, array: ClassId) -> bool {
        let ask = move || self.class(array).component_id().is_some_and(|component| self.is_subtype(value, component));
        // No class id has its top bit set, so the complement tells the two questions apart.
        self.subtypes.answer(value, !array.0, ask)
    }
}
