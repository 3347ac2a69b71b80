//! Checked little-endian reads at an offset, and inflation to a known size.

use std::io;

use bytes::Bytes;
use memmap2::MmapMut;
use zlib_rs::{Inflate, InflateFlush};

pub fn slice(bytes: &[u8], offset: usize, length: usize) -> Option<&[u8]> {
    bytes.get(offset..)?.get(..length)
}

pub fn array<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    array(bytes, offset).map(u16::from_le_bytes)
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    array(bytes, offset).map(u32::from_le_bytes)
}

pub fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    array(bytes, offset).map(u64::from_le_bytes)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Raw,
    Zlib,
}

/// Inflates `input`, which must give exactly `size` bytes.
pub fn inflate(input: &[u8], size: usize, framing: Framing) -> Option<Bytes> {
    /// No deflate stream expands more than this, so a larger claim need not be given memory.
    const BEST_RATIO: usize = 1032;
    /// The fast loop stops this far from the end of its output. The slack also shows a stream that runs over.
    const SLACK: usize = 320;

    if size / BEST_RATIO > input.len() {
        return None;
    }
    let output = filled_buffer(size + SLACK, |output| {
        let mut stream = Inflate::new(framing == Framing::Zlib, 15);
        let is_inflated = stream.decompress(input, output, InflateFlush::Finish).is_ok();
        if is_inflated && stream.total_out() == size as u64 { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    });
    Some(output.ok()?.slice(..size))
}

/// A new buffer of `size` bytes, which `fill` has written.
pub(crate) fn filled_buffer(size: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> io::Result<Bytes> {
    const HUGE_PAGE: usize = 2 << 20;

    if size < HUGE_PAGE {
        let mut buffer = vec![0; size];
        fill(&mut buffer)?;
        return Ok(buffer.into());
    }
    // A large dex would otherwise take thousands of page faults.
    let mut buffer = MmapMut::map_anon(size.next_multiple_of(HUGE_PAGE))?;
    #[cfg(target_os = "linux")]
    let _ = buffer.advise(memmap2::Advice::HugePage);
    fill(&mut buffer[..size])?;
    Ok(Bytes::from_owner(buffer).slice(..size))
}
