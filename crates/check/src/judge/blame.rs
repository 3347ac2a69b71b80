//! Whose fault a failure in a library is. That decides how sure it must be to happen before it counts as an error.

use clinit_linker::LinkError;
use clinit_loaders::{Cause, CopyId, LoaderGraph, Smali};
use clinit_model::descriptor::package_of;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Reference, for_each_reference};
use crate::link::{Linkage, Site};
use crate::read::{Codebase, Owner, publisher};

/// One side of a conflict: a jar, or in a jar that several libraries have been merged into, one publisher's classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Party<'a> {
    Element(usize),
    Merged(&'a str),
    Jdk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Blame<'a> {
    /// The user of the symbol was built against another version of a library that is here.
    Conflict { user: Party<'a>, owner: Party<'a> },
    /// It is in an Android app, which is built as one whole, and not for want of a library.
    App,
    /// It needs a library that is wholly absent, of this publisher. A build brings in all that is required, so such a
    /// library is mostly optional, unless the user's manifest says otherwise.
    Absent { user: Party<'a>, publisher: &'a str, is_required: bool },
    /// It needs a library that is wholly absent, and that its publisher's code looks for by name.
    Probed,
    /// The library disagrees with itself, or reaches into the JDK's internals. It was released like that, and so this
    /// is hardly code that runs.
    Itself,
    /// The code has the symbol's name in a string, so it tests for the symbol, in a way that was not followed.
    Expected,
    /// It is a fault of packaging, which no branch of the library's is there to avoid.
    Packaging,
}

pub(super) struct Blamer<'a> {
    codebase: &'a Codebase,
    linkage: &'a Linkage,
    /// One class of each package.
    packages: FxHashMap<&'a str, CopyId>,
    /// The path elements that have several publishers' libraries.
    merged: FxHashSet<usize>,
    /// The pairs that are known to disagree, by a member, or by a class that is missing from a package that is there.
    conflicts: FxHashSet<(Party<'a>, Party<'a>)>,
}

