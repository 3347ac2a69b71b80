//! A class apart from its code: whether it loads, what it overrides, and which inherited methods it lacks.

use std::sync::Arc;

use clinit_classfile::CpIndex;
use clinit_linker::{Class, Host, LinkError, Lookup, Method, ResolvedMethod, select};
use clinit_model::{AccessFlags, ClassDef, MethodRef};

use super::subclasses::Subclasses;
use super::{Place, Site};
use crate::code::{Reference, for_each_reference};
use crate::link::{Fault, Probe};
use crate::program::{CopyId, Program, loader_id};
use crate::reach::{Aspect, Edge, EdgeKind, Node, Nodes};
use crate::{Levels, Severity};

#[derive(Default)]
pub(super) struct Declared {
    pub loads: Levels,
    pub edges: Vec<(Node, Edge)>,
    pub sites: Vec<Site>,
    /// The name and descriptor of each method that an instance cannot run.
    pub gaps: Vec<(Box<str>, Box<str>, Levels)>,
}

enum Fate {
    Loads,
    Fails(Arc<Fault>),
    /// Another copy wins, or the platform's.
    Hidden,
}

struct Checker<'a> {
    program: &'a Program,
    nodes: &'a Nodes,
    subclasses: &'a Subclasses,
    copy: CopyId,
    out: Declared,
}

pub(super) fn check(program: &Program, nodes: &Nodes, subclasses: &Subclasses, copy: CopyId) -> Declared {
    let mut checker = Checker { program, nodes, subclasses, copy, out: Declared::default() };
    for (fate, levels) in program.across(program.levels, |probe| fate(probe, copy)) {
        match fate {
            Fate::Loads => checker.out.loads |= levels,
            Fate::Fails(fault) => checker.report(fault, checker.own(Aspect::Linked), levels),
            Fate::Hidden => {}
        }
    }
    checker.add_life_cycle();
    if let Some(level) = checker.out.loads.highest() {
        let mut probe = program.probe(level);
        let class = probe.class_of(copy).expect("it loads at this level");
        let doubt = probe.doubt_about(&class);
        checker.add_overrides(&probe, &class, doubt.is_some());
        match doubt {
            Some(doubt) => checker.report(doubt, checker.own(Aspect::Linked), checker.out.loads),
            // D8 adds empty stand-ins for the classes that a level lacks.
            None if class.access().is_synthetic() && program.copy(copy).is_contested => {}
            None if !class.is_interface() && !class.access().is_abstract() => checker.select_inherited_methods(),
            None => {}
        }
    }
    checker.out
}

fn fate(probe: &mut Probe, copy: CopyId) -> Fate {
    let (program, loader) = (probe.program, probe.program.source(copy).loader);
    let name = &program.copy(copy).name;
    match probe.find_class(loader_id(loader), name) {
        Lookup::Found(class) if program.copy_of(&class) == Some(copy) => Fate::Loads,
        Lookup::Missing(_) | Lookup::Failed(_)
            if program.candidates(loader, name).into_iter().find(|&it| probe.can_read(it)) == Some(copy) =>
        {
            probe.define(copy).map_or_else(Fate::Fails, |_| Fate::Hidden)
        }
        _ => Fate::Hidden,
    }
}

