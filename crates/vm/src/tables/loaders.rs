//! The class loaders that are alive, and the classes that each is known to give (JVMS §5.3).

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::ThreadId;
use crate::{ClassId, LoaderId, Obj};

#[derive(Default)]
pub(crate) struct Loader {
    /// `None` for the boot loader.
    pub object: Option<Obj>,
    /// The classes that it is an initiating loader of, with the hashes of their names.
    known: HashTable<(u64, ClassId)>,
    /// The hidden classes that are to live as long as it does.
    pub strong_hidden: Vec<ClassId>,
    /// The objects that are to live as long as it does.
    pub retained: Vec<Obj>,
}

impl Loader {
    /// The classes that it keeps alive.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.known.iter().map(|&(_, class)| class).chain(self.strong_hidden.iter().copied())
    }

    /// The class that it has given for `name`. `name_of` tells apart the classes whose names have the same hash.
    #[inline]
    pub fn find<'a>(&self, name: &str, name_of: impl Fn(ClassId) -> &'a str) -> Option<ClassId> {
        let hash = FxBuildHasher.hash_one(name);
        let entry = self.known.find(hash, |&(other, class)| other == hash && name_of(class) == name);
        entry.map(|&(_, class)| class)
    }

    pub fn record(&mut self, name: &str, class: ClassId) {
        let hash = FxBuildHasher.hash_one(name);
        self.known.insert_unique(hash, (hash, class), |&(hash, _)| hash);
    }
}

pub(crate) struct Loaders {
    slots: Vec<Option<Loader>>,
    free: Vec<LoaderId>,
    pub(crate) derivations: Vec<Derivation>,
}

impl Loaders {
    pub fn new() -> Loaders {
        Loaders { slots: vec![Some(Loader::default())], free: Vec::new(), derivations: Vec::new() }
    }

    pub(crate) fn add(&mut self, object: Obj) -> LoaderId {
        let id = self.free.pop().unwrap_or(LoaderId(self.slots.len() as u32));
        self.insert(id, Some(object));
        id
    }

    pub fn insert(&mut self, id: LoaderId, object: Option<Obj>) {
        let index = id.0 as usize;
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        self.slots[index] = Some(Loader { object, ..Loader::default() });
    }

    pub fn remove(&mut self, id: LoaderId) {
        self.slots[id.0 as usize] = None;
        self.free.push(id);
    }

    pub fn get(&self, id: LoaderId) -> &Loader {
        self.slots[id.0 as usize].as_ref().expect("the loader is alive")
    }

    pub fn get_mut(&mut self, id: LoaderId) -> &mut Loader {
        self.slots[id.0 as usize].as_mut().expect("the loader is alive")
    }

    pub fn iter(&self) -> impl Iterator<Item = (LoaderId, &Loader)> {
        self.slots.iter().zip(0..).filter_map(|(loader, id)| Some((LoaderId(id), loader.as_ref()?)))
    }
}

/// A class that waits for its supertypes to be loaded.
pub(crate) struct Derivation {
    pub(crate) thread: ThreadId,
    pub(crate) loader: LoaderId,
    pub(crate) name: Box<str>,
    pub(crate) superclass: Option<Box<str>>,
}

impl Derivation {
    pub(crate) fn is_of(&self, loader: LoaderId, name: &str) -> bool {
        self.loader == loader && *self.name == *name
    }
}
