//! Where execution may start: at the classes that a loader's inputs name, or for a library, anywhere that is open to
//! its users.

use clinit_linker::{Host, Lookup};
use clinit_model::descriptor::binary_name;
use rayon::prelude::*;

use super::annotations::{levels_of_class, levels_of_method};
use super::{Aspect, CallGraph, Edge, EdgeKind, Node};
use crate::input::{EntryPoint, Role, Standing};
use crate::link::Probe;
use crate::program::{CopyId, Program, loader_id};
use crate::scan::{Place, Site, class_not_found};
use crate::{Levels, Severity};

const ON_CLICK: &str = "(Landroid/view/View;)V";

pub(crate) struct Entries {
    pub actual: Vec<(Node, Levels)>,
    /// Where it would start if every loader were a library, and all that nothing calls were called. A use that is
    /// guarded even then needs no warning.
    pub conceivable: Vec<(Node, Levels)>,
    /// The faults in loading the classes that are named.
    pub sites: Vec<Site>,
}

impl Entries {
    /// Also completes `graph`, for the classes whose instances come from no code that it knows.
    pub fn find(program: &Program, graph: &mut CallGraph) -> Entries {
        let uses = Uses::of(graph);
        uses.assume_instances(graph);
        let mut finder =
            Finder { program, graph, uses, entries: Entries { actual: vec![], conceivable: vec![], sites: vec![] } };
        let is_library: Vec<_> = (0..program.contents.len()).map(|loader| finder.add_named(loader)).collect();
        let is_open = |&copy: &CopyId| match program.source(copy).standing {
            Standing::Patch | Standing::Own => is_library[program.source(copy).loader],
            Standing::Exposed => true,
            Standing::Dependency => false,
        };
        let open: Vec<_> =
            program.par_copy_ids().filter(is_open).flat_map_iter(|it| finder.open_nodes(it, false)).collect();
        finder.entries.actual.extend(open);
        finder.entries.conceivable = program.par_copy_ids().flat_map_iter(|it| finder.open_nodes(it, true)).collect();
        finder.entries
    }
}

/// What the inputs' own code uses, whether or not that code can run.
struct Uses(Vec<bool>);

impl Uses {
    fn of(graph: &CallGraph) -> Uses {
        let mut is_used = vec![false; graph.nodes.count()];
        let mut pending = Vec::new();
        for method in graph.nodes.all_bodies() {
            let edges = graph.edges[method as usize].iter();
            for edge in edges
                .filter(|edge| edge.kind != EdgeKind::Implied && graph.nodes.body_of(edge.to) != Some(Node(method)))
            {
                if !std::mem::replace(&mut is_used[edge.to.index()], true) {
                    pending.extend(graph.nodes.aspect_of(edge.to).map(|_| edge.to));
                }
            }
        }
        // A use of a class is a use of its supertypes.
        while let Some(node) = pending.pop() {
            let above = graph.edges[node.index()].iter().filter(|edge| graph.nodes.aspect_of(edge.to).is_some());
            pending.extend(above.map(|edge| edge.to).filter(|to| !std::mem::replace(&mut is_used[to.index()], true)));
        }
        Uses(is_used)
    }

    fn has(&self, node: Node) -> bool {
        self.0[node.index()]
    }

    /// If no code makes a class's instances, reflection or native code does, and a call shows that there is one.
    fn assume_instances(&self, graph: &mut CallGraph) {
        let CallGraph { nodes, edges, receivers } = graph;
        let instance = |edge: &Edge| {
            let receiver = receivers[nodes.body_of(edge.to)?.index()].filter(|&it| !self.has(it))?;
            Some(Edge { to: receiver, kind: EdgeKind::Use, ..*edge })
        };
        edges[..receivers.len()].par_iter_mut().for_each(|edges| {
            let instances: Vec<_> = edges.iter().filter(|it| it.kind == EdgeKind::Call).filter_map(instance).collect();
            edges.extend(instances);
        });
    }
}

