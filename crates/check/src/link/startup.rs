//! An app's first moments on a device: the classes that load before it can add to its own dex path.

use std::sync::Arc;

use clinit_linker::{Call, Class, Invoke, Method, find_method, load, resolve_method, select};
use clinit_loaders::{CopyId, Probe};
use clinit_platform::APP_LOADER;
use rustc_hash::FxHashSet;

use super::Place;
use crate::code::{Reference, Usage, for_each_reference};
use crate::limits;
use crate::read::{Codebase, DEX_ELEMENTS, Role};

/// The methods of an `Application` that the system calls, in order.
const LIFE_CYCLE: [(&str, &str); 4] = [
    ("<clinit>", "()V"),
    ("<init>", "()V"),
    ("attachBaseContext", "(Landroid/content/Context;)V"),
    ("onCreate", "()V"),
];

/// A class that is loaded before the app has changed its loader's path, so that no patch or secondary dex can supply it.
#[derive(Clone, Debug)]
pub struct EarlyClass {
    /// In internal form.
    pub name: String,
    /// The methods, in smali form, from the `Application` to the one that needs the class.
    pub path: Vec<String>,
    pub(super) copy: CopyId,
    pub(super) place: Place,
}

impl Codebase {
    /// The classes that the manifest's `Application` loads before it edits `dexElements`, or if it is not seen to,
    /// by the end of `attachBaseContext`. Only calls whose target is certain are followed.
    #[doc(hidden)]
    pub fn start_up(&self) -> Vec<EarlyClass> {
        self.pool.install(|| self.early_classes(self.loaders.newest_level()))
    }

    pub(super) fn early_classes(&self, level: u32) -> Vec<EarlyClass> {
        let Some(entry) =
            self.entry_points.iter().find(|entry| entry.role == Role::Application && entry.loader == APP_LOADER)
        else {
            return Vec::new();
        };
        let mut probe = self.loaders.probe(level);
        let Ok(application) = load(&mut probe, APP_LOADER, &entry.class) else { return Vec::new() };
        let (classes, methods, path, found) = Default::default();
        let mut walk =
            Walk { probe, application: application.clone(), classes, methods, path, found, has_installed: false };
        walk.load(&application, &Place::File { location: entry.location.clone(), class: entry.class.clone() });
        let mut by_attach = 0;
        for (name, descriptor) in LIFE_CYCLE {
            by_attach = walk.found.len();
            find_method(&application, name, descriptor).into_iter().for_each(|method| walk.run(&method));
        }
        if !walk.has_installed {
            walk.found.truncate(by_attach);
        }
        walk.found
    }
}

/// Follows the code in the order of its instructions.
struct Walk<'p> {
    probe: Probe<'p>,
    application: Arc<Class>,
    classes: FxHashSet<CopyId>,
    methods: FxHashSet<(CopyId, u32)>,
    path: Vec<String>,
    found: Vec<EarlyClass>,
    has_installed: bool,
}

impl Walk<'_> {
    fn load(&mut self, class: &Arc<Class>, place: &Place) {
        for class in class.lineage().chain(class.all_interfaces()) {
            if let Some(copy) = self.probe.graph.copy_of(class.element()).filter(|&copy| self.classes.insert(copy)) {
                let name = class.element().name().to_owned();
                self.found.push(EarlyClass { name, path: self.path.clone(), copy, place: place.clone() });
            }
        }
    }

    fn initialize(&mut self, class: &Arc<Class>) {
        let initializers: Vec<_> = class.lineage().filter_map(|class| class.method("<clinit>", "()V")).collect();
        initializers.iter().rev().for_each(|initializer| self.run(initializer));
    }

    fn run(&mut self, method: &Method) {
        let loaders = self.probe.graph;
        let Some((copy, def)) = loaders.copy_of(&method.class).and_then(|copy| Some((copy, loaders.def(copy)?))) else {
            return;
        };
        if self.has_installed || self.path.len() == limits::PATH_STEPS || !self.methods.insert((copy, method.index)) {
            return;
        }
        self.path.push(loaders.method_symbol(copy, method.index));
        for_each_reference(def.method(method.index), |pc, reference| {
            if !self.has_installed {
                self.follow(&method.class, reference, &Place::Code { copy, method: method.index, pc });
            }
        });
        self.path.pop();
    }

    fn follow(&mut self, from: &Arc<Class>, reference: Reference, place: &Place) -> Option<()> {
        let def = from.def()?;
        let (named, initializes) = match reference {
            Reference::String(index) => {
                self.has_installed = def.string(index)? == DEX_ELEMENTS;
                return None;
            }
            Reference::Class(_, Usage::Catch) => return None,
            Reference::Class(index, usage) => (def.type_ref(index)?.class_name()?, usage == Usage::New),
            Reference::Field(index, access) => (def.field_ref(index)?.class, access.is_static()),
            Reference::Method(index, invoke) => (def.method_ref(index)?.class, invoke == Invoke::Static),
            _ => return None,
        };
        let class = load(&mut self.probe, from.loader, named).ok()?;
        self.load(&class, place);
        if initializes {
            self.initialize(&class);
        }
        let Reference::Method(index, invoke) = reference else { return None };
        let call = resolve_method(&mut self.probe, from, def.method_ref(index)?, invoke).ok()?;
        let is_on_application = call.call == Call::Select && self.application.is_subtype_of(&call.named);
        let target = if is_on_application { select(&self.probe, &self.application, &call).ok()? } else { call.method };
        self.run(&target);
        Some(())
    }
}
