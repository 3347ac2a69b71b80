//! A server that forks for each request, and a client whose place the fork takes. It knows nothing of Java.
//!
//! 1. The client connects and sends its arguments, environment, streams and folder.
//! 2. The server forks at once, so that no client can hold it up. The child reads the request.
//! 3. The child sends a handle on itself, through which the client passes on its signals.
//! 4. The server sends the child's exit status. If the client goes first, the server kills the child.
#![cfg(target_os = "linux")]

mod child;
mod client;
mod protocol;
mod server;
mod socket;

use std::io;
use std::path::PathBuf;

pub use crate::client::request;
pub use crate::server::Server;

#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", socket.display())]
pub struct Error {
    pub socket: PathBuf,
    pub kind: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("no zygote is listening here; start one with `clinit zygote --socket`")]
    NotListening,
    #[error("a zygote is listening here already; stop it, or choose another socket")]
    InUse,
    #[error("it exists and is not a socket; choose another name")]
    NotSocket,
    #[error("the zygote is another user's")]
    Stranger,
    #[error("the zygote is another version of clinit; start it again")]
    OtherVersion,
    #[error("the zygote ended before the program did")]
    Gone,
    #[error("the zygote could not start the program: {0}")]
    Refused(String),
    #[error("a thread has been started, as by a native library, and a fork would lose it; preload less")]
    Threads,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<rustix::io::Errno> for ErrorKind {
    fn from(errno: rustix::io::Errno) -> ErrorKind {
        ErrorKind::Io(errno.into())
    }
}

impl From<nix::Error> for ErrorKind {
    fn from(errno: nix::Error) -> ErrorKind {
        ErrorKind::Io(errno.into())
    }
}

type Result<T, E = ErrorKind> = std::result::Result<T, E>;
