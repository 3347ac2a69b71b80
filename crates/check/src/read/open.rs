//! Opening a described graph: unpack each loader's inputs, choose the platform, and read every class.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clinit_linker::{Device, LoaderId, Rule};
use clinit_loaders::limits::SUPERTYPE_CHAIN_STACK;
use clinit_loaders::{Delegation, Loader, LoaderGraph, PathElement, ReadClass, Supplied, Target};
use clinit_model::descriptor::{internal_name, package_of};
use clinit_platform::{AndroidApi, ClassLibrary, JdkClasses, Levels, ModuleOptions};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::classes::{ClassReader, Unit};
use super::contents::{Contents, Naming, Part, Provenance};
use super::ownership::{Homes, publisher};
use super::{Codebase, EntryPoint, GraphSpec, JarTraits, LoaderSpec, Role, modules, ownership, trace};
use crate::{Error, Progress, Result, limits};

/// The field through which MultiDex and hot-fix libraries add dex files to a loader.
pub(crate) const DEX_ELEMENTS: &[u8] = b"dexElements";

/// What the code is to run on.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The JDK's home. By default it is `JAVA_HOME`, else that of the `java` on `PATH`. Android needs none.
    pub jdk: Option<PathBuf>,
    /// Selects Android. By default the levels run from the manifest's minimum to the newest.
    pub levels: Option<Levels>,
    /// The levels to take when neither `levels` nor a manifest gives any. By default, the newest alone.
    pub fallback_levels: Option<Levels>,
    pub target_sdk: Option<u32>,
    /// An `android.jar` to use in place of the built-in table. Selects Android.
    pub platform: Option<PathBuf>,
    /// Whether to use the real frameworks that `clinit platform install` has installed.
    pub uses_installed_platforms: bool,
    /// `java`'s module options. The modules of the paths go to the first loader, in front of its inputs.
    pub modules: ModuleOptions,
    /// Traces or logs of earlier runs. The classes that those have used count as entry points.
    pub traces: Vec<PathBuf>,
    pub progress: Arc<Progress>,
}

/// The elements of the paths, each with its classes.
type Paths = Vec<(PathElement, Vec<ReadClass>)>;

impl Codebase {
    /// Reads every input. It fails if one is unreadable, or if a loader has no classes at all.
    pub fn open(spec: &GraphSpec, options: &Options) -> Result<Codebase> {
        if spec.loaders().is_empty() {
            return Err(Error::new("the graph", "it has no loader"));
        }
        let pool = rayon::ThreadPoolBuilder::new().stack_size(SUPERTYPE_CHAIN_STACK).build();
        let pool = pool.map_err(|error| Error::new("cannot start a thread", error))?;

        let contents = spec.loaders().iter().map(|loader| Contents::of(&loader.inputs));
        let mut contents: Vec<Contents> = contents.collect::<Result<_>>()?;
        let module_options = modules::complete_options(&options.modules, &contents[0]);
        let target = choose_target(&contents, options, &module_options)?;
        if let Some(layer) = target.library.layer() {
            contents[0].add_modules(layer, &module_options)?;
        }
        let Layout { mut delegation, parts, mut entry_points } = Layout::of(spec, &mut contents)?;

        let reader = ClassReader::new(target.library.jdk_release(), &options.progress);
        let (mut paths, provenances, jars) = pool.install(|| read_paths(parts, &reader))?;
        hide_unread_dex_files(&mut paths);
        expect_hosts(&mut delegation, &paths, &entry_points);
        let loaders = pool.install(|| LoaderGraph::of_read_classes(delegation, paths, target));

        for ((loader, spec), contents) in loaders.delegation.ids().zip(spec.loaders()).zip(&contents) {
            require_classes(&loaders, loader, spec, contents)?;
        }
        modules::mark_provider_factories(&loaders, &mut entry_points);
        let can_start = loaders.library().layer().is_none_or(|layer| layer.faults().is_empty());
        for (loader, spec) in loaders.delegation.ids().zip(spec.loaders()).filter(|_| can_start) {
            for pattern in &spec.entry_points {
                entry_points.extend(entry_points_matching(&loaders, loader, pattern)?);
            }
        }
        for trace in &options.traces {
            entry_points.extend(entry_points_of_run(&loaders, trace)?);
        }
        let described = loaders.delegation.ids().zip(&contents);
        let homes = Homes::of(&loaders, described.filter_map(|(id, read)| Some((id, read.app_package.as_deref()?))));
        let owners = pool.install(|| ownership::owners(&loaders, &provenances, &entry_points, &homes));
        let native = contents.iter_mut().map(|contents| std::mem::take(&mut contents.native)).collect();
        let skipped = contents.into_iter().flat_map(|contents| contents.skipped).collect();
        let progress = options.progress.clone();
        Ok(Codebase { loaders, provenances, owners, jars, native, entry_points, skipped, progress, pool })
    }
}

