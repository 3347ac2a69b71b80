//! Reading the classes of each part, in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use clinit_container::{Entry, Jar, Zip, limits::INFLATED_TOTAL};
use clinit_dex::DexFile;
use clinit_linker::ErrorClass;
use clinit_loaders::{DexElement, ReadClass};
use clinit_model::ClassDef;
use clinit_verify::{Acceptance, read_class};
use rayon::prelude::*;

use super::JarTraits;
use super::contents::Code;
use super::tree::Tree;
use crate::{Error, Progress, Result, limits};

/// The classes of one jar, folder or dex file.
pub(super) struct Unit {
    pub location: String,
    pub dex: Option<DexElement>,
    pub classes: Vec<ReadClass>,
    pub jar: JarTraits,
}

impl Unit {
    fn of_classes(location: String, classes: Vec<ReadClass>) -> Unit {
        Unit { location, dex: None, classes, jar: JarTraits::default() }
    }
}

pub(super) struct ClassReader<'a> {
    /// The JDK release that picks among a jar's versions of a class.
    release: u16,
    acceptance: Acceptance,
    inflated: AtomicU64,
    progress: &'a Progress,
}

impl<'a> ClassReader<'a> {
    /// Without a JDK release, class files are read as D8 reads them: of any version, and from a jar's root alone.
    pub fn new(release: Option<u16>, progress: &'a Progress) -> ClassReader<'a> {
        const NEWEST_RELEASE: u16 = 25;
        let acceptance = Acceptance {
            release: release.unwrap_or(NEWEST_RELEASE).into(),
            preview: false,
            built_in_loader: release.is_none(),
        };
        ClassReader { release: release.unwrap_or(8), acceptance, inflated: AtomicU64::new(0), progress }
    }

    pub fn read(&self, code: &Code) -> Result<Vec<Unit>> {
        match code {
            Code::Classes(tree) => match tree.zip() {
                Some(zip) => self.read_jar(tree, zip),
                None => Ok(vec![Unit::of_classes(tree.location(), self.read_folder(tree)?)]),
            },
            Code::Class { location, bytes } => {
                let def =
                    read_class(bytes.clone(), None, self.acceptance).map_err(|thrown| Error::new(location, thrown))?;
                Ok(vec![Unit::of_classes(
                    location.clone(),
                    vec![ReadClass { name: def.name().into(), def: Ok(def.into()) }],
                )])
            }
            Code::Dex { location, bytes } => self.read_dex(bytes.clone(), location, location, 0),
            Code::ZippedDex { zip, entry, index } => {
                let entry = zip.find(entry).expect("it was found when the input was opened");
                self.claim(entry.size(), zip.location())?;
                self.read_dex(entry.read()?, &entry.location(), zip.location(), *index)
            }
        }
    }

    /// Counts bytes that are about to be inflated against the limit for all the inputs.
    fn claim(&self, size: u64, location: &str) -> Result<()> {
        if self.inflated.fetch_add(size.min(INFLATED_TOTAL + 1), Ordering::Relaxed) + size > INFLATED_TOTAL {
            let limit = INFLATED_TOTAL >> 30;
            return Err(Error::new(
                location,
                format_args!("the inputs' code inflates to over the limit of {limit} GiB"),
            ));
        }
        Ok(())
    }

    fn read_folder(&self, tree: &Tree) -> Result<Vec<ReadClass>> {
        let files = tree.names().filter_map(|file| Some((file.strip_suffix(".class")?, file)));
        let files: Vec<_> = files.filter(|(name, _)| is_loadable(name)).collect();
        let read = |(name, file)| Ok(self.define(name, Ok(tree.read(file, limits::CLASS_FILE)?.unwrap_or_default())));
        files.into_par_iter().map(read).collect()
    }

    /// Of two entries with one name the last wins. The others make a unit behind it, as if they were in a later jar.
    fn read_jar(&self, tree: &Tree, zip: &Zip) -> Result<Vec<Unit>> {
        let jar = Jar::new(zip.clone(), self.release)?;
        let (entries, classes) = self.read_entries(tree, zip, jar.classes())?;
        // The manifest speaks only for the classes at the root.
        let traits = if tree.is_root() { JarTraits::read(&jar, &entries, &classes)? } else { JarTraits::default() };
        let mut units = vec![Unit { jar: traits, ..Unit::of_classes(tree.location(), classes) }];

        let replaced = zip.replaced_entries().filter_map(|entry| Some((entry.name().strip_suffix(".class")?, entry)));
        let (_, hidden) = self.read_entries(tree, zip, replaced)?;
        if !hidden.is_empty() {
            units.push(Unit::of_classes(format!("{} (an earlier entry)", tree.location()), hidden));
        }
        Ok(units)
    }

    /// Gives those of the named entries that a loader can ask for, and their classes.
    fn read_entries<'z>(
        &self,
        tree: &Tree,
        zip: &Zip,
        named: impl Iterator<Item = (&'z str, Entry<'z>)>,
    ) -> Result<(Vec<Entry<'z>>, Vec<ReadClass>)> {
        let named = named.filter_map(|(name, entry)| Some((tree.local_name(name)?, entry)));
        let (names, entries): (Vec<_>, Vec<_>) = named.filter(|(name, _)| is_loadable(name)).unzip();
        self.claim(entries.iter().map(|entry| entry.size().min(limits::CLASS_FILE)).sum(), zip.location())?;
        let read = |(name, entry): (&str, &Entry)| self.define(name, entry.read_at_most(limits::CLASS_FILE));
        let classes = names.into_par_iter().zip(&entries).map(read).collect();
        Ok((entries, classes))
    }

    fn define(&self, name: &str, bytes: clinit_container::Result<Bytes>) -> ReadClass {
        self.progress.advance(1);
        let bytes = bytes.map_err(|error| ErrorClass::ClassFormat.saying(error.to_string()));
        let def = bytes.and_then(|bytes| read_class(bytes, Some(name), self.acceptance));
        ReadClass { name: name.into(), def: def.map(Arc::new) }
    }

    /// A device takes a dex file whole or not at all, so a damaged one is bad input, not a finding.
    fn read_dex(&self, bytes: Bytes, location: &str, archive: &str, index: usize) -> Result<Vec<Unit>> {
        let read = |file: DexFile| {
            let file = Arc::new(file);
            let define = |class| {
                let def = ClassDef::from_dex(file.clone(), class)?;
                Ok(ReadClass { name: def.name().into(), def: Ok(def.into()) })
            };
            file.check_structure()?;
            let classes: Vec<_> = file.classes().collect();
            let classes: Vec<_> = classes.into_par_iter().map(define).collect::<clinit_dex::Result<_>>()?;
            self.progress.advance(classes.len());
            let dex = DexElement { file, archive: archive.into(), index };
            Ok(Unit { location: location.to_owned(), dex: Some(dex), classes, jar: JarTraits::default() })
        };
        let units = DexFile::parse_all(bytes).and_then(|files| files.into_iter().map(read).collect());
        units.map_err(|error| Error::new(location, format_args!("damaged dex file: {error}")))
    }
}

/// A loader never looks for a class among a jar's metadata, nor for a module's descriptor.
fn is_loadable(name: &str) -> bool {
    !name.starts_with("META-INF/") && name != "module-info"
}
