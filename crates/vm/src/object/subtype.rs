//! Subtype tests, as casts and array stores make them (JVMS §6.5, `checkcast`).

use crate::{ClassId, Obj, Shared};

impl Shared {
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

    /// A question as [`subtype_cache`](clinit_compiler::subtype_cache) has it. Null is an instance of nothing, and fits any array.
    pub(crate) fn answer_for_compiled_code(&self, value: ClassId, target: u32) -> bool {
        let is_of_array = target.cast_signed() < 0;
        self.subtypes.answer(value, target, || match (value, is_of_array) {
            (ClassId(0), _) => is_of_array,
            (_, true) => self.is_storable(value, ClassId(!target)),
            (_, false) => self.is_subtype(value, ClassId(target)),
        })
    }

    /// Whether an array of class `array` may hold a value of class `value`.
    #[inline(always)]
    pub(crate) fn is_storable(&self, value: ClassId, array: ClassId) -> bool {
        let ask = move || self.class(array).component_id().is_some_and(|component| self.is_subtype(value, component));
        // No class id has its top bit set, so the complement tells the two questions apart.
        self.subtypes.answer(value, !array.0, ask)
    }
}
