//! The classes of some dex files, by type. They are read when asked for, so few are in memory at once.

use clinit_dex::{ClassIdx, DexFile, TypeIdx};
use clinit_linker::Device;
use clinit_loaders::{CopyId, Delegation, DexClasses, Loader, LoaderGraph, Target};
use clinit_model::descriptor;
use clinit_platform::{APP_LOADER, ClassLibrary};
use hashbrown::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::build::Dex;
use crate::tree::{Class, Detail, Pool, TreeReader};
use crate::{Error, Result, preverify};

pub struct ClassSet<'a> {
    sources: Vec<(TreeReader<'a>, &'a str)>,
    /// The definitions that a device's loader would find.
    classes: IndexMap<TypeIdx, (usize, ClassIdx)>,
    /// The later definitions, with their locations.
    pub duplicates: Vec<(TypeIdx, &'a str)>,
    /// The class that [`preverify::mark`] names, if the input has it. It and the references to it are hidden.
    pub marker: Option<TypeIdx>,
}

impl<'a> ClassSet<'a> {
    pub fn new(dex_files: impl IntoIterator<Item = &'a Dex>, pool: &mut Pool<'a>) -> Result<ClassSet<'a>> {
        let dex_files: Vec<_> = dex_files.into_iter().collect();
        let loaders = as_one_path(&dex_files);
        let (mut sources, mut classes, mut duplicates) = (Vec::new(), IndexMap::new(), Vec::new());
        for (Dex { location, file }, element) in dex_files.into_iter().zip(loaders.elements()) {
            let damaged = |cause| Error::Damaged { location: location.clone(), cause };
            let source = TreeReader::new(file, pool).map_err(damaged)?;
            for (class, copy) in file.classes().zip(element.copies().map(CopyId)) {
                let ty = source.type_of(class).map_err(damaged)?;
                // A search looks in every file, so it is kept for the few classes that have several copies.
                let wins = || loaders.first_copy(APP_LOADER, loaders.name(copy)) == Some(copy);
                if !classes.contains_key(&ty) || wins() {
                    classes.insert(ty, (sources.len(), class));
                } else {
                    duplicates.push((ty, location.as_str()));
                }
            }
            sources.push((source, location.as_str()));
        }
        let marker = pool.find_type(preverify::MARKER).filter(|marker| classes.shift_remove(marker).is_some());
        duplicates.retain(|&(class, _)| Some(class) != marker);
        Ok(ClassSet { sources, classes, duplicates, marker })
    }

    pub fn types(&self) -> impl Iterator<Item = TypeIdx> {
        self.classes.keys().copied()
    }

    pub fn defines(&self, class: TypeIdx) -> bool {
        self.classes.contains_key(&class)
    }

    /// The classes that both programs define, less those that they take from identical files.
    pub fn types_to_compare(&self, other: &ClassSet) -> Vec<TypeIdx> {
        let by_header: HashMap<_, _> =
            other.files().zip(0..).map(|(dex, place)| (dex.header().signature, place)).collect();
        let twin = |dex: &DexFile| {
            let place: usize = *by_header.get(&dex.header().signature)?;
            let twin = other.sources[place].0.dex;
            (twin.header().header_offset == dex.header().header_offset && twin.bytes() == dex.bytes()).then_some(place)
        };
        let twins = Vec::from_iter(self.files().map(twin));
        self.types().filter(|&ty| other.defines(ty) && twins[self.place(ty)] != Some(other.place(ty))).collect()
    }

    fn files(&self) -> impl Iterator<Item = &DexFile> {
        self.sources.iter().map(|(source, _)| source.dex)
    }

    /// Which of the dex files defines a class.
    fn place(&self, class: TypeIdx) -> usize {
        self.classes[&class].0
    }

    pub fn location(&self, class: TypeIdx) -> &'a str {
        self.sources[self.place(class)].1
    }

    pub fn version(&self, class: TypeIdx) -> u32 {
        self.sources[self.place(class)].0.dex.version()
    }

    /// Reads a class that the program defines.
    pub fn class(&self, ty: TypeIdx, detail: Detail) -> Result<Class> {
        let (place, index) = self.classes[&ty];
        let (source, location) = &self.sources[place];
        let mut class = source.class(index, detail).map_err(|cause| {
            let class = descriptor::binary_name(source.dex.class_name(index).unwrap_or_default());
            Error::BadClass { location: location.to_string(), class, cause }
        })?;
        self.marker.into_iter().for_each(|marker| preverify::unmark(&mut class, marker));
        Ok(class)
    }

    /// Reads classes in parallel, and gives what `summarise` makes of each.
    pub fn map<T: Send>(
        &self,
        types: &[TypeIdx],
        detail: Detail,
        summarise: impl Fn(Class) -> T + Sync,
    ) -> Result<Vec<T>> {
        in_order(types.par_iter().map(|&ty| self.class(ty, detail).map(&summarise)))
    }
}

/// The graph of one loader that has these files on its path.
fn as_one_path(dex_files: &[&Dex]) -> LoaderGraph<DexClasses> {
    let mut delegation = Delegation::default();
    let loader = delegation.add(Loader::default());
    let path = dex_files.iter().map(|dex| (loader, dex.location.as_str().into(), dex.file.clone()));
    let device = Device { api: Device::NEWEST_API, target_sdk: None };
    LoaderGraph::of_dex_files(delegation, path, Target::at_level(ClassLibrary::Android(Box::default()), device))
}

/// All the results, or the first error in their order, whichever thread was faster.
pub fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
