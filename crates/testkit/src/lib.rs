//! javac, D8 and the JDKs, for the tests of every crate.
//!
//! The tools run in one JVM per test process, started at first need. What they build is cached by content under
//! `target/testkit`, so a returned path is shared and must not be written to. Any failure panics.
//!
//! ```no_run
//! let classes = clinit_testkit::javac(&[("p/A.java", "package p; public class A {}")]);
//! let dex = clinit_testkit::D8::new(26).input(&classes).convert().join("classes.dex");
//! ```

mod apk;
mod assembler;
mod build;
mod cache;
mod class_writer;
mod jdk;
mod process;
mod server;
mod tools;
mod world;
mod zip;

use std::fs;
use std::path::{Path, PathBuf};

pub use apk::{apk, binary_manifest};
pub use assembler::{replace_code, replace_code_in_valid_file};
pub use build::{D8, Javac, jar, javac, native_library, r8};
pub use class_writer::ClassWriter;
pub use jdk::{JDK_RELEASES, Jdk, jdk, jdks, skips_before_jdk};
pub use process::{Outcome, run, wait_until};
pub use server::Server;
pub use tools::{TESTED_PLATFORMS, android_all, maven_jar, r8_jar};
pub use world::World;
pub use zip::{ZipWriter, zip, zip64};

/// The root of the checkout.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate sits in crates/")
}

/// Every file under `folder`, relative to it, in sorted order.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display())) {
        let entry = entry.unwrap();
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(files_under(&entry.path()).into_iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}

/// Writes a file, making its folder first.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    let path = path.as_ref();
    fs::create_dir_all(path.parent().expect("a file has a folder")).unwrap();
    fs::write(path, contents).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}

/// Copies the files under `from` into `to`, over any of the same name.
pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        write(to.join(&file), fs::read(from.join(&file)).unwrap());
    }
}
