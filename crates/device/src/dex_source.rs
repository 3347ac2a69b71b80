//! Taking the dex files out of a raw dex or an archive, and checking them as a device does.

use std::path::Path;

use bytes::Bytes;
use clinit_container::{Entry, ErrorKind, InputFile, Rules, Zip};
use clinit_dex::{DexFile, is_dex};
use clinit_linker::Device;
use rayon::prelude::*;

use crate::{Error, Result};

/// A file that holds dex, none of it inflated or checked yet.
pub(crate) struct DexSource {
    pub location: String,
    device: Device,
    content: Content,
}

enum Content {
    Raw(InputFile),
    Archive(Zip),
}

/// One entry's bytes, and the dex files in them: several if they are a container.
pub(crate) struct Extracted {
    pub bytes: Bytes,
    pub files: Vec<DexFile>,
}

impl DexSource {
    pub fn open(path: &Path, location: &str, device: Device) -> Result<DexSource> {
        let (file, location) = (InputFile::open(path)?.named(location), location.to_owned());
        let magic = file.head(8)?;
        let content = if is_dex(&magic) {
            Content::Raw(file)
        } else if magic.starts_with(b"PK") {
            Content::Archive(Zip::of(file, Rules::Android)?)
        } else {
            let kind = if magic.is_empty() { ErrorKind::Empty } else { ErrorKind::UnknownFormat };
            return Err(clinit_container::Error { location, kind }.into());
        };
        Ok(DexSource { location, device, content })
    }

    pub fn is_raw(&self) -> bool {
        matches!(self.content, Content::Raw(_))
    }

    /// A checksum for each dex, of its bytes as they lie in the file. An archive's own CRCs need not be true.
    pub fn checksums(&self) -> Result<Vec<u32>> {
        match &self.content {
            Content::Raw(file) => Ok(vec![file.checksum()?]),
            Content::Archive(zip) => self.entries(zip)?.iter().map(|entry| Ok(entry.packed()?.checksum()?)).collect(),
        }
    }

    pub fn extract(&self) -> Result<Vec<Extracted>> {
        let entries = match &self.content {
            Content::Raw(file) => return Ok(vec![Extracted::checked(file.read_all()?, &self.location, self.device)?]),
            Content::Archive(zip) => self.entries(zip)?,
        };
        let extract = |(index, entry): (usize, &Entry)| {
            Extracted::checked(entry.read()?, &self.device.dex_location(&self.location, index), self.device)
        };
        if let [only] = &entries[..] {
            return Ok(vec![extract((0, only))?]);
        }
        // The pool ends with the work, since a process that is about to fork or enter a sandbox must have one thread.
        let in_pool = |pool: &rayon::ThreadPool| pool.install(|| entries.par_iter().enumerate().map(extract).collect());
        let results: Vec<_> = (rayon::ThreadPoolBuilder::new().build_scoped(rayon::ThreadBuilder::run, in_pool))
            .map_err(|error| Error::io(self.location.as_ref())(std::io::Error::other(error)))?;
        results.into_iter().collect()
    }

    fn entries<'a>(&self, zip: &'a Zip) -> Result<Vec<Entry<'a>>> {
        let mut entries = zip.dex_entries()?;
        entries.truncate(self.device.dex_limit());
        if entries.is_empty() {
            return Err(Error::NoDex { location: self.location.clone() });
        }
        Ok(entries)
    }
}

impl Extracted {
    pub fn checked(bytes: Bytes, location: &str, device: Device) -> Result<Extracted> {
        Extracted::parse(bytes, location, device, DexFile::check_structure)
    }

    /// For bytes that were checked before they were stored, and can only have been damaged since.
    pub fn restored(bytes: Bytes, location: &str, device: Device) -> Result<Extracted> {
        Extracted::parse(bytes, location, device, |file| file.check_header().and_then(|()| file.check_checksum()))
    }

    fn parse(
        bytes: Bytes,
        location: &str,
        device: Device,
        check: fn(&DexFile) -> clinit_dex::Result<()>,
    ) -> Result<Extracted> {
        let damaged = |error| Error::Dex { location: location.to_owned(), error };
        let files = DexFile::parse_all(bytes.clone()).map_err(damaged)?;
        for file in &files {
            if !device.accepts_dex(file.version()) {
                return Err(Error::DexVersion {
                    location: location.to_owned(),
                    version: file.version(),
                    api: device.api,
                });
            }
            check(file).map_err(damaged)?;
        }
        Ok(Extracted { bytes, files })
    }
}
