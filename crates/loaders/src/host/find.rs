//! Searching the graph for a class: the platform, and then the copies on the paths.

use std::sync::Arc;

use clinit_linker::{Class, Definition, Device, LoaderId, Lookup, PlatformView};
use clinit_model::AccessFlags;
use clinit_platform::{APP_LOADER, FoundModule, Levels, PlatformClass, Provision};
use smallvec::SmallVec;

use super::Probe;
use crate::worlds::Answer;
use crate::{Catalog, CopyId, Fault, LoaderGraph, Places, class_symbol, search};

/// At the levels that lack it, D8 gives records a superclass of its own.
const RECORD: &str = "java/lang/Record";

/// One search of the graph.
struct Search<'a, 'g, C> {
    probe: &'a mut Probe<'g, C>,
    name: &'a str,
    /// On all the paths.
    copies: SmallVec<[CopyId; 2]>,
    /// Why the platform may have the class. It counts only if no path has a copy.
    platform_doubt: Option<Arc<Fault>>,
}

impl<C: Catalog> Places for Search<'_, '_, C> {
    type Copy = CopyId;
    type Error = Arc<Fault>;

    fn platform(&self) -> &impl PlatformView {
        self.probe
    }

    fn ask_platform(&mut self) -> Lookup<Arc<Fault>> {
        if self.copies.first().is_some_and(|&copy| !self.probe.graph.is_contested(copy)) {
            return Lookup::Missing(None);
        }
        let mut answer = match self.probe.graph.library().screen(self.name) {
            Some(provision) => self.probe.answer_from(self.name, provision, Levels::ALL),
            None => self.probe.platform_class(self.name),
        };
        if !self.copies.is_empty() {
            // Where the platform lacks the class, a copy takes its place, which may extend anything.
            answer.same_lineage &= answer.holds;
        }
        if matches!(answer.lookup, Lookup::Unknown) {
            self.platform_doubt = answer.doubt.take();
        }
        self.probe.rely_on(answer)
    }

    fn copies_on_path_of(&mut self, loader: LoaderId) -> SmallVec<[CopyId; 2]> {
        let is_on_path = |&copy: &CopyId| self.probe.graph.loader_of(copy) == loader && self.probe.can_read(copy);
        self.copies.iter().copied().filter(is_on_path).collect()
    }

    fn define(&mut self, copy: CopyId) -> Lookup<Arc<Fault>> {
        let answer = self.probe.derived(copy);
        self.probe.rely_on(answer)
    }
}

