//! Defining a class: deriving it from its definition (JVMS §5.3.5), and preparing it (§5.4.2).

use std::sync::Arc;

use clinit_linker::{self as linker, Definition, LinkError};
use clinit_model::ClassDef;

use crate::tables::{ID_FIELD, Layout};
use crate::{Class, ClassId, InjectedField, Kind, LoaderId, Result, Thread, Vm};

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
        let hidden_name = is_hidden.then(|| self.unique_hidden_name(name.as_deref().unwrap_or(def.name())));
        let nest_host = nest_host_id.map(|host| self.class(host).linked().clone());
        let id = self.class_ledger.reserve();
        let created = self.create(Definition { id, loader, location, def: def.into(), hidden_name, nest_host });
        if created != Ok(id) {
            // It failed, or another thread defined the class first.
            self.abandon(id);
            return created;
        }
        if let Some(host) = nest_host_id {
            // A hidden class does not name its host, so nothing else would keep that alive.
            self.class(id).retain(self.mirror(host));
        }
        if is_hidden && is_strong {
            self.loaders.get_mut(loader).strong_hidden.push(id);
        }
        self.guard_if_distrusted(id);
        self.trace_definition(id);
        self.announce(id)?;
        Ok(id)
    }

    /// The steps that can fail. Gives the class that now has the definition's name.
    fn create(&mut self, definition: Definition) -> Result<ClassId> {
        let (id, is_hidden) = (definition.id, definition.hidden_name.is_some());
        let derived = self.derive(definition)?;
        self.insert_class(derived);
        self.create_mirror(id)?;
        if is_hidden { Ok(id) } else { self.claim_name(id) }
    }

    /// JVMS §5.3.5, steps 3 and 4: the linker loads the supertypes, and checks that the class may have them.
    fn derive(&mut self, definition: Definition) -> Result<Arc<linker::Class>> {
        let name = definition.hidden_name.clone().unwrap_or_else(|| definition.def.name().into());
        let (loader, superclass) = (definition.loader, definition.def.super_name().map(Into::into));
        self.deriving(loader, name, superclass, |t| t.linking(|t| linker::derive(t, definition)))
    }

    /// JVMS §5.3.5, step 5: records the class in its defining loader.
    ///
    /// A loader that has the name already gets a `LinkageError`. But the boot loader and Android's let threads race to
    /// define a class, and then all of them get the first one's.
    fn claim_name(&mut self, id: ClassId) -> Result<ClassId> {
        let linked = self.class(id).linked().clone();
        let first = self.record_load(linked.loader, id)?;
        let allows_races = linked.is_dex() || linked.loader == LoaderId::BOOT;
        if first == id || allows_races {
            return Ok(first);
        }
        let existing = self.class(first).linked().clone();
        Err(self.throw_link_error(&LinkError::DuplicateDefinition { loader: linked.loader, existing }, None))
    }

    /// Gives up a class that no Java code has seen. One that has a mirror is left for the collector to unload.
    fn abandon(&mut self, id: ClassId) {
        let has_mirror = self.classes.get(id).is_some_and(|class| class.mirror.get().is_some());
        if !has_mirror {
            self.remove_class(id);
        }
    }
}

impl Vm {
    /// Prepares a derived class, by laying out its fields, and enters it in the table. It has no mirror yet.
    pub(crate) fn insert_class(&mut self, linked: Arc<linker::Class>) {
        let injected = self.injected_fields(&linked);
        let inherited = linked.superclass().map(|superclass| &self.class(superclass.id).layout);
        let layout = Layout::new(&linked, inherited, injected);
        if let Some(component) = linked.component() {
            self.class(component.id).set_array(linked.id);
        }
        self.enter_class(Class::new(linked, layout));
    }

    /// The fields that the VM and the runtime add to a boot class for their own use.
    fn injected_fields(&self, class: &linker::Class) -> Box<[InjectedField]> {
        let mut fields = Vec::new();
        if class.loader == LoaderId::BOOT {
            if matches!(class.name(), "java/lang/Class" | "java/lang/ClassLoader") {
                fields.push(InjectedField { name: ID_FIELD, kind: Kind::Int });
            }
            fields.extend(self.runtime.injected_fields(class.name()));
        }
        fields.into()
    }

    /// HotSpot ends a hidden class's name with the class's address. Ours ends with a count that looks like one.
    fn unique_hidden_name(&mut self, name: &str) -> Box<str> {
        self.class_ledger.hidden_count += 1;
        format!("{name}+0x{:016x}", self.class_ledger.hidden_count << 10).into()
    }
}
