//! A graph that describes the loaders of a running VM. What the VM has loaded stands, whatever the paths say now.

use std::sync::Arc;

use clinit_linker::{Class, Definition, LoaderId, Lookup};

use super::Probe;
use crate::{Catalog, CopyId, Delegation, LoaderGraph, limits};

pub(crate) struct RunningVm<'a> {
    /// The VM's own id for each loader of the graph, in order.
    pub loaders: &'a [LoaderId],
    /// The class that one of the VM's loaders has given for a name.
    pub loaded_class: &'a dyn Fn(LoaderId, &str) -> Option<Arc<Class>>,
}

impl RunningVm<'_> {
    /// A loader outside the graph gets an id that no other has.
    fn id_in_graph(&self, loader: LoaderId) -> LoaderId {
        match self.loaders.iter().position(|&known| known == loader) {
            Some(position) => Delegation::id_at(position),
            None if loader == LoaderId::BOOT => loader,
            None => LoaderId(u32::MAX - loader.0),
        }
    }
}

impl<C: Catalog> LoaderGraph<C> {
    /// A probe for the dex verifier, which needs no large stack.
    pub(crate) fn probe_beside<'g>(&'g self, vm: Option<&'g RunningVm<'g>>) -> Probe<'g, C> {
        Probe { longest_chain: limits::VERIFIER_SUPERTYPE_CHAIN, running: vm, ..self.probe(self.newest_level()) }
    }
}

impl<C: Catalog> Probe<'_, C> {
    /// JVMS §5.3.2: a loader that has given a class for a name is never asked for that name again.
    pub(super) fn already_loaded(&mut self, loader: LoaderId, name: &str) -> Option<Arc<Class>> {
        let vm = self.running?;
        let loader = *vm.loaders.get(Delegation::position_of(loader)?)?;
        let loaded = (vm.loaded_class)(loader, name).filter(|class| class.is_dex())?;
        Some(self.stand_in_for(vm, &loaded))
    }

    /// The class of this world that has the definition and the supertypes of one of the VM's. There always is one.
    pub(crate) fn stand_in_for(&mut self, vm: &RunningVm, running: &Arc<Class>) -> Arc<Class> {
        let address = Arc::as_ptr(running) as usize;
        if let Some((_, stand_in)) = self.world.shared().stand_ins.get(&address) {
            return stand_in.clone();
        }
        let superclass = running.superclass().map(|superclass| self.stand_in_for(vm, superclass));
        let interfaces: Vec<_> =
            running.interfaces().iter().map(|interface| self.stand_in_for(vm, interface)).collect();
        let loader = vm.id_in_graph(running.loader);

        // The graph's own class serves if it is the same, so that the classes derived from it are subtypes of this one.
        let is_same =
            |class: &Arc<Class>| class.superclass() == superclass.as_ref() && class.interfaces() == interfaces;
        let stand_in = self.predicted(loader, running).filter(is_same).unwrap_or_else(|| {
            let def = running.def().expect("only a defined class is loaded by name or extended").clone();
            let location = running.location.clone();
            self.world.add(|id| Class::assemble(Definition::new(id, loader, location, def), superclass, interfaces))
        });
        self.world.update(|shared| shared.stand_ins.insert(address, (running.clone(), stand_in.clone())));
        stand_in
    }

    /// The class that this world makes of the same definition, if it has that.
    fn predicted(&mut self, loader: LoaderId, running: &Class) -> Option<Arc<Class>> {
        if loader == LoaderId::BOOT || !running.is_dex() {
            let Lookup::Found(class) = self.platform_class(running.name()).lookup else { return None };
            return Some(class).filter(|class| class.is_dex() == running.is_dex());
        }
        let (graph, file) = (self.graph, running.def()?.dex()?);
        let is_origin = |&copy: &CopyId| {
            let element = graph.element(copy);
            element.loader == loader && element.dex.as_ref().is_some_and(|dex| Arc::ptr_eq(&dex.file, file))
        };
        let copy = graph.catalog.copies_of(running.name()).into_iter().find(is_origin)?;
        self.class_of(copy)
    }
}
