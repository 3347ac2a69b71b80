//! All live classes, by id.

use std::rc::Rc;

use clinit_heap::array_size;
use clinit_linker as linker;
use clinit_model as model;

use super::{Class, Shared, Vm};
use crate::tables::{IdTable, Tracing};
use crate::{ClassId, FieldId, Kind, MethodId, Obj, Signature};

#[derive(Default)]
pub(crate) struct Classes(IdTable<Rc<Class>>);

impl Classes {
    #[inline(always)]
    pub fn get(&self, id: ClassId) -> Option<&Rc<Class>> {
        self.0.get(id.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rc<Class>> {
        self.0.values()
    }
}

/// What only the holder of the VM lock knows of the table.
#[derive(Default)]
pub(crate) struct ClassLedger {
    /// Id zero is never used, so that zeroed memory and empty caches match no class.
    highest_id: u32,
    free_ids: Vec<ClassId>,
    /// Makes the names of hidden classes unique.
    pub hidden_count: u64,
    /// The sum of [`linker::Class::excess_supertypes`].
    excess_supertypes: usize,
    /// See [`Vm::reveal_later`].
    unrevealed: Vec<ClassId>,
}

impl ClassLedger {
    /// An id for a class that is then either [entered](Vm::enter_class) or [removed](Vm::remove_class).
    pub fn reserve(&mut self) -> ClassId {
        self.free_ids.pop().unwrap_or_else(|| {
            self.highest_id += 1;
            ClassId(self.highest_id)
        })
    }

    pub fn has_room_for_supertypes(&self, excess: usize) -> bool {
        self.excess_supertypes + excess <= linker::limits::MAX_EXCESS_SUPERTYPES
    }
}

impl Vm {
    pub(crate) fn enter_class(&mut self, class: Class) {
        let ClassId(id) = class.id();
        if !self.classes.0.has_room_for(id) {
            self.stop_others().classes.0.make_room_for(id);
        }
        self.class_ledger.highest_id = self.class_ledger.highest_id.max(id);
        self.class_ledger.excess_supertypes += class.linked().excess_supertypes();
        self.classes.0.insert(id, Rc::new(class));
    }

    pub(crate) fn remove_class(&mut self, id: ClassId) {
        if let Some(excess) = self.classes.get(id).map(|class| class.linked().excess_supertypes()) {
            self.class_ledger.excess_supertypes -= excess;
            self.stop_others().classes.0.remove(id.0);
        }
        self.class_ledger.free_ids.push(id);
    }

    /// Lets running threads look a new class up, but not before this one has let go of the lock. By then the runtime has
    /// given the class's mirror its module and whatever else Java code expects there.
    pub(crate) fn reveal_later(&mut self, id: ClassId) {
        if self.common.is_alone() { self.class(id).reveal() } else { self.class_ledger.unrevealed.push(id) }
    }

    pub(super) fn reveal_classes(&mut self) {
        while let Some(id) = self.class_ledger.unrevealed.pop() {
            self.classes.get(id).inspect(|class| class.reveal());
        }
    }
}

impl Shared {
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
