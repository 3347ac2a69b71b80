//! A loader graph with its inputs read: every copy of every class, and the platform beneath them.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clinit_linker::{Device, LoaderId, Platform, Thrown};
use clinit_model::ClassDef;
use clinit_model::descriptor::internal_name;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::input::{Contents, Definition, Dex, Part, Reader, Standing, Unit};
use crate::library::Library;
use crate::link::Worlds;
use crate::{Error, Graph, Levels, Progress, Result, limits, startup};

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
    /// Packages of the JDK that the code may use though they are not exported, each as `module/package`.
    pub exports: Vec<String>,
    pub progress: Arc<Progress>,
}

/// Inputs that have been read, ready to be checked and questioned.
pub struct Program {
    pub(crate) graph: Graph,
    /// By loader.
    pub(crate) contents: Vec<Contents>,
    pub(crate) sources: Vec<Source>,
    /// In the order of their loaders, and of each loader's search.
    pub(crate) copies: Vec<ClassCopy>,
    by_name: FxHashMap<Box<str>, SmallVec<[CopyId; 2]>>,
    pub(crate) library: Library,
    pub(crate) levels: Levels,
    pub(crate) target_sdk: Option<u32>,
    pub(crate) worlds: Worlds,
    pub(crate) progress: Arc<Progress>,
    pub(crate) pool: rayon::ThreadPool,
}

/// A jar, folder or dex file on a loader's path.
pub(crate) struct Source {
    pub location: Arc<str>,
    pub loader: usize,
    pub copies: Range<u32>,
    pub dex: Option<Dex>,
    /// The levels at which its loader reads it.
    pub levels: Levels,
    pub standing: Standing,
}

/// One definition of a class among the inputs.
pub(crate) struct ClassCopy {
    pub name: Box<str>,
    pub def: Result<ClassDef, Thrown>,
    /// Whether the platform must be asked for the name first.
    pub is_contested: bool,
    pub source: u32,
}

/// A position in [`Program::copies`]. It is also the `ClassId` of the class derived from that copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CopyId(pub u32);

impl CopyId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The JDK's platform loader, or on JDK 8 its extension loader. The graph's loaders come after it.
pub(crate) const PLATFORM_LOADER: LoaderId = LoaderId(1);

pub(crate) fn loader_id(position: usize) -> LoaderId {
    LoaderId(position as u32 + 2)
}

pub(crate) fn loader_position(loader: LoaderId) -> Option<usize> {
    (loader.0 as usize).checked_sub(2)
}

impl Program {
    /// Reads every input. It fails if one is unreadable, or if a loader has no classes at all.
    pub fn open(graph: &Graph, options: &Options) -> Result<Program> {
        let pool = rayon::ThreadPoolBuilder::new().stack_size(limits::WORKER_STACK).build();
        let pool = pool.map_err(|error| Error::new("cannot start a thread", error))?;
        let contents = graph.loaders.iter().map(|loader| Contents::of(&loader.inputs));
        let mut contents: Vec<_> = contents.collect::<Result<_>>()?;
        let library = Library::open(&contents, options)?;
        let reader = Reader::new(library.jdk_release(), &options.progress);
        // Each part is dropped once it has been read, and with the last of them, its archive.
        let parts =
            contents.iter_mut().zip(0..).flat_map(|(it, loader)| it.parts.drain(..).map(move |part| (loader, part)));
        let parts: Vec<_> = parts.collect();
        let read = |(loader, part): (usize, Part)| (loader, part.standing, reader.read(&part));
        let units: Vec<_> = pool.install(|| parts.into_par_iter().with_max_len(1).map(read).collect());

        let (mut sources, mut copies) = (Vec::new(), Vec::new());
        for (loader, standing, units) in units {
            for Unit { location, dex, classes } in units? {
                let source = sources.len() as u32;
                let copy =
                    |Definition { name, def }| ClassCopy { is_contested: library.contests(&name), name, def, source };
                let first = copies.len() as u32;
                pool.install(|| copies.par_extend(classes.into_par_iter().map(copy)));
                sources.push(Source {
                    location: location.into(),
                    copies: first..copies.len() as u32,
                    loader,
                    dex,
                    levels: Levels::ALL,
                    standing,
                });
            }
        }
        let mut by_name = FxHashMap::<_, SmallVec<_>>::with_capacity_and_hasher(copies.len(), Default::default());
        for (copy, id) in copies.iter().zip(0..) {
            by_name.entry(copy.name.clone()).or_default().push(CopyId(id));
        }
        startup::hide_secondary_dex_files(&mut sources);

        // A plugin runs only where its host does, so the first manifest decides.
        let from_manifest = contents.iter().find_map(|it| it.min_sdk).map(Levels::since).filter(|it| !it.is_empty());
        let fallback = options.fallback_levels.filter(|_| library.jdk().is_none());
        let program = Program {
            levels: options.levels.or(from_manifest).or(fallback).unwrap_or(Levels::NEWEST),
            target_sdk: options.target_sdk.or(contents.iter().find_map(|it| it.target_sdk)),
            worlds: Worlds::new(sources.len()),
            graph: graph.clone(),
            progress: options.progress.clone(),
            contents,
            sources,
            copies,
            by_name,
            library,
            pool,
        };
        program.require_classes()?;
        program.require_entry_points()?;
        Ok(program)
    }

