//! Finds the classes whose compiled code a patch would leave wrong.
//!
//! A device compiled the old build as a whole, and keeps that code for every class that the patch does not replace.
//! The search goes by method, because a stale method makes stale all that may have inlined it.

mod compilers;
mod layouts;
mod old_code;
mod supertypes;

use std::collections::VecDeque;

use clinit_dex::{MemberIdx, MethodIdx, TypeIdx, access};
use clinit_platform::Levels;
use hashbrown::{HashMap, HashSet};

use self::compilers::{COMPILED, INLINE_CACHES, INTERFACE_SLOTS_BY_INDEX};
use self::layouts::Layouts;
pub use self::old_code::OldCode;
use super::reason::Reason;
use crate::diff::{Change, Diff};
use crate::hierarchy::Hierarchy;

/// A class whose compiled code is wrong at some levels.
pub struct StaleClass {
    pub class: TypeIdx,
    pub reason: Reason,
    pub levels: Levels,
}

pub struct StaleSearch<'a> {
    old: &'a Hierarchy<'a>,
    new: &'a Hierarchy<'a>,
    code: &'a OldCode,
    levels: Levels,
    /// Those of `levels` at which a profile may have steered the compiler.
    profiled: Levels,
    stale: HashMap<MethodIdx, Levels>,
    /// By reference: the levels at which all that dispatch on it are known to be stale.
    stale_dispatches: HashMap<MethodIdx, Levels>,
    /// The stale methods whose callers have not been looked at.
    unfollowed: VecDeque<(MethodIdx, Levels)>,
    found: Vec<StaleClass>,
}

impl<'a> StaleSearch<'a> {
    /// With `follows_profiles`, a call is stale wherever it could reach a stale method, as any profile might have it.
    pub fn new(
        old: &'a Hierarchy,
        new: &'a Hierarchy,
        code: &'a OldCode,
        levels: Levels,
        follows_profiles: bool,
    ) -> Self {
        let profiled = if follows_profiles { levels & INLINE_CACHES } else { Levels::NONE };
        let (stale, stale_dispatches, unfollowed, found) = Default::default();
        StaleSearch { old, new, code, levels, profiled, stale, stale_dispatches, unfollowed, found }
    }

    /// Hears of all that differs between the builds.
    pub fn apply(&mut self, diff: &Diff) {
        self.move_members(&diff.changed.iter().map(|&(class, _)| class).collect());
        for (class, changes) in &diff.changed {
            for &change in changes {
                match change {
                    Change::Declaration => self.change_declaration(*class),
                    Change::Changed(MemberIdx::Method(method)) => self.change_method(method),
                    Change::Removed(MemberIdx::Method(method)) => {
                        self.mark_calls_of(method, COMPILED, Reason::Devirtualised(method));
                    }
                    Change::Added(MemberIdx::Method(method)) if is_overridable(self.new, method) => {
                        let receivers = self.code.heirs(*class);
                        self.mark_dispatches(method, receivers, COMPILED, Reason::Devirtualised(method));
                    }
                    _ => {}
                }
            }
        }
    }

    /// Hears that a class is in the patch, be it unchanged.
    pub fn replace(&mut self, class: TypeIdx) {
        let Some(interface) = self.old.class(class).filter(|class| class.access_flags & access::INTERFACE != 0) else {
            return;
        };
        let code = self.code;
        for method in interface.methods.iter().filter(|method| method.is_virtual) {
            self.mark_all(code.callers(method.id), INTERFACE_SLOTS_BY_INDEX, Reason::CallsInterface(class));
        }
    }

    /// What has turned out stale since the last call. A class may come more than once.
    pub fn take_found(&mut self) -> Vec<StaleClass> {
        while let Some((method, levels)) = self.unfollowed.pop_front() {
            self.mark_calls_of(method, levels & self.code.inlined_at(method), Reason::Inlines(method));
        }
        std::mem::take(&mut self.found)
    }

    fn move_members(&mut self, changed: &HashSet<TypeIdx>) {
        let (code, layouts) = (self.code, Layouts::new(self.old, self.new, changed, self.levels));
        let heir = |class| StaleClass { class, reason: Reason::InheritsMovedFields, levels: self.levels };
        self.found.extend(layouts.with_moved_fields().map(heir));
        for (member, users) in code.member_uses() {
            self.mark_all(users.iter().copied(), layouts.stale_at(member), Reason::UsesMoved(member));
        }
    }

