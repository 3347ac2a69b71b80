//! Keeping booted VMs in the user's cache. A cache that cannot be read or written only makes start-up slower.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use clinit_cache::Shelf;
use clinit_container::Jdk;
use clinit_vm::Thread;

use super::Setup;

/// Where the snapshot for one build of clinit, one JDK and one set of boot options is kept.
pub struct Slot(String);

impl Slot {
    /// `None` if this boot may not be reused.
    pub fn of(setup: &Setup) -> Option<Slot> {
        let Setup { jdk, platform, options, extension, use_snapshot } = setup;
        if !use_snapshot || !options.is_reusable() {
            return None;
        }
        let preloaded = extension.as_ref().and_then(|extension| extension.preload_key());
        let mut key = DefaultHasher::new();
        (builds_of(jdk)?, options, preloaded).hash(&mut key);
        let platform = if platform.is_android() { "android" } else { "jvm" };
        Some(Slot(format!("{platform}-{}-{:016x}", jdk.release(), key.finish())))
    }

    pub fn open(&self) -> Option<File> {
        Shelf::Snapshots.open(&self.0)
    }

    pub fn fill(&self, t: &mut Thread) {
        if let Some(snapshot) = Shelf::Snapshots.is_writable().then(|| t.snapshot()).flatten() {
            let _ = Shelf::Snapshots.store(&self.0, &snapshot);
        }
    }
}

/// What tells this build of clinit, and this JDK, from all others.
pub fn builds_of(jdk: &Jdk) -> Option<impl Hash> {
    // The link names the running program even after its file has been replaced.
    Some((identity(Path::new("/proc/self/exe"))?, identity(&jdk.core_file())?, jdk.home(), jdk.version()))
}

/// What tells one version of a file from another, even where a package manager sets times of its own.
fn identity(path: &Path) -> Option<(u64, u64, SystemTime, i64)> {
    use std::os::unix::fs::MetadataExt;

    let metadata = fs::metadata(path).ok()?;
    Some((metadata.ino(), metadata.len(), metadata.modified().ok()?, metadata.ctime()))
}