/// A plugin runs only where its host does, so the first manifest decides the levels.
fn choose_target(contents: &[Contents], options: &Options, modules: &ModuleOptions) -> Result<Target> {
    let is_android =
        options.levels.is_some() || options.platform.is_some() || contents.iter().any(|loader| loader.is_android);
    if !is_android {
        let library = ClassLibrary::Jdk(Box::new(JdkClasses::open(options.jdk.as_deref(), modules)?));
        return Ok(Target { library, levels: Levels::NEWEST, target_sdk: None, is_debuggable: false });
    }
    if modules.shape_the_graph() {
        return Err(Error::new("the module options", "Android has no modules"));
    }
    let from_manifest = contents.iter().find_map(|loader| loader.min_sdk).map(Levels::since);
    let from_manifest = from_manifest.filter(|levels| !levels.is_empty());
    let levels = options.levels.or(from_manifest).or(options.fallback_levels).unwrap_or(Levels::NEWEST);
    let api = match &options.platform {
        Some(jar) => AndroidApi::from_jar(jar)?,
        None if options.uses_installed_platforms => AndroidApi::with_installed_platforms(levels)?,
        None => AndroidApi::default(),
    };
    Ok(Target {
        library: ClassLibrary::Android(Box::new(api)),
        levels,
        target_sdk: options.target_sdk.or(contents.iter().find_map(|loader| loader.target_sdk)),
        is_debuggable: contents[0].is_debuggable,
    })
}

/// The loaders, and which of them has each part and each entry point.
struct Layout {
    /// The described loaders in order, and then one for each isolated split.
    delegation: Delegation,
    parts: Vec<(LoaderId, Part)>,
    entry_points: Vec<EntryPoint>,
}

impl Layout {
    fn of(spec: &GraphSpec, contents: &mut [Contents]) -> Result<Layout> {
        let mut layout = Layout { delegation: Delegation::default(), parts: Vec::new(), entry_points: Vec::new() };
        for (loader, contents) in spec.loaders().iter().zip(contents.iter_mut()) {
            let mut loader = spec.resolve(loader);
            loader.supplied.append(&mut contents.supplied);
            layout.delegation.add(loader);
        }
        for (base, contents) in layout.delegation.ids().zip(contents) {
            let splits = layout.add_isolated_splits(base, contents)?;
            let loader_of = |split: Option<&String>| {
                splits.iter().find(|(name, _)| Some(name) == split).map_or(base, |&(_, loader)| loader)
            };
            layout.parts.extend(contents.parts.drain(..).map(|part| (loader_of(part.split.as_ref()), part)));
            for Naming { class, role, location, split } in contents.namings.drain(..) {
                layout.entry_points.push(EntryPoint { class, role, location, loader: loader_of(split.as_ref()) });
            }
        }
        Ok(layout)
    }

    /// Each split that has code gets a loader, whose parent is that of the split it uses, or else the base's.
    fn add_isolated_splits(&mut self, base: LoaderId, contents: &Contents) -> Result<Vec<(String, LoaderId)>> {
        let has_code = |name: &String| contents.parts.iter().any(|part| part.split.as_ref() == Some(name));
        let is_used = |name: &String| contents.splits.iter().any(|split| split.parent.as_ref() == Some(name));
        let splits = contents.splits.iter().filter(|_| contents.isolates_splits);
        let first = self.delegation.ids().len();
        if first + splits.clone().count() > limits::LOADERS {
            let cause = format!("with its splits, the graph has over {} loaders", limits::LOADERS);
            return Err(Error::new(self.delegation.name_of(base), cause));
        }
        let splits: Vec<_> = splits.filter(|split| has_code(&split.name) || is_used(&split.name)).collect();
        let mut added = Vec::new();
        for split in &splits {
            let used = splits.iter().position(|other| Some(&other.name) == split.parent.as_ref());
            let parent = used.map_or(base, |position| Delegation::id_at(first + position));
            let name = format!("split_{}", split.name);
            let loader = Loader { name, asks_before: vec![parent], split_of: Some(base), ..Loader::default() };
            added.push((split.name.clone(), self.delegation.add(loader)));
        }
        Ok(added)
    }
}

/// Each part is dropped once it has been read, and with the last of them, its archive.
fn read_paths(parts: Vec<(LoaderId, Part)>, reader: &ClassReader) -> Result<(Paths, Vec<Provenance>, Vec<JarTraits>)> {
    let read = |(loader, part): (LoaderId, Part)| (loader, reader.read(&part.code), part.provenance);
    let read_parts: Vec<_> = parts.into_par_iter().with_max_len(1).map(read).collect();
    let (mut paths, mut provenances, mut jars) = (Vec::new(), Vec::new(), Vec::new());
    for (loader, units, provenance) in read_parts {
        for Unit { location, dex, classes, jar } in units? {
            let mut element = PathElement::new(loader, location.into(), dex);
            element.module.clone_from(&provenance.module);
            paths.push((element, classes));
            provenances.push(provenance.clone());
            jars.push(jar);
        }
    }
    Ok((paths, provenances, jars))
}

