//! Chooses a patch's classes: those that differ, and those that must come with them.

use clinit_dex::{MemberIdx, TypeIdx, access};
use hashbrown::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::packages;
use super::stale::Layouts;
use crate::Result;
use crate::class_set::ClassSet;
use crate::diff::{Change, Diff};
use crate::hierarchy::{Hierarchy, Use};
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
    pub program: &'a ClassSet<'a>,
    pub is_loaded_early: &'a dyn Fn(TypeIdx) -> bool,
    pub own_loader: bool,
}

impl Selector<'_> {
    pub fn select(&self, diff: &Diff) -> Result<Selection> {
        let mut selection = Selection::default();
        selection.classes.extend(diff.changed.iter().map(|(ty, changes)| (*ty, Reason::Changed(changes.clone()))));
        let changed: HashSet<_> = selection.classes.keys().copied().collect();
        selection.classes.extend(diff.added.iter().map(|&ty| (ty, Reason::New)));

        for (class, reason) in self.stale(&changed)? {
            self.add(&mut selection, class, reason);
        }

        let partners = if self.own_loader { self.partners()? } else { HashMap::new() };
        let mut next = 0;
        while let Some((&class, _)) = selection.classes.get_index(next) {
            for &partner in partners.get(&class).into_iter().flatten() {
                self.add(&mut selection, partner, Reason::SharesPackageWith(class));
            }
            for lambda in self.lambdas(class)? {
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

    /// The classes in both builds whose compiled code would be wrong.
    fn stale(&self, changed: &HashSet<TypeIdx>) -> Result<Vec<(TypeIdx, Reason)>> {
        let (pool, is_old) = (self.new.pool, |&ty: &TypeIdx| self.old.class(ty).is_some());
        let common = Vec::from_iter(self.program.types().filter(is_old));
        let layouts = Layouts::new(self.old, self.new, &common, changed);
        let suspects =
            Vec::from_iter(self.program.types_near(|member| layouts.is_stale(member)).into_iter().filter(is_old));
        let users = self.program.map(&suspects, Detail::Behaviour, |class| {
            let moved =
                Use::all(&class, pool).into_iter().filter_map(Use::member).find(|&member| layouts.is_stale(member))?;
            Some((class.ty, Reason::UsesMoved(moved)))
        })?;
        let heirs = common.into_iter().filter(|&ty| layouts.has_moved_fields(ty));
        Ok(heirs.map(|ty| (ty, Reason::InheritsMovedFields)).chain(users.into_iter().flatten()).collect())
    }

    /// The synthetic classes that `host` makes and that call back into it. A compiler inlines that call.
    fn lambdas(&self, host: TypeIdx) -> Result<Vec<TypeIdx>> {
        let pool = self.new.pool;
        let is_synthetic =
            |&ty: &TypeIdx| self.new.class(ty).is_some_and(|class| class.access_flags & access::SYNTHETIC != 0);
        let uses = Use::all(&self.program.class(host, Detail::Behaviour)?, pool);
        let made = IndexSet::<_>::from_iter(uses.into_iter().map(|used| used.class(pool)));
        let calls_host = |used: &Use| matches!(used, Use::Member(MemberIdx::Method(_))) && used.class(pool) == host;
        let lambdas =
            self.program.map(&Vec::from_iter(made.into_iter().filter(is_synthetic)), Detail::Behaviour, |class| {
                Use::all(&class, pool).iter().any(calls_host).then_some(class.ty)
            })?;
        Ok(lambdas.into_iter().flatten().collect())
    }

    /// For each class, those that need it in their package and those that it needs in its own.
    fn partners(&self) -> Result<HashMap<TypeIdx, Vec<TypeIdx>>> {
        let (hierarchy, types) = (self.new, Vec::from_iter(self.program.types()));
        let needs = self.program.map(&types, Detail::Behaviour, |class| packages::partners(hierarchy, &class))?;
        let mut partners: HashMap<_, Vec<_>> = HashMap::new();
        for (class, needed) in types.into_iter().zip(needs) {
            for other in needed {
                partners.entry(class).or_default().push(other);
                partners.entry(other).or_default().push(class);
            }
        }
        Ok(partners)
    }
}
