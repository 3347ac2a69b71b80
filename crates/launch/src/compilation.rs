//! Starting a VM's compiler, with the code that earlier runs of the same program have left in the cache.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::OpenOptionsExt;
use std::{path, process};

use clinit_cache::Shelf;
use clinit_vm::{CodeSpace, CompileMode, CompilerSetup, Thread};

use crate::Startup;

/// A compiler that has all it needs from the system.
pub struct Compilation {
    setup: CompilerSetup,
    /// The name of its file in the cache.
    name: Option<String>,
}

impl Compilation {
    /// `None` if the run is to be interpreted, or the system gives no memory for code.
    pub fn open(startup: &Startup) -> Option<Compilation> {
        let options = startup.run_options.compiler;
        if options.mode == CompileMode::Never {
            return None;
        }
        // Code that is made for a test or is not verified is no good to other runs, nor theirs to it.
        let is_ordinary =
            options.mode == CompileMode::WhenHot && !options.exits_at_random && !startup.run_options.no_verify;
        let name = (startup.use_cache && is_ordinary).then(|| file_name(startup)).flatten();
        let setup = CompilerSetup {
            mode: options.mode,
            space: CodeSpace::reserve().ok()?,
            stored: name.as_ref().and_then(|name| Shelf::CompiledCode.open(name)),
            records: name.is_some(),
            perf_map: options.writes_perf_map.then(create_perf_map).flatten(),
            logs: options.logs,
            exits_at_random: options.exits_at_random,
        };
        Some(Compilation { setup, name })
    }

    /// Whether a run has left a profile, or `dexopt` code, for this program.
    pub fn is_stored(startup: &Startup) -> bool {
        file_name(startup).is_some_and(|name| Shelf::CompiledCode.open(&name).is_some())
    }

    /// Starts the compiler, and has its code stored when the VM halts. A cache that cannot be written only slows the next run.
    pub fn start(self, t: &mut Thread) {
        if let Some(store) = self.start_for_store(t) {
            clinit_jdk::at_halt(t, move |t, _| drop(store(t)));
        }
    }

    /// For a VM whose program is not trusted, and so must write nothing that a later run reads.
    pub fn start_without_storing(self, t: &mut Thread) {
        t.start_compiler(CompilerSetup { records: false, ..self.setup });
    }

    /// Starts the compiler, and gives what stores its code, if this run may.
    pub fn start_for_store(
        self,
        t: &mut Thread,
    ) -> Option<impl FnOnce(&mut Thread) -> clinit_container::Result<()> + use<>> {
        t.start_compiler(self.setup);
        let name = self.name?;
        Some(move |t: &mut Thread| t.code_to_store().map_or(Ok(()), |bytes| Shelf::CompiledCode.store(&name, &bytes)))
    }
}

/// It goes by where the program's files are, and not by what they hold. So after a rebuild most code is still of use: each
/// method's is checked against the classes that the run really loads.
fn file_name(startup: &Startup) -> Option<String> {
    let mut key = DefaultHasher::new();
    let files = Vec::from_iter(startup.program_files.iter().flat_map(path::absolute));
    let level = startup.machine.as_ref().map(|machine| machine.device().api);
    (clinit_jdk::builds_of(&startup.jdk)?, files, level, startup.boot_options.properties.get("jdk.module.path"))
        .hash(&mut key);
    Some(format!("{:016x}", key.finish()))
}

/// `perf` looks for it under this name. One that an earlier process with this id has left is replaced, but no link is followed.
fn create_perf_map() -> Option<File> {
    let path = format!("/tmp/perf-{}.map", process::id());
    let _ = fs::remove_file(&path);
    File::options()
        .append(true)
        .create_new(true)
        .mode(0o600)
        .open(&path)
        .inspect_err(|error| eprintln!("clinit: {path}: {error}"))
        .ok()
}
