//! The messages. Each is the protocol's version, a length and a body, with any descriptors attached to the first two.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{ErrorKind, Result};

const VERSION: [u8; 4] = *b"zyg1";
/// Well above what Linux lets a process have as arguments and environment.
const MAX_BODY: usize = 64 << 20;
const ROOM_FOR_DESCRIPTORS: usize = rustix::cmsg_space!(ScmRights(4));

/// It comes with the client's three streams and its folder.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub arguments: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
    pub umask: u32,
    pub ignored_signals: Vec<i32>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// It comes with the child's pidfd.
    Started,
    Refused(String),
    Exited(u8),
    Killed(i32),
}

pub fn send(mut peer: &UnixStream, message: &impl Serialize, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let bytes = [&VERSION[..], &(body.len() as u32).to_le_bytes(), &body].concat();
    let mut room = [MaybeUninit::uninit(); ROOM_FOR_DESCRIPTORS];
    let mut attached = SendAncillaryBuffer::new(&mut room);
    attached.push(SendAncillaryMessage::ScmRights(descriptors));
    let sent = sendmsg(peer, &[IoSlice::new(&bytes)], &mut attached, SendFlags::NOSIGNAL)?;
    peer.write_all(&bytes[sent..])
}

pub fn receive<T: DeserializeOwned>(mut peer: &UnixStream) -> Result<(T, Vec<OwnedFd>)> {
    let (mut header, mut room) = ([0; 8], [MaybeUninit::uninit(); ROOM_FOR_DESCRIPTORS]);
    let mut attached = RecvAncillaryBuffer::new(&mut room);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::WAITALL;
    let received = recvmsg(peer, &mut [IoSliceMut::new(&mut header)], &mut attached, flags);
    if !received.is_ok_and(|received| received.bytes == header.len()) {
        return Err(ErrorKind::Gone);
    }
    let descriptors = attached.drain().flat_map(|message| match message {
        RecvAncillaryMessage::ScmRights(descriptors) => descriptors.collect(),
        _ => Vec::new(),
    });
    let [version @ .., a, b, c, d] = header;
    let length = u32::from_le_bytes([a, b, c, d]) as usize;
    if version != VERSION || length > MAX_BODY {
        return Err(ErrorKind::OtherVersion);
    }
    let mut body = vec![0; length];
    peer.read_exact(&mut body).map_err(|_| ErrorKind::Gone)?;
    Ok((postcard::from_bytes(&body).map_err(|_| ErrorKind::OtherVersion)?, descriptors.collect()))
}
