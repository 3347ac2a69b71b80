//! Why a class is in a patch.

use clinit_dex::{MemberIdx, MethodIdx, TypeIdx};

use crate::diff::{Change, Diff};
use crate::tree::Pool;

/// How many of a class's changes its reason lists.
const CHANGES_SHOWN: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Reason {
    /// By its place in [`Diff::changed`].
    Changed(usize),
    New,
    Inlines(MethodIdx),
    Devirtualised(MethodIdx),
    TakesAsFinal(TypeIdx),
    KnowsSupertypes(TypeIdx),
    CallsInterface(TypeIdx),
    UsesMoved(MemberIdx),
    InheritsMovedFields,
    PreverifiedWith(TypeIdx),
    SharesPackageWith(TypeIdx),
}

impl Reason {
    pub fn describe(self, diff: &Diff, pool: &Pool) -> String {
        let (class, method) = (|ty| pool.java_name(ty), |id| pool.qualified_name(MemberIdx::Method(id)));
        match self {
            Reason::Changed(place) => describe_changes(&diff.changed[place].1, pool),
            Reason::New => "new".into(),
            Reason::Inlines(callee) => format!("its compiled code may hold a copy of {}", method(callee)),
            Reason::Devirtualised(target) => {
                format!("its compiled code may know where calls of {} lead", method(target))
            }
            Reason::TakesAsFinal(ty) => format!("its compiled code takes {} to be final", class(ty)),
            Reason::KnowsSupertypes(ty) => format!("its compiled code knows the old supertypes of {}", class(ty)),
            Reason::CallsInterface(ty) => format!("on API 21 to 25 it calls {} by the slots of the old dex", class(ty)),
            Reason::UsesMoved(member) => format!("its compiled code uses {}, which moves", pool.qualified_name(member)),
            Reason::InheritsMovedFields => "the layout that it inherits changes".into(),
            Reason::PreverifiedWith(ty) => format!("Dalvik pre-verified it with the old {}", class(ty)),
            Reason::SharesPackageWith(ty) => format!("shares package access with {}", class(ty)),
        }
    }
}

fn describe_changes(changes: &[Change], pool: &Pool) -> String {
    let mut parts: Vec<_> = changes.iter().take(CHANGES_SHOWN).map(|change| change.describe(pool)).collect();
    if changes.len() > CHANGES_SHOWN {
        parts.push(format!("and {} more", changes.len() - CHANGES_SHOWN));
    }
    parts.join(", ")
}
