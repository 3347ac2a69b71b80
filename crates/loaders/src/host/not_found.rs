//! What a loader throws for a class or a library that it lacks. On Android it lists the loader's path, as `BaseDexClassLoader`
//! in `java/` does under `run`.

use std::sync::Arc;

use clinit_linker::{LinkError, LoaderId, PlatformView, Rule};
use clinit_model::descriptor::binary_name;

use super::Probe;
use crate::{Catalog, Fault, PathElement};

pub const CLASS_NOT_FOUND: &str = "java/lang/ClassNotFoundException";

/// How a class is asked for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asker {
    /// `Class.forName`, which goes through the runtime's own search.
    Runtime,
    /// A call of `loadClass`, as the system makes for an app's components.
    LoadClass,
}

impl<C: Catalog> Probe<'_, C> {
    /// The fault of asking `loader` for a class, in internal form, that it does not have.
    pub fn class_not_found(&mut self, loader: LoaderId, name: &str, asker: Asker) -> Arc<Fault> {
        let missing = self.fault(LinkError::NoClassDef { name: name.into() }.into(), loader);
        missing.surfacing_as(CLASS_NOT_FOUND, self.describe_miss(loader, &binary_name(name), asker))
    }

    /// The exception's message, for a name as the program gave it.
    pub fn describe_miss(&self, loader: LoaderId, name: &str, asker: Asker) -> String {
        let is_terse = asker == Asker::Runtime && !self.graph.target.is_debuggable && self.has(Rule::FastClassNotFound);
        if is_terse || !self.has(Rule::MissNamesPath) {
            return name.to_owned();
        }
        format!("Didn't find class \"{name}\" on path: {}", self.describe_path(loader))
    }

    /// The message of the error for `System.loadLibrary(name)`, as `NativeLibraries` in `java/` has it under `run`.
    pub fn describe_missing_library(&self, loader: LoaderId, name: &str) -> String {
        if self.has(Rule::LibraryMissGoesToLinker) {
            return format!("dlopen failed: library \"lib{name}.so\" not found");
        }
        let loader = format!("dalvik.system.PathClassLoader[{}]", self.describe_path(loader));
        match self.exact_level() {
            ..=16 => format!("Couldn't load {name}: findLibrary returned null"),
            17..=20 => format!("Couldn't load {name} from loader {loader}: findLibrary returned null"),
            _ => format!("{loader} couldn't find \"lib{name}.so\""),
        }
    }

    fn describe_path(&self, loader: LoaderId) -> String {
        let files = self.files_on_path(loader);
        if self.has(Rule::MissListsElements) {
            // Which folders of native libraries there are is for the installation to say.
            let elements: Vec<_> = files.iter().map(|file| self.describe_element(file)).collect();
            format!("DexPathList[[{}],nativeLibraryDirectories=[]]", elements.join(", "))
        } else {
            files.join(":")
        }
    }

    /// Each archive once, however many dex files it holds.
    fn files_on_path(&self, loader: LoaderId) -> Vec<&str> {
        let delegation = &self.graph.delegation;
        let definer = delegation.definer(self, loader);
        let is_on_path = |element: &&PathElement| delegation.definer(self, element.loader) == definer;
        let elements = self.graph.elements().iter().filter(is_on_path);
        let mut files: Vec<&str> =
            elements.map(|element| &**element.dex.as_ref().map_or(&element.location, |dex| &dex.archive)).collect();
        files.dedup();
        files
    }

    fn describe_element(&self, file: &str) -> String {
        if !file.ends_with(".dex") {
            format!("zip file \"{file}\"")
        } else if self.has(Rule::DexFileShowsPath) {
            format!("dex file \"{file}\"")
        } else {
            // A device prints an identity hash. Under `run` the hash is that of the path, so that it can be foretold.
            let hash = file.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
            format!("dex file \"dalvik.system.DexFile@{hash:x}\"")
        }
    }
}
