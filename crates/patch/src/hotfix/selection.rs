//! Chooses a patch's classes: those that differ, and those that must come with them.

use clinit_dex::TypeIdx;
use clinit_platform::Levels;
use hashbrown::HashMap;
use indexmap::IndexMap;

use super::compiled::{OldCode, StaleClass, StaleSearch};
use super::packages::Partners;
use super::reason::Reason;
use crate::diff::Diff;
use crate::hierarchy::Hierarchy;

#[derive(Default)]
pub struct Selection {
    pub classes: IndexMap<TypeIdx, Reason>,
    /// The classes whose compiled code is stale, but that load too early to be replaced.
    pub left_out: IndexMap<TypeIdx, (Reason, Levels)>,
}

pub struct Selector<'a> {
    pub old: &'a Hierarchy<'a>,
    pub new: &'a Hierarchy<'a>,
    pub code: &'a OldCode,
    pub is_loaded_early: &'a dyn Fn(TypeIdx) -> bool,
    /// `None` if the patch is not for Dalvik.
    pub is_preverified: Option<&'a dyn Fn(TypeIdx) -> bool>,
    /// Empty unless the patch gets a loader of its own.
    pub partners: &'a Partners,
}

impl Selector<'_> {
    pub fn select(&self, diff: &Diff, mut stale: StaleSearch) -> Selection {
        let mut selection = Selection::default();
        let changed = diff.changed.iter().enumerate().map(|(place, &(class, _))| (class, Reason::Changed(place)));
        selection.classes.extend(changed.chain(diff.added.iter().map(|&class| (class, Reason::New))));
        stale.apply(diff);

        // Each class that is taken may need others.
        let (mut next, mut preverified) = (0, HashMap::new());
        loop {
            stale.take_found().into_iter().for_each(|found| self.add_stale(&mut selection, found));
            let Some((&class, _)) = selection.classes.get_index(next) else { return selection };
            stale.replace(class);
            for &partner in self.partners.get(&class).into_iter().flatten() {
                selection.classes.entry(partner).or_insert(Reason::SharesPackageWith(class));
            }
            for user in self.preverified_users(class, &mut preverified) {
                selection.classes.entry(user).or_insert(Reason::PreverifiedWith(class));
            }
            next += 1;
        }
    }

    fn add_stale(&self, selection: &mut Selection, StaleClass { class, reason, levels }: StaleClass) {
        if self.new.class(class).is_none() || selection.classes.contains_key(&class) {
            return;
        }
        if (self.is_loaded_early)(class) {
            selection.left_out.entry(class).or_insert((reason, levels)).1 |= levels;
        } else {
            selection.classes.insert(class, reason);
        }
    }

    /// Those that Dalvik would not let use `class` from another dex. An early one is left for the link check to report.
    fn preverified_users(&self, class: TypeIdx, known: &mut HashMap<TypeIdx, bool>) -> Vec<TypeIdx> {
        let Some(is_preverified) = self.is_preverified else { return Vec::new() };
        let pool = self.old.pool;
        let in_code = self.code.resolving(class, pool).map(|method| pool.method(method).class);
        let users = in_code.chain(self.code.heirs(class).iter().copied());
        let replaceable = users.filter(|&user| self.new.class(user).is_some() && !(self.is_loaded_early)(user));
        replaceable.filter(|&user| *known.entry(user).or_insert_with(|| is_preverified(user))).collect()
    }
}
