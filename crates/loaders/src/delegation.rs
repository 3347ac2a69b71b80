//! Who asks whom: the order in which a loader searches its own path and those of other loaders (JVMS §5.3.2).

use clinit_linker::{LoaderId, PlatformView, Rule};
use clinit_platform::APP_LOADER;
use smallvec::{SmallVec, smallvec};

/// One class loader, apart from what is on its path. The platform's classes come before all that it finds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loader {
    pub name: String,
    /// The loaders that it asks before it searches its own path: usually its parent.
    pub asks_before: Vec<LoaderId>,
    /// Those that it asks afterwards: the parent of a child-first loader.
    pub asks_after: Vec<LoaderId>,
    /// The packages for which it searches its own path last of all. Each is in internal form and ends in `/`.
    pub shared_packages: Vec<String>,
    /// Its code is the program's own, and only running it would show what it gives.
    pub is_opaque: bool,
    /// For a split APK of an app with `android:isolatedSplits`: the loader of the base APK. At the levels that ignore
    /// that attribute, this loader does not exist, and its path continues the base's.
    pub split_of: Option<LoaderId>,
    pub supplied: Vec<Supplied>,
}

/// Classes that a loader gets at run time from somewhere outside the graph, such as a servlet container's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Supplied {
    pub names: SuppliedNames,
    /// Completes "it cannot be judged, because".
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SuppliedNames {
    /// The classes whose internal names start so.
    Under(String),
    /// `R` and its nested classes, in any package.
    Resources,
}

impl Supplied {
    pub fn under(prefix: &str, reason: impl Into<String>) -> Supplied {
        Supplied { names: SuppliedNames::Under(prefix.to_owned()), reason: reason.into() }
    }

    pub fn has(&self, class: &str) -> bool {
        match &self.names {
            SuppliedNames::Under(prefix) => class.starts_with(prefix),
            SuppliedNames::Resources => {
                let simple_name = class.rsplit('/').next().unwrap_or(class);
                simple_name == "R" || simple_name.starts_with("R$")
            }
        }
    }
}

impl Loader {
    /// The loaders that it asks for `class` before it searches its own path, and those that it asks after.
    pub fn delegates_for(&self, class: &str) -> (impl DoubleEndedIterator<Item = &LoaderId>, &[LoaderId]) {
        let is_shared = self.shared_packages.iter().any(|package| class.starts_with(package));
        let (also_before, after) = self.asks_after.split_at(if is_shared { self.asks_after.len() } else { 0 });
        (self.asks_before.iter().chain(also_before), after)
    }

    pub fn parent(&self) -> Option<LoaderId> {
        self.asks_before.first().or(self.asks_after.first()).copied()
    }
}

/// The loaders above the platform. Their ids count up from [`APP_LOADER`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Delegation {
    loaders: Vec<Loader>,
}

pub(crate) type Order = SmallVec<[LoaderId; 4]>;

impl Delegation {
    /// The id of the loader that is added at this position.
    pub fn id_at(position: usize) -> LoaderId {
        LoaderId(APP_LOADER.0 + position as u32)
    }

    /// `None` for one of the platform's loaders.
    pub fn position_of(loader: LoaderId) -> Option<usize> {
        loader.0.checked_sub(APP_LOADER.0).map(|position| position as usize)
    }

