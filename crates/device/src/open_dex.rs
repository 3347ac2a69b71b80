//! The dex files that one open yields, with what is known about their classes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use clinit_dex::{ClassIdx, DexFile};
use clinit_linker::Device;
use clinit_model::ClassDef;

use crate::dex_source::{DexSource, Extracted};
use crate::odex::{Odex, Verified};
use crate::{Error, Result};

/// A raw dex, all the dex files of an archive, or some buffers.
pub struct OpenDex {
    files: Vec<Located>,
    checksums: Vec<u32>,
    /// Where its optimised file belongs, if it is to have one.
    odex_path: Option<PathBuf>,
    /// Whether that file is never read back, so that nothing is gained by adding to it.
    is_only_copied: bool,
    stored: Mutex<Stored>,
}

struct Located {
    dex: Arc<DexFile>,
    location: Arc<str>,
    /// How many classes the files before it have.
    first_class: usize,
}

struct Stored {
    odex: Odex,
    /// Whether the optimised file has all of it.
    is_saved: bool,
}

/// A class of an [`OpenDex`].
#[derive(Clone, Copy)]
pub struct DexClass<'a> {
    owner: &'a OpenDex,
    file: &'a Located,
    index: ClassIdx,
}

impl OpenDex {
    /// Reads the optimised file if it fits the source, and otherwise the source.
    pub(crate) fn open(source: &DexSource, odex_path: Option<PathBuf>, device: Device) -> Result<OpenDex> {
        let checksums = source.checksums()?;
        let restore = |Odex { contents, verified }| {
            let restored = contents.into_iter().map(|bytes| Extracted::restored(bytes, &source.location, device).ok());
            Some((restored.collect::<Option<_>>()?, Some(verified)))
        };
        let (extracted, verified) =
            match odex_path.as_ref().and_then(|path| Odex::read(path, &checksums)).and_then(restore) {
                Some(restored) => restored,
                None => (source.extract()?, None),
            };
        let location = |index| device.dex_location(&source.location, index);
        Ok(OpenDex { checksums, odex_path, ..OpenDex::new(extracted, verified, location) })
    }

    /// Reads the source, and keeps a copy at a path that programs can see. Code that we do not trust may have written
    /// what is there, so it is only compared.
    pub(crate) fn open_with_copy(source: &DexSource, copy: Option<PathBuf>, device: Device) -> Result<OpenDex> {
        let dex = OpenDex { odex_path: copy, is_only_copied: true, ..OpenDex::open(source, None, device)? };
        if let Some(present) = dex.odex_path.as_ref().and_then(|path| Odex::read(path, &dex.checksums)) {
            let mut stored = dex.stored();
            stored.is_saved = present.contents == stored.odex.contents;
        }
        Ok(dex)
    }

    pub fn in_memory(buffers: Vec<Bytes>, device: Device) -> Result<OpenDex> {
        let checksums: Vec<u32> = buffers.iter().map(|bytes| crc32fast::hash(bytes)).collect();
        let location = format!("Anonymous-DexFile@{}.jar", checksums.first().unwrap_or(&0));
        let extracted = buffers.into_iter().map(|bytes| Extracted::checked(bytes, &location, device));
        let open = OpenDex::new(extracted.collect::<Result<_>>()?, None, |index| device.dex_location(&location, index));
        Ok(OpenDex { checksums, ..open })
    }

    fn new(extracted: Vec<Extracted>, verified: Option<Verified>, location: impl Fn(usize) -> String) -> OpenDex {
        let contents = extracted.iter().map(|entry| entry.bytes.clone()).collect();
        let (mut files, mut first_class) = (Vec::new(), 0);
        for (index, dex) in extracted.into_iter().flat_map(|entry| entry.files).enumerate() {
            let count = dex.classes().len();
            files.push(Located { dex: Arc::new(dex), location: location(index).into(), first_class });
            first_class += count;
        }
        let stored =
            Stored { is_saved: verified.is_some(), odex: Odex { contents, verified: verified.unwrap_or_default() } };
        OpenDex { files, checksums: Vec::new(), odex_path: None, is_only_copied: false, stored: Mutex::new(stored) }
    }

    /// One for each dex file, of its bytes as they lie in the source.
    pub fn checksums(&self) -> &[u32] {
        &self.checksums
    }

    /// The dex files in order, each with the name that errors give it.
    pub fn files(&self) -> impl Iterator<Item = (&Arc<str>, &Arc<DexFile>)> {
        self.files.iter().map(|file| (&file.location, &file.dex))
    }

    /// The first definition of the class with this internal name.
    pub fn find(&self, name: &str) -> Option<DexClass<'_>> {
        self.files.iter().find_map(|file| Some(DexClass { owner: self, file, index: file.dex.find_class(name)? }))
    }

    /// The class that `def` was read from, if it is one of these.
    pub fn origin_of(&self, def: &ClassDef) -> Option<DexClass<'_>> {
        let file = self.files.iter().find(|file| def.dex().is_some_and(|dex| Arc::ptr_eq(dex, &file.dex)))?;
        Some(DexClass { owner: self, file, index: def.dex_index()? })
    }

    /// The bytes of all the files.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| u64::from(file.dex.header().file_size)).sum()
    }

    pub fn classes(&self) -> impl Iterator<Item = DexClass<'_>> {
        self.files.iter().flat_map(|file| file.dex.classes().map(|index| DexClass { owner: self, file, index }))
    }

    pub fn odex_path(&self) -> Option<&Path> {
        self.odex_path.as_deref()
    }

    /// Whether the optimised file lacks anything.
    pub fn needs_saving(&self) -> bool {
        self.odex_path.is_some() && !self.stored().is_saved
    }

    /// Writes the optimised file, whose folder exists.
    pub fn save(&self) -> Result<()> {
        let mut stored = self.stored();
        if let Some(path) = self.odex_path.as_ref().filter(|_| !stored.is_saved) {
            stored.odex.write(path, &self.checksums)?;
            stored.is_saved = true;
        }
        Ok(())
    }

    /// Adds what has been verified since to the optimised file, unless the program has removed or replaced that.
    pub fn save_verified(&self) -> Result<()> {
        let is_ours = |path: &PathBuf| Odex::read(path, &self.checksums).is_some();
        if self.needs_saving() && self.odex_path.as_ref().is_some_and(is_ours) { self.save() } else { Ok(()) }
    }

    fn stored(&self) -> MutexGuard<'_, Stored> {
        self.stored.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> DexClass<'a> {
    pub fn name(self) -> Result<&'a str> {
        self.file.dex.class_name(self.index).map_err(|error| self.damaged(error))
    }

    pub fn def(self) -> Result<ClassDef> {
        ClassDef::from_dex(self.file.dex.clone(), self.index).map_err(|error| self.damaged(error))
    }

    pub fn location(self) -> &'a Arc<str> {
        &self.file.location
    }

    pub fn is_origin_of(self, def: &ClassDef) -> bool {
        def.dex().is_some_and(|dex| Arc::ptr_eq(dex, &self.file.dex)) && def.dex_index() == Some(self.index)
    }

    pub fn is_verified(self, context: u64) -> bool {
        self.owner.stored().odex.verified.contains(context, self.number())
    }

    pub fn mark_verified(self, context: u64) {
        let mut stored = self.owner.stored();
        stored.odex.verified.insert(context, self.number());
        stored.is_saved &= self.owner.is_only_copied;
    }

    fn number(self) -> usize {
        self.file.first_class + self.index.0 as usize
    }

    fn damaged(self, error: clinit_dex::DexError) -> Error {
        Error::Dex { location: self.file.location.to_string(), error }
    }
}
