//! One input: a dex file, an archive of them, an APK or a set of split APKs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clinit_apk::{AppManifest, split_apks};
use clinit_container::{PathEntry, Zip, dex_entry_name, is_dex_entry_name};
use clinit_dex::DexFile;
use hashbrown::HashSet;
use rayon::prelude::*;

use crate::class_set::in_order;
use crate::{Error, Result};

pub struct Build {
    pub(crate) path: PathBuf,
    /// In the order in which a device searches them. Each has passed the structural check.
    pub(crate) dex_files: Vec<Dex>,
    pub(crate) archives: Vec<Zip>,
    /// The base APK's.
    pub(crate) manifest: Option<AppManifest>,
}

pub(crate) struct Dex {
    pub location: String,
    pub file: Arc<DexFile>,
}

impl Build {
    pub fn open_all(paths: &[impl AsRef<Path> + Sync]) -> Result<Vec<Build>> {
        in_order(paths.par_iter().map(|path| Build::open(path.as_ref())))
    }

    fn open(path: &Path) -> Result<Build> {
        let location = path.display().to_string();
        let (archives, mut dex_files) = match PathEntry::open(path)? {
            PathEntry::Dex(file) => (Vec::new(), parse(file.read_all()?, &location)?),
            PathEntry::Apk(zip) => (vec![zip], Vec::new()),
            other => (split_apks(&other)?.into_iter().map(|(zip, _)| zip).collect(), Vec::new()),
        };
        for archive in &archives {
            let entries = archive.dex_entries()?;
            refuse_gap(archive, entries.len())?;
            let parsed = in_order(entries.par_iter().map(|entry| parse(entry.read()?, &entry.location())))?;
            dex_files.extend(parsed.into_iter().flatten());
        }
        if dex_files.is_empty() {
            return Err(Error::NoDex(location));
        }
        let manifest = archives.first().map(AppManifest::of).transpose()?.flatten();
        Ok(Build { path: path.into(), dex_files, archives, manifest })
    }
}

/// Devices load the first `count` dex files. To drop another would lose code, and to take it would change the app.
fn refuse_gap(archive: &Zip, count: usize) -> Result<()> {
    let loaded: HashSet<_> = (0..count).map(dex_entry_name).collect();
    match archive.entries().find(|entry| is_dex_entry_name(entry.name()) && !loaded.contains(entry.name())) {
        Some(stray) => Err(Error::AfterGap { location: stray.location(), missing: dex_entry_name(count) }),
        None => Ok(()),
    }
}

fn parse(bytes: Bytes, location: &str) -> Result<Vec<Dex>> {
    let checked =
        |file: DexFile| file.check_structure().map(|()| Dex { location: location.into(), file: Arc::new(file) });
    let files = DexFile::parse_all(bytes).and_then(|files| files.into_iter().map(checked).collect());
    files.map_err(|cause| Error::Damaged { location: location.into(), cause })
}
