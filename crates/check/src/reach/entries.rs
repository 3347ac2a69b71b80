//! Where execution may start: at the classes that the inputs name, or for a library, anywhere that is open to its users.

use std::sync::Arc;

use clinit_linker::{Class, Host, Lookup};
use clinit_loaders::limits::SUPERTYPE_CHAIN;
use clinit_loaders::{Asker, CopyId, Fault, LoaderGraph, Probe};
use clinit_model::Method;
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frameworks::Frameworks;
use super::introspection;
use super::library::{OpenClasses, Openness};
use super::uses::Uses;
use crate::Severity;
use crate::code::Doubt;
use crate::link::{Aspect, CallGraph, Node, Nodes, Place, Site, provider_not_found};
use crate::read::{Codebase, EntryPoint, Owner, Role, Standing};

const MAIN: &str = "([Ljava/lang/String;)V";
const ON_CLICK: &str = "(Landroid/view/View;)V";

/// For a class of the user's that a framework would find, by its annotations or in a file of settings.
const FOUND_BY_FRAMEWORK: Doubt = 1;
/// For the constructors of a class that an earlier run has used, which it may or may not have made instances of.
const SEEN_IN_RUN: Doubt = 3;
/// For a library's class that a pattern has matched, most of whose matches no one uses.
const MATCHED_IN_LIBRARY: Doubt = 6;

#[derive(Default)]
pub(crate) struct Entries {
    pub actual: Vec<(Node, Levels)>,
    /// Where it would start if every loader were a library, and all that nothing calls were called. A use that is
    /// guarded even then needs no warning.
    pub conceivable: Vec<(Node, Levels)>,
    /// Those of the actual ones that a run may well not start at.
    presumed: FxHashMap<Node, Doubt>,
    /// What a framework uses only under a condition that cannot be decided.
    pub(super) conditional: FxHashSet<Node>,
    /// The faults in loading the classes that are named.
    pub sites: Vec<Site>,
}

/// What the system gets when it asks for an entry point.
enum Loaded {
    Copy(CopyId),
    Missing(Arc<Fault>),
    /// It is the platform's, or unknown.
    Elsewhere,
}

impl Entries {
    /// Also completes `calls`, for the classes whose instances come from no code that it knows.
    pub fn find(codebase: &Codebase, calls: &mut CallGraph) -> Entries {
        let loaders = &codebase.loaders;
        let uses = Uses::of(calls);
        uses.assume_instances(calls);

        let mut entries = Entries::default();
        for entry in &codebase.entry_points {
            entries.add_named(codebase, &calls.nodes, entry);
        }
        if !loaders.is_android() {
            let frameworks = Frameworks::follow(codebase, calls, &uses);
            frameworks
                .scanned
                .into_iter()
                .for_each(|class| entries.presume(class, loaders.levels(), FOUND_BY_FRAMEWORK));
            entries.conditional.extend(frameworks.conditional);
            entries.sites.extend(introspection::faults(codebase, frameworks.introspected));
        }

        // A loader whose inputs name no start is a library. In an APK, that is only the app's own package.
        let starts = codebase.entry_points.iter().filter(|entry| entry.role.starts_program());
        let programs: FxHashSet<_> = starts.map(|entry| codebase.described_loader(entry.loader)).collect();
        let is_open = |&copy: &CopyId| match codebase.standing(copy) {
            Standing::Patch | Standing::Own => {
                !programs.contains(&codebase.described_loader(loaders.loader_of(copy)))
                    && codebase.owner(copy) != Owner::Library
            }
            Standing::Exposed => true,
            Standing::Dependency => false,
        };
        let classes = OpenClasses { loaders, nodes: &calls.nodes, uses: &uses };
        let open = loaders.par_copy_ids().filter(is_open);
        entries.actual.par_extend(open.flat_map_iter(|copy| classes.entries(copy, Openness::ToUsers)));
        let all = loaders.par_copy_ids();
        entries.conceivable.par_extend(all.flat_map_iter(|copy| classes.entries(copy, Openness::Conceivable)));
        entries
    }

    pub(super) fn doubt_of_entry(&self, node: Node) -> Doubt {
        self.presumed.get(&node).copied().unwrap_or(0)
    }

    fn presume(&mut self, node: Node, levels: Levels, doubt: Doubt) {
        self.actual.push((node, levels));
        self.presumed.entry(node).or_insert(doubt);
    }

