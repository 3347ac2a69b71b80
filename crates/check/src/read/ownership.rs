//! Which classes are the user's own, and which belong to a library that came with them.

use clinit_linker::LoaderId;
use clinit_loaders::{CopyId, LoaderGraph};
use clinit_model::descriptor::package_of;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::Provenance;
use super::{EntryPoint, Role, Standing};

/// The second names of packages under which many unrelated projects publish.
const HOSTS: [&str; 9] =
    ["apache", "eclipse", "google", "github", "sun", "jetbrains", "codehaus", "glassfish", "squareup"];

/// With fewer classes than this, a foreign package is taken for a part of the program rather than for a library.
const SMALLEST_LIBRARY: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    User,
    /// It is given with the user's own code, but in a package of someone else's that has few classes.
    Unclear,
    /// It is given as a dependency, or it is in a library that has been merged with the program.
    Library,
}

/// The start of a package's name that says who publishes it: `org/slf4j`, `org/apache/kafka` or `okio`.
pub(crate) fn publisher(package: &str) -> &str {
    let mut names = package.split('/');
    let (first, second) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    let is_reversed_domain = first.len() <= "com".len() && first != "app" || matches!(first, "javax" | "jakarta");
    let count = if is_reversed_domain { 2 + usize::from(HOSTS.contains(&second)) } else { 1 };
    package.match_indices('/').nth(count - 1).map_or(package, |(end, _)| &package[..end])
}

/// For each loader of an APK: the start of the names of the app's own classes.
pub(super) struct Homes(FxHashMap<LoaderId, String>);

impl Homes {
    /// An app with no class under its publisher's name, as an obfuscated one may be, has no entry.
    pub fn of<'a>(loaders: &LoaderGraph, app_packages: impl Iterator<Item = (LoaderId, &'a str)>) -> Homes {
        let has_classes = |start: &String| loaders.copy_ids().any(|copy| loaders.name(copy).starts_with(start));
        let home = |app_package: &str| Some(format!("{}/", publisher(app_package))).filter(has_classes);
        Homes(app_packages.filter_map(|(loader, package)| Some((loader, home(package)?))).collect())
    }

    /// False only for a class in an APK that is another publisher's than the app.
    fn has(&self, loaders: &LoaderGraph, copy: CopyId) -> bool {
        let loader = loaders.loader_of(copy);
        let home = self.0.get(&loaders.delegation[loader].split_of.unwrap_or(loader));
        home.is_none_or(|start| loaders.name(copy).starts_with(start))
    }
}

/// By copy.
pub(super) fn owners(
    loaders: &LoaderGraph,
    provenances: &[Provenance],
    entry_points: &[EntryPoint],
    homes: &Homes,
) -> Vec<Owner> {
    let publisher_of = |copy: CopyId| publisher(package_of(loaders.name(copy)));
    let standing = |copy: CopyId| provenances[loaders.element_index(copy)].standing;

    // Only a class that starts the program says whose the other classes are. An app's components come from anyone, so
    // there it is the manifest's package.
    let starts =
        entry_points.iter().filter(|entry| matches!(entry.role, Role::Main | Role::Named) && !loaders.is_android());
    let (mut users, mut programs) = (FxHashSet::default(), FxHashSet::default());
    for entry in starts {
        users.insert(publisher(package_of(&entry.class)));
        programs.insert(entry.loader);
    }
    let is_foreign = |copy| {
        standing(copy) == Standing::Own
            && programs.contains(&loaders.loader_of(copy))
            && !users.contains(publisher_of(copy))
    };
    let foreign_publishers: Vec<_> =
        loaders.par_copy_ids().map(|copy| is_foreign(copy).then(|| publisher_of(copy))).collect();
    let mut sizes = FxHashMap::<&str, usize>::default();
    for publisher in foreign_publishers.iter().flatten() {
        *sizes.entry(publisher).or_default() += 1;
    }
    let has_libraries = sizes.values().any(|&size| size >= SMALLEST_LIBRARY);
    let owner = |copy: CopyId| match standing(copy) {
        Standing::Patch => Owner::User,
        Standing::Dependency => Owner::Library,
        _ if !homes.has(loaders, copy) => Owner::Library,
        _ if foreign_publishers[copy.index()].is_none() => Owner::User,
        _ if has_libraries => Owner::Library,
        _ => Owner::Unclear,
    };
    loaders.copy_ids().map(owner).collect()
}

#[cfg(test)]
mod tests {
    use super::publisher;

    #[test]
    fn a_publisher_is_a_domain_or_a_project() {
        for (package, expected) in [
            ("org/slf4j/impl", "org/slf4j"),
            ("org/apache/kafka/clients", "org/apache/kafka"),
            ("org/apache", "org/apache"),
            ("jakarta/xml/bind", "jakarta/xml"),
            ("okhttp3/internal", "okhttp3"),
            ("", ""),
        ] {
            assert_eq!(publisher(package), expected);
        }
    }
}
