//! Loaders, the classes that each is known to give, and asking one for a class (JVMS §5.3).

use std::hash::BuildHasher;

use clinit_linker::{self as linker, Lookup};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::NewClass;
use super::circularity::Derivation;
use crate::{ClassId, LoaderId, Obj, Result, Thread, Thrown, Vm};

#[derive(Default)]
pub(crate) struct Loader {
    /// `None` for the boot loader.
    pub object: Option<Obj>,
    /// The classes that it is an initiating loader of, with the hashes of their names.
    known: HashTable<(u64, ClassId)>,
    /// The hidden classes that are to live as long as it does.
    pub strong_hidden: Vec<ClassId>,
    pub retained: Vec<Obj>,
}

impl Loader {
    /// The classes that it keeps alive.
    pub fn classes(&self) -> impl Iterator<Item = ClassId> {
        self.known.iter().map(|&(_, class)| class).chain(self.strong_hidden.iter().copied())
    }

    pub fn record(&mut self, name: &str, class: ClassId) {
        let hash = FxBuildHasher.hash_one(name);
        self.known.insert_unique(hash, (hash, class), |&(hash, _)| hash);
    }
}

pub(crate) struct Loaders {
    slots: Vec<Option<Loader>>,
    free: Vec<LoaderId>,
    pub(super) derivations: Vec<Derivation>,
}

impl Loaders {
    pub fn new() -> Loaders {
        Loaders { slots: vec![Some(Loader::default())], free: Vec::new(), derivations: Vec::new() }
    }

    fn add(&mut self, object: Obj) -> LoaderId {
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

impl Vm {
    /// The id of a `java.lang.ClassLoader`, which gets one here if it has none. Null is the boot loader.
    pub fn loader_id(&mut self, object: Option<Obj>) -> LoaderId {
        let Some(object) = object else { return LoaderId::BOOT };
        self.known_loader_id(object).unwrap_or_else(|| {
            let id = self.loaders.add(object);
            self.heap.write(object, self.well_known.offsets.loader_id, id.0 as i32);
            id
        })
    }

    pub(crate) fn known_loader_id(&self, object: Obj) -> Option<LoaderId> {
        let id = LoaderId(self.heap.read::<i32>(object, self.well_known.offsets.loader_id) as u32);
        (id != LoaderId::BOOT).then_some(id)
    }

    /// The `java.lang.ClassLoader` of a loader. It is not rooted.
    pub fn loader_object(&self, id: LoaderId) -> Option<Obj> {
        self.loaders.get(id).object
    }

    /// Keeps `object` alive for as long as the loader lives.
    pub fn retain_for_loader(&mut self, id: LoaderId, object: Obj) {
        self.loaders.get_mut(id).retained.push(object);
    }

    /// The class or interface that `loader` has given for this internal name before: `findLoadedClass`.
    #[inline]
    pub fn loaded_class(&self, loader: LoaderId, name: &str) -> Option<ClassId> {
        let hash = FxBuildHasher.hash_one(name);
        let is_match = |&(other, class): &(u64, ClassId)| other == hash && self.class(class).name() == name;
        self.loaders.get(loader).known.find(hash, is_match).map(|&(_, class)| class)
    }
}

impl Thread {
    /// A class or array class of the boot loader, or `NoClassDefFoundError`. It is not initialised.
    #[inline]
    pub fn boot_class(&mut self, name: &str) -> Result<ClassId> {
        self.load_class(LoaderId::BOOT, name)
    }

    /// The class or array class that `loader` gives for an internal name, or `NoClassDefFoundError`.
    pub fn load_class(&mut self, loader: LoaderId, name: &str) -> Result<ClassId> {
        match self.loaded_class(loader, name) {
            Some(class) => Ok(class),
            None => Ok(self.linking(|t| linker::load(t, loader, name))?.id),
        }
    }

    /// Asks `loader` for a class or interface unless it has answered before, and records the answer.
    pub fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Thrown> {
        match self.loaded_class(loader, name) {
            Some(class) => Lookup::Found(self.class(class).linked().clone()),
            None => {
                let thrown = |lookup: &Lookup<Thrown>| match *lookup {
                    Lookup::Failed(thrown) | Lookup::Missing(Some(thrown)) => Some(thrown),
                    _ => None,
                };
                self.tracing_load(loader, name, |t| t.ask_loader(loader, name).unwrap_or_else(Lookup::Failed), thrown)
            }
        }
    }

    fn ask_loader(&mut self, loader: LoaderId, name: &str) -> Result<Lookup<Thrown>> {
        self.check_native_stack()?;
        self.refuse_circularity(loader, name)?;
        let runtime = self.runtime();
        let class = match self.loader_object(loader) {
            None => {
                let Some((def, location)) = runtime.find_boot_class(self, name)? else {
                    return Ok(Lookup::Missing(None));
                };
                self.define_class(NewClass::new(loader, def, location))?
            }
            Some(object) => match runtime.load_class(self, object, name) {
                Lookup::Found(class) => class.id,
                other => return Ok(other),
            },
        };
        if self.class(class).name() != name {
            return Ok(Lookup::Missing(None));
        }
        let class = self.record_load(loader, class)?;
        Ok(Lookup::Found(self.class(class).linked().clone()))
    }

    /// Notes that `loader` gave `class`. If it gave another by that name meanwhile, that one stands.
    pub fn record_load(&mut self, loader: LoaderId, class: ClassId) -> Result<ClassId> {
        let linked = self.class(class).linked().clone();
        if let Some(earlier) = self.loaded_class(loader, linked.name()) {
            return Ok(earlier);
        }
        self.linking(|t| Ok(linker::record_load(t, loader, &linked)?))?;
        self.loaders.get_mut(loader).record(linked.name(), class);
        Ok(class)
    }
}
