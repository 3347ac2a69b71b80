//! An app's first moments on a device: which dex files the runtime opens, and which classes load before the app
//! can add to them.

use std::sync::Arc;

use clinit_linker::{Call, Class, Device, LinkError, Method, Rule, find_method, load, resolve_method, select};
use clinit_model::descriptor::binary_name;
use rustc_hash::FxHashSet;

use crate::code::{Reference, for_each_reference};
use crate::input::Role;
use crate::link::{Cause, Fault, Probe, class_symbol};
use crate::program::{CopyId, Program, Source, loader_id};
use crate::scan::{Place, Site};
use crate::{Levels, limits};

/// The field through which MultiDex and hot-fix libraries add dex files to a loader.
const DEX_ELEMENTS: &[u8] = b"dexElements";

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
    copy: CopyId,
    place: Place,
}

/// Dalvik reads only `classes.dex`. The rest count if that has the code to install them.
pub(crate) fn hide_secondary_dex_files(sources: &mut [Source]) {
    let installs = |source: &Source| {
        source
            .dex
            .as_ref()
            .is_some_and(|dex| dex.index == 0 && dex.file.first_string_from(DEX_ELEMENTS) == Some(DEX_ELEMENTS))
    };
    if sources.iter().all(|source| source.dex.as_ref().is_none_or(|dex| dex.index == 0)) || sources.iter().any(installs)
    {
        return;
    }
    for source in sources.iter_mut().filter(|source| source.dex.as_ref().is_some_and(|dex| dex.index > 0)) {
        source.levels = Levels::ALL - Levels::with(Rule::Dalvik);
    }
}

/// The dex files that a level cannot open, and the classes that Dalvik needs before it has the secondary ones.
pub(crate) fn packaging_faults(program: &Program) -> Vec<Site> {
    let mut sites: Vec<_> = program.sources.iter().filter_map(|source| refused_version(program, source)).collect();
    let dalvik = program.levels & program.worlds.dalvik;
    let Some(level) = dalvik.highest().filter(|_| program.is_android()) else { return sites };
    for EarlyClass { name, path, copy, place } in program.early_classes(level) {
        let is_in_main_dex = |&copy: &CopyId| program.source(copy).dex.as_ref().is_none_or(|dex| dex.index == 0);
        if !program.candidates(0, &name).iter().any(is_in_main_dex) {
            let fault = match place {
                Place::File { .. } => crate::scan::class_not_found(program, 0, &name, dalvik),
                _ => program.probe(level).fault(LinkError::NoClassDef { name: name.into() }.into(), loader_id(0)),
            };
            let fault = Arc::new(Fault { cause: Cause::OutsideMainDex(copy), ..Fault::clone(&fault) });
            sites.push(Site { path, ..Site::new(fault, place, None, dalvik) });
        }
    }
    sites
}

fn refused_version(program: &Program, source: &Source) -> Option<Site> {
    let version = source.dex.as_ref()?.file.version();
    let refusing = Levels::such_that(|api| !Device { api, target_sdk: None }.accepts_dex(version));
    let levels = Some(refusing & program.levels & source.levels).filter(|levels| !levels.is_empty())?;
    let copy = CopyId(source.copies.clone().next()?);
    let name = &program.copy(copy).name;
    let (error, message) = ("java/lang/ClassNotFoundException", binary_name(name));
    let fault = Fault { symbol: class_symbol(name), error, message, cause: Cause::DexVersion(copy) };
    Some(Site::new(Arc::new(fault), Place::Class(copy), None, levels))
}

impl Program {
    /// The classes that the manifest's `Application` loads before it edits `dexElements`, or if it is not seen to,
    /// by the end of `attachBaseContext`. Only calls whose target is certain are followed.
    #[doc(hidden)]
    pub fn start_up(&self) -> Vec<EarlyClass> {
        self.pool.install(|| self.early_classes(self.newest_level()))
    }

    fn early_classes(&self, level: u32) -> Vec<EarlyClass> {
        let Some(entry) = self.contents[0].entry_points.iter().find(|entry| entry.role == Role::Application) else {
            return Vec::new();
        };
        let mut probe = self.probe(level);
        let Ok(application) = load(&mut probe, loader_id(0), &entry.class) else { return Vec::new() };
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
            if let Some(copy) = self.probe.program.copy_of(class.element()).filter(|&copy| self.classes.insert(copy)) {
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
        let program = self.probe.program;
        let Some((copy, def)) = program.copy_of(&method.class).and_then(|it| Some((it, program.def(it)?))) else {
            return;
        };
        if self.has_installed || self.path.len() == limits::PATH_STEPS || !self.methods.insert((copy, method.index)) {
            return;
        }
        self.path.push(program.method_symbol(copy, method.index));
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
            Reference::Class(_, crate::code::Usage::Catch) => return None,
            Reference::Class(index, usage) => (def.type_ref(index)?.class_name()?, usage == crate::code::Usage::New),
            Reference::Field(index, access) => (def.field_ref(index)?.class, access.is_static()),
            Reference::Method(index, invoke) => (def.method_ref(index)?.class, invoke == clinit_linker::Invoke::Static),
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
