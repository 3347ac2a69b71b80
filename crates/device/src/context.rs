//! A loader context: the dex files that a loader's classes can see, in the order in which they are searched.

use std::sync::Arc;

use clinit_linker::{Class, LoaderId};

use crate::{BootPath, DexClass, OpenDex, digest};

/// Where one loader looks after the boot class path.
#[derive(Clone, Default)]
pub struct SearchOrder {
    /// Each dex, and the loader that would define its classes.
    pub stops: Vec<(LoaderId, Arc<OpenDex>)>,
    /// Whether the search goes on to a loader whose ways only running it would show.
    pub is_open: bool,
}

/// The search orders of one loader, which comes first, and of every loader that it delegates to.
#[derive(Clone, Default)]
pub struct Context(pub Vec<(LoaderId, SearchOrder)>);

impl SearchOrder {
    pub(crate) fn find(&self, name: &str) -> Option<(LoaderId, DexClass<'_>)> {
        self.stops.iter().find_map(|(loader, dex)| Some((*loader, dex.find(name)?)))
    }

    fn gives(&self, class: &Class) -> bool {
        let first = self.stops.iter().find(|(_, dex)| dex.find(class.name()).is_some());
        first.zip(class.def()).is_some_and(|((_, dex), def)| dex.origin_of(def).is_some())
    }
}

impl PartialEq for SearchOrder {
    fn eq(&self, other: &SearchOrder) -> bool {
        let identity = |(loader, dex): &(LoaderId, Arc<OpenDex>)| (*loader, Arc::as_ptr(dex));
        self.is_open == other.is_open && self.stops.iter().map(identity).eq(other.stops.iter().map(identity))
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Context) -> bool {
        self.0 == other.0
    }
}

impl Context {
    /// The loader of [`Context::of_path`].
    pub(crate) const ONLY_LOADER: LoaderId = LoaderId(1);

    /// That of one loader under the boot loader.
    pub(crate) fn of_path(path: &[Arc<OpenDex>]) -> Context {
        let stops = path.iter().map(|dex| (Context::ONLY_LOADER, dex.clone())).collect();
        Context(vec![(Context::ONLY_LOADER, SearchOrder { stops, is_open: false })])
    }

    pub fn loaders(&self) -> impl Iterator<Item = LoaderId> {
        self.0.iter().map(|(loader, _)| *loader)
    }

    pub fn order_of(&self, loader: LoaderId) -> Option<&SearchOrder> {
        self.0.iter().find(|(known, _)| *known == loader).map(|(_, order)| order)
    }

    /// The key under which verification results hold, or `None` if the context is too open to have one.
    ///
    /// `defined` are the classes that its loaders have so far. One that a patch came too late to replace is part of the key.
    pub(crate) fn key(&self, boot: &BootPath, defined: &[Arc<Class>]) -> Option<u64> {
        let place = |loader| self.loaders().position(|known| known == loader);
        let mut orders = Vec::new();
        for (_, order) in &self.0 {
            let stops: Vec<_> = order.stops.iter().map(|(loader, dex)| (place(*loader), &dex.checksums)).collect();
            orders.push((!order.is_open).then_some(stops)?);
        }
        let is_stray =
            |class: &&Arc<Class>| class.is_dex() && !self.order_of(class.loader).is_some_and(|it| it.gives(class));
        let checksum = |class: &Class| Some(class.def()?.dex()?.header().checksum);
        let mut strays: Vec<_> =
            defined.iter().filter(is_stray).map(|class| (place(class.loader), class.name(), checksum(class))).collect();
        strays.sort();
        Some(digest((boot.fingerprint()?, orders, strays)))
    }
}
