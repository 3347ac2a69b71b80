//! Finds the classes whose compiled code a patch would leave wrong.
//!
//! dexopt and dex2oat turn a field into its offset and a virtual method into its vtable slot. A patch that moves
//! either must replace every class that uses it.

use clinit_dex::{FieldIdx, MemberIdx, MethodId, ProtoIdx, StringIdx, TypeIdx, access};
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

use crate::hierarchy::Hierarchy;
use crate::tree::Class;

/// The virtual methods of `Object` that a class can override. They keep their slots.
const OBJECT_METHODS: [&str; 5] = ["clone()", "equals(java.lang.Object)", "finalize()", "hashCode()", "toString()"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Method(StringIdx, ProtoIdx),
    /// However many methods a type of the platform adds.
    Platform(TypeIdx),
}

/// What has moved in one class.
struct Moved {
    /// Each runtime packs fields in its own way, so any change may move them all.
    instance_fields: bool,
    static_fields: bool,
    slots: HashSet<Slot>,
    /// The class now extends another of the platform's, whose methods it has in other slots.
    inherited_slots: bool,
}

pub struct Layouts<'h> {
    old: &'h Hierarchy<'h>,
    new: &'h Hierarchy<'h>,
    moved: HashMap<TypeIdx, Moved>,
}

impl<'h> Layouts<'h> {
    /// Compares those of `classes`, which both builds define, that have a changed class among their ancestors.
    pub fn new(old: &'h Hierarchy, new: &'h Hierarchy, classes: &[TypeIdx], changed: &HashSet<TypeIdx>) -> Self {
        let affected =
            classes.iter().filter(|&&ty| old.ancestors(ty).iter().any(|ancestor| changed.contains(ancestor)));
        Layouts { old, new, moved: affected.map(|&ty| (ty, Moved::new(old, new, ty))).collect() }
    }

    /// Whether the class inherits a field that it did not, or the other way round.
    pub fn has_moved_fields(&self, class: TypeIdx) -> bool {
        self.moved.get(&class).is_some_and(|moved| moved.instance_fields)
    }

    /// Whether code that was compiled against the old build has this reference wrong.
    pub fn is_stale(&self, reference: MemberIdx) -> bool {
        let pool = self.old.pool;
        let Some(named) = self.moved.get(&pool.owner(reference)) else { return false };
        let before = self.old.resolve(reference);
        let is_static = before.is_some_and(|found| found.access_flags & access::STATIC != 0);
        match reference {
            MemberIdx::Field(_) => {
                let owner = before.map(|found| found.owner);
                let moved = owner.and_then(|owner| self.moved.get(&owner));
                owner != self.new.resolve(reference).map(|found| found.owner)
                    || moved.is_some_and(|moved| if is_static { moved.static_fields } else { moved.instance_fields })
            }
            MemberIdx::Method(method) => {
                let MethodId { name, proto, .. } = pool.method(method);
                named.slots.contains(&Slot::Method(name, proto)) || named.inherited_slots && before.is_none()
            }
        }
    }
}

impl Moved {
    fn new(old: &Hierarchy, new: &Hierarchy, ty: TypeIdx) -> Moved {
        let (before, after) = (vtable(old, ty), vtable(new, ty));
        let kept = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        let inherited_slots = kept == 0 && !before.is_empty();
        let instance_fields =
            |side: &Hierarchy| side.superclasses(ty).flat_map(|class| fields(class, 0)).collect::<Vec<_>>();
        let static_fields =
            |side: &Hierarchy| side.class(ty).map(|class| fields(class, access::STATIC).collect::<Vec<_>>());
        Moved {
            instance_fields: inherited_slots || instance_fields(old) != instance_fields(new),
            // ART keeps a class's statics behind its vtable.
            static_fields: before.len() != after.len() || static_fields(old) != static_fields(new),
            slots: before.into_iter().skip(kept).collect(),
            inherited_slots,
        }
    }
}

/// Whether a field is volatile is compiled into its users too.
fn fields(class: &Class, static_flag: u32) -> impl Iterator<Item = (FieldIdx, u32)> {
    let group = class.fields.iter().filter(move |field| field.access_flags & access::STATIC == static_flag);
    group.map(|field| (field.id, field.access_flags & access::VOLATILE))
}

/// The slots of a class in order. An interface has none: its methods are found at run time.
fn vtable(hierarchy: &Hierarchy, ty: TypeIdx) -> IndexSet<Slot> {
    let pool = hierarchy.pool;
    let chain: Vec<_> =
        hierarchy.superclasses(ty).filter(|class| class.access_flags & access::INTERFACE == 0).collect();
    let mut slots: IndexSet<_> =
        chain.last().and_then(|root| root.superclass).map(Slot::Platform).into_iter().collect();
    for class in chain.into_iter().rev() {
        // After its own methods come those of its interfaces that it lacks.
        let interfaces = class.interfaces.iter().flat_map(|&interface| hierarchy.ancestors(interface));
        for source in [class].into_iter().chain(interfaces.filter_map(|&interface| hierarchy.class(interface))) {
            for method in source.methods.iter().filter(|method| method.is_virtual) {
                let MethodId { name, proto, .. } = pool.method(method.id);
                if !OBJECT_METHODS.contains(&pool.member_name(MemberIdx::Method(method.id)).as_str()) {
                    slots.insert(Slot::Method(name, proto));
                }
            }
            slots.extend(
                source.interfaces.iter().filter(|&&ty| hierarchy.class(ty).is_none()).map(|&ty| Slot::Platform(ty)),
            );
        }
    }
    slots
}