/// The runtime reads only so many of an archive's dex files. Dalvik reads one, and the rest count there only if a first
/// dex file has the code to install them, as MultiDex does.
fn hide_unread_dex_files(paths: &mut Paths) {
    let mut dex_files = paths.iter().filter_map(|(element, _)| element.dex.as_ref());
    let installs_more =
        dex_files.any(|dex| dex.index == 0 && dex.file.first_string_from(DEX_ELEMENTS) == Some(DEX_ELEMENTS));
    for (element, _) in paths {
        let Some(dex) = &element.dex else { continue };
        element.levels = Levels::such_that(|api| {
            let device = Device { api, target_sdk: None };
            dex.index < device.dex_limit() || installs_more && device.has(Rule::Dalvik)
        });
    }
}

/// A class that is listed for a host to start has one of the host's as a supertype. So that package is the host's.
fn expect_hosts(delegation: &mut Delegation, paths: &Paths, entry_points: &[EntryPoint]) {
    const HOSTED: &str = "the host that starts this app's classes is to provide it";
    let hosted: FxHashMap<_, _> = entry_points
        .iter()
        .filter(|entry| entry.role == Role::Hosted)
        .map(|entry| (&*entry.class, entry.loader))
        .collect();
    for class in paths.iter().flat_map(|(_, classes)| classes).take_while(|_| !hosted.is_empty()) {
        let (Some(&loader), Ok(def)) = (hosted.get(&*class.name), &class.def) else { continue };
        let supertypes = def.super_name().into_iter().chain(def.interface_names());
        let packages = supertypes.map(package_of).filter(|package| {
            let root = package.split('/').next().unwrap_or_default();
            !["", "java", "javax", "android"].contains(&root)
                && publisher(package) != publisher(package_of(&class.name))
        });
        delegation.supply(loader, packages.map(|package| Supplied::under(&format!("{package}/"), HOSTED)));
    }
}

/// A report about no classes would be clean, and wrong.
fn require_classes(loaders: &LoaderGraph, loader: LoaderId, spec: &LoaderSpec, contents: &Contents) -> Result<()> {
    let is_own = |owner: LoaderId| owner == loader || loaders.delegation[owner].split_of == Some(loader);
    let mut misplaced = None;
    for copy in loaders.copy_ids().filter(|&copy| is_own(loaders.loader_of(copy))) {
        match loaders.def(copy) {
            Some(def) if def.name() != loaders.name(copy) => misplaced = Some((loaders.name(copy), def.name())),
            _ => return Ok(()),
        }
    }
    let cause = match (misplaced, contents.skipped.first()) {
        _ if spec.inputs.is_empty() => return Ok(()),
        (Some((file, class)), _) => format!("{file}.class holds {class}; give the folder at the root of the packages"),
        (None, Some(skipped)) => format!("no classes; give {} itself as an input", skipped.location),
        (None, None) => "no classes; give a jar, a dex, an APK or a folder of class files".to_owned(),
    };
    let inputs: Vec<_> = spec.inputs.iter().map(|(input, _)| input.location()).collect();
    Err(Error::new(inputs.join(", "), cause))
}

/// The class that `pattern` names, or if it ends in `*`, those of the loader's own that start with the rest.
///
/// A pattern that matches nothing is refused, since it would make all the code unreachable and the report clean.
fn entry_points_matching(loaders: &LoaderGraph, loader: LoaderId, pattern: &str) -> Result<Vec<EntryPoint>> {
    let is_split = |owner: LoaderId| loaders.delegation[owner].split_of == Some(loader);
    let name = internal_name(pattern);
    let copies: Vec<_> = match name.strip_suffix('*') {
        None => loaders.first_copy(loader, &name).into_iter().collect(),
        Some(start) => {
            let is_own = |owner| owner == loader || is_split(owner);
            loaders
                .copy_ids()
                .filter(|&copy| is_own(loaders.loader_of(copy)) && loaders.name(copy).starts_with(start))
                .collect()
        }
    };
    if copies.is_empty() {
        return Err(Error::new(format_args!("the entry point {pattern}"), "no class has such a name"));
    }
    let entry_point = |copy| EntryPoint {
        class: loaders.name(copy).to_owned(),
        role: Role::Named,
        location: loaders.element(copy).location.to_string(),
        loader: Some(loaders.loader_of(copy)).filter(|&owner| is_split(owner)).unwrap_or(loader),
    };
    Ok(copies.into_iter().map(entry_point).collect())
}

/// Every copy of each class that a run has used, since a trace's loaders cannot be matched with the graph's.
fn entry_points_of_run(loaders: &LoaderGraph, file: &Path) -> Result<Vec<EntryPoint>> {
    let mut entry_points = Vec::new();
    for class in trace::classes_of_run(file)? {
        for &copy in loaders.copies_of(&class) {
            let (location, loader) = (file.display().to_string(), loaders.loader_of(copy));
            entry_points.push(EntryPoint { class: class.clone(), role: Role::Traced, location, loader });
        }
    }
    if entry_points.is_empty() {
        return Err(Error::new(file.display(), "none of its classes is in the inputs; it is of another program"));
    }
    Ok(entry_points)
}
