//! A class apart from its code: whether it loads, what it overrides, and which inherited methods it lacks.

use std::sync::Arc;

use clinit_linker::{Class, Host, Lookup, Method};
use clinit_loaders::{Budget, CopyId, Fault, LoaderGraph, Probe};
use clinit_model::{self as model, AccessFlags, ClassDef, MethodRef};
use clinit_platform::Levels;

use super::selection::{self, Selection};
use super::subclasses::Subclasses;
use super::{Aspect, Edge, EdgeKind, Node, Nodes, Overrun, Place, Site};
use crate::code::{Reference, for_each_reference};
use crate::{Severity, limits};

#[derive(Default)]
pub(super) struct Declared {
    /// The levels at which the class's loader gives this copy.
    pub loads: Levels,
    pub edges: Vec<(Node, Edge)>,
    pub sites: Vec<Site>,
    /// The name and descriptor of each method that an instance cannot run.
    pub unimplemented: Vec<(Box<str>, Box<str>, Levels)>,
}

/// What becomes of a copy when its loader is asked for its name.
enum Fate {
    Loads,
    Fails(Arc<Fault>),
    /// Another copy wins, or the platform's.
    Hidden,
}

struct DeclarationCheck<'a> {
    loaders: &'a LoaderGraph,
    nodes: &'a Nodes,
    subclasses: &'a Subclasses,
    steps: &'a Budget,
    copy: CopyId,
    found: Declared,
}

pub(super) fn check(
    loaders: &LoaderGraph,
    nodes: &Nodes,
    subclasses: &Subclasses,
    steps: &Budget,
    copy: CopyId,
) -> Declared {
    if Overrun::of_either(loaders, steps).is_err() {
        return Declared::default();
    }
    let mut check = DeclarationCheck { loaders, nodes, subclasses, steps, copy, found: Declared::default() };
    check.load();
    check.add_life_cycle();
    let Some(level) = check.found.loads.highest() else { return check.found };
    let mut probe = loaders.probe(level);
    let class = probe.class_of(copy).expect("it loads at this level");
    if !steps.spend(copy, steps_for_overrides(&class)) {
        return check.found;
    }
    let unknown_supertype = probe.doubt_about(&class);
    check.add_overrides(&probe, &class, unknown_supertype.is_some());
    match unknown_supertype {
        Some(doubt) => check.report(doubt, check.found.loads),
        // D8 adds empty stand-ins for the classes that a level lacks.
        None if class.access().is_synthetic() && loaders.is_contested(copy) => {}
        None if !class.is_interface() && !class.access().is_abstract() => check.select_inherited_methods(),
        None => {}
    }
    check.found.edges.shrink_to_fit();
    check.found
}

/// Each supertype's methods are gone through once, and searched once for each method of the class.
fn steps_for_overrides(class: &Arc<Class>) -> usize {
    let method_count = |class: &Class| class.def().map_or(0, |def| def.methods().len());
    let supertypes = class.lineage().skip(1).chain(class.all_interfaces());
    supertypes.map(|supertype| method_count(supertype) + method_count(class) * limits::LOOKUP_STEPS).sum()
}

fn fate(probe: &mut Probe, copy: CopyId) -> Fate {
    let (loader, name) = (probe.graph.loader_of(copy), probe.graph.name(copy));
    match probe.find_class(loader, name) {
        Lookup::Found(class) if probe.graph.copy_of(&class) == Some(copy) => Fate::Loads,
        lookup @ (Lookup::Missing(_) | Lookup::Failed(_)) => {
            let Err(fault) = probe.define(copy) else { return Fate::Hidden };
            let first_tried = probe.candidates(loader, name).into_iter().find(|&other| probe.can_read(other));
            // On Android the search goes on past a copy whose supertype is missing, and may end at this one.
            let ends_search = matches!(&lookup, Lookup::Failed(thrown) if Arc::ptr_eq(thrown, &fault));
            if first_tried == Some(copy) || ends_search { Fate::Fails(fault) } else { Fate::Hidden }
        }
        Lookup::Found(_) | Lookup::Unknown => Fate::Hidden,
    }
}

