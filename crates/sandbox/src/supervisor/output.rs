//! Passing on what the worker prints, as text that cannot drive a terminal.

use std::fmt::Write as _;
use std::io::{self, PipeReader, Read, Write};
use std::mem;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use clinit_container::steers_terminal;
use rustix::fs::fstat;
use rustix::io::ioctl_fionbio;

use super::CHUNK;

/// Where the worker's standard output goes. Its standard error always goes to ours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printing {
    /// To our standard output.
    Through,
    /// To our standard error, since we print a result.
    BesideText,
    /// To our standard error, since we print replies in JSON. If both our streams go to one place, each line is marked
    /// so that it cannot pass for a reply.
    BesideJson,
}

const MARK: &str = "| ";

pub struct Output {
    streams: Vec<Stream>,
    /// Whether our own lines follow the worker's wherever they go.
    shares_with_replies: bool,
    /// The bytes that were printed since the last reply.
    printed: u64,
}

struct Stream {
    /// `None` once the worker has closed it.
    pipe: Option<PipeReader>,
    to_standard_output: bool,
    mark: &'static str,
    /// The start of a character whose end has not been read yet.
    unfinished: Vec<u8>,
    is_mid_line: bool,
}

impl Output {
    /// Also gives the worker's standard output and error.
    pub fn new(printing: Printing) -> io::Result<(Output, [OwnedFd; 2])> {
        let go_to_one_place = match (fstat(io::stdout()), fstat(io::stderr())) {
            (Ok(output), Ok(errors)) => (output.st_dev, output.st_ino) == (errors.st_dev, errors.st_ino),
            _ => false,
        };
        let mark = if go_to_one_place && printing == Printing::BesideJson { MARK } else { "" };
        let shares_with_replies = go_to_one_place && printing != Printing::Through;
        let mut output = Output { streams: Vec::new(), shares_with_replies, printed: 0 };
        let errors = output.add_stream(false, mark)?;
        // With one pipe for both, lines stay in the order in which they were printed.
        let is_apart = printing == Printing::Through && !go_to_one_place;
        let standard = if is_apart { output.add_stream(true, mark)? } else { errors.try_clone()? };
        Ok((output, [standard, errors]))
    }

    fn add_stream(&mut self, to_standard_output: bool, mark: &'static str) -> io::Result<OwnedFd> {
        let (pipe, workers_end) = io::pipe()?;
        ioctl_fionbio(&pipe, true)?;
        self.streams.push(Stream {
            pipe: Some(pipe),
            to_standard_output,
            mark,
            unfinished: vec![],
            is_mid_line: false,
        });
        Ok(workers_end.into())
    }

    pub fn pipes(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.streams.iter().filter_map(|stream| stream.pipe.as_ref().map(AsFd::as_fd))
    }

    pub fn printed(&self) -> u64 {
        self.printed
    }

    /// Passes on what the pipes hold now, without waiting for more.
    pub fn relay(&mut self) {
        for stream in &mut self.streams {
            self.printed += stream.relay() as u64;
        }
    }

    /// For when a reply is about to be written.
    pub fn end_call(&mut self) {
        self.printed = 0;
        if self.shares_with_replies {
            self.streams[0].end_line();
        }
    }

    /// For when the worker has been killed. A message of ours may follow on standard error.
    pub fn finish(&mut self) {
        for stream in &mut self.streams {
            stream.relay();
            stream.pipe = None;
            let rest = mem::take(&mut stream.unfinished);
            stream.print(&rest);
        }
        self.streams[0].end_line();
    }
}

impl Stream {
    /// Gives the number of bytes read.
    fn relay(&mut self) -> usize {
        let Some(pipe) = &self.pipe else { return 0 };
        let mut bytes = mem::take(&mut self.unfinished);
        let start = bytes.len();
        // An empty pipe gives an error, and one that is closed gives none.
        if pipe.take(CHUNK as u64).read_to_end(&mut bytes).is_ok_and(|length| length < CHUNK) {
            self.pipe = None;
        }
        let length = bytes.len() - start;
        self.unfinished = bytes.split_off(bytes.len() - unfinished_length(&bytes));
        self.print(&bytes);
        length
    }

    fn print(&mut self, bytes: &[u8]) {
        let mut text = String::new();
        for line in escape_controls(bytes).split_inclusive('\n') {
            text += if self.is_mid_line { "" } else { self.mark };
            text += line;
            self.is_mid_line = !line.ends_with('\n');
        }
        if text.is_empty() {
            return;
        }
        // As under `java`, a program goes on when nobody reads what it prints.
        let _ = if self.to_standard_output {
            io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
        } else {
            io::stderr().write_all(text.as_bytes())
        };
    }

    fn end_line(&mut self) {
        if self.is_mid_line {
            self.print(b"\n");
        }
    }
}

/// How many bytes at the end are the start of a character.
fn unfinished_length(bytes: &[u8]) -> usize {
    let tail = &bytes[bytes.len().saturating_sub(3)..];
    let invalid = tail.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
    if str::from_utf8(invalid).is_err_and(|error| error.error_len().is_none()) { invalid.len() } else { 0 }
}

/// Escapes each control character but line feeds and tabs, and each byte that is not UTF-8.
pub fn escape_controls(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if steers_terminal(c) && !matches!(c, '\n' | '\t') {
                text.extend(c.escape_default());
            } else {
                text.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_text_passes() {
        assert_eq!(
            escape_controls("a\tb\n\x1b[2J\r\u{9b}\u{202e}é".as_bytes()),
            "a\tb\n\\u{1b}[2J\\r\\u{9b}\\u{202e}é"
        );
        assert_eq!(escape_controls(b"\x9b2J\xc3"), r"\x9b2J\xc3");
    }

    #[test]
    fn a_character_may_be_cut_anywhere() {
        let text = "a😀".as_bytes();
        assert_eq!([1, 2, 3, 4, 5].map(|end| unfinished_length(&text[..end])), [0, 1, 2, 3, 0]);
        assert_eq!(unfinished_length(b"a\xff"), 0);
    }
}
