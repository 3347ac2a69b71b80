//! The structural check that ART makes on opening a dex file, with its messages.
//!
//! It goes in stages, each relying on those before: the header, the map, the items of each section on their own, and
//! the references between sections. Instructions are left to the bytecode verifier.

/// Fails the check at `offset` unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $offset:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::structure::malformed($offset, format_args!($($message)+)));
        }
    };
}

mod classes;
mod header;
mod ids;
mod items;
mod members;
mod names;
mod sections;

use std::fmt;

use crate::{DexError, DexErrorKind, DexFile, IndexKind, Result, checksum};

impl DexFile {
    /// Checks the header and the map, without reading any section. It takes constant time.
    pub fn check_header(&self) -> Result<()> {
        header::check_identity(self)?;
        header::check_tables(self)?;
        header::check_map(self).map(drop)
    }

    pub fn check_checksum(&self) -> Result<()> {
        let actual = checksum(&self.bytes()[self.start..][..self.header().file_size as usize]);
        match self.header().checksum {
            expected if expected == actual => Ok(()),
            expected => Err(DexErrorKind::BadChecksum { actual, expected }.at(self.start + 8)),
        }
    }

    /// The whole check, header and checksum included.
    ///
    /// After it, no accessor fails on an index or offset that the file itself gave, save those in instructions and the
    /// two that ART takes on trust: a class's source file and a method's debug information.
    pub fn check_structure(&self) -> Result<()> {
        header::check_identity(self)?;
        self.check_checksum()?;
        header::check_tables(self)?;
        let items = sections::check(self, &header::check_map(self)?)?;
        let type_initials = ids::check(self, &items)?;
        classes::check(self, &items, &type_initials)
    }

    #[inline]
    fn check_index(&self, kind: IndexKind, index: u32, what: &str, offset: usize) -> Result<()> {
        let limit = self.count(kind);
        ensure!(index < limit, offset, "Bad index for {what}: {index:x} >= {limit:x}");
        Ok(())
    }
}

#[cold]
fn malformed(offset: usize, message: fmt::Arguments) -> DexError {
    DexErrorKind::Malformed(message.to_string().into()).at(offset)
}

/// The first two neighbours that are not in strictly ascending order.
fn first_disorder<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<(T, T)> {
    let mut previous = None;
    for value in values {
        if let Some(before) = previous.replace(value)
            && before >= value
        {
            return Some((before, value));
        }
    }
    None
}
