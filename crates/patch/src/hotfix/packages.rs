//! Finds the classes that must share a loader, because a package ends at a loader's edge.

use clinit_dex::{MemberIdx, TypeIdx, access};
use hashbrown::HashMap;

use crate::Result;
use crate::class_set::ClassSet;
use crate::hierarchy::{Declaration, Hierarchy, Use};
use crate::tree::{Class, Detail};

const VISIBILITY: u32 = access::PUBLIC | access::PROTECTED | access::PRIVATE;

/// For each class, those that need it in their package and those that it needs in its own.
pub type Partners = HashMap<TypeIdx, Vec<TypeIdx>>;

pub fn partners(program: &ClassSet, hierarchy: &Hierarchy) -> Result<Partners> {
    let types = Vec::from_iter(program.types());
    let needs = program.map(&types, Detail::Behaviour, |class| needed_by(hierarchy, &class))?;
    let mut partners = Partners::new();
    for (class, needed) in types.into_iter().zip(needs) {
        for other in needed {
            partners.entry(class).or_default().push(other);
            partners.entry(other).or_default().push(class);
        }
    }
    Ok(partners)
}

/// The classes that `class` can use or override only from within their package.
fn needed_by(hierarchy: &Hierarchy, class: &Class) -> Vec<TypeIdx> {
    let (pool, uses) = (hierarchy.pool, Use::all(class, hierarchy.pool));
    let is_hidden = |&ty: &TypeIdx| hierarchy.class(ty).is_some_and(|used| used.access_flags & access::PUBLIC == 0);
    let classes = uses.iter().map(|used| used.class(pool)).filter(is_hidden);

    let needs_package = |found: &Declaration| match found.access_flags & VISIBILITY {
        access::PROTECTED => !hierarchy.ancestors(class.ty).contains(&found.owner),
        visibility => visibility == 0,
    };
    let members = uses.iter().filter_map(|used| hierarchy.resolve(used.member()?)).filter(needs_package);

    let virtuals = class.methods.iter().filter(|method| method.is_virtual);
    let overridden = virtuals.filter_map(|method| hierarchy.lookup(class.superclass?, MemberIdx::Method(method.id)));
    let overridden = overridden.filter(|found| found.access_flags & VISIBILITY == 0);

    let partners = classes.chain(members.chain(overridden).map(|found| found.owner));
    partners.filter(|&other| other != class.ty && pool.package(other) == pool.package(class.ty)).collect()
}