    /// A compiler knows the exact class of a value whose type is final, and decides casts that the hierarchy decides.
    fn change_declaration(&mut self, class: TypeIdx) {
        let (Some(before), Some(after)) = (self.old.class(class), self.new.class(class)) else { return };
        let code = self.code;
        if before.access_flags & !after.access_flags & access::FINAL != 0 {
            self.mark_all(code.mentioning(class), COMPILED, Reason::TakesAsFinal(class));
        }
        let changes_kind = (before.access_flags ^ after.access_flags) & access::INTERFACE != 0;
        if changes_kind || !before.supertypes().eq(after.supertypes()) {
            let methods = code.heirs(class).iter().flat_map(|&heir| code.mentioning(heir));
            self.mark_all(methods, COMPILED, Reason::KnowsSupertypes(class));
        }
    }

    fn change_method(&mut self, method: MethodIdx) {
        let is_final =
            |side: &Hierarchy| side.flags_of(MemberIdx::Method(method)).is_some_and(|flags| flags & access::FINAL != 0);
        if is_final(self.old) && !is_final(self.new) {
            let code = self.code;
            self.mark_all(code.callers(method), COMPILED, Reason::Devirtualised(method));
        }
        self.unfollowed.push_back((method, self.levels));
    }

    /// Marks the methods in which a compiler can have found that a call leads to `target`.
    fn mark_calls_of(&mut self, target: MethodIdx, levels: Levels, reason: Reason) {
        let (code, old, member) = (self.code, self.old, MemberIdx::Method(target));
        if !levels.meets(self.levels) {
            return;
        }
        self.mark_all(code.callers(target), levels, reason);
        if is_overridable(old, target) {
            let owner = old.pool.owner(member);
            let is_default = old.class(owner).is_some_and(|class| class.access_flags & access::INTERFACE != 0);
            let selects_it =
                |&heir: &TypeIdx| is_default || old.lookup(heir, member).is_some_and(|found| found.owner == owner);
            let receivers: Vec<_> = code.heirs(owner).iter().copied().filter(selects_it).collect();
            self.mark_dispatches(target, &receivers, levels, reason);
        }
    }

    /// Marks the virtual calls of a method like this one, where a compiler can know that the receiver is one of these.
    fn mark_dispatches(&mut self, like: MethodIdx, receivers: &[TypeIdx], levels: Levels, reason: Reason) {
        let (code, old, pool) = (self.code, self.old, self.old.pool);
        let fits = |&reference: &MethodIdx| {
            receivers.iter().any(|&receiver| supertypes::is_subtype(old, receiver, pool.method(reference).class))
        };
        let references: Vec<_> = code.dispatched_like(like, pool).iter().copied().filter(fits).collect();
        for &reference in &references {
            let fresh = widen(self.stale_dispatches.entry(reference).or_default(), levels & self.profiled);
            self.mark_all(code.dispatchers(reference).iter().copied(), fresh, reason);
        }

        // Without a profile, the call must meet the receiver's exact class in one method, once others are inlined there.
        let levels = levels & (self.levels - self.profiled);
        if levels.is_empty() || references.is_empty() {
            return;
        }
        let calling = code.with_inliners(references.iter().flat_map(|&named| code.dispatchers(named)).copied(), levels);
        let knowing = code.with_inliners(receivers.iter().flat_map(|&receiver| self.knowing_exactly(receiver)), levels);
        self.mark_all(knowing.intersection(&calling).copied(), levels, reason);
    }

    fn knowing_exactly(&self, class: TypeIdx) -> Vec<MethodIdx> {
        if self.old.class(class).is_some_and(|class| class.access_flags & access::FINAL != 0) {
            self.code.mentioning(class).collect()
        } else {
            self.code.naming(class).to_vec()
        }
    }

    fn mark_all(&mut self, methods: impl Iterator<Item = MethodIdx>, levels: Levels, reason: Reason) {
        let levels = levels & self.levels;
        for method in methods.take_while(|_| !levels.is_empty()) {
            let fresh = widen(self.stale.entry(method).or_default(), levels);
            if !fresh.is_empty() {
                self.found.push(StaleClass { class: self.old.pool.method(method).class, reason, levels: fresh });
                self.unfollowed.push_back((method, fresh));
            }
        }
    }
}

/// Adds levels to a set, and gives those that it lacked.
fn widen(known: &mut Levels, levels: Levels) -> Levels {
    let fresh = levels - *known;
    *known |= fresh;
    fresh
}

/// Whether a method has a slot, which a call finds through the receiver.
fn is_overridable(hierarchy: &Hierarchy, method: MethodIdx) -> bool {
    let flags = hierarchy.flags_of(MemberIdx::Method(method));
    flags.is_some_and(|flags| flags & (access::STATIC | access::PRIVATE | access::CONSTRUCTOR) == 0)
}