    fn require_classes(&self) -> Result<()> {
        let mut has_classes: Vec<_> = self.graph.loaders.iter().map(|loader| loader.inputs.is_empty()).collect();
        let mut misplaced = vec![None; has_classes.len()];
        for id in self.copy_ids() {
            let (copy, loader) = (self.copy(id), self.source(id).loader);
            match &copy.def {
                Ok(def) if def.name() != &*copy.name => misplaced[loader] = Some((&copy.name, def.name())),
                _ => has_classes[loader] = true,
            }
        }
        let Some(loader) = has_classes.iter().position(|has_classes| !has_classes) else {
            return if has_classes.is_empty() { Err(Error::new("the graph", "it has no loader")) } else { Ok(()) };
        };
        let inputs: Vec<_> = self.graph.loaders[loader].inputs.iter().map(|(input, _)| input.location()).collect();
        let cause = match (misplaced[loader], self.contents[loader].skipped.first()) {
            (Some((file, class)), _) => {
                format!("{file}.class holds {class}; give the folder at the root of the packages")
            }
            (None, Some(skipped)) => format!("no classes; give {} itself as an input", skipped.what),
            (None, None) => "no classes; give a jar, a dex, an APK or a folder of class files".to_owned(),
        };
        Err(Error::new(inputs.join(", "), cause))
    }

    /// A pattern that matches nothing would make all the code unreachable, and the report clean.
    fn require_entry_points(&self) -> Result<()> {
        let mut patterns = self
            .graph
            .loaders
            .iter()
            .enumerate()
            .flat_map(|(position, loader)| loader.entry_points.iter().map(move |pattern| (position, pattern)));
        match patterns.find(|&(loader, pattern)| self.classes_matching(loader, pattern).is_empty()) {
            Some((_, pattern)) => {
                Err(Error::new(format_args!("the entry point {pattern}"), "no class has such a name"))
            }
            None => Ok(()),
        }
    }

    /// The name of the class that `pattern` is, or if it ends in `*`, of the loader's own that start with the rest.
    pub(crate) fn classes_matching(&self, loader: usize, pattern: &str) -> Vec<&str> {
        let pattern = internal_name(pattern);
        let copies = match pattern.strip_suffix('*') {
            None => self.first_copy(loader, &pattern).into_iter().collect::<Vec<_>>(),
            Some(start) => {
                let is_match =
                    |&copy: &CopyId| self.source(copy).loader == loader && self.copy(copy).name.starts_with(start);
                self.copy_ids().filter(is_match).collect()
            }
        };
        copies.into_iter().map(|copy| &*self.copy(copy).name).collect()
    }

    /// The API levels that are checked, or `None` on the JVM.
    pub fn api_levels(&self) -> Option<Levels> {
        self.is_android().then_some(self.levels)
    }

    pub(crate) fn is_android(&self) -> bool {
        self.library.jdk_release().is_none()
    }

    pub(crate) fn newest_level(&self) -> u32 {
        self.levels.highest().unwrap_or(Device::NEWEST_API)
    }

    pub(crate) fn platform(&self, level: u32) -> Platform {
        match self.library.jdk_release() {
            Some(release) => Platform::Jvm { release: release.into() },
            None => Platform::Android(Device { api: level, target_sdk: self.target_sdk }),
        }
    }

    pub(crate) fn copy(&self, id: CopyId) -> &ClassCopy {
        &self.copies[id.index()]
    }

    pub(crate) fn def(&self, id: CopyId) -> Option<&ClassDef> {
        self.copy(id).def.as_ref().ok()
    }

    pub(crate) fn copy_ids(&self) -> impl Iterator<Item = CopyId> + use<> {
        (0..self.copies.len() as u32).map(CopyId)
    }

    pub(crate) fn par_copy_ids(&self) -> impl IndexedParallelIterator<Item = CopyId> + use<> {
        // Large classes come in clusters, so long runs would leave cores idle.
        (0..self.copies.len() as u32).into_par_iter().with_max_len(256).map(CopyId)
    }

    pub(crate) fn source(&self, id: CopyId) -> &Source {
        &self.sources[self.copy(id).source as usize]
    }

    /// Whether two classes are in the same jar, folder or APK.
    pub(crate) fn are_built_together(&self, a: CopyId, b: CopyId) -> bool {
        let archive = |copy| self.source(copy).dex.as_ref().map(|dex| &dex.archive);
        self.copy(a).source == self.copy(b).source || archive(a).is_some() && archive(a) == archive(b)
    }

    /// Every copy of a class, whoever can see it.
    pub(crate) fn copies_of(&self, name: &str) -> &[CopyId] {
        self.by_name.get(name).map_or(&[], |copies| copies)
    }

    /// The copies that `loader` comes to, in order, when it is asked for a class.
    pub(crate) fn candidates(&self, loader: usize, name: &str) -> SmallVec<[CopyId; 2]> {
        let copies = self.copies_of(name);
        if copies.is_empty() || self.graph.loaders.len() == 1 {
            return SmallVec::from_slice(copies);
        }
        let own = |searched| copies.iter().copied().filter(move |&copy| self.source(copy).loader == searched);
        self.graph.search_order(loader, name).into_iter().flat_map(own).collect()
    }

    /// The first of the [`Self::candidates`].
    pub(crate) fn first_copy(&self, loader: usize, name: &str) -> Option<CopyId> {
        self.candidates(loader, name).first().copied()
    }

    pub(crate) fn loader_name(&self, loader: LoaderId) -> &str {
        match loader_position(loader) {
            Some(position) => &self.graph.loaders[position].name,
            None if loader == LoaderId::BOOT => "boot",
            None => "platform",
        }
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("graph", &self.graph).field("levels", &self.levels).finish_non_exhaustive()
    }
}
