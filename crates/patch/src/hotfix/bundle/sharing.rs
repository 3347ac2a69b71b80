//! Decides what the installer's new loader, from API 24, has in common with the app's first one.
//!
//! The `Application` exists before the new loader does, and whatever its code uses comes from the old one. If the patch
//! touches none of that, both loaders share it. Otherwise the installer makes the `Application` again, from the new
//! loader, and they share only the installer.

use clinit_dex::{MemberIdx, TypeIdx};
use clinit_model::descriptor::class_name_of;
use clinit_platform::api::Table;
use hashbrown::HashSet;

use crate::Result;
use crate::class_set::ClassSet;
use crate::hierarchy::{Hierarchy, Use};
use crate::hotfix::early::is_of_installer;
use crate::hotfix::packages::{self, Partners};
use crate::tree::{Class, Detail, Pool, Set};

/// The methods through which a class can find any other in its own loader.
const OWN_LOADER_LOOKUPS: [(&str, &str); 2] =
    [("Ljava/lang/Class;", "forName"), ("Ljava/lang/Class;", "getClassLoader")];

pub struct Sharing {
    /// As `Class.getName` gives them, in order.
    pub classes: Vec<String>,
    pub renews_application: bool,
}

/// What the code of some classes can get to.
pub struct Reach {
    pub classes: Set<TypeIdx>,
    /// Whether it looks classes up in its own loader, and so may get to others too.
    is_open: bool,
}

impl Sharing {
    pub fn new(
        program: &ClassSet,
        hierarchy: &Hierarchy,
        application: Option<TypeIdx>,
        patched: &HashSet<TypeIdx>,
    ) -> Result<Sharing> {
        let pool = hierarchy.pool;
        let can_be_shared =
            |reach: &Reach| !reach.is_open && !reach.classes.iter().any(|class| patched.contains(class));
        let mut reach = Reach::of(program, pool, application, &Partners::new())?;
        if can_be_shared(&reach) {
            // A package ends at a loader's edge, so what needs package access to a shared class is shared too.
            reach = Reach::of(program, pool, application, &packages::partners(program, hierarchy)?)?;
        }
        let renews_application = !can_be_shared(&reach);
        let is_shared =
            |&class: &TypeIdx| is_of_installer(class, pool) || !renews_application && reach.classes.contains(&class);
        let mut classes: Vec<_> = program.types().filter(is_shared).map(|class| pool.java_name(class)).collect();
        classes.sort();
        Ok(Sharing { classes, renews_application })
    }
}

impl Reach {
    pub fn of(program: &ClassSet, pool: &Pool, root: Option<TypeIdx>, partners: &Partners) -> Result<Reach> {
        // D8 gives an app stand-ins for the platform's classes, which the real ones hide.
        let is_of_platform = |class| Table::built_in().class(class_name_of(&pool.descriptor(class))).is_some();
        let is_followed =
            |&class: &TypeIdx| program.defines(class) && !is_of_installer(class, pool) && !is_of_platform(class);
        let (mut reach, mut done) =
            (Reach { classes: root.into_iter().filter(is_followed).collect(), is_open: false }, 0);
        while done < reach.classes.len() {
            let newest = Vec::from_iter(reach.classes.iter().skip(done).copied());
            done = reach.classes.len();
            for (used, is_open) in program.map(&newest, Detail::Behaviour, |class| mentions(&class, pool))? {
                reach.classes.extend(used.into_iter().filter(is_followed));
                reach.is_open |= is_open;
            }
            reach
                .classes
                .extend(newest.iter().filter_map(|class| partners.get(class)).flatten().copied().filter(is_followed));
        }
        Ok(reach)
    }
}

/// The types that a class's loader may have to resolve for it, and whether the class can ask that loader for more.
fn mentions(class: &Class, pool: &Pool) -> (Vec<TypeIdx>, bool) {
    let uses = Use::all(class, pool);
    let members = uses.iter().filter_map(|used| used.member()).chain(class.members().map(|(member, _)| member));
    let annotations = class.annotation_sets().flatten().map(|annotation| annotation.record.ty);
    let types = members.flat_map(|member| pool.types_of(member)).chain(uses.iter().map(|used| used.class(pool)));
    let is_lookup = |used: &Use| {
        let Use::Member(MemberIdx::Method(method)) = *used else { return false };
        let (owner, name) = (pool.descriptor(pool.method(method).class), pool.string(pool.method(method).name));
        OWN_LOADER_LOOKUPS.contains(&(&owner, &name))
    };
    (types.chain(annotations).collect(), uses.iter().any(is_lookup))
}
