//! Making classes: from a definition (JVMS §5.3.5), and array classes (§5.3.3).

use std::sync::Arc;

use clinit_linker::{self as linker, ArraySupertypes, Definition, LinkError};
use clinit_model::ClassDef;

use super::{Class, Layout};
use crate::{ClassId, InjectedField, Kind, LoaderId, Obj, Result, Thread, Vm};

/// JVMS §4.4.1.
const MAX_DIMENSIONS: usize = 255;

/// A class to define. Its format has been checked, and its name is the one that was asked for.
pub struct NewClass {
    pub loader: LoaderId,
    pub def: ClassDef,
    pub location: Arc<str>,
    /// No loader knows a hidden class by name.
    pub is_hidden: bool,
    /// Whether a hidden class lives as long as its loader, rather than as long as it is used.
    pub is_strong: bool,
    /// The host of the nest that a hidden class joins.
    pub nest_host: Option<ClassId>,
    /// For a hidden class, the name to go by in place of the one in its bytes.
    pub name: Option<Box<str>>,
}

impl NewClass {
    pub fn new(loader: LoaderId, def: ClassDef, location: Arc<str>) -> NewClass {
        NewClass { loader, def, location, is_hidden: false, is_strong: false, nest_host: None, name: None }
    }
}

impl Vm {
    /// Prepares a derived class and gives it its place in the table. It has no mirror yet.
    pub(crate) fn insert_class(&mut self, linked: Arc<linker::Class>) {
        let injected = if linked.loader == LoaderId::BOOT { self.injected_fields(linked.name()) } else { [].into() };
        let parent = linked.superclass().map(|parent| &self.class(parent.id).layout);
        let layout = Layout::new(&linked, parent, injected);
        if let Some(component) = linked.component() {
            self.class(component.id).array.set(Some(linked.id));
        }
        self.classes.insert(Class::new(linked, layout));
    }

    fn injected_fields(&self, class: &str) -> Box<[InjectedField]> {
        let own = matches!(class, "java/lang/Class" | "java/lang/ClassLoader");
        let own = own.then_some(InjectedField { name: super::core::ID_FIELD, kind: Kind::Int });
        own.into_iter().chain(self.runtime.injected_fields(class).iter().copied()).collect()
    }

    pub(crate) fn derive_array(&self, id: ClassId, component: ClassId) -> Arc<linker::Class> {
        let linked = |id| self.class(id).linked().clone();
        let known = &self.well_known;
        let supertypes = ArraySupertypes {
            object: linked(known.object),
            cloneable: linked(known.cloneable),
            serializable: linked(known.serializable),
        };
        Arc::new(linker::Class::array(id, self.class(component).linked(), &supertypes))
    }
}

impl Thread {
    /// Loads a definition's supertypes and makes the class. Its mirror is rooted. The caller keeps the loader alive.
    pub fn define_class(&mut self, new: NewClass) -> Result<ClassId> {
        if self.trace.is_none() {
            return self.define(new);
        }
        let name = new.def.name().to_owned();
        self.tracing_load(new.loader, &name, |t| t.define(new), |outcome| outcome.err())
    }

    fn define(&mut self, new: NewClass) -> Result<ClassId> {
        let NewClass { loader, def, location, is_hidden, is_strong, nest_host: nest_host_id, name } = new;
        if loader != LoaderId::BOOT || is_hidden {
            self.note_unloadable_class();
        }
        let hidden_name = is_hidden.then(|| {
            self.classes.hidden_count += 1;
            format!("{}+0x{:016x}", name.as_deref().unwrap_or(def.name()), self.classes.hidden_count << 10).into()
        });
        let nest_host = nest_host_id.map(|host| self.class(host).linked().clone());
        let id = self.classes.reserve();
        let made = self.derive(Definition { id, loader, location, def, hidden_name, nest_host }).and_then(|linked| {
            self.insert_class(linked);
            self.create_mirror(id)?;
            if is_hidden { Ok(id) } else { self.claim_name(id) }
        });
        if made != Ok(id) {
            self.abandon(id);
            return made;
        }
        if let Some(host) = nest_host_id {
            self.class(id).retain(self.mirror(host));
        }
        if is_hidden && is_strong {
            self.loaders.get_mut(loader).strong_hidden.push(id);
        }
        self.trace_definition(id);
        self.announce(id)?;
        Ok(id)
    }