impl Checker<'_> {
    fn own(&self, aspect: Aspect) -> Node {
        self.nodes.class(self.copy, aspect)
    }

    fn imply(&mut self, from: Node, to: Node) {
        self.out.edges.push((from, Edge::implied(to)));
    }

    fn report(&mut self, fault: Arc<Fault>, node: Node, levels: Levels) {
        self.out.sites.push(Site::new(fault, Place::Class(self.copy), Some(node), levels));
    }

    /// Supertypes are found by name, so that these edges are there for a class that fails to load as well.
    fn add_life_cycle(&mut self) {
        use Aspect::*;
        let (program, nodes) = (self.program, self.nodes);
        for (from, to) in [(Initialized, Linked), (Reflected, Initialized), (Reflected, Instantiated)] {
            self.imply(self.own(from), self.own(to));
        }
        let Some(def) = program.def(self.copy) else { return };
        let loader = program.source(self.copy).loader;
        for supertype in def.super_name().into_iter().chain(def.interface_names()) {
            let Some(above) = program.first_copy(loader, supertype) else { continue };
            self.imply(self.own(Linked), nodes.class(above, Linked));
            self.imply(self.own(Instantiated), nodes.class(above, Instantiated));
            if program.def(above).is_some_and(|above| !above.is_interface()) {
                self.imply(self.own(Initialized), nodes.class(above, Initialized));
            }
        }
        for method in def.methods() {
            let body = nodes.body(self.copy, method.index());
            match method.name() {
                "<clinit>" => self.imply(self.own(Initialized), body),
                "<init>" if !method.access().is_synthetic() => self.imply(self.own(Reflected), body),
                _ if self.can_be_selected(method) => self.imply(nodes.dispatch(body), body),
                _ => {}
            }
        }
    }

    /// A class with an unknown supertype may be called on any method.
    fn add_overrides(&mut self, probe: &Probe, class: &Arc<Class>, has_unknown_supertype: bool) {
        for interface in class.interfaces_to_initialize().iter().filter_map(|it| self.program.copy_of(it)) {
            self.imply(self.own(Aspect::Initialized), self.nodes.class(interface, Aspect::Initialized));
        }
        let supertypes: Vec<_> = class.lineage().skip(1).chain(class.all_interfaces()).collect();
        let supertypes: Vec<_> = supertypes.into_iter().map(|it| (it, probe.history(it).map(|it| it.0))).collect();
        for method in class.def().into_iter().flat_map(ClassDef::methods) {
            let (name, descriptor) = (method.name(), method.descriptor());
            if method.access().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) || name.starts_with('<') {
                continue;
            }
            let body = self.nodes.body(self.copy, method.index());
            let mut called_back = if has_unknown_supertype { Levels::ALL } else { Levels::NONE };
            for &(supertype, history) in &supertypes {
                let declared = || supertype.def()?.find_method(name, descriptor).filter(|it| !it.access().is_private());
                match (self.program.copy_of(supertype), history) {
                    (Some(owner), _) => {
                        let Some(overridden) = declared() else { continue };
                        let from = self.nodes.dispatch(self.nodes.body(owner, overridden.index()));
                        self.imply(from, self.nodes.dispatch(body));
                    }
                    (None, Some(api)) => {
                        let levels = api.rows(name, descriptor).map(|row| row.levels).collect();
                        if levels != Levels::NONE && !self.call_back_once_registered(supertype, body, levels) {
                            called_back |= levels;
                        }
                    }
                    (None, None) if declared().is_some() => called_back = Levels::ALL,
                    (None, None) => {}
                }
            }
            if !called_back.is_empty() && self.can_be_selected(method) {
                self.call_back(body, called_back);
            }
        }
    }

    fn can_be_selected(&self, method: clinit_model::Method) -> bool {
        let access = method.access();
        !access.is_static() && (access.is_private() || !self.subclasses.all_override(self.program, self.copy, method))
    }

    /// A listener that registers itself with Android is not called before it does. Gives whether this is one.
    fn call_back_once_registered(&mut self, listener: &Class, body: Node, levels: Levels) -> bool {
        let is_listener = listener.is_interface() && listener.name().starts_with("android/");
        let Some(def) = self.program.def(self.copy).filter(|def| is_listener && !def.access().is_public()) else {
            return false;
        };
        let parameter = listener.descriptor();
        let registers = |call: MethodRef| {
            call.class.starts_with("android/") && call.name.starts_with("add") && call.descriptor.contains(&parameter)
        };
        let first_edge = self.out.edges.len();
        for method in def
            .methods()
            .filter(|it| listener.def().is_some_and(|def| def.find_method(it.name(), it.descriptor()).is_none()))
        {
            for_each_reference(method, |_, reference| {
                if matches!(reference, Reference::Method(index, _) if def.method_ref(index).is_some_and(registers)) {
                    let from = self.nodes.body(self.copy, method.index());
                    self.out.edges.push((from, Edge::unplaced(body, levels, EdgeKind::Deferred)));
                }
            });
        }
        self.out.edges.len() > first_edge
    }

    fn call_back(&mut self, body: Node, levels: Levels) {
        self.out.edges.push((self.own(Aspect::Instantiated), Edge::unplaced(body, levels, EdgeKind::Deferred)));
    }

    fn select_inherited_methods(&mut self) {
        let (program, copy) = (self.program, self.copy);
        for (selections, levels) in program.across(self.out.loads, |probe| notable_selections(probe, copy)) {
            for (declared, selected) in selections {
                let body_of = |it: &Method| Some(self.nodes.body(program.copy_of(&it.class)?, it.index));
                let call = body_of(&declared).map(|body| self.nodes.dispatch(body));
                match (selected.map(|selected| body_of(&selected)), call) {
                    (Ok(Some(body)), Some(call)) => self.imply(call, body),
                    (Ok(Some(body)), None) => self.call_back(body, levels),
                    (Ok(None), _) => {}
                    (Err(fault), _) => self.add_gap(&declared, fault, call, levels),
                }
            }
        }
    }

    /// Whether the platform ever calls a method of its own is not known, so such a gap alone is a hazard.
    fn add_gap(&mut self, method: &Method, fault: Arc<Fault>, call: Option<Node>, levels: Levels) {
        let instances = self.own(Aspect::Instantiated);
        let most = if call.is_some() { Severity::Error } else { Severity::Warning };
        let ceiling = gap_ceiling(self.program, self.copy, &method.class).min(most);
        let site = Site::new(fault, Place::Class(self.copy), call.or(Some(instances)), levels);
        self.out.sites.push(Site { receiver: Some(instances), ceiling, ..site });
        self.out.gaps.push((method.name().into(), method.descriptor().into(), levels));
    }
}

