//! Reads dex files, versions 035 to 041, as views over their bytes.
//!
//! [`DexFile::parse`] looks at the header alone, and every accessor checks its own bounds, so none can panic on a
//! damaged file. [`DexFile::check_structure`] is the full check that a device makes when it opens one.
//!
//! Names follow <https://source.android.com/docs/core/runtime/dex-format>.

pub mod access;
mod annotation;
mod class;
mod code;
mod debug;
mod decode;
mod error;
mod file;
mod header;
mod ids;
mod instruction;
pub mod limits;
mod opcode;
mod reader;
mod structure;
mod value;

pub use clinit_mutf8 as mutf8;

pub use annotation::{Annotation, AnnotationSet, AnnotationsDirectory, MemberAnnotations, Visibility};
pub use class::{ClassData, ClassDefItem, EncodedField, EncodedMethod};
pub use code::{Catch, CatchHandlers, CodeItem, Instructions, TryItem};
pub use debug::{DebugEvent, DebugEvents, DebugInfo, Local};
pub use decode::decode;
pub use error::{DexError, DexErrorKind, Result};
pub use file::DexFile;
pub use header::{Header, ItemType, MapItem, Table, checksum, is_dex};
pub use ids::*;
pub use instruction::*;
pub use opcode::{Format, IndexKind, Opcode, payload};
pub use value::{EncodedAnnotation, EncodedValue};