impl<'a> Blamer<'a> {
    pub fn new(codebase: &'a Codebase, linkage: &'a Linkage) -> Blamer<'a> {
        let loaders = &codebase.loaders;
        let (mut packages, mut merged) = (FxHashMap::default(), FxHashSet::default());
        for copy in loaders.copy_ids() {
            // Shading renames the classes under `META-INF/versions`, and leaves their files in the old package.
            if loaders.def(copy).is_some_and(|def| def.name() == loaders.name(copy)) {
                packages.entry(package_of(loaders.name(copy))).or_insert(copy);
            }
            merged.extend(codebase.is_merged_in(copy).then(|| loaders.element_index(copy)));
        }
        let mut blamer = Blamer { codebase, linkage, packages, merged, conflicts: FxHashSet::default() };
        let pair = |site| match blamer.blame(site)? {
            Blame::Conflict { user, owner } => Some((user, owner)),
            _ => None,
        };
        blamer.conflicts = linkage.sites.iter().filter_map(pair).collect();
        blamer
    }

    fn loaders(&self) -> &'a LoaderGraph {
        &self.codebase.loaders
    }

    /// `None` for a site that is in no class, or that may be no fault.
    pub fn blame(&self, site: &'a Site) -> Option<Blame<'a>> {
        let user = site.place.copy().filter(|_| !site.fault.is_unjudged())?;
        let Smali { class, member } = Smali::parse(&site.fault.symbol);
        if self.loaders().is_android() && !self.is_absent_library(site, user, class) {
            return Some(Blame::App);
        }
        let Some(error) = site.fault.link_error() else {
            let is_of_one_class = matches!(site.fault.cause, Cause::Unreadable(_));
            let is_in_jdk = self.loaders().library().contests(class);
            return Some(if is_of_one_class || is_in_jdk { Blame::Itself } else { Blame::Packaging });
        };
        let is_missing_member = site.fault.error.starts_with("java/lang/NoSuch");
        let blame = match error {
            LinkError::NoClassDef { .. } => self.for_missing_class(user, class),
            LinkError::AbstractMethod { receiver, resolved: method, .. }
            | LinkError::NoDefault { receiver, method, .. } => {
                match (self.loaders().copy_of(receiver), self.loaders().copy_of(&method.class)) {
                    (Some(implementer), Some(declarer)) => self.between(implementer, declarer),
                    _ => Blame::Itself,
                }
            }
            // What the verifier rejects, a supertype that has changed is the likeliest cause of.
            LinkError::Rejected { .. } => Blame::Packaging,
            _ => match self.loaders().first_copy_for(user, class).filter(|_| !self.loaders().library().contests(class))
            {
                Some(owner) if owner == user || is_missing_member => self.for_owner(user, owner),
                Some(owner) => self.between(user, owner),
                None if class.starts_with("java") && member.is_some() => {
                    Blame::Conflict { user: self.party(user), owner: Party::Jdk }
                }
                None => Blame::Itself,
            },
        };
        let is_expected = match (blame, member) {
            (Blame::Conflict { .. }, Some((name, _))) => self.has_string_nearby(user, name),
            (Blame::Conflict { .. }, None) => {
                self.absent_names_from(class).next().is_some_and(|(named, _)| named == class)
            }
            _ => false,
        };
        Some(if is_expected { Blame::Expected } else { blame })
    }

    /// Whether the class is missing with all of its package, from the app and from every level of Android.
    fn is_absent_library(&self, site: &Site, user: CopyId, class: &'a str) -> bool {
        site.fault.is_missing_class()
            && self.loaders().library().history(class).is_none()
            && matches!(self.for_missing_class(user, class), Blame::Absent { .. } | Blame::Probed)
    }

    /// If the symbol's class is of the user's own library, it is one of that class's supertypes that has changed.
    fn for_owner(&self, user: CopyId, owner: CopyId) -> Blame<'a> {
        let loaders = self.loaders();
        let superclass = |&copy: &CopyId| loaders.first_copy_for(copy, loaders.def(copy)?.super_name()?);
        let lineage = std::iter::successors(Some(owner), superclass).take(crate::limits::OVERRIDE_DEPTH);
        let interfaces = loaders.def(owner).into_iter().flat_map(|def| def.interface_names());
        let supertypes = lineage.chain(interfaces.filter_map(|name| loaders.first_copy_for(owner, name)));
        let mut blames = supertypes.map(|supertype| self.between(user, supertype));
        blames.find(|&blame| blame != Blame::Itself).unwrap_or(Blame::Itself)
    }

    fn for_missing_class(&self, user: CopyId, class: &'a str) -> Blame<'a> {
        let package = package_of(class);
        let is_of_jdk = self.loaders().library().contests(class) || class.starts_with("java/");
        if is_of_jdk && !self.loaders().is_android() {
            return Blame::Conflict { user: self.party(user), owner: Party::Jdk };
        }
        if let Some(&neighbour) = self.packages.get(package) {
            return self.between(user, neighbour);
        }
        // A whole package is missing. It may be new in a library that is here, or be an optional module of that library.
        // Only a jar that is known to be of the wrong version speaks for the first.
        let parents = std::iter::successors(Some(package), |name| Some(name.rsplit_once('/')?.0));
        let relative = parents
            .take_while(|parent| parent.len() >= publisher(package).len())
            .find_map(|parent| self.packages.get(parent));
        match relative.map(|&relative| self.between(user, relative)) {
            Some(conflict @ Blame::Conflict { user, owner: owner @ Party::Element(_) })
                if self.conflicts.contains(&(user, owner)) =>
            {
                conflict
            }
            _ if self.is_looked_for(package, user) => Blame::Probed,
            _ => Blame::Absent {
                user: self.party(user),
                publisher: publisher(package),
                is_required: self.codebase.jar_of(user).required.contains(package),
            },
        }
    }

    /// Whether a class of the program's own publisher needs another of that publisher's libraries, in a merged jar. A
    /// framework that supplies the main class has its optional modules too.
    pub fn needs_sister_library(&self, user: CopyId, blame: Blame) -> bool {
        let own = publisher(package_of(self.loaders().name(user)));
        self.merged.contains(&self.loaders().element_index(user))
            && matches!(blame, Blame::Absent { publisher, .. } if publisher == own)
    }

    fn between(&self, user: CopyId, owner: CopyId) -> Blame<'a> {
        let packages = [user, owner].map(|copy| package_of(self.loaders().name(copy)));
        let (user, owner) = (self.party(user), self.party(owner));
        // One publisher may have several libraries, and once they are merged only their packages tell them apart.
        let are_apart = matches!(user, Party::Merged(_))
            && !packages[0].starts_with(packages[1])
            && !packages[1].starts_with(packages[0]);
        if user != owner || are_apart { Blame::Conflict { user, owner } } else { Blame::Itself }
    }

    fn party(&self, copy: CopyId) -> Party<'a> {
        let element = self.loaders().element_index(copy);
        if self.merged.contains(&element) && self.codebase.owner(copy) != Owner::User {
            Party::Merged(publisher(package_of(self.loaders().name(copy))))
        } else {
            Party::Element(element)
        }
    }

    /// Whether the class, or the one that it is nested in, has this string.
    fn has_string_nearby(&self, user: CopyId, text: &str) -> bool {
        let loaders = self.loaders();
        let outermost = loaders.name(user).split('$').next().and_then(|name| loaders.first_copy_for(user, name));
        let mut has_it = false;
        for def in [Some(user), outermost].into_iter().filter_map(|copy| loaders.def(copy?)) {
            for method in def.methods() {
                for_each_reference(method, |_, reference| {
                    has_it |=
                        matches!(reference, Reference::String(index) if def.string(index) == Some(text.as_bytes()));
                });
            }
        }
        has_it
    }

    /// Whether the code of `user`'s publisher has in a string the name of an absent class of the package's library.
    fn is_looked_for(&self, package: &str, user: CopyId) -> bool {
        let publisher_of = |copy| publisher(package_of(self.loaders().name(copy)));
        // A publisher's own classes are mostly of several libraries.
        let library = if publisher(package) == publisher_of(user) { package } else { publisher(package) };
        let mut named = self.absent_names_from(library).take_while(|(class, _)| class.starts_with(library));
        named.any(|(_, holder)| publisher_of(holder) == publisher_of(user))
    }

    /// In order: the absent classes that strings name, from `start` on, each with a class that has the string.
    fn absent_names_from(&self, start: &str) -> impl Iterator<Item = (&'a str, CopyId)> + use<'a> {
        self.linkage.named_absent.range((Box::from(start), CopyId(0))..).map(|(class, holder)| (&**class, *holder))
    }
}
