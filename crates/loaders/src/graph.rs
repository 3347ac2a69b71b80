//! Loaders with what is on their paths, and the platform beneath them.

use std::ops::Range;
use std::sync::Arc;

use clinit_dex::DexFile;
use clinit_linker::limits::MAX_EXCESS_SUPERTYPES;
use clinit_linker::{Class, Device, LoaderId, Platform, Thrown};
use clinit_model::ClassDef;
use clinit_platform::{ClassLibrary, Levels};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::worlds::Worlds;
use crate::{Budget, Catalog, CopyId, Delegation, DexClasses, ReadClass, ReadClasses};

/// What the code is to run on.
pub struct Target {
    pub library: ClassLibrary,
    /// The API levels. The JVM has one level, which by convention is the newest.
    pub levels: Levels,
    pub target_sdk: Option<u32>,
    pub is_debuggable: bool,
}

impl Target {
    pub fn at_level(library: ClassLibrary, device: Device) -> Target {
        Target { library, levels: Levels::only(device.api), target_sdk: device.target_sdk, is_debuggable: false }
    }
}

/// A jar, a folder or one dex file on a loader's path.
pub struct PathElement {
    pub location: Arc<str>,
    pub loader: LoaderId,
    pub dex: Option<DexElement>,
    /// The levels at which its loader reads it.
    pub levels: Levels,
    /// The named module that it belongs to.
    pub module: Option<Arc<str>>,
    copies: Range<u32>,
}

pub struct DexElement {
    pub file: Arc<DexFile>,
    /// The archive that holds it, or else the file itself.
    pub archive: Arc<str>,
    /// Its place among the archive's dex files.
    pub index: usize,
}

impl PathElement {
    pub fn new(loader: LoaderId, location: Arc<str>, dex: Option<DexElement>) -> PathElement {
        PathElement { location, loader, dex, levels: Levels::ALL, module: None, copies: 0..0 }
    }

    /// The numbers of the copies that it holds, once it is in a graph.
    pub fn copies(&self) -> Range<u32> {
        self.copies.clone()
    }
}

/// A graph of loaders that is never run. Threads may share it.
pub struct LoaderGraph<C = ReadClasses> {
    pub delegation: Delegation,
    pub target: Target,
    /// The elements of one loader are in the order of its path, so a patch comes first.
    elements: Vec<PathElement>,
    pub(crate) catalog: C,
    pub(crate) worlds: Worlds,
    supertype_budget: Budget,
}

impl LoaderGraph<DexClasses> {
    /// `paths` has the dex files of all the loaders, each with the name that errors give it.
    pub fn of_dex_files(
        delegation: Delegation,
        paths: impl IntoIterator<Item = (LoaderId, Arc<str>, Arc<DexFile>)>,
        target: Target,
    ) -> Self {
        let (mut elements, mut files) = (Vec::new(), Vec::new());
        for (loader, location, file) in paths {
            let dex = DexElement { file: file.clone(), archive: location.clone(), index: 0 };
            elements.push(PathElement::new(loader, location, Some(dex)));
            files.push(file);
        }
        LoaderGraph::assemble(delegation, elements, DexClasses::new(files.into_iter()), target)
    }
}

impl<C: Catalog> LoaderGraph<C> {
    fn assemble(
        delegation: Delegation,
        mut elements: Vec<PathElement>,
        (catalog, ranges): (C, Vec<Range<u32>>),
        target: Target,
    ) -> Self {
        for (element, copies) in elements.iter_mut().zip(ranges) {
            element.copies = copies;
        }
        let copy_count = elements.last().map_or(0, |element| element.copies.end);
        let worlds = Worlds::new(elements.len(), copy_count);
        let supertype_budget = Budget::new(MAX_EXCESS_SUPERTYPES as u64);
        LoaderGraph { delegation, target, elements, catalog, worlds, supertype_budget }
    }

    /// For the classes that have been derived, at all levels together.
    pub fn supertype_budget(&self) -> &Budget {
        &self.supertype_budget
    }

    pub fn library(&self) -> &ClassLibrary {
        &self.target.library
    }

    pub fn levels(&self) -> Levels {
        self.target.levels
    }

    pub fn newest_level(&self) -> u32 {
        self.levels().highest().unwrap_or(Device::NEWEST_API)
    }

    pub fn is_android(&self) -> bool {
        self.library().jdk().is_none()
    }

    pub(crate) fn platform(&self, level: u32) -> Platform {
        match self.library().jdk_release() {
            Some(release) => Platform::Jvm { release: release.into() },
            None => Platform::Android(Device { api: level, target_sdk: self.target.target_sdk }),
        }
    }

