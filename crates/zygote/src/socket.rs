//! The socket's file, and who may use it.

use std::fs::{self, Permissions};
use std::io::ErrorKind::{AlreadyExists, ConnectionRefused, NotFound};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::{io, process};

use rustix::fs::{Mode, OFlags};

use crate::{ErrorKind, Result};

/// A socket's address holds 107 bytes. By way of a descriptor, any path fits.
struct ShortPath {
    path: PathBuf,
    _open: OwnedFd,
}

impl ShortPath {
    fn to(path: &Path) -> io::Result<ShortPath> {
        let open = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        Ok(ShortPath { path: format!("/proc/self/fd/{}", open.as_raw_fd()).into(), _open: open })
    }
}

pub fn connect(path: &Path) -> Result<UnixStream> {
    let stream = ShortPath::to(path).and_then(|short| UnixStream::connect(&short.path)).map_err(|error| {
        if matches!(error.kind(), NotFound | ConnectionRefused) { ErrorKind::NotListening } else { error.into() }
    })?;
    if is_own_user(&stream) { Ok(stream) } else { Err(ErrorKind::Stranger) }
}

pub fn is_own_user(peer: &UnixStream) -> bool {
    rustix::net::sockopt::socket_peercred(peer).is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

/// Makes sure that `path` is free, by removing the socket of a zygote that was killed if need be.
pub fn vacate(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == NotFound => Ok(folder_of(path).metadata().map(drop)?),
        Err(error) => Err(error.into()),
        Ok(found) if !found.file_type().is_socket() => Err(ErrorKind::NotSocket),
        Ok(_) => match connect(path) {
            Err(ErrorKind::NotListening) => Ok(fs::remove_file(path)?),
            other => other.and(Err(ErrorKind::InUse)),
        },
    }
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path).parent().unwrap_or(path).to_owned()
}

pub struct Listener {
    pub socket: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Listener {
    /// Scripts wait for the file to appear, so it gets its name only when it is private and listening.
    pub fn open(path: &Path) -> Result<Listener> {
        let folder = ShortPath::to(&folder_of(path))?;
        let draft = folder.path.join(format!(".zygote-{}", process::id()));
        let socket = UnixListener::bind(&draft)?;
        let named =
            fs::set_permissions(&draft, Permissions::from_mode(0o600)).and_then(|()| fs::hard_link(&draft, path));
        fs::remove_file(&draft)?;
        named.map_err(|error| if error.kind() == AlreadyExists { ErrorKind::InUse } else { error.into() })?;
        socket.set_nonblocking(true)?;
        Ok(Listener { socket, path: path.to_owned(), inode: path.metadata()?.ino() })
    }

    /// Removes the file, unless another has taken its place. Dropping leaves it, as a child must.
    pub fn close(self) -> io::Result<()> {
        if self.path.metadata().is_ok_and(|file| file.ino() == self.inode) {
            fs::remove_file(&self.path)
        } else {
            Ok(())
        }
    }
}
