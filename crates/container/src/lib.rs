//! Where classes are kept: folders, zips, jars, APKs and the JDK's image, read from mapped bytes.
//!
//! This crate finds bytes and says where they came from. It knows nothing of what a class or a dex file holds.

mod android;
mod argument_file;
mod cache;
mod error;
mod files;
mod jar;
mod jdk;
mod jimage;
pub mod limits;
mod manifest;
mod path;
mod raw;
mod zip;

pub use android::{
    AppManifest, Component, ComponentKind, MetaValue, UsedLibrary, dex_entry_name, resource_class_names, split_apks,
};
pub use argument_file::read_argument_file;
pub use cache::{Cached, Shelf, cache_folder, create_private_folder, trim_cache};
pub use error::{Error, ErrorKind, Result};
pub use files::{decode_text, map_file, read_text, write_whole, write_whole_with};
pub use jar::Jar;
pub use jdk::{BootClass, BootClasses, Jdk};
pub use jimage::{Jimage, Resource};
pub use manifest::{Attributes, Manifest};
pub use path::{Folder, PathEntry, expand_wildcard, has_extension, split_class_path};
pub use zip::{Entry, Rules, Zip, ZipFault};