struct Finder<'a> {
    program: &'a Program,
    graph: &'a CallGraph,
    uses: Uses,
    entries: Entries,
}

impl Finder<'_> {
    /// What a library's users can reach in a class, or with `and_unused`, also all in it that nothing else reaches.
    fn open_nodes(&self, copy: CopyId, and_unused: bool) -> Vec<(Node, Levels)> {
        let (program, nodes, class) = (self.program, &self.graph.nodes, self.program.copy(copy));
        let Ok(def) = &class.def else { return vec![(nodes.class(copy, Aspect::Linked), program.levels)] };
        if !and_unused && (def.access().is_synthetic() || def.name() != &*class.name) {
            return Vec::new();
        }
        let is_public = def.access().is_public() && !def.access().is_synthetic();
        let is_called = |body| self.uses.has(body) || self.uses.has(nodes.dispatch(body));
        let is_used = Aspect::ALL.iter().any(|&aspect| self.uses.has(nodes.class(copy, aspect)))
            || nodes.bodies(copy).any(|body| is_called(Node(body)));
        let instances = nodes.class(copy, Aspect::Instantiated);
        let has_marks = program.is_android() && def.class_file().is_some();
        let levels = if has_marks { program.levels & levels_of_class(program, copy) } else { program.levels };
        let mut open = Vec::new();
        open.extend((is_public || !is_used).then(|| (nodes.class(copy, Aspect::Initialized), levels)));
        open.extend((is_public || !self.uses.has(instances)).then_some((instances, levels)));
        for method in def.methods().filter(|method| !method.is_class_initializer()) {
            let (body, access) = (nodes.body(copy, method.index()), method.access());
            // A class of static methods has a constructor that no one wrote, and that no one will call.
            let is_leftover = !is_public && is_used && method.is_constructor() && method.descriptor() == "()V";
            let is_visible = !access.is_private() && !access.is_synthetic() && !is_leftover;
            if is_visible && is_public || (is_visible || and_unused) && !is_called(body) {
                let levels = if has_marks { levels & levels_of_method(method) } else { levels };
                open.extend([(body, levels), (nodes.dispatch(body), levels)]);
            }
        }
        open
    }

    /// Adds the classes that a loader's inputs name. Gives whether it is a library, since they name no start.
    fn add_named(&mut self, loader: usize) -> bool {
        let program = self.program;
        let patterns = program.graph.loaders[loader].entry_points.iter();
        let classes = patterns.flat_map(|pattern| program.classes_matching(loader, pattern));
        let named: Vec<_> =
            classes.map(|it| EntryPoint { class: it.into(), role: Role::Named, location: String::new() }).collect();
        let contents = &program.contents[loader];
        let mut is_library = true;
        for entry in contents.entry_points.iter().chain(&named) {
            is_library &= !entry.role.starts_program();
            self.add_entry(loader, entry);
        }
        is_library
    }

    fn add_entry(&mut self, loader: usize, entry: &EntryPoint) {
        let program = self.program;
        let levels = self.levels_of(loader, entry);
        let ask = |probe: &mut Probe| probe.find_class(loader_id(loader), &entry.class);
        for (lookup, levels) in program.across(levels, ask) {
            let copy = match &lookup {
                Lookup::Found(class) => program.copy_of(class),
                _ => program.first_copy(loader, &entry.class),
            };
            // The code that asks for a service reaches its providers, unless that code is the platform's.
            let is_started = !matches!(&entry.role, Role::Provider(service) if !program.library.contests(service));
            match (copy.filter(|_| !matches!(lookup, Lookup::Missing(None))), &entry.role) {
                (Some(copy), role) if is_started => self.start(copy, role, levels),
                (Some(_), _) | (None, Role::Mention) => {}
                (None, _) if matches!(lookup, Lookup::Missing(_)) => self.report_missing(loader, entry, levels),
                (None, _) => {}
            }
        }
    }

    /// The levels at which the system would start the class.
    fn levels_of(&self, loader: usize, entry: &EntryPoint) -> Levels {
        let program = self.program;
        let levels_with = |class: Option<&str>| {
            let history = class.and_then(|name| program.library.history(name));
            history.map_or(program.levels, |class| program.levels & class.levels())
        };
        match entry.role {
            Role::ComponentFactory => levels_with(Some("android/app/AppComponentFactory")),
            // A component that extends a newer class of the platform is one that only the newer system knows to use.
            Role::Service | Role::Disabled | Role::Mention | Role::Provider(_) => {
                let superclass = |name: &&str| program.def(program.first_copy(loader, name)?)?.super_name();
                let lineage =
                    std::iter::successors(Some(&*entry.class), superclass).take(crate::limits::SUPERTYPE_CHAIN);
                levels_with(lineage.last())
            }
            _ => program.levels,
        }
    }

    fn start(&mut self, copy: CopyId, role: &Role, levels: Levels) {
        let (program, nodes) = (self.program, &self.graph.nodes);
        let mut started = vec![nodes.class(copy, Aspect::Initialized)];
        let class = levels.highest().and_then(|level| program.probe(level).class_of(copy));
        let lineage = class.iter().flat_map(|class| class.lineage());
        let methods = lineage.filter_map(|class| Some((program.copy_of(class)?, class.def()?)));
        let mut methods =
            methods.flat_map(|(owner, def)| def.methods().map(move |it| (nodes.body(owner, it.index()), it)));
        let mut is_instantiated = true;
        match role {
            Role::Main => {
                let main = methods.by_ref().filter(|(_, it)| it.name() == "main" && !it.access().is_private());
                let main = main.min_by_key(|(_, it)| it.descriptor() != "([Ljava/lang/String;)V");
                is_instantiated = main.is_some_and(|(_, it)| !it.access().is_static());
                started.extend(main.map(|(body, _)| body));
            }
            Role::Named => started.extend(
                methods.filter(|(_, it)| !it.access().is_private() && !it.access().is_synthetic()).map(|it| it.0),
            ),
            // A layout's `android:onClick` may name any such method of its activity.
            Role::Component => started.extend(
                methods.filter(|(_, it)| it.access().is_public() && it.descriptor() == ON_CLICK).map(|it| it.0),
            ),
            _ => started.extend(methods.filter(|(_, it)| matches!(it.name(), "premain" | "agentmain")).map(|it| it.0)),
        }
        started.extend(is_instantiated.then(|| nodes.class(copy, Aspect::Reflected)));
        self.entries.actual.extend(started.into_iter().map(|node| (node, levels)));
    }

    fn report_missing(&mut self, loader: usize, entry: &EntryPoint, levels: Levels) {
        let program = self.program;
        let fault = class_not_found(program, loader, &entry.class, levels);
        let (fault, ceiling) = match &entry.role {
            Role::Provider(service) => {
                (crate::scan::provider_not_found(&fault, service, &entry.class), Severity::Warning)
            }
            Role::Disabled => (fault, Severity::Warning),
            _ if program.is_android() => {
                let message = format!(
                    "Didn't find class \"{}\" on path: {}",
                    binary_name(&entry.class),
                    dex_path(program, loader)
                );
                (fault.surfacing_as(fault.error, message), Severity::Error)
            }
            _ => (fault, Severity::Error),
        };
        let place = Place::File { location: entry.location.clone(), class: entry.class.clone() };
        self.entries.sites.push(Site { ceiling, ..Site::new(fault, place, None, levels) });
    }
}

/// A loader's path as `DexPathList` prints it, less the native libraries' folders, which the installation decides.
fn dex_path(program: &Program, loader: usize) -> String {
    let files =
        program.sources.iter().filter(|source| source.loader == loader).filter_map(|source| source.dex.as_ref());
    let archives: Vec<_> =
        files.filter(|dex| dex.index == 0).map(|dex| format!("zip file \"{}\"", dex.archive)).collect();
    format!("DexPathList[[{}]]", archives.join(", "))
}
