//! Hot-fix patches and multidex layouts.
//!
//! Classes are read from any number of dex files into [trees](tree) over one pool of ids, where they can be compared
//! and edited, and are [written](write) to new files from there. What a device would make of the result is asked of
//! `clinit-check`.

mod build;
mod class_set;
mod diff;
mod error;
mod hierarchy;
mod hotfix;
pub mod limits;
mod multidex;
mod output;
mod preverify;
mod problem;
mod startup;
pub mod tree;
pub mod write;

pub use build::Build;
pub use error::{Error, Result};
pub use hotfix::{BundleOptions, Content, Delivery, INSTALLER_JAR, Patch, PatchOptions, PatchedClass, SigningKey};
pub use multidex::{DexSummary, Multidex, MultidexOptions, PackageUse};
pub use problem::{Problem, ProblemKind};