/// R8 drops a method once it has proved that no call selects it, which it can for the code that it has seen.
pub(super) fn gap_ceiling(program: &Program, receiver: CopyId, declaring: &Class) -> Severity {
    let saw_both = program.copy_of(declaring).is_none_or(|declaring| program.are_built_together(receiver, declaring));
    if saw_both && program.def(receiver).is_some_and(is_shrunk) { Severity::Note } else { Severity::Error }
}

/// R8 leaves a marker in each file that it writes.
fn is_shrunk(def: &ClassDef) -> bool {
    const MARKER: &[u8] = b"~~R8{";
    let has_marker = |text: Option<&[u8]>| text.is_some_and(|text| text.starts_with(MARKER));
    def.class_file().is_some_and(|file| has_marker(file.pool().utf8_bytes(CpIndex(1))))
        || def.dex().is_some_and(|dex| has_marker(dex.first_string_from(MARKER)))
}

type Selection = (Method, Result<Method, Arc<Fault>>);

/// Selects each method that a concrete class must have. Gives those that fail, and those that are implemented by a
/// superclass which does not itself override them.
fn notable_selections(probe: &mut Probe, copy: CopyId) -> Vec<Selection> {
    let program = probe.program;
    let Some(class) = probe.class_of(copy) else { return Vec::new() };
    // A concrete class of the platform has all that it needs, though perhaps outside the API.
    let complete = class.lineage().find(|it| program.copy_of(it).is_none() && !it.access().is_abstract());
    let supertypes = class.lineage().chain(class.all_interfaces());
    let mut selections = Vec::new();
    for supertype in supertypes.filter(|it| complete.is_none_or(|base| !base.is_subtype_of(it))) {
        let is_input = program.copy_of(supertype).is_some();
        if let Some((api, header)) = probe.history(supertype) {
            probe.holds &= header.levels;
            let abstracts = api.members.iter().filter(|row| AccessFlags::from(row.access).is_abstract());
            abstracts.for_each(|row| probe.depends_on(row.levels));
        }
        // Two defaults can conflict, but not two of the platform's.
        let is_in_question = |access: AccessFlags| access.is_abstract() || is_input && supertype.is_interface();
        for method in supertype.def().into_iter().flat_map(ClassDef::methods).filter(|it| is_in_question(it.access())) {
            let declared = Method { class: supertype.clone(), index: method.index() };
            if !declared.is_virtual() {
                continue;
            }
            let selected = select(probe, &class, &ResolvedMethod::of(declared.clone()));
            if !selected.as_ref().is_ok_and(|it| program.copy_of(&it.class).is_some()) {
                probe.depends_on_member(&class, method.name(), method.descriptor());
            }
            match selected {
                Ok(selected) if selected.class.is_subtype_of(supertype) => {}
                Ok(selected) => selections.push((declared, Ok(selected))),
                Err(error) if is_platforms_own(program, &class, &declared, &error) => {}
                Err(error) => selections.push((declared, Err(probe.fault(error.into(), class.loader)))),
            }
        }
    }
    selections
}

/// The table leaves out bridges, and methods outside the API, so an abstract class of Android's may well implement a
/// method of its interfaces that it does not declare again.
fn is_platforms_own(program: &Program, class: &Arc<Class>, declared: &Method, error: &LinkError) -> bool {
    let base = class.lineage().find(|it| program.copy_of(it).is_none());
    program.is_android()
        && matches!(error, LinkError::AbstractMethod { selected: None, .. } | LinkError::NoDefault { .. })
        && declared.descriptor().contains("Ljava/lang/Object;")
        && base.is_some_and(|base| {
            base.is_subtype_of(&declared.class)
                && base.def().is_some_and(|def| def.methods_named(declared.name()).next().is_some())
        })
}
