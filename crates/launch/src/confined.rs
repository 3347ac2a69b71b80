//! Starting a VM in a worker, and confining the worker before any untrusted code can run.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clinit_cache::{Shelf, cache_folder};
use clinit_device::{DeviceFolder, platforms_folder};
use clinit_sandbox::{Files, Supervisor};
use clinit_vm::Thread;

use crate::{Compilation, Startup};

/// Gives a VM that is ready for the program. By then the worker is confined, even if this fails: beside its policy's
/// files it can use only `kept`, and the device's system libraries.
///
/// `at_halt` gets the status with which the VM is ended, and must end the process.
pub fn start_confined(
    supervisor: &mut Supervisor,
    mut startup: Startup,
    mut kept: Files,
    at_halt: impl FnOnce(i32) + 'static,
) -> anyhow::Result<Thread> {
    let mut refuses_native_code = false;
    if let Some(policy) = supervisor.policy() {
        refuses_native_code = !policy.native_code;
        for folder in policy.files.write.iter().chain(&kept.write) {
            keep_from_cache(folder)
                .and_then(|()| keep_from_platforms(folder))
                .unwrap_or_else(|error| supervisor.fail(error));
        }
    }
    if let Some(machine) = &startup.machine {
        kept.read.extend(machine.store.folder.system_files());
    }
    // The worker has no locale, and the supervisor reads what it prints as UTF-8.
    startup.boot_options.encoding = "UTF-8".into();

    // A boot that a snapshot can keep runs only the JDK's code. Any other may run the class path's.
    let boot = || startup.boot();
    let booted = startup.boot_options.is_reusable().then(|| boot().unwrap_or_else(|error| supervisor.fail(error)));
    let compilation = Compilation::open(&startup);
    supervisor.confine(&kept);
    let mut t = booted.map_or_else(boot, Ok)?;

    clinit_jdk::at_halt(&mut t, |_, status| at_halt(status));
    if refuses_native_code {
        clinit_android::refuse_native_code(&mut t, "the sandbox loads native code only with --allow-native");
    }
    startup.prepare(&mut t)?;
    compilation.into_iter().for_each(|compilation| compilation.start_without_storing(&mut t));
    Ok(t)
}

/// Later runs trust the cache, so no code may be allowed to write to it, or to a folder on the way to it.
fn keep_from_cache(writable: &Path) -> anyhow::Result<()> {
    let (Ok(writable), Some(cache)) = (writable.canonicalize(), cache_folder()) else { return Ok(()) };
    let shelves: Vec<PathBuf> = Shelf::ALL.into_iter().filter_map(Shelf::folder).collect();
    let mut on_the_way = shelves.iter().flat_map(|shelf| shelf.ancestors()).flat_map(Path::canonicalize);
    let holds_cache = on_the_way.any(|folder| folder.starts_with(&writable));

    let is_inside = |folder: &Path| folder.canonicalize().is_ok_and(|folder| writable.starts_with(folder));
    let is_in_cache = is_inside(&cache) || shelves.iter().any(|shelf| is_inside(shelf));
    let is_in_default_device = is_inside(&DeviceFolder::new(None).locate("")?);
    ensure!(
        !holds_cache && (!is_in_cache || is_in_default_device),
        "{}: code that could write here could change clinit's cache in {}, which later runs trust; \
         name another folder, or move the cache with XDG_CACHE_HOME",
        writable.display(),
        cache.display()
    );
    Ok(())
}

/// Later runs trust the installed platforms too, and run their code with no sandbox.
fn keep_from_platforms(writable: &Path) -> anyhow::Result<()> {
    let (Ok(writable), Some(platforms)) = (writable.canonicalize(), platforms_folder()) else { return Ok(()) };
    let mut on_the_way = platforms.ancestors().flat_map(Path::canonicalize);
    ensure!(
        !on_the_way.any(|folder| folder.starts_with(&writable)),
        "{}: code that could write here could change the platforms in {}, which later runs trust; \
         name another folder, or move them with XDG_DATA_HOME",
        writable.display(),
        platforms.display()
    );
    Ok(())
}
