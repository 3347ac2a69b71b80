//! Loading (JVMS §5.3): asking a loader for a class by name.
//!
//! A loader that has given a class is recorded as an initiating loader of it, and is never asked for that name again.
//! It may have defined the class itself, or had it from another loader.

use std::hash::BuildHasher;

use clinit_linker::{self as linker, Lookup};
use rustc_hash::FxBuildHasher;

use super::NewClass;
use crate::tables::HashIndex;
use crate::{ClassId, LoaderId, Obj, Result, Shared, Thread, Thrown, Vm};

impl Shared {
    /// `None` while the object's field for its id is still zero, which is the boot loader's id.
    pub(crate) fn known_loader_id(&self, object: Obj) -> Option<LoaderId> {
        let id = LoaderId(self.heap.read::<i32>(object, self.well_known.offsets.loader_id) as u32);
        (id != LoaderId::BOOT).then_some(id)
    }

    /// The class or interface that `loader` has given for this internal name before: `findLoadedClass`.
    #[inline]
    pub fn loaded_class(&self, loader: LoaderId, name: &str) -> Option<ClassId> {
        let is_named = |class| self.class(ClassId(class)).name() == name;
        self.initiated.get(loader.0)?.find(hash_of(name), is_named).map(ClassId)
    }
}

fn hash_of(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl Vm {
    /// The id of a `java.lang.ClassLoader`, which gets one here if it has none. Null is the boot loader.
    pub fn loader_id(&mut self, object: Option<Obj>) -> LoaderId {
        let Some(object) = object else { return LoaderId::BOOT };
        if let Some(id) = self.known_loader_id(object) {
            return id;
        }
        let id = self.loaders.unused_id();
        self.insert_loader(id, Some(object));
        self.heap.write(object, self.well_known.offsets.loader_id, id.0 as i32);
        id
    }

    /// The `java.lang.ClassLoader` of a loader. It is not rooted.
    pub fn loader_object(&self, id: LoaderId) -> Option<Obj> {
        self.loaders.get(id).object
    }

    /// Keeps `object` alive for as long as the loader lives.
    pub fn retain_for_loader(&mut self, id: LoaderId, object: Obj) {
        self.loaders.get_mut(id).retained.push(object);
    }

    /// The classes that a loader keeps alive.
    pub(crate) fn classes_of(&self, loader: LoaderId) -> impl Iterator<Item = ClassId> {
        let initiated = self.initiated.get(loader.0).into_iter().flat_map(HashIndex::entries);
        initiated.map(|(_, class)| ClassId(class)).chain(self.loaders.get(loader).strong_hidden.iter().copied())
    }

    /// From now on, `loader` gives this class for its name.
    pub(crate) fn note_initiated(&mut self, loader: LoaderId, class: ClassId) {
        const ALIVE: &str = "the loader is alive";
        if self.initiated.get(loader.0).expect(ALIVE).is_full() {
            self.stop_others().initiated.get_mut(loader.0).expect(ALIVE).grow();
        }
        self.initiated.get(loader.0).expect(ALIVE).insert(hash_of(self.class(class).name()), class.0);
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

    /// The class or interface that `loader` gives for an internal name. The loader is asked only the first time.
    pub fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Thrown> {
        if let Some(class) = self.loaded_class(loader, name) {
            return self.found(class);
        }
        let load = |t: &mut Thread| t.load_and_record(loader, name).unwrap_or_else(Lookup::Failed);
        self.tracing_load(loader, name, load, thrown_by)
    }

    fn load_and_record(&mut self, loader: LoaderId, name: &str) -> Result<Lookup<Thrown>> {
        self.check_native_stack()?;
        self.refuse_circularity(loader, name)?;
        let answer = match self.loader_object(loader) {
            None => self.load_with_boot_loader(name)?,
            // JVMS §5.3.2: any other loader is Java code, which defines the class or has it from another loader.
            Some(object) => self.runtime().load_class(self, object, name),
        };
        let Lookup::Found(class) = answer else { return Ok(answer) };
        if class.name() != name {
            // A class of another name is no answer.
            return Ok(Lookup::Missing(None));
        }
        let recorded = self.record_load(loader, class.id)?;
        Ok(self.found(recorded))
    }

    /// JVMS §5.3.1: the platform searches for the class's bytes, and the VM defines it.
    fn load_with_boot_loader(&mut self, name: &str) -> Result<Lookup<Thrown>> {
        let Some((def, location)) = self.runtime().find_boot_class(self, name)? else {
            return Ok(Lookup::Missing(None));
        };
        // An agent that was offered the class may have come to load it.
        if let Some(class) = self.loaded_class(LoaderId::BOOT, name) {
            return Ok(self.found(class));
        }
        let class = self.define_class(NewClass::new(LoaderId::BOOT, def, location))?;
        Ok(self.found(class))
    }

    /// Records `loader` as an initiating loader of `class`, if the loader constraints allow (JVMS §5.3.4).
    ///
    /// Gives the class that the name now stands for. That is another, if the loader has given one meanwhile.
    pub fn record_load(&mut self, loader: LoaderId, class: ClassId) -> Result<ClassId> {
        let linked = self.class(class).linked().clone();
        if let Some(earlier) = self.loaded_class(loader, linked.name()) {
            return Ok(earlier);
        }
        self.linking(|t| Ok(linker::record_load(t, loader, &linked)?))?;
        self.note_initiated(loader, class);
        Ok(class)
    }

    fn found(&self, class: ClassId) -> Lookup<Thrown> {
        Lookup::Found(self.class(class).linked().clone())
    }
}

/// What the loader threw, if anything.
fn thrown_by(lookup: &Lookup<Thrown>) -> Option<Thrown> {
    match *lookup {
        Lookup::Failed(thrown) | Lookup::Missing(Some(thrown)) => Some(thrown),
        _ => None,
    }
}
