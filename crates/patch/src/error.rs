//! Why a command could not do what was asked.

use std::io;
use std::path::PathBuf;

use clinit_dex::DexError;

use crate::write::{Overflow, WriteError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Container(#[from] clinit_container::Error),
    #[error(transparent)]
    Apk(#[from] clinit_apk::Error),
    #[error(transparent)]
    Check(#[from] clinit_check::Error),
    #[error("{0}: no dex code in it; give a dex file or an APK, or convert class files with d8 first")]
    NoDex(String),
    #[error("{location}: no device loads it, since devices stop at the missing {missing}; renumber it or leave it out")]
    AfterGap { location: String, missing: String },
    #[error("{location}: damaged dex: {cause}; build it again")]
    Damaged { location: String, cause: DexError },
    #[error("{location}: cannot read class {class}: {cause}")]
    BadClass { location: String, class: String, cause: DexError },
    #[error("{location}: {class} has supertypes past clinit's limits on a hierarchy's depth and size")]
    TooManySupertypes { location: String, class: String },
    #[error("{class} is defined in both {first} and {second} ({count} duplicated in all); leave one copy out")]
    Duplicate { class: String, first: String, second: String, count: usize },
    #[error(
        "the {classes} classes that must be in the main dex need {overflow}; shorten the main dex list, do less \
         before MultiDex.install, or raise --max-refs"
    )]
    MainDexFull { classes: usize, overflow: Overflow },
    #[error("{}: the main dex list names no class; fill it, or leave --main-dex-list out", .0.display())]
    EmptyList(PathBuf),
    #[error("{class} alone needs {overflow}; raise --max-refs")]
    ClassTooLarge { class: String, overflow: Overflow },
    #[error("{}: {cause}; make a key with `openssl genpkey -algorithm RSA -out KEY.pem`", path.display())]
    Key { path: PathBuf, cause: &'static str },
    #[error("{}: a bundle is made from two APKs, and this has no manifest; name the output FILE.dex", .0.display())]
    NotAnApp(PathBuf),
    #[error("{}: its splits have loaders of their own, which the installer does not replace", .0.display())]
    IsolatedSplits(PathBuf),
    #[error("cannot write the bundle: {0}")]
    Bundle(String),
    #[error("cannot write the archive: {0}")]
    Archive(#[from] rawzip::Error),
    #[error("cannot write {what}: {cause}")]
    Write { what: String, cause: WriteError },
    #[error("{}: {cause}", path.display())]
    Output { path: PathBuf, cause: io::Error },
}
