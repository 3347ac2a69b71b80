//! Where classes are kept: folders, zips, jars, APKs and the JDK's image, read from mapped bytes.
//!
//! This crate finds bytes and says where they came from. It knows nothing of what a class or a dex file holds.

mod error;
mod files;
mod jar;
mod jdk;
mod jimage;
pub mod limits;
mod manifest;
mod path;
pub mod raw;
mod zip;

pub use error::{Error, ErrorKind, Result, without_controls};
pub use files::{DRAFT_PREFIX, decode_text, map_file, read_text, write_whole, write_whole_with};
pub use jar::Jar;
pub use jdk::{BootClass, BootClasses, Jdk};
pub use jimage::{Jimage, Resource};
pub use manifest::{Attributes, Manifest};
pub use path::{Folder, PathEntry, expand_wildcard, has_extension, split_class_path};
pub use zip::{Entry, Rules, Zip, ZipFault, dex_entry_name};
