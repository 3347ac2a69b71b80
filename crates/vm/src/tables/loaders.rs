//! The class loaders that are alive.

use super::ThreadId;
use crate::{ClassId, LoaderId, Obj};

#[derive(Default)]
pub(crate) struct Loader {
    /// `None` for the boot loader.
    pub object: Option<Obj>,
    /// The hidden classes that are to live as long as it does.
    pub strong_hidden: Vec<ClassId>,
    /// The objects that are to live as long as it does.
    pub retained: Vec<Obj>,
}

#[derive(Default)]
pub(crate) struct Loaders {
    slots: Vec<Option<Loader>>,
    free: Vec<LoaderId>,
    pub(crate) derivations: Vec<Derivation>,
}

impl Loaders {
    /// An id that no loader has.
    pub fn unused_id(&mut self) -> LoaderId {
        self.free.pop().unwrap_or(LoaderId(self.slots.len() as u32))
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
