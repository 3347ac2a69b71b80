//! The frameworks that the user has installed. Each is one jar, as it was published, in the user's data folder.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use clinit_cache::create_private_folder;
use clinit_container::write_whole_with;
use sha2::{Digest, Sha256};

use super::Release;
use crate::{Error, Result};

/// Where frameworks are installed, or `None` for a user without a home. It may not exist yet.
pub fn platforms_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let usual = || match env::consts::OS {
        "windows" => variable("APPDATA"),
        "macos" => Some(variable("HOME")?.join("Library/Application Support")),
        _ => Some(variable("HOME")?.join(".local/share")),
    };
    Some(variable("XDG_DATA_HOME").or_else(usual)?.join("clinit/platforms"))
}

impl Release {
    /// Its jar, if it is installed.
    pub fn installed(self) -> Option<PathBuf> {
        Some(platforms_folder()?.join(self.file_name())).filter(|jar| jar.is_file())
    }

    /// Installs the jar that `content` gives, whole or not at all. `source` names it in errors.
    pub fn install(self, content: impl Read, source: &str) -> Result<PathBuf> {
        let folder = platforms_folder().ok_or(Error::NoDataFolder)?;
        create_private_folder(&folder)?;
        let (jar, mut refusal) = (folder.join(self.file_name()), None);
        let written = write_whole_with(&jar, |file| {
            refusal = self.copy_and_check(content, file)?;
            if refusal.is_some() { Err(io::ErrorKind::InvalidData.into()) } else { file.sync_all() }
        });
        match refusal {
            Some(reason) => Err(Error::Framework { location: source.to_owned(), reason }),
            None => Ok(written.map(|()| jar)?),
        }
    }

    /// Gives why the content is not this release, if it is not. An `Err` is a failure to write.
    fn copy_and_check(self, content: impl Read, file: &mut impl Write) -> io::Result<Option<String>> {
        let (mut content, mut digest, mut size) = (content.take(self.size + 1), Sha256::new(), 0);
        let mut buffer = vec![0; 1 << 16];
        loop {
            let piece = match content.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => &buffer[..length],
                Err(error) => return Ok(Some(error.to_string())),
            };
            digest.update(piece);
            file.write_all(piece)?;
            size += piece.len() as u64;
        }
        let fault = if size < self.size { "it is shorter" } else { "its checksum differs" };
        let is_right = format!("{:x}", digest.finalize()) == self.sha256;
        Ok((!is_right).then(|| format!("not {}, which API {} needs: {fault}", self.file_name(), self.level)))
    }

    /// Gives whether it was installed.
    pub fn remove(self) -> Result<bool> {
        let remove = |jar: &Path| fs::remove_file(jar).map_err(Error::io(jar));
        Ok(self.installed().as_deref().map(remove).transpose()?.is_some())
    }
}