impl DeclarationCheck<'_> {
    fn own(&self, aspect: Aspect) -> Node {
        self.nodes.class(self.copy, aspect)
    }

    fn imply(&mut self, from: Node, to: Node) {
        self.found.edges.push((from, Edge::implied(to)));
    }

    /// Reports what is thrown as the class is loaded.
    fn report(&mut self, fault: Arc<Fault>, levels: Levels) {
        self.found.sites.push(Site::new(fault, Place::Class(self.copy), Some(self.own(Aspect::Linked)), levels));
    }

    fn load(&mut self) {
        let (loaders, copy) = (self.loaders, self.copy);
        for (fate, levels) in loaders.across(loaders.levels(), |probe| fate(probe, copy)) {
            match fate {
                Fate::Loads => self.found.loads |= levels,
                Fate::Fails(fault) => self.report(fault, levels),
                Fate::Hidden => {}
            }
        }
    }

    /// The edges that follow from JVMS §5.5: linking comes before initialisation, and a supertype before its subtypes.
    ///
    /// Supertypes are found by name, so that these edges are there for a class that fails to load as well.
    fn add_life_cycle(&mut self) {
        use Aspect::*;
        let (loaders, nodes) = (self.loaders, self.nodes);
        for (from, to) in [(Initialized, Linked), (Reflected, Initialized), (Reflected, Instantiated)] {
            self.imply(self.own(from), self.own(to));
        }
        let Some(def) = loaders.def(self.copy) else { return };
        for name in def.super_name().into_iter().chain(def.interface_names()) {
            let Some(supertype) = self.supertype_named(name) else { continue };
            self.imply(self.own(Linked), nodes.class(supertype, Linked));
            self.imply(self.own(Instantiated), nodes.class(supertype, Instantiated));
            if loaders.def(supertype).is_some_and(|def| !def.is_interface()) {
                self.imply(self.own(Initialized), nodes.class(supertype, Initialized));
            }
        }
        for method in def.methods() {
            let body = nodes.body(self.copy, method.index());
            match method.name() {
                "<clinit>" => self.imply(self.own(Initialized), body),
                "<init>" if may_be_called_by_name(method) => self.imply(self.own(Reflected), body),
                _ if self.can_be_selected(method) => self.imply(nodes.dispatch(body), body),
                _ => {}
            }
        }
    }

    /// The copy that the loader gives, which is not the first if that one fails to load. If none loads, the first.
    fn supertype_named(&self, name: &str) -> Option<CopyId> {
        let loaders = self.loaders;
        let given = || {
            let mut probe = loaders.probe(self.found.loads.highest().unwrap_or(loaders.newest_level()));
            match probe.find_class(loaders.loader_of(self.copy), name) {
                Lookup::Found(class) => loaders.copy_of(&class),
                _ => None,
            }
        };
        (loaders.copies_of(name).len() > 1).then(given).flatten().or_else(|| loaders.first_copy_for(self.copy, name))
    }

    /// A call of a method may run any that overrides it, and the platform may call back any that overrides its own.
    fn add_overrides(&mut self, probe: &Probe, class: &Arc<Class>, has_unknown_supertype: bool) {
        let loaders = self.loaders;
        for interface in class.interfaces_to_initialize().iter().filter_map(|interface| loaders.copy_of(interface)) {
            self.imply(self.own(Aspect::Initialized), self.nodes.class(interface, Aspect::Initialized));
        }
        let supertypes = class.lineage().skip(1).chain(class.all_interfaces());
        let supertypes: Vec<_> = supertypes.map(|supertype| (supertype, probe.history(supertype))).collect();
        for method in class.def().into_iter().flat_map(ClassDef::methods).filter(|&method| can_override(method)) {
            let (name, descriptor) = (method.name(), method.descriptor());
            let body = self.nodes.body(self.copy, method.index());
            // An unknown supertype may declare anything.
            let mut called_back = if has_unknown_supertype { Levels::ALL } else { Levels::NONE };
            for &(supertype, history) in &supertypes {
                let overridden = || {
                    supertype.def()?.find_method(name, descriptor).filter(|inherited| !inherited.access().is_private())
                };
                match (loaders.copy_of(supertype), history) {
                    (Some(owner), _) => {
                        let Some(overridden) = overridden() else { continue };
                        let call = self.nodes.dispatch(self.nodes.body(owner, overridden.index()));
                        self.imply(call, self.nodes.dispatch(body));
                    }
                    (None, Some(api)) => {
                        let levels: Levels = api.rows(name, descriptor).map(|row| row.levels).collect();
                        if !levels.is_empty() && !self.call_back_once_registered(supertype, body, levels) {
                            called_back |= levels;
                        }
                    }
                    (None, None) if overridden().is_some() => called_back = Levels::ALL,
                    (None, None) => {}
                }
            }
            if !called_back.is_empty() && self.can_be_selected(method) {
                self.call_back(body, called_back);
            }
        }
    }

    fn can_be_selected(&self, method: model::Method) -> bool {
        let access = method.access();
        !access.is_static() && (access.is_private() || !self.subclasses.all_override(self.loaders, self.copy, method))
    }

    /// A listener that registers itself with Android is not called before it does. Gives whether this is one.
    fn call_back_once_registered(&mut self, listener: &Class, callback: Node, levels: Levels) -> bool {
        let is_listener = listener.is_interface() && listener.name().starts_with("android/");
        let Some(def) = self.loaders.def(self.copy).filter(|def| is_listener && !def.access().is_public()) else {
            return false;
        };
        let parameter = listener.descriptor();
        let registers = |call: MethodRef| {
            call.class.starts_with("android/") && call.name.starts_with("add") && call.descriptor.contains(&parameter)
        };
        let is_callback = |method: &model::Method| {
            listener.def().is_some_and(|def| def.find_method(method.name(), method.descriptor()).is_some())
        };
        let edges_before = self.found.edges.len();
        for method in def.methods().filter(|method| !is_callback(method)) {
            for_each_reference(method, |_, reference| {
                if matches!(reference, Reference::Method(index, _) if def.method_ref(index).is_some_and(registers)) {
                    let from = self.nodes.body(self.copy, method.index());
                    self.found.edges.push((from, Edge::unplaced(callback, levels, EdgeKind::Deferred)));
                }
            });
        }
        self.found.edges.len() > edges_before
    }

    fn call_back(&mut self, body: Node, levels: Levels) {
        self.found.edges.push((self.own(Aspect::Instantiated), Edge::unplaced(body, levels, EdgeKind::Deferred)));
    }

    fn select_inherited_methods(&mut self) {
        let (loaders, nodes, steps, copy) = (self.loaders, self.nodes, self.steps, self.copy);
        let body_of = |method: &Method| Some(nodes.body(loaders.copy_of(&method.class)?, method.index));
        for (selections, levels) in loaders.across(self.found.loads, |probe| selection::notable(probe, steps, copy)) {
            for Selection { declared, selected } in selections {
                // There is no node for a call of one of the platform's methods.
                let call = body_of(&declared).map(|body| nodes.dispatch(body));
                match (selected.map(|selected| body_of(&selected)), call) {
                    (Ok(Some(body)), Some(call)) => self.imply(call, body),
                    (Ok(Some(body)), None) => self.call_back(body, levels),
                    (Ok(None), _) => {}
                    (Err(fault), _) => self.add_unimplemented(&declared, fault, call, levels),
                }
            }
        }
    }

    /// Whether the platform ever calls a method of its own is not known, so leaving one out is only a hazard.
    fn add_unimplemented(&mut self, method: &Method, fault: Arc<Fault>, call: Option<Node>, levels: Levels) {
        let instances = self.own(Aspect::Instantiated);
        let most = if call.is_some() { Severity::Error } else { Severity::Warning };
        let ceiling = selection::ceiling(self.loaders, self.copy, &method.class).min(most);
        let site = Site::new(fault, Place::Class(self.copy), call.or(Some(instances)), levels);
        self.found.sites.push(Site { receiver: Some(instances), ceiling, ..site });
        self.found.unimplemented.push((method.name().into(), method.descriptor().into(), levels));
    }
}

fn can_override(method: model::Method) -> bool {
    !method.access().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) && !method.name().starts_with('<')
}

/// Android's inflaters call the constructor that takes a context and attributes. Those that take more are for subclasses.
fn may_be_called_by_name(constructor: model::Method) -> bool {
    let further = constructor.descriptor().strip_prefix("(Landroid/content/Context;Landroid/util/AttributeSet;");
    !constructor.access().is_synthetic() && further.is_none_or(|further| further == ")V")
}