    pub fn elements(&self) -> &[PathElement] {
        &self.elements
    }

    pub fn element_index(&self, copy: CopyId) -> usize {
        self.catalog.element(copy)
    }

    pub fn element(&self, copy: CopyId) -> &PathElement {
        &self.elements[self.element_index(copy)]
    }

    /// The loader that has the copy on its path.
    pub fn loader_of(&self, copy: CopyId) -> LoaderId {
        self.element(copy).loader
    }

    /// The name under which a loader finds the copy, in internal form.
    pub fn name(&self, copy: CopyId) -> &str {
        self.catalog.name(copy)
    }

    /// Whether the platform has a say in what the copy's name means, at any level.
    pub fn is_contested(&self, copy: CopyId) -> bool {
        self.catalog.is_contested(copy)
    }

    pub fn copy_count(&self) -> usize {
        self.elements.last().map_or(0, |element| element.copies.end as usize)
    }

    pub fn copy_ids(&self) -> impl Iterator<Item = CopyId> + use<C> {
        (0..self.copy_count() as u32).map(CopyId)
    }

    /// The copy that a class was derived from, unless it is the platform's or an array.
    pub fn copy_of(&self, class: &Class) -> Option<CopyId> {
        Some(CopyId(class.id.0)).filter(|copy| copy.index() < self.copy_count())
    }

    /// The copies that `loader` comes to, in order, at one level or another. Which of them loads is a [`Probe`]'s to say.
    ///
    /// [`Probe`]: crate::Probe
    pub fn candidates(&self, loader: LoaderId, name: &str) -> SmallVec<[CopyId; 2]> {
        let copies = self.catalog.copies_of(name);
        if copies.is_empty() || self.delegation.ids().len() == 1 && self.delegation.get(loader).is_some() {
            return copies;
        }
        let mut candidates = SmallVec::new();
        for path_owner in self.delegation.order_at_any_level(loader, name) {
            candidates.extend(copies.iter().copied().filter(|&copy| self.loader_of(copy) == path_owner));
        }
        candidates
    }

    /// The first of the [`Self::candidates`].
    pub fn first_copy(&self, loader: LoaderId, name: &str) -> Option<CopyId> {
        self.candidates(loader, name).first().copied()
    }

    /// The first copy that the code of `user` comes to.
    pub fn first_copy_for(&self, user: CopyId, name: &str) -> Option<CopyId> {
        self.first_copy(self.loader_of(user), name)
    }

    /// Whether two classes are in the same jar, folder or APK.
    pub fn are_built_together(&self, first: CopyId, second: CopyId) -> bool {
        let archive = |copy| self.element(copy).dex.as_ref().map(|dex| &dex.archive);
        self.element_index(first) == self.element_index(second)
            || archive(first).is_some() && archive(first) == archive(second)
    }

    /// Where a copy is, with its loader if there are several.
    pub fn describe_copy(&self, copy: CopyId) -> String {
        let element = self.element(copy);
        match self.delegation.ids().len() {
            1 => element.location.to_string(),
            _ => format!("{} (loader {})", element.location, self.delegation.name_of(element.loader)),
        }
    }
}

impl LoaderGraph<ReadClasses> {
    /// `paths` has the elements of all the loaders, each with its classes.
    pub fn of_read_classes(delegation: Delegation, paths: Vec<(PathElement, Vec<ReadClass>)>, target: Target) -> Self {
        let (elements, classes) = paths.into_iter().unzip();
        LoaderGraph::assemble(delegation, elements, ReadClasses::new(classes, &target.library), target)
    }

    /// `None` for a class file that no loader would accept.
    pub fn def(&self, copy: CopyId) -> Option<&ClassDef> {
        self.catalog.get(copy).def.as_deref().ok()
    }

    /// What a loader throws for the copy's bytes, if they are at fault.
    pub fn refusal(&self, copy: CopyId) -> Option<&Thrown> {
        self.catalog.get(copy).def.as_ref().err()
    }

    /// Every copy of a class, whoever can see it.
    pub fn copies_of(&self, name: &str) -> &[CopyId] {
        self.catalog.named(name)
    }

    pub fn par_copy_ids(&self) -> impl IndexedParallelIterator<Item = CopyId> + use<> {
        // Large classes come in clusters, so long runs would leave cores idle.
        (0..self.copy_count() as u32).into_par_iter().with_max_len(256).map(CopyId)
    }

    /// A method of a copy, in smali form.
    pub fn method_symbol(&self, copy: CopyId, method: u32) -> String {
        let method = self.def(copy).expect("only a readable class has methods").method(method);
        crate::member_symbol(method.class().name(), method.name(), method.descriptor())
    }
}
