//! What an app's classes inherit from the platform.

use clinit_dex::{MethodIdx, TypeIdx};
use clinit_model::descriptor::class_name_of;
use clinit_platform::Levels;
use clinit_platform::api::{ApiClass, Table};

use crate::hierarchy::Hierarchy;
use crate::tree::Pool;

const PUBLIC_OR_PROTECTED: u16 = 0x1 | 0x4;

/// Whether an instance of `class` is one of `supertype`, at any level.
pub fn is_subtype(hierarchy: &Hierarchy, class: TypeIdx, supertype: TypeIdx) -> bool {
    let (pool, ancestors) = (hierarchy.pool, hierarchy.ancestors(class));
    if hierarchy.class(supertype).is_some() {
        return ancestors.contains(&supertype);
    }
    let wanted = pool.descriptor(supertype);
    let named = ancestors.iter().filter_map(|&ancestor| hierarchy.class(ancestor)).flat_map(|class| class.supertypes());
    let mut outside = named.filter(|&ty| hierarchy.class(ty).is_none());
    // A class that the table lacks may extend anything.
    outside.any(|ty| api_class(pool, ty).is_none_or(|class| extends(class, class_name_of(&wanted))))
}

fn extends(class: &ApiClass, wanted: &str) -> bool {
    let supertypes = class.headers.iter().flat_map(|header| header.superclass.iter().chain(&header.interfaces));
    let mut supertypes = supertypes.filter_map(|name| Table::built_in().class(name));
    class.name == wanted || supertypes.any(|supertype| extends(supertype, wanted))
}

/// Whether a class of the platform has a slot for `method` at every one of the levels, which an override takes over.
pub fn has_slot_for(pool: &Pool, class: TypeIdx, method: MethodIdx, levels: Levels) -> bool {
    let (name, descriptor) = (pool.string(pool.method(method).name), pool.method_descriptor(method));
    let Some(class) = api_class(pool, class) else { return false };
    (levels & class.levels()).iter().all(|level| {
        let mut rows =
            class.declarer_of(&name, &descriptor, level).into_iter().flat_map(|owner| owner.rows(&name, &descriptor));
        rows.any(|row| row.levels.contains(level) && row.access & PUBLIC_OR_PROTECTED != 0)
    })
}

fn api_class(pool: &Pool, ty: TypeIdx) -> Option<&'static ApiClass> {
    Table::built_in().class(class_name_of(&pool.descriptor(ty)))
}
