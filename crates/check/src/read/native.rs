//! The native libraries that an Android package carries, for each ABI.

use std::collections::BTreeSet;

use clinit_container::Zip;
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashSet;

use crate::Result;

/// The folders that an installer knows.
const ABIS: [&str; 8] = ["arm64-v8a", "armeabi-v7a", "x86_64", "x86", "riscv64", "armeabi", "mips", "mips64"];

/// The longest name of a method that is looked for among a library's strings.
const LONGEST_NAME: usize = 256;

/// The libraries of one loader.
#[derive(Default)]
pub(crate) struct NativeCode {
    /// Whether the inputs are an app, which has to bring all its libraries. An AAR may count on the app for some.
    pub is_app: bool,
    pub libraries: Vec<NativeLibrary>,
}

pub(crate) struct NativeLibrary {
    pub abi: &'static str,
    /// As `System.loadLibrary` takes it.
    pub name: String,
    archive: Zip,
    entry: String,
}

/// What a library offers to native methods.
#[derive(Default)]
pub(crate) struct LibrarySymbols {
    /// Its exports that start with `Java_`.
    pub functions: BTreeSet<String>,
    /// Whether it has `JNI_OnLoad`, or cannot be read, and so may register methods under names that it hides.
    pub may_register: bool,
    /// Those of the names that were asked about which it has as strings, as `RegisterNatives` needs.
    pub strings: FxHashSet<String>,
}

impl NativeCode {
    pub(super) fn add_app(&mut self, archive: &Zip, folder: &str) -> Result<()> {
        self.is_app = true;
        self.add_libraries(archive, folder)
    }

    /// Adds each `<folder><abi>/lib<name>.so`. None is read yet.
    pub(super) fn add_libraries(&mut self, archive: &Zip, folder: &str) -> Result<()> {
        let library = |entry: &str| {
            let (abi, file) = entry.strip_prefix(folder)?.split_once('/')?;
            let name = file.strip_prefix("lib")?.strip_suffix(".so").filter(|name| !name.contains('/'))?;
            let abi = ABIS.into_iter().find(|&known| known == abi)?;
            Some(NativeLibrary { abi, name: name.to_owned(), archive: archive.clone(), entry: entry.to_owned() })
        };
        let (entries, libraries): (Vec<_>, Vec<_>) =
            archive.entries().filter_map(|entry| Some((entry, library(entry.name())?))).unzip();
        archive.check_total_size(entries)?;
        self.libraries.extend(libraries);
        Ok(())
    }

    /// Those that have any library. A device installs the libraries of one of them, and takes none from another.
    pub fn abis(&self) -> Vec<&'static str> {
        ABIS.into_iter().filter(|&abi| self.libraries.iter().any(|library| library.abi == abi)).collect()
    }
}

impl NativeLibrary {
    pub fn location(&self) -> String {
        format!("{}!{}", self.archive.location(), self.entry)
    }

    /// `methods` are the names to look for among its strings.
    pub fn read_symbols(&self, methods: &FxHashSet<&str>) -> LibrarySymbols {
        let bytes = self.archive.read(&self.entry).ok().flatten().unwrap_or_default();
        let elf = object::File::parse(&*bytes).ok();
        let exports = elf.iter().flat_map(|elf| elf.dynamic_symbols()).filter(|symbol| !symbol.is_undefined());
        let exports: Vec<_> = exports.filter_map(|symbol| symbol.name().ok()).filter(|name| !name.is_empty()).collect();
        // Names may overlap in a string table. More than the file's size in all is no linker's work.
        let functions = exports.iter().filter(|name| name.starts_with("Java_"));
        let is_readable = !exports.is_empty() && functions.clone().map(|name| name.len()).sum::<usize>() <= bytes.len();
        LibrarySymbols {
            functions: functions.filter(|_| is_readable).map(|&name| name.to_owned()).collect(),
            may_register: !is_readable || exports.contains(&"JNI_OnLoad"),
            strings: find_strings(&bytes, methods),
        }
    }
}

/// A linker may store a string as the end of a longer one. The names of JNI functions do not count.
fn find_strings(bytes: &[u8], wanted: &FxHashSet<&str>) -> FxHashSet<String> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'-' | 0x80..);
    let mut found = FxHashSet::default();
    for end in memchr::memchr_iter(0, bytes) {
        let length = bytes[..end].iter().rev().take(LONGEST_NAME).take_while(is_in_name).count();
        let word = &bytes[end - length..end];
        if !word.starts_with(b"Java_") {
            let endings = (0..length).filter_map(|start| str::from_utf8(&word[start..]).ok());
            found.extend(endings.filter(|ending| wanted.contains(ending)).map(str::to_owned));
        }
    }
    found
}
