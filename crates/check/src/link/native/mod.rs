//! An Android app's native code: the libraries that it loads, and the functions behind its `native` methods.
//!
//! On the JVM libraries come from outside the class path, so nothing is said of them.

mod libraries;
mod methods;

use std::collections::BTreeSet;

use clinit_ir::Constant;
use clinit_linker::LoaderId;
use clinit_loaders::CopyId;
use rustc_hash::FxHashMap;

use super::watch::{self, Instruction, Watch, Watched};
use super::{Linkage, Site};
use crate::read::{Codebase, NativeCode};

const UNSATISFIED: &str = "java/lang/UnsatisfiedLinkError";

/// The libraries that every device has, as the NDK lists them.
const SYSTEM_LIBRARIES: &str = "EGL GLESv1_CM GLESv2 GLESv3 OpenMAXAL OpenSLES aaudio amidi android binder_ndk c \
    camera2ndk dl icu jnigraphics log m mediandk nativehelper nativewindow neuralnetworks stdc++ sync vulkan z";

/// One loader's native code.
struct Package<'a> {
    codebase: &'a Codebase,
    linkage: &'a Linkage,
    loader: LoaderId,
    code: &'a NativeCode,
    abis: Vec<&'static str>,
    /// By library: the ABIs that have it.
    libraries: FxHashMap<&'a str, BTreeSet<&'static str>>,
}

/// What a loader's code loads.
#[derive(Default)]
struct Loads<'a> {
    /// By class: the libraries that it names.
    by_class: FxHashMap<CopyId, Vec<&'a str>>,
    /// Whether any library may come from outside the package.
    has_unknown: bool,
}

pub(super) fn faults(codebase: &Codebase, linkage: &Linkage, watched: &[Watched]) -> Vec<Site> {
    let mut sites = Vec::new();
    for (loader, code) in codebase.native_code().filter(|(_, code)| code.is_app || !code.libraries.is_empty()) {
        let mut package =
            Package { codebase, linkage, loader, code, abis: code.abis(), libraries: FxHashMap::default() };
        for library in &code.libraries {
            package.libraries.entry(&library.name).or_default().insert(library.abi);
        }
        let (nodes, mut loads) = (&linkage.calls.nodes, Loads::default());
        let mut by_path = watched.iter().filter(|call| call.watch == Watch::LibraryByPath);
        loads.has_unknown = !code.is_app || by_path.any(|call| package.has_class(nodes.method_of(call.body).0));
        watch::for_each(&codebase.loaders, nodes, watched, Watch::LibraryByName, |call| match library_name(&call) {
            _ if !package.has_class(call.copy) => {}
            Some(name) if SYSTEM_LIBRARIES.split(' ').any(|library| library == name) => {}
            Some(name) => {
                sites.extend(libraries::missing_at(&package, &call, name));
                loads.by_class.entry(call.copy).or_default().push(name);
                loads.has_unknown |= !package.libraries.contains_key(name);
            }
            None => loads.has_unknown = true,
        });
        sites.extend(libraries::uneven(&package, &loads));
        sites.extend(methods::unbound(&package, &loads));
    }
    sites
}

fn library_name<'g>(call: &Instruction<'_, 'g>) -> Option<&'g str> {
    call.sources.constant_arguments(call.pc).into_iter().find_map(|constant| match constant {
        Constant::String(text) => str::from_utf8(call.sources.method.class().string(text)?).ok(),
        _ => None,
    })
}

impl Package<'_> {
    fn has_class(&self, copy: CopyId) -> bool {
        self.codebase.described_loader(self.codebase.loaders.loader_of(copy)) == self.loader
    }

    /// Whether any device in use would pick this ABI. Some libraries still ship those that the NDK has dropped.
    fn is_in_use(&self, abi: &str) -> bool {
        !abi.starts_with("mips") && (abi != "armeabi" || !self.abis.contains(&"armeabi-v7a"))
    }
}
