//! The loaded classes, as the compiler and its code look at them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use clinit_compiler::{ClassName, class_row};
use clinit_linker as linker;
use memmap2::{MmapMut, MmapOptions};
use rustc_hash::FxHashMap;

use crate::{ClassId, Obj, limits};

const ROW_BYTES: usize = class_row::WORDS * size_of::<u32>();

pub(crate) struct Hierarchy {
    rows: MmapMut,
    subclasses: FxHashMap<ClassId, Vec<ClassId>>,
    /// By the digest of their content, in the order in which they were defined.
    hidden: FxHashMap<u64, Vec<ClassId>>,
}

impl Hierarchy {
    pub fn new() -> io::Result<Hierarchy> {
        let rows = MmapOptions::new().len(limits::MAX_CLASSES_IN_CODE * ROW_BYTES).no_reserve_swap().map_anon()?;
        Ok(Hierarchy { rows, subclasses: FxHashMap::default(), hidden: FxHashMap::default() })
    }

    /// The address of the [rows](class_row).
    pub fn rows(&self) -> usize {
        self.rows.as_ptr().expose_provenance()
    }

    /// `None` if its id is past the last row.
    pub fn add(&mut self, class: &std::sync::Arc<linker::Class>, mirror: Obj, has_finalizer: bool) -> Option<()> {
        let mut row = [0; class_row::WORDS];
        let mut lineage = Vec::from_iter(class.lineage().map(|ancestor| ancestor.id.0));
        lineage.pop();
        row[..class_row::ANCESTORS.into()]
            .iter_mut()
            .zip(lineage.into_iter().rev())
            .for_each(|(column, id)| *column = id);
        row[usize::from(class_row::MIRROR)] = mirror.bits();
        row[usize::from(class_row::HAS_FINALIZER)] = has_finalizer.into();
        let bytes = self.rows.as_chunks_mut::<ROW_BYTES>().0.get_mut(class.id.0 as usize)?;
        bytes.copy_from_slice(row.map(u32::to_ne_bytes).as_flattened());

        if let Some(superclass) = class.superclass() {
            self.subclasses.entry(superclass.id).or_default().push(class.id);
        }
        if class.is_hidden() {
            self.hidden.entry(digest_of_hidden(class)).or_default().push(class.id);
        }
        Some(())
    }

    pub fn retain(&mut self, is_alive: impl Fn(ClassId) -> bool) {
        let keep = |classes: &mut Vec<ClassId>| {
            classes.retain(|&class| is_alive(class));
            !classes.is_empty()
        };
        self.subclasses.retain(|_, classes| keep(classes));
        self.hidden.retain(|_, classes| keep(classes));
    }

    /// Those that extend the class directly.
    pub fn subclasses(&self, class: ClassId) -> &[ClassId] {
        self.subclasses.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn name_of(&self, class: &linker::Class) -> ClassName {
        if !class.is_hidden() {
            return ClassName::Plain(class.name().into());
        }
        let digest = digest_of_hidden(class);
        let rank = self.hidden.get(&digest).and_then(|alike| alike.iter().position(|&other| other == class.id));
        ClassName::Hidden { digest, rank: rank.unwrap_or_default() as u32 }
    }

    pub fn hidden_class(&self, digest: u64, rank: u32) -> Option<ClassId> {
        self.hidden.get(&digest)?.get(rank as usize).copied()
    }
}

/// Of its bytes, less its own name, which may have a number that differs from run to run.
pub(crate) fn digest_of_hidden(class: &linker::Class) -> u64 {
    const LENGTH_BYTES: usize = 2;
    let mut hasher = DefaultHasher::new();
    if let Some((name, bytes)) = class.def().and_then(|def| Some((def.name().as_bytes(), def.class_file()?.bytes()))) {
        let start = bytes.windows(name.len()).position(|window| window == name).unwrap_or_default();
        (&bytes[..start.saturating_sub(LENGTH_BYTES)], &bytes[start + name.len()..]).hash(&mut hasher);
    }
    hasher.finish()
}
