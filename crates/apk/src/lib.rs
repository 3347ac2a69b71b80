//! What an Android app says about its code: its manifest, the classes that its resources name, and its splits.
//!
//! `clinit-container` opens the archive. This crate knows nothing of dex.

mod chunk;
mod element;
mod error;
pub mod limits;
mod manifest;
mod outline;
mod proto;
mod resource_table;
mod resources;
mod splits;
mod text;
mod xml;

pub use error::{Error, ManifestFault, Result};
pub use manifest::{AppManifest, Component, ComponentKind, MetaValue, UsedLibrary};
pub use outline::{ManifestOutline, manifest_outline};
pub use resource_table::resource_names;
pub use resources::resource_class_names;
pub use splits::split_apks;
