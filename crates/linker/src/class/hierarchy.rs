//! A class's place among its supertypes, and the subtype tests.

use std::sync::Arc;

use clinit_model::AccessFlags;
use rustc_hash::FxHashSet;

use super::{Class, ClassId, Method};
use crate::limits::ORDINARY_SUPERTYPES;

impl Class {
    /// `Object` for an interface or an array.
    pub fn superclass(&self) -> Option<&Arc<Class>> {
        self.superclass.as_ref()
    }

    /// This class and then its superclasses.
    pub fn lineage(self: &Arc<Class>) -> impl Iterator<Item = &Arc<Class>> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// The methods with this name and descriptor in this class and its superclasses, nearest first.
    pub(crate) fn methods_in_lineage<'a>(
        self: &'a Arc<Class>,
        name: &'a str,
        descriptor: &'a str,
    ) -> impl Iterator<Item = Method> {
        self.lineage().filter_map(move |class| class.method(name, descriptor))
    }

    /// The direct superinterfaces, as declared.
    pub fn interfaces(&self) -> &[Arc<Class>] {
        &self.interfaces
    }

    /// Every superinterface, once: the superclass's first, and each after those that it extends.
    pub fn all_interfaces(&self) -> &[Arc<Class>] {
        &self.all_interfaces
    }

    /// What the class counts as against [`MAX_EXCESS_SUPERTYPES`](crate::limits::MAX_EXCESS_SUPERTYPES).
    pub fn excess_supertypes(&self) -> usize {
        excess_supertypes(self.superclass.as_deref(), &self.interfaces)
    }

    /// Whether `other` is this class or one of its superclasses.
    #[inline]
    pub fn is_subclass_of(&self, other: &Class) -> bool {
        self.id == other.id || self.ancestors.get(other.ancestors.len()) == Some(&other.id)
    }

    /// Whether a value of this class may be cast to `other` (JVMS §6.5, `checkcast`).
    #[inline]
    pub fn is_subtype_of(&self, other: &Class) -> bool {
        if self.is_subclass_of(other) {
            return true;
        }
        if other.is_interface() {
            return self.all_interfaces.iter().any(|interface| interface.id == other.id);
        }
        matches!((self.component(), other.component()), (Some(from), Some(to)) if from.is_subtype_of(to))
    }

    /// Whether this is an interface with an instance method that has a body.
    pub fn declares_default_methods(&self) -> bool {
        let has_body = |access: AccessFlags| !access.is_abstract() && !access.is_static();
        self.is_interface() && self.def().is_some_and(|def| def.methods().any(|method| has_body(method.access())))
    }

    /// The interfaces to initialise, in order, after the superclass and before this class (JVMS §5.5, step 7).
    pub fn interfaces_to_initialize(&self) -> Vec<Arc<Class>> {
        if self.is_interface() {
            return Vec::new();
        }
        let mut interfaces = all_interfaces(None, &self.interfaces).into_vec();
        interfaces.retain(|interface| interface.declares_default_methods());
        interfaces
    }
}

/// The superclasses of a class that extends `superclass`, from `Object` down.
pub(super) fn ancestors(superclass: Option<&Class>) -> Box<[ClassId]> {
    let Some(superclass) = superclass else { return Box::default() };
    superclass.ancestors.iter().copied().chain([superclass.id]).collect()
}

/// Every superinterface of a class with these direct supertypes, in the order of [`Class::all_interfaces`].
pub(super) fn all_interfaces(superclass: Option<&Class>, interfaces: &[Arc<Class>]) -> Box<[Arc<Class>]> {
    let mut all = superclass.map(|superclass| superclass.all_interfaces.to_vec()).unwrap_or_default();
    // A search of the list is quicker than a set while the list is short, but its cost grows with the square.
    let is_long = !interfaces.is_empty() && excess_supertypes(superclass, interfaces) > 0;
    let mut seen = is_long.then(|| FxHashSet::from_iter(all.iter().map(|interface| interface.id)));
    for direct in interfaces {
        for interface in direct.all_interfaces.iter().chain([direct]) {
            if seen.as_mut().map_or_else(|| !all.contains(interface), |seen| seen.insert(interface.id)) {
                all.push(interface.clone());
            }
        }
    }
    all.into()
}

/// How many supertypes beyond the ordinary a class with these direct ones has. One that comes through several of them
/// counts for each, so this bounds the time to make the class's lists as well as their size.
pub(crate) fn excess_supertypes(superclass: Option<&Class>, interfaces: &[Arc<Class>]) -> usize {
    let superclasses = superclass.map_or(0, |superclass| superclass.ancestors.len());
    let direct = superclass.into_iter().chain(interfaces.iter().map(Arc::as_ref));
    let others: usize = direct.map(|supertype| 1 + supertype.all_interfaces.len()).sum();
    (superclasses + others).saturating_sub(ORDINARY_SUPERTYPES)
}

/// The length of the longest chain of supertypes above a class with these direct ones.
pub(super) fn depth(superclass: Option<&Class>, interfaces: &[Arc<Class>]) -> u32 {
    let supertypes = superclass.into_iter().chain(interfaces.iter().map(Arc::as_ref));
    supertypes.map(|supertype| supertype.depth + 1).max().unwrap_or(0)
}
