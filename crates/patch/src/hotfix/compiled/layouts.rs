//! Finds the fields and virtual methods that a patch moves.
//!
//! dexopt and dex2oat turn a field into its offset and a virtual method into its vtable slot. A patch that moves
//! either must replace every class that uses it.

use clinit_dex::{FieldIdx, MemberIdx, MethodId, ProtoIdx, StringIdx, TypeIdx, access};
use clinit_platform::Levels;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

use super::{compilers, supertypes};
use crate::hierarchy::Hierarchy;
use crate::tree::Class;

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
    /// Compares the classes that both builds define, and that have a changed class among their ancestors.
    pub fn new(old: &'h Hierarchy, new: &'h Hierarchy, changed: &HashSet<TypeIdx>, levels: Levels) -> Self {
        let is_affected = |&ty: &TypeIdx| old.ancestors(ty).iter().any(|ancestor| changed.contains(ancestor));
        let affected = old.types().filter(is_affected).filter(|&ty| new.class(ty).is_some());
        Layouts { old, new, moved: affected.map(|ty| (ty, Moved::new(old, new, ty, levels))).collect() }
    }

    /// The classes that inherit a field that they did not, or the other way round.
    pub fn with_moved_fields(&self) -> impl Iterator<Item = TypeIdx> {
        self.old.types().filter(|ty| self.moved.get(ty).is_some_and(|moved| moved.instance_fields))
    }

    /// The levels at which code that was compiled against the old build has this reference wrong.
    pub fn stale_at(&self, reference: MemberIdx) -> Levels {
        let pool = self.old.pool;
        let Some(named) = self.moved.get(&pool.owner(reference)) else { return Levels::NONE };
        let before = self.old.resolve(reference);
        let is_static = before.is_some_and(|found| found.access_flags & access::STATIC != 0);
        let has_moved = match reference {
            MemberIdx::Field(_) => {
                let owner = before.map(|found| found.owner);
                let moved = owner.and_then(|owner| self.moved.get(&owner));
                owner != self.new.resolve(reference).map(|found| found.owner)
                    || moved.is_some_and(|moved| if is_static { moved.static_fields } else { moved.instance_fields })
            }
            MemberIdx::Method(method) => {
                let MethodId { name, proto, .. } = pool.method(method);
                named.slots.contains(&Slot::Method(name, proto)) || named.inherited_slots && !is_static
            }
        };
        match (has_moved, is_static) {
            (false, _) => Levels::NONE,
            // Dalvik finds a static field by its name.
            (true, true) => compilers::COMPILED,
            (true, false) => Levels::ALL,
        }
    }
}

impl Moved {
    fn new(old: &Hierarchy, new: &Hierarchy, ty: TypeIdx, levels: Levels) -> Moved {
        let (before, after) = (vtable(old, ty, levels), vtable(new, ty, levels));
        let kept = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
        let inherited_slots = kept == 0 && !before.is_empty();
        let instance_fields =
            |side: &Hierarchy| side.superclasses(ty).flat_map(|class| fields(class, 0)).collect::<Vec<_>>();
        let static_fields =
            |side: &Hierarchy| side.class(ty).map(|class| fields(class, access::STATIC).collect::<Vec<_>>());
        Moved {
            instance_fields: inherited_slots || instance_fields(old) != instance_fields(new),
            // ART keeps a class's statics behind its vtable. Its length is not enough to go by, since a method that
            // takes a slot here may be an override at some levels.
            static_fields: before != after || static_fields(old) != static_fields(new),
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
fn vtable(hierarchy: &Hierarchy, ty: TypeIdx, levels: Levels) -> IndexSet<Slot> {
    let pool = hierarchy.pool;
    let chain: Vec<_> =
        hierarchy.superclasses(ty).filter(|class| class.access_flags & access::INTERFACE == 0).collect();
    let platform_class = chain.last().and_then(|root| root.superclass);
    let mut slots = IndexSet::from_iter(platform_class.map(Slot::Platform));
    for class in chain.into_iter().rev() {
        // After its own methods come those of its interfaces that it lacks.
        let interfaces = class.interfaces.iter().flat_map(|&interface| hierarchy.ancestors(interface));
        for source in [class].into_iter().chain(interfaces.filter_map(|&interface| hierarchy.class(interface))) {
            for method in source.methods.iter().filter(|method| method.is_virtual) {
                let MethodId { name, proto, .. } = pool.method(method.id);
                if !platform_class.is_some_and(|class| supertypes::has_slot_for(pool, class, method.id, levels)) {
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
