//! What a supervisor and its worker say to each other before any untrusted code runs. Each message is a line of JSON.
//!
//! The supervisor writes to a socket that is the worker's standard input. The worker answers there once, with the
//! descriptors that [`send_descriptors`] describes, and from then on writes to a pipe, which costs less.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

use crate::{Files, Policy};

/// The environment variable that turns a program into a worker. Its value is the name of a [`crate::Role`].
pub const ROLE_VARIABLE: &str = "CLINIT_WORKER";

/// The supervisor's first message. The job follows it.
#[derive(Serialize, Deserialize)]
pub struct Orders {
    /// `None` for no sandbox.
    pub policy: Option<Policy>,
    pub setup_files: Files,
    /// The environment of the code.
    pub variables: Vec<(OsString, OsString)>,
    /// What the environment has beside that until the worker is confined.
    pub setup_variables: Vec<(OsString, OsString)>,
}

/// What a worker says while it sets up.
#[derive(Serialize, Deserialize)]
pub enum Progress {
    Notice(Notice),
    /// The kernel cannot enforce the policy, for this reason.
    Unenforceable(String),
    Failed(String),
    /// The worker can now write only to these folders. It waits for an empty line before it runs any code.
    Confined(Vec<PathBuf>),
}

/// Something for the user to know, which does not stop the run.
#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    Warning(String),
    Note(String),
}

/// Sends the reading end of the worker's pipe, and then seccomp's listener if there is one.
pub fn send_descriptors(socket: &UnixStream, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(descriptors));
    sendmsg(socket, &[IoSlice::new(b"\n")], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Gives none if the worker has ended.
pub fn receive_descriptors(socket: &UnixStream) -> io::Result<Vec<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC))?;
    Ok(match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    })
}
