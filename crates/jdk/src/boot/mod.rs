//! Booting: the part of start-up that is the same for every run.

mod snapshot;

use std::path::PathBuf;
use std::rc::Rc;
use std::{io, panic};

use clinit_container::Jdk;
use clinit_jni::JdkLibraries;
use clinit_linker::Platform;
use clinit_vm::{Options, Result, StartError, Thread, Vm, limits};

use self::snapshot::Slot;
pub use self::snapshot::builds_of;
use crate::boot_loader::BootLoader;
use crate::options::BootOptions;
use crate::release;
use crate::runtime::{Extension, JdkRuntime};
use crate::start::describe;
use crate::state::OpenJdk;

/// What to boot.
#[derive(Clone)]
pub struct Setup {
    pub jdk: Jdk,
    pub platform: Platform,
    pub options: BootOptions,
    pub extension: Option<Rc<dyn Extension>>,
    /// Whether to read and write a snapshot in the user's cache.
    pub use_snapshot: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BootError {
    #[error(
        "{}: JDK {release} is not supported; pass --jdk DIR or set JAVA_HOME to an OpenJDK 8, 11, 17, 21 or 25",
        home.display()
    )]
    Unsupported { home: PathBuf, release: u16 },
    #[error("-Xbootclasspath and -Xbootclasspath/p need JDK 8; later JDKs have only -Xbootclasspath/a")]
    BootClassPath,
    #[error(transparent)]
    Files(#[from] clinit_container::Error),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error("{}: the JDK failed to start: {cause}", home.display())]
    Java { home: PathBuf, cause: String },
    /// The JDK has printed why it will not start, and `java` would exit with this status.
    #[error("the JDK refused to start")]
    Refused(i32),
}

/// Runs `work` on an OS thread whose stack is large enough for a VM.
pub fn on_vm_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::NATIVE_STACK).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

/// For a process that is given over to one VM, whose threads mostly allocate under its lock. So they can share an arena
/// that grows in strides.
#[allow(unsafe_code)]
pub fn tune_malloc() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these only set numbers in the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TOP_PAD, 4 << 20);
        // Setting either one stops glibc from raising this by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}

/// Boots the JDK on a new VM, or restores one that it was booted on. The calling thread becomes `main`; those that the
/// JDK starts stay queued.
pub fn boot(setup: Setup) -> Result<Thread, BootError> {
    let jdk = open(&setup)?;
    let release = jdk.release;
    let runtime = Rc::new(JdkRuntime::new(jdk, setup.extension.clone()));
    let (options, slot) = (Options::new(setup.platform), Slot::of(&setup));
    let restore = |file| Vm::restore(options, runtime.clone(), runtime.natives(), &file).ok();
    if let Some(t) = slot.as_ref().and_then(Slot::open).and_then(restore) {
        return Ok(t);
    }
    let mut t = Vm::start(options, runtime.clone(), runtime.natives())?;
    let preloader = setup.extension.as_ref().filter(|_| slot.is_some());
    let preload = |t: &mut Thread| preloader.map_or(Ok(()), |extension| extension.preload(t));
    match t.scope(release.boot).and_then(|()| t.scope(preload)) {
        Ok(()) => {
            let is_fit = preloader.is_none_or(|extension| extension.is_fit_for_snapshot(&t));
            slot.filter(|_| is_fit).inspect(|slot| slot.fill(&mut t));
            Ok(t)
        }
        Err(thrown) => Err(match t.exit_status() {
            Some(status) => BootError::Refused(status),
            None => BootError::Java { home: setup.jdk.home().to_owned(), cause: describe(&mut t, thrown) },
        }),
    }
}

fn open(setup: &Setup) -> Result<OpenJdk, BootError> {
    let Setup { jdk, options, .. } = setup.clone();
    let unsupported = || BootError::Unsupported { home: jdk.home().to_owned(), release: jdk.release() };
    let release = release::by_number(jdk.release()).ok_or_else(unsupported)?;
    if release.has_modules() && (options.class_path.is_some() || !options.prepend.is_empty()) {
        return Err(BootError::BootClassPath);
    }
    let boot_loader = BootLoader::open(&jdk, &options)?;
    let libraries = JdkLibraries::new(jdk.home(), &options.encoding);
    Ok(OpenJdk { jdk, options, release, boot_loader, libraries })
}