    fn add_named(&mut self, codebase: &Codebase, nodes: &Nodes, entry: &EntryPoint) {
        let loaders = &codebase.loaders;
        let first_copy = loaders.first_copy(entry.loader, &entry.class);
        let presumption = match &entry.role {
            // A list counts where code reads it. But the user's own classes are listed so as to be used.
            Role::Listed(_) if first_copy.is_none_or(|copy| codebase.owner(copy) == Owner::Library) => return,
            Role::Listed(_) => Some(FOUND_BY_FRAMEWORK),
            Role::Traced => Some(SEEN_IN_RUN),
            _ => None,
        };
        if let Some(doubt) = presumption {
            let made = first_copy.map(|copy| nodes.class(copy, Aspect::Reflected));
            return made.into_iter().for_each(|made| self.presume(made, loaders.levels(), doubt));
        }
        let is_in_library =
            entry.role == Role::Named && first_copy.is_some_and(|copy| codebase.owner(copy) == Owner::Library);
        // The code that asks for a service reaches its providers, unless that code is the platform's.
        let is_started = !matches!(&entry.role, Role::Provider(service) if !loaders.library().contests(service));
        for (loaded, levels) in loaders.across(levels_of(loaders, entry), |probe| load(probe, entry)) {
            match loaded {
                Loaded::Copy(copy) if is_started => {
                    let class = levels.highest().and_then(|level| loaders.probe(level).class_of(copy));
                    let started = started_nodes(loaders, nodes, copy, class.as_ref(), &entry.role);
                    if is_in_library {
                        self.presumed.extend(started.iter().map(|&node| (node, MATCHED_IN_LIBRARY)));
                    }
                    self.actual.extend(started.into_iter().map(|node| (node, levels)));
                }
                Loaded::Missing(fault) if !matches!(entry.role, Role::Mention | Role::Hosted) => {
                    self.report_missing(entry, fault, levels)
                }
                Loaded::Copy(_) | Loaded::Missing(_) | Loaded::Elsewhere => {}
            }
        }
    }

    fn report_missing(&mut self, entry: &EntryPoint, fault: Arc<Fault>, levels: Levels) {
        let (fault, ceiling) = match &entry.role {
            Role::Provider(service) => (provider_not_found(&fault, service, &entry.class), Severity::Warning),
            Role::Disabled | Role::Instrumentation => (fault, Severity::Warning),
            _ => (fault, Severity::Error),
        };
        let place = Place::File { location: entry.location.clone(), class: entry.class.clone() };
        self.sites.push(Site { ceiling, ..Site::new(fault, place, None, levels) });
    }
}

fn load(probe: &mut Probe, entry: &EntryPoint) -> Loaded {
    let copy = match probe.find_class(entry.loader, &entry.class) {
        Lookup::Found(class) => probe.graph.copy_of(&class),
        Lookup::Missing(None) => {
            return Loaded::Missing(probe.class_not_found(entry.loader, &entry.class, Asker::LoadClass));
        }
        // The copy's own site says why it does not load.
        Lookup::Missing(Some(_)) | Lookup::Failed(_) | Lookup::Unknown => {
            probe.graph.first_copy(entry.loader, &entry.class)
        }
    };
    copy.map_or(Loaded::Elsewhere, Loaded::Copy)
}

/// The levels at which the system would start the class.
fn levels_of(loaders: &LoaderGraph, entry: &EntryPoint) -> Levels {
    let needed = match entry.role {
        Role::ComponentFactory => "android/app/AppComponentFactory",
        // A component that extends a newer class of the platform is one that only the newer system knows to use.
        Role::Service | Role::Disabled | Role::Mention | Role::Provider(_) => {
            let superclass = |name: &&str| loaders.def(loaders.first_copy(entry.loader, name)?)?.super_name();
            let lineage = std::iter::successors(Some(&*entry.class), superclass);
            lineage.take(SUPERTYPE_CHAIN).last().unwrap_or_default()
        }
        _ => return loaders.levels(),
    };
    loaders.levels() & loaders.library().history(needed).map_or(Levels::ALL, |class| class.levels())
}

/// What the system does with a class that it starts in this role. `class` is `None` if the copy does not load.
fn started_nodes(
    loaders: &LoaderGraph,
    nodes: &Nodes,
    copy: CopyId,
    class: Option<&Arc<Class>>,
    role: &Role,
) -> Vec<Node> {
    let mut methods: Vec<(Node, Method)> = Vec::new();
    for ancestor in class.iter().flat_map(|class| class.lineage()) {
        let Some((owner, def)) = loaders.copy_of(ancestor).zip(ancestor.def()) else { continue };
        let called = def.methods().filter(|&method| is_called_from_outside(method, role));
        methods.extend(called.map(|method| (nodes.body(owner, method.index()), method)));
    }
    let mut is_instantiated = true;
    if *role == Role::Main {
        // The launcher takes one `main`: that with arguments if there is one (JEP 512).
        methods = Vec::from_iter(methods.into_iter().min_by_key(|(_, main)| main.descriptor() != MAIN));
        is_instantiated = methods.iter().any(|(_, main)| !main.access().is_static());
    }
    let mut started = vec![nodes.class(copy, Aspect::Initialized)];
    started.extend(methods.into_iter().map(|(body, _)| body));
    started.extend(is_instantiated.then(|| nodes.class(copy, Aspect::Reflected)));
    started
}

/// Overrides of the platform's methods need no listing here, since an instance is enough to reach them.
fn is_called_from_outside(method: Method, role: &Role) -> bool {
    let access = method.access();
    match role {
        Role::Main => method.name() == "main" && !access.is_private(),
        Role::Named | Role::Hosted => !access.is_private() && !access.is_synthetic(),
        // A layout's `android:onClick` may name any such method of its activity.
        Role::Component => access.is_public() && method.descriptor() == ON_CLICK,
        Role::ProviderFactory => method.name() == "provider",
        _ => matches!(method.name(), "premain" | "agentmain"),
    }
}