impl<C: Catalog> Probe<'_, C> {
    pub(super) fn search(&mut self, loader: LoaderId, name: &str) -> Lookup<Arc<Fault>> {
        let graph = self.graph;
        let mut places = Search { probe: self, name, copies: graph.catalog.copies_of(name), platform_doubt: None };
        let doubt = match search(&graph.delegation, loader, name, &mut places) {
            Lookup::Unknown => places.platform_doubt,
            // The platform has the class, though its members are unknown.
            Lookup::Failed(fault) if fault.is_unjudged() => Some(fault),
            Lookup::Missing(None) => match self.supplier(loader, name) {
                Some(reason) => Some(Fault::unjudged(class_symbol(name), reason)),
                None => return Lookup::Missing(None),
            },
            settled => return settled,
        };
        self.doubt = doubt.or(self.doubt.take());
        Lookup::Unknown
    }

    /// The copies that `loader` comes to at this level, in order, if the platform does not answer first.
    pub fn candidates(&self, loader: LoaderId, name: &str) -> SmallVec<[CopyId; 2]> {
        let graph = self.graph;
        let copies = graph.catalog.copies_of(name);
        let mut candidates = SmallVec::new();
        for path_owner in graph.delegation.order(self, loader, name) {
            candidates.extend(copies.iter().copied().filter(|&copy| graph.loader_of(copy) == path_owner));
        }
        candidates
    }

    /// Whether the copy's loader would come to it, were there no other.
    pub fn can_read(&self, copy: CopyId) -> bool {
        let (graph, element) = (self.graph, self.graph.element(copy));
        self.is_among(element.levels) && self.world.copies.contains(&copy.0) && !is_barred_by_module(graph, copy)
    }

    /// Why a class that nothing here has may still be there at run time.
    fn supplier(&self, loader: LoaderId, name: &str) -> Option<String> {
        let delegation = &self.graph.delegation;
        let order = delegation.order_at_any_level(loader, name);
        let mut supplied = order.iter().flat_map(|&loader| &delegation[loader].supplied);
        supplied.find(|supplied| supplied.has(name)).map(|supplied| supplied.reason.clone())
    }

    /// The platform's class of this name, whether or not an app may see it.
    pub(super) fn platform_class(&mut self, name: &str) -> Answer {
        if let Some(answer) = self.world.shared().of_platform.get(name) {
            return answer.clone();
        }
        let library = self.graph.library();
        let (mut provision, holds) = library.find(name, self.level);
        if name == RECORD && matches!(provision, Provision::Absent) && self.is_yet_to_be_converted() {
            provision = library.find(name, Device::NEWEST_API).0;
        }
        let answer = self.answer_from(name, provision, holds);
        self.world.update(|shared| shared.of_platform.remember(name, answer))
    }

    fn is_yet_to_be_converted(&self) -> bool {
        self.is_android() && self.graph.elements().iter().any(|element| element.dex.is_none())
    }

    fn answer_from(&mut self, name: &str, provision: Provision, holds: Levels) -> Answer {
        let unjudged = |reason| Fault::unjudged(class_symbol(name), reason);
        let doubtful = |reason| Answer { doubt: Some(unjudged(reason)), ..Answer::new(Lookup::Unknown, holds) };
        match provision {
            Provision::Absent => Answer::new(Lookup::Missing(None), holds),
            Provision::Opaque(reason) => Answer::new(Lookup::Failed(unjudged(reason)), holds),
            Provision::Doubtful(reason) => doubtful(reason),
            Provision::Class(class) => self
                .assemble_platform_class(*class, holds)
                .unwrap_or_else(|| doubtful("the platform lacks one of its supertypes")),
        }
    }

    /// The platform agrees with itself, so its classes need none of the checks of deriving.
    fn assemble_platform_class(&mut self, class: PlatformClass, holds: Levels) -> Option<Answer> {
        let PlatformClass { def, loader, location } = class;
        // The chain is bounded all the same, since the platform may be the user's own jar.
        if self.deriving.len() > 2 * self.longest_chain {
            return None;
        }
        self.deriving.push(CopyId(u32::MAX));
        let supertypes = self.platform_supertypes(def.super_name(), def.interface_names());
        self.deriving.pop();
        let (superclass, interfaces, inherited_lineage) = supertypes?;

        let moved = self.graph.library().history(def.name()).map_or(Levels::NONE, |api| {
            api.levels_where(|other| {
                other.superclass != def.super_name()
                    || AccessFlags::from(other.access).is_interface() != def.is_interface()
            })
        });
        let class =
            self.world.add(|id| Class::assemble(Definition::new(id, loader, location, def), superclass, interfaces));
        Some(Answer { same_lineage: inherited_lineage - moved, ..Answer::new(Lookup::Found(class), holds) })
    }

    /// Also gives the levels at which the superclass has the same lineage.
    fn platform_supertypes<'n>(
        &mut self,
        super_name: Option<&'n str>,
        interface_names: impl Iterator<Item = &'n str>,
    ) -> Option<Supertypes> {
        let mut find = |name| match self.platform_class(name) {
            Answer { lookup: Lookup::Found(class), same_lineage, .. } => Some((class, same_lineage)),
            _ => None,
        };
        let (superclass, same_lineage) = match super_name {
            Some(name) => find(name).map(|(class, same_lineage)| (Some(class), same_lineage))?,
            None => (None, Levels::ALL),
        };
        let interfaces = interface_names.map(|name| Some(find(name)?.0)).collect::<Option<_>>()?;
        Some((superclass, interfaces, same_lineage))
    }
}

/// For a class in a package of a named module, the application loader looks only in that module.
fn is_barred_by_module<C: Catalog>(graph: &LoaderGraph<C>, copy: CopyId) -> bool {
    let element = graph.element(copy);
    // Modules come first on the path, so without one there, only the JDK's can have the package.
    let may_be_barred = graph.is_contested(copy) || graph.elements()[0].module.is_some();
    let Some(layer) = graph.library().layer().filter(|_| may_be_barred && element.loader == APP_LOADER) else {
        return false;
    };
    layer.module_for(graph.name(copy)).map(FoundModule::name) != element.module.as_deref()
}

type Supertypes = (Option<Arc<Class>>, Vec<Arc<Class>>, Levels);
