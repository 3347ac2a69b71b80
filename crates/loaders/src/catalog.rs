//! The class definitions on the paths of a graph, by name.

use std::ops::Range;
use std::sync::Arc;

use clinit_dex::{ClassIdx, DexFile};
use clinit_linker::{ErrorClass, Thrown};
use clinit_model::ClassDef;
use clinit_platform::ClassLibrary;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One definition of a class. Copies are numbered in the order of the path elements that hold them. The number is also
/// the `ClassId` of the class that is derived from the copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CopyId(pub u32);

impl CopyId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where a graph keeps its copies: all read at the start, or read as they are asked for.
pub trait Catalog: Sync {
    /// Every copy of a class, in order.
    fn copies_of(&self, name: &str) -> SmallVec<[CopyId; 2]>;

    /// The name under which a loader finds the copy. A misplaced class file defines another.
    fn name(&self, copy: CopyId) -> &str;

    /// The position of the path element that holds the copy.
    fn element(&self, copy: CopyId) -> usize;

    /// The definition, or what a loader throws for its bytes.
    fn read(&self, copy: CopyId) -> Result<Arc<ClassDef>, Thrown>;

    /// Whether the platform must be asked for the name first.
    fn is_contested(&self, copy: CopyId) -> bool;
}

/// A class file or a dex's class, under the name by which a loader finds it.
pub struct ReadClass {
    pub name: Box<str>,
    pub def: Result<Arc<ClassDef>, Thrown>,
}

/// Every class, already read, for work that looks at all of them.
pub struct ReadClasses {
    copies: Vec<IndexedClass>,
    by_name: FxHashMap<Box<str>, SmallVec<[CopyId; 2]>>,
}

struct IndexedClass {
    class: ReadClass,
    element: u32,
    is_contested: bool,
}

impl ReadClasses {
    /// Takes the classes of each path element in turn, and gives the numbers of each element's copies too.
    pub(crate) fn new(elements: Vec<Vec<ReadClass>>, library: &ClassLibrary) -> (ReadClasses, Vec<Range<u32>>) {
        let (mut copies, mut ranges) = (Vec::new(), Vec::new());
        for (classes, element) in elements.into_iter().zip(0..) {
            let first = copies.len() as u32;
            let index = |class: ReadClass| IndexedClass { is_contested: library.contests(&class.name), class, element };
            copies.par_extend(classes.into_par_iter().map(index));
            ranges.push(first..copies.len() as u32);
        }
        let mut by_name = FxHashMap::<_, SmallVec<_>>::with_capacity_and_hasher(copies.len(), Default::default());
        for (copy, id) in copies.iter().zip(0..) {
            by_name.entry(copy.class.name.clone()).or_default().push(CopyId(id));
        }
        (ReadClasses { copies, by_name }, ranges)
    }

    pub(crate) fn named(&self, name: &str) -> &[CopyId] {
        self.by_name.get(name).map_or(&[], |copies| copies)
    }

    pub(crate) fn get(&self, copy: CopyId) -> &ReadClass {
        &self.copies[copy.index()].class
    }
}

impl Catalog for ReadClasses {
    fn copies_of(&self, name: &str) -> SmallVec<[CopyId; 2]> {
        SmallVec::from_slice(self.named(name))
    }

    fn name(&self, copy: CopyId) -> &str {
        &self.get(copy).name
    }

    fn element(&self, copy: CopyId) -> usize {
        self.copies[copy.index()].element as usize
    }

    fn read(&self, copy: CopyId) -> Result<Arc<ClassDef>, Thrown> {
        self.get(copy).def.clone()
    }

    fn is_contested(&self, copy: CopyId) -> bool {
        self.copies[copy.index()].is_contested
    }
}

/// Dex files, one for each path element. They have an index of their own, so no class is read until it is needed.
pub struct DexClasses {
    /// Each file with the number of its first copy.
    files: Vec<(Arc<DexFile>, u32)>,
}

impl DexClasses {
    pub(crate) fn new(files: impl Iterator<Item = Arc<DexFile>>) -> (DexClasses, Vec<Range<u32>>) {
        let (mut numbered, mut ranges, mut first) = (Vec::new(), Vec::new(), 0);
        for file in files {
            let end = first + file.classes().len() as u32;
            numbered.push((file, first));
            ranges.push(first..end);
            first = end;
        }
        (DexClasses { files: numbered }, ranges)
    }

    fn locate(&self, copy: CopyId) -> (&Arc<DexFile>, ClassIdx) {
        let (file, first) = &self.files[self.element(copy)];
        (file, ClassIdx(copy.0 - first))
    }
}

impl Catalog for DexClasses {
    fn copies_of(&self, name: &str) -> SmallVec<[CopyId; 2]> {
        self.files.iter().filter_map(|(file, first)| Some(CopyId(first + file.find_class(name)?.0))).collect()
    }

    fn name(&self, copy: CopyId) -> &str {
        let (file, class) = self.locate(copy);
        file.class_name(class).unwrap_or_default()
    }

    fn element(&self, copy: CopyId) -> usize {
        self.files.partition_point(|&(_, first)| first <= copy.0) - 1
    }

    fn read(&self, copy: CopyId) -> Result<Arc<ClassDef>, Thrown> {
        let (file, class) = self.locate(copy);
        ClassDef::from_dex(file.clone(), class)
            .map(Arc::new)
            .map_err(|error| ErrorClass::ClassFormat.saying(error.to_string()))
    }

    fn is_contested(&self, _: CopyId) -> bool {
        true
    }
}