    pub fn add(&mut self, loader: Loader) -> LoaderId {
        self.loaders.push(loader);
        Delegation::id_at(self.loaders.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoaderId> + ExactSizeIterator + use<> {
        (0..self.loaders.len()).map(Delegation::id_at)
    }

    /// `None` for one of the platform's loaders.
    /// Notes more classes that a loader gets from outside the graph.
    pub fn supply(&mut self, loader: LoaderId, supplied: impl IntoIterator<Item = Supplied>) {
        let position = self.ids().position(|id| id == loader).expect("the loader is one of the graph's");
        self.loaders[position].supplied.extend(supplied);
    }

    pub fn get(&self, loader: LoaderId) -> Option<&Loader> {
        self.loaders.get(Delegation::position_of(loader)?)
    }

    pub fn named(&self, name: &str) -> Option<LoaderId> {
        self.loaders.iter().position(|loader| loader.name == name).map(Delegation::id_at)
    }

    pub fn name_of(&self, loader: LoaderId) -> &str {
        match self.get(loader) {
            Some(loader) => &loader.name,
            None if loader == LoaderId::BOOT => "boot",
            None => "platform",
        }
    }

    /// The loader that defines the classes on the path of `loader`: itself, unless it is a split that is not isolated.
    pub fn definer(&self, platform: &impl PlatformView, loader: LoaderId) -> LoaderId {
        let base = self.get(loader).and_then(|loader| loader.split_of);
        base.filter(|_| !platform.has(Rule::SplitsIsolated)).unwrap_or(loader)
    }

    /// The loaders whose paths are searched, in order, when `loader` is asked for `class`.
    pub fn order(&self, platform: &impl PlatformView, loader: LoaderId, class: &str) -> Order {
        let joins_splits = self.has_splits() && !platform.has(Rule::SplitsIsolated);
        self.walk(loader, class, joins_splits)
    }

    /// The same without a level: the order where splits are isolated, and then the paths that only other levels search.
    pub fn order_at_any_level(&self, loader: LoaderId, class: &str) -> Order {
        let mut order = self.walk(loader, class, false);
        if self.has_splits() {
            let mut joined = self.walk(loader, class, true);
            joined.retain(|other| !order.contains(other));
            order.extend(joined);
        }
        order
    }

    fn has_splits(&self) -> bool {
        self.loaders.iter().any(|loader| loader.split_of.is_some())
    }

    /// A depth-first walk. It has a stack of its own, since a program can make a chain of any length, or a cycle.
    fn walk(&self, start: LoaderId, class: &str, joins_splits: bool) -> Order {
        enum Step {
            Ask(LoaderId),
            SearchPath(LoaderId),
        }
        let mut order = Order::new();
        let mut is_asked: SmallVec<[bool; 16]> = smallvec![false; self.loaders.len()];
        let mut steps: SmallVec<[Step; 8]> = smallvec![Step::Ask(start)];
        while let Some(step) = steps.pop() {
            match step {
                Step::Ask(id) => {
                    let Some((position, loader)) = Delegation::position_of(id).zip(self.get(id)) else { continue };
                    if std::mem::replace(&mut is_asked[position], true) {
                        continue;
                    }
                    if let Some(base) = loader.split_of.filter(|_| joins_splits) {
                        steps.push(Step::Ask(base));
                        continue;
                    }
                    // The stack gives them back in reverse.
                    let (before, after) = loader.delegates_for(class);
                    steps.extend(after.iter().rev().copied().map(Step::Ask));
                    steps.push(Step::SearchPath(id));
                    steps.extend(before.rev().copied().map(Step::Ask));
                }
                Step::SearchPath(id) => {
                    order.push(id);
                    if joins_splits {
                        order.extend(self.ids().filter(|&split| self[split].split_of == Some(id)));
                    }
                }
            }
        }
        order
    }
}

impl std::ops::Index<LoaderId> for Delegation {
    type Output = Loader;

    fn index(&self, loader: LoaderId) -> &Loader {
        self.get(loader).expect("the loader is one of the graph's")
    }
}

#[cfg(test)]
mod tests {
    use clinit_linker::{Device, Platform};

    use super::{Delegation, Loader};

    fn android(api: u32) -> Platform {
        Platform::Android(Device { api, target_sdk: None })
    }

    #[test]
    fn each_loader_is_searched_once_in_the_order_of_delegation() {
        let mut loaders = Delegation::default();
        let app = loaders.add(Loader::default());
        let left = loaders.add(Loader { asks_before: vec![app], ..Loader::default() });
        let right = loaders.add(Loader { asks_after: vec![app], ..Loader::default() });
        let shared_packages = vec!["api/".to_owned()];
        let leaf = loaders.add(Loader { asks_after: vec![right, left], shared_packages, ..Loader::default() });
        let order = |class| loaders.order(&android(34), leaf, class).to_vec();
        assert_eq!(order("impl/A"), [leaf, right, app, left]);
        assert_eq!(order("api/A"), [right, app, left, leaf]);
        assert_eq!(order("apiary/A")[0], leaf);
    }

    #[test]
    fn a_split_has_a_loader_of_its_own_from_api_26() {
        let mut loaders = Delegation::default();
        let base = loaders.add(Loader::default());
        let split = Loader { asks_before: vec![base], split_of: Some(base), ..Loader::default() };
        let (camera, maps) = (loaders.add(split.clone()), loaders.add(split));
        assert_eq!(loaders.order(&android(26), base, "A")[..], [base]);
        assert_eq!(loaders.order(&android(26), maps, "A")[..], [base, maps]);
        assert_eq!(loaders.order(&android(25), base, "A")[..], [base, camera, maps]);
        assert_eq!(loaders.order(&android(25), maps, "A")[..], [base, camera, maps]);
        assert_eq!(loaders.definer(&android(25), maps), base);
    }

    #[test]
    fn a_cycle_of_parents_ends() {
        let mut loaders = Delegation::default();
        let first = loaders.add(Loader { asks_before: vec![Delegation::id_at(1)], ..Loader::default() });
        let second = loaders.add(Loader { asks_before: vec![first], ..Loader::default() });
        assert_eq!(loaders.order(&android(34), first, "A")[..], [second, first]);
    }
}
