//! Where classes are kept: folders, zips, jars, APKs and the JDK's image.
//!
//! This crate finds bytes and says where they came from. It knows nothing of what a class or a dex file holds.

mod error;
mod input;
mod jar;
mod jdk;
mod jimage;
pub mod limits;
mod manifest;
mod output;
mod path;
pub mod raw;
mod text;
mod zip;

pub use error::{Error, ErrorKind, Result, ZipFault};
pub use input::{InputFile, Stamp, map_file, read_file};
pub use jar::Jar;
pub use jdk::{BootClass, BootClasses, Jdk};
pub use jimage::{Jimage, Resource};
pub use manifest::{Attributes, Manifest};
pub use output::{
    DRAFT_PREFIX, LEAK_REPORT_TITLE, OutputKind, PAGE_START, PATCH_INDEX, PRELOAD_LIST_TITLE, final_path, inherit_mode,
    write_whole, write_whole_with,
};
pub use path::{Folder, PathEntry, class_path_entries, expand_wildcard, has_extension, split_class_path};
pub use text::{Safe, decode_text, read_text, steers_terminal};
pub use zip::{Entry, Rules, Zip, dex_entry_name, is_dex_entry_name};
