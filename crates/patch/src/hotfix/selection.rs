//! Chooses a patch's classes: those that differ, and those that must come with them.

use clinit_dex::{MemberIdx, TypeIdx, access};
use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use super::packages;
use super::stale::Layouts;
use crate::Result;
use crate::diff::{Change, Diff};
use crate::hierarchy::{Hierarchy, Use};
use crate::program::Program;
use crate::tree::{Detail, Pool};

/// How many of a class's changes its reason lists.
const CHANGES_SHOWN: usize = 3;

/// Why a class is in a patch.
#[derive(Clone, Debug)]
pub enum Reason {
    Changed(Vec<Change>),
    New,
    LambdaOf(TypeIdx),
    UsesMoved(MemberIdx),
    InheritsMovedFields,
    SharesPackageWith(TypeIdx),
}

impl Reason {
    /// Whether only compiled code needs the class, so that the patch would be right without it in an interpreter.
    pub fn is_for_compiled_code(&self) -> bool {
        matches!(self, Reason::LambdaOf(_) | Reason::UsesMoved(_) | Reason::InheritsMovedFields)
    }

    pub fn describe(&self, pool: &Pool) -> String {
        match self {
            Reason::Changed(changes) => {
                let mut parts: Vec<_> =
                    changes.iter().take(CHANGES_SHOWN).map(|change| change.describe(pool)).collect();
                parts.extend(
                    (changes.len() > CHANGES_SHOWN).then(|| format!("and {} more", changes.len() - CHANGES_SHOWN)),
                );
                parts.join(", ")
            }
            Reason::New => "new".into(),
            Reason::LambdaOf(host) => format!("a lambda of {}", pool.java_name(*host)),
            Reason::UsesMoved(member) => {
                format!("its compiled code uses {}, which moves", pool.qualified_name(*member))
            }
            Reason::InheritsMovedFields => "the layout that it inherits changes".into(),
            Reason::SharesPackageWith(other) => format!("shares package access with {}", pool.java_name(*other)),
        }
    }
}

#[derive(Default)]
pub struct Selection {
    pub classes: IndexMap<TypeIdx, Reason>,
    /// The classes that compiled code needs, but that cannot be replaced.
    pub left_out: IndexMap<TypeIdx, Reason>,
}

pub struct Selector<'a> {
    pub old: &'a Hierarchy<'a>,
    pub new: &'a Hierarchy<'a>,
    pub program: &'a Program<'a>,
    pub is_loaded_early: &'a dyn Fn(TypeIdx) -> bool,
    pub own_loader: bool,
}

impl Selector<'_> {
    pub fn select(&self, diff: &Diff) -> Result<Selection> {
        let (pool, types) = (self.new.pool, Vec::from_iter(self.program.types()));
        let uses = self.program.map(&types, Detail::Behaviour, |class| (class.ty, Use::all(&class, pool)))?;
        let uses = IndexMap::from_iter(uses);

        let mut selection = Selection::default();
        selection.classes.extend(diff.changed.iter().map(|(ty, changes)| (*ty, Reason::Changed(changes.clone()))));
        let changed: HashSet<_> = selection.classes.keys().copied().collect();
        selection.classes.extend(diff.added.iter().map(|&ty| (ty, Reason::New)));

        let common: Vec<_> = types.into_iter().filter(|&ty| self.old.class(ty).is_some()).collect();
        let layouts = Layouts::new(self.old, self.new, &common, &changed);
        for ty in common {
            let inherits = layouts.has_moved_fields(ty).then_some(Reason::InheritsMovedFields);
            if let Some(reason) = inherits.or_else(|| layouts.first_stale_use(&uses[&ty]).map(Reason::UsesMoved)) {
                self.add(&mut selection, ty, reason);
            }
        }

        let partners = if self.own_loader { self.partners(&uses) } else { HashMap::new() };
        let mut next = 0;
        while let Some((&class, _)) = selection.classes.get_index(next) {
            for &partner in partners.get(&class).into_iter().flatten() {
                self.add(&mut selection, partner, Reason::SharesPackageWith(class));
            }
            for lambda in self.lambdas(class, &uses) {
                self.add(&mut selection, lambda, Reason::LambdaOf(class));
            }
            next += 1;
        }
        Ok(selection)
    }

    fn add(&self, selection: &mut Selection, class: TypeIdx, reason: Reason) {
        if reason.is_for_compiled_code() && (self.is_loaded_early)(class) && !selection.classes.contains_key(&class) {
            selection.left_out.entry(class).or_insert(reason);
        } else {
            selection.classes.entry(class).or_insert(reason);
        }
    }

    /// The synthetic classes that `host` makes and that call back into it. A compiler inlines that call.
    fn lambdas(&self, host: TypeIdx, uses: &IndexMap<TypeIdx, Vec<Use>>) -> Vec<TypeIdx> {
        let pool = self.new.pool;
        let is_synthetic = |ty| self.new.class(ty).is_some_and(|class| class.access_flags & access::SYNTHETIC != 0);
        let calls_host = |used: &Use| matches!(used, Use::Member(MemberIdx::Method(_))) && used.class(pool) == host;
        let used = uses[&host].iter().map(|used| used.class(pool));
        used.filter(|&ty| is_synthetic(ty) && uses[&ty].iter().any(calls_host)).collect()
    }

    /// For each class, those that need it in their package and those that it needs in its own.
    fn partners(&self, uses: &IndexMap<TypeIdx, Vec<Use>>) -> HashMap<TypeIdx, Vec<TypeIdx>> {
        let mut partners: HashMap<_, Vec<_>> = HashMap::new();
        for (&class, uses) in uses {
            for other in packages::partners(self.new, class, uses) {
                partners.entry(class).or_default().push(other);
                partners.entry(other).or_default().push(class);
            }
        }
        partners
    }
}
