//! All live classes, by id.

use std::rc::Rc;

use clinit_heap::array_size;
use clinit_linker as linker;
use clinit_model as model;

use super::{Class, Vm};
use crate::tables::Tracing;
use crate::{ClassId, FieldId, Kind, MethodId, Obj, Signature};

pub(crate) struct Classes {
    /// Id zero is never used, so that zeroed memory and empty caches match no class.
    slots: Vec<Option<Rc<Class>>>,
    free: Vec<ClassId>,
    /// Makes the names of hidden classes unique.
    pub hidden_count: u64,
    /// The sum of [`linker::Class::excess_supertypes`].
    excess_supertypes: usize,
}

impl Default for Classes {
    fn default() -> Classes {
        Classes { slots: vec![None], free: Vec::new(), hidden_count: 0, excess_supertypes: 0 }
    }
}

impl Classes {
    /// An id for a class that is then either [inserted](Self::insert) or [removed](Self::remove).
    pub fn reserve(&mut self) -> ClassId {
        self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            ClassId(self.slots.len() as u32 - 1)
        })
    }

    pub fn insert(&mut self, class: Class) {
        let index = class.id().0 as usize;
        if index >= self.slots.len() {
            self.slots.resize(index + 1, None);
        }
        self.excess_supertypes += class.linked().excess_supertypes();
        self.slots[index] = Some(Rc::new(class));
    }

    pub fn remove(&mut self, id: ClassId) {
        if let Some(class) = self.slots[id.0 as usize].take() {
            self.excess_supertypes -= class.linked().excess_supertypes();
        }
        self.free.push(id);
    }

    pub fn has_room_for_supertypes(&self, excess: usize) -> bool {
        self.excess_supertypes + excess <= linker::limits::MAX_EXCESS_SUPERTYPES
    }

    #[inline]
    pub fn get(&self, id: ClassId) -> Option<&Rc<Class>> {
        self.slots.get(id.0 as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Class>> {
        self.slots.iter().flatten()
    }

    pub fn len(&self) -> usize {
        self.iter().count()
    }
}

impl Vm {
    /// Clone it to keep it across a step that takes `&mut Thread`. That does not keep the class from being unloaded.
    #[inline]
    pub fn class(&self, id: ClassId) -> &Rc<Class> {
        self.classes.get(id).expect("the class is alive")
    }

    #[inline]
    pub fn class_of(&self, object: Obj) -> &Rc<Class> {
        self.class(self.heap.class_of(object))
    }

    /// Every class that is loaded, arrays and primitive types included.
    pub fn all_classes(&self) -> impl Iterator<Item = &Rc<Class>> {
        self.classes.iter()
    }

    /// The `java.lang.Class` of a class.
    #[inline]
    pub fn mirror(&self, id: ClassId) -> Obj {
        self.class(id).mirror()
    }

    /// The class that a `java.lang.Class` stands for.
    #[inline]
    pub fn mirrored(&self, mirror: Obj) -> ClassId {
        ClassId(self.heap.read::<i32>(mirror, self.well_known.offsets.mirrored_class) as u32)
    }

    /// The class and then its superclasses.
    pub fn superclasses(&self, id: ClassId) -> impl Iterator<Item = &Rc<Class>> {
        self.class(id).linked().lineage().map(|class| self.class(class.id))
    }

    #[inline]
    pub fn method(&self, id: MethodId) -> model::Method<'_> {
        self.class(id.class).def().expect("only a defined class has methods").method(id.index)
    }

    #[inline]
    pub fn field(&self, id: FieldId) -> model::Field<'_> {
        self.class(id.class).def().expect("only a defined class has fields").field(id.index)
    }

    /// The method as the linker takes it.
    pub fn linked_method(&self, id: MethodId) -> linker::Method {
        linker::Method { class: self.class(id.class).linked().clone(), index: id.index }
    }

    pub fn signature(&self, id: MethodId) -> &Signature {
        &self.class(id.class).runtime_method(id.index).signature
    }

    /// The method that `class` declares or inherits, whatever its access.
    pub fn find_method(&self, class: ClassId, name: &str, descriptor: &str) -> Option<MethodId> {
        linker::find_method(self.class(class).linked(), name, descriptor).map(|method| method.id())
    }

    /// The field that `class` declares or inherits, whatever its access.
    pub fn find_field(&self, class: ClassId, name: &str, descriptor: &str) -> Option<FieldId> {
        linker::find_field(self.class(class).linked(), name, descriptor).map(|field| field.id())
    }

    /// A field's offset, in an instance or else in its class's mirror, and its kind.
    #[inline]
    pub fn field_slot(&self, field: FieldId) -> (u32, Kind) {
        let slot = self.class(field.class).layout.slots[field.index as usize];
        (slot.offset, slot.kind)
    }

    /// The bytes that an object takes.
    #[inline]
    pub fn size_of(&self, object: Obj) -> u32 {
        let layout = &self.class_of(object).layout;
        match layout.tracing {
            Tracing::Array(element) => array_size(element, self.heap.array_length(object) as u32) as u32,
            Tracing::Mirror => {
                self.classes.get(self.mirrored(object)).map_or(layout.instance_size, |class| class.layout.mirror_size)
            }
            _ => layout.instance_size,
        }
    }
}
