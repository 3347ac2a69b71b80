//! What can be wrong with a dex file, and where.

use thiserror::Error;

use crate::IndexKind;

pub type Result<T, E = DexError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("{kind}")]
pub struct DexError {
    /// Bytes from the start of the file, or of its container.
    pub offset: usize,
    pub kind: DexErrorKind,
}

/// The texts are ART's wherever it has one.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum DexErrorKind {
    #[error("Empty or truncated file.")]
    TruncatedHeader,
    #[error("Bad file magic")]
    BadMagic,
    #[error("Unknown dex version")]
    UnknownVersion,
    #[error("Bad file size ({declared}, expected at least {minimum})")]
    FileSizeTooSmall { declared: usize, minimum: usize },
    #[error("Bad file size ({declared}, expected at most {actual})")]
    FileSizeTooLarge { declared: usize, actual: usize },
    #[error("Bad checksum ({actual:08x}, expected {expected:08x})")]
    BadChecksum { actual: u32, expected: u32 },
    #[error("Read out of bounds")]
    Truncated,
    #[error("Bad {kind} index {index}")]
    BadIndex { kind: IndexKind, index: u32 },
    #[error("Bogus encoded_value value_type {0:x}")]
    BadValueType(u8),
    #[error("Bad encoded_value {what} size {size:x}")]
    BadValueSize { what: &'static str, size: u8 },
    #[error("Encoded values nest deeper than {}", crate::limits::MAX_VALUE_DEPTH)]
    ValueTooDeep,
    #[error("A method descriptor is longer than {} bytes", crate::limits::MAX_DESCRIPTOR_LENGTH)]
    DescriptorTooLong,
    #[error("A container has more than {} dex files", crate::limits::MAX_CONTAINER_FILES)]
    TooManyFiles,
    #[error("Bad annotation visibility: {0:x}")]
    BadVisibility(u8),
    #[error("Bad method handle type {0:x}")]
    BadMethodHandleKind(u16),
    #[error("Unknown map section type {0:x}")]
    UnknownSection(u16),
    #[error("CallSiteArray missing {missing}")]
    BadCallSite { missing: &'static str },
    #[error("Expected a payload of the instruction's kind")]
    BadPayload,
    /// One of the many rules of the structural check.
    #[error("{0}")]
    Malformed(Box<str>),
}

impl DexErrorKind {
    #[cold]
    pub(crate) fn at(self, offset: usize) -> DexError {
        DexError { offset, kind: self }
    }
}
