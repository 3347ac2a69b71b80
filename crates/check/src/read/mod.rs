//! The first step of a check: from the user's description of loaders to a graph with every class read.

mod android;
mod classes;
mod codebase;
mod contents;
mod entry_point;
mod input;
mod jar;
mod java;
mod lists;
mod modules;
mod native;
mod open;
mod ownership;
mod spec;
mod spec_file;
mod trace;
mod tree;

pub use self::codebase::Codebase;
pub(crate) use self::entry_point::{EntryPoint, Role};
pub use self::input::Input;
pub(crate) use self::input::Standing;
pub(crate) use self::jar::JarTraits;
pub(crate) use self::native::{LibrarySymbols, NativeCode, NativeLibrary};
pub(crate) use self::open::DEX_ELEMENTS;
pub use self::open::Options;
pub(crate) use self::ownership::{Owner, publisher};
pub use self::spec::{APP, GraphSpec, LoaderSpec};