    fn derive(&mut self, definition: Definition) -> Result<Arc<linker::Class>> {
        let name = definition.hidden_name.clone().unwrap_or_else(|| definition.def.name().into());
        let (loader, superclass) = (definition.loader, definition.def.super_name().map(Into::into));
        self.deriving(loader, name, superclass, |t| t.linking(|t| linker::derive(t, definition)))
    }

    /// Enters a new class in its loader's table. Where threads may race to define it, the first one's stands.
    fn claim_name(&mut self, id: ClassId) -> Result<ClassId> {
        let linked = self.class(id).linked().clone();
        let winner = self.record_load(linked.loader, id)?;
        if winner == id || linked.is_dex() || linked.loader == LoaderId::BOOT {
            return Ok(winner);
        }
        let existing = self.class(winner).linked().clone();
        Err(self.throw_link_error(&LinkError::DuplicateDefinition { loader: linked.loader, existing }, None))
    }

    /// Drops a class that nothing has seen. If it has a mirror, the collector takes the two together.
    fn abandon(&mut self, id: ClassId) {
        if self.classes.get(id).is_none_or(|class| class.mirror.get().is_none()) {
            self.classes.remove(id);
        }
    }

    /// The class of arrays of `component`.
    #[inline]
    pub fn array_class(&mut self, component: ClassId) -> Result<ClassId> {
        match self.class(component).array.get() {
            Some(array) => Ok(array),
            None => self.define_array_class(component),
        }
    }

    fn define_array_class(&mut self, component: ClassId) -> Result<ClassId> {
        let class = self.class(component);
        if class.kind() == Kind::Void || class.name().bytes().take_while(|&it| it == b'[').count() == MAX_DIMENSIONS {
            return Err(self.throw_with("java/lang/IllegalArgumentException", None, None));
        }
        // The mirror comes first, since allocating may fail, or let another thread make the class.
        let mirror = self.allocate(self.well_known.class, super::layout::STATICS_BASE as usize)?;
        if let Some(array) = self.class(component).array.get() {
            return Ok(array);
        }
        let id = self.classes.reserve();
        let linked = self.derive_array(id, component);
        self.insert_class(linked);
        self.attach_mirror(id, mirror);
        self.announce(id)?;
        Ok(id)
    }

    /// Does nothing until `java.lang.Class` itself is there.
    pub(super) fn create_mirror(&mut self, id: ClassId) -> Result<()> {
        if self.well_known.has_mirrors() {
            let mirror = self.allocate(self.well_known.class, self.class(id).layout.mirror_size as usize)?;
            self.attach_mirror(id, mirror);
        }
        Ok(())
    }

    fn attach_mirror(&mut self, id: ClassId, mirror: Obj) {
        let (class, offsets) = (self.class(id).clone(), self.well_known.offsets);
        class.mirror.set(Some(mirror));
        self.heap.write(mirror, offsets.mirrored_class, id.0 as i32);
        let loader = self.loader_object(class.loader());
        self.heap.write(mirror, offsets.mirror_loader, loader);
        if let Some((offset, component)) = offsets.mirror_component.zip(class.component_id()) {
            let component = self.mirror(component);
            self.heap.write(mirror, offset, component);
        }
    }

    /// The core classes are announced together, once they are all there.
    fn announce(&mut self, id: ClassId) -> Result<()> {
        if self.well_known.is_complete() { self.runtime().class_created(self, id) } else { Ok(()) }
    }
}
