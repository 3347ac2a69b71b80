//! The libraries that are loaded, each for one class loader.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::Read;
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clinit_vm::{GlobalRef, LoaderId, Obj, Result, Thread};

use super::env::Env;
use super::invocation::{JavaVm, is_supported};

/// Why a library was not loaded. Each platform has its own words for it.
#[derive(Debug)]
pub enum LoadFailure {
    AlreadyLoadedBy(LoaderId),
    /// The dynamic linker's message, or ours for a library that was built for another processor.
    Dlopen(String),
    /// What `JNI_OnLoad` gave.
    BadVersion(i32),
}

struct Library {
    path: PathBuf,
    /// Weak. `None` for the boot loader.
    loader: Option<GlobalRef>,
    handle: *mut c_void,
}

#[derive(Default)]
struct Libraries(Vec<Library>);

/// The processors that an ELF header may name, as Rust calls them and as we do.
const MACHINES: [(u16, &str, &str); 5] = [
    (3, "x86", "x86"),
    (40, "arm", "32-bit ARM"),
    (62, "x86_64", "x86-64"),
    (183, "aarch64", "ARM64"),
    (243, "riscv64", "RISC-V"),
];

/// Opens a library and runs its `JNI_OnLoad`, unless `loader` has it already.
pub fn load_library(t: &mut Thread, loader: Option<Obj>, path: &Path) -> Result<Result<(), LoadFailure>> {
    let (loader_id, known_as) = (t.loader_id(loader), path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    if let Some(index) = position(t, &known_as) {
        match owner(t, index) {
            Some(owner) if owner == loader_id => return Ok(Ok(())),
            Some(owner) => return Ok(Err(LoadFailure::AlreadyLoadedBy(owner))),
            None => unload_library(t, &known_as)?,
        }
    }
    let handle = match open(path) {
        Ok(handle) => handle,
        Err(message) => return Ok(Err(LoadFailure::Dlopen(message))),
    };
    // `JNI_OnLoad` may call the library's own natives.
    let loader = loader.map(|loader| t.new_weak_global(loader));
    t.state::<Libraries>().0.push(Library { path: known_as.clone(), loader, handle });
    let outcome = call_hook(t, handle, c"JNI_OnLoad", loader_id).map(|version| match version {
        Some(version) if !is_supported(t, version) => Err(LoadFailure::BadVersion(version)),
        _ => Ok(()),
    });
    if !matches!(outcome, Ok(Ok(()))) {
        // It stays mapped, since it may have registered natives.
        forget(t, &known_as);
    }
    outcome
}

/// Runs `JNI_OnUnload` and closes the library, if its loader has been collected.
pub fn unload_library(t: &mut Thread, path: &Path) -> Result<()> {
    let is_orphan = position(t, path).is_some_and(|index| owner(t, index).is_none());
    if is_orphan { close_library(t, path) } else { Ok(()) }
}

/// The same, on the JDK's word. JDK 8 gives it from a finalizer, which has brought the loader back for the moment.
pub(super) fn close_library(t: &mut Thread, path: &Path) -> Result<()> {
    let Some(handle) = forget(t, path) else { return Ok(()) };
    let outcome = call_hook(t, handle, c"JNI_OnUnload", LoaderId::BOOT);
    // SAFETY: the classes whose natives were in it are out of the program's reach.
    unsafe { libc::dlclose(handle) };
    outcome.map(drop)
}

pub fn find_symbol(t: &mut Thread, loader: LoaderId, name: &str) -> Option<*const c_void> {
    let name = CString::new(name).ok()?;
    (0..t.state::<Libraries>().0.len()).find_map(|index| {
        let handle = t.state::<Libraries>().0[index].handle;
        (owner(t, index) == Some(loader)).then(|| symbol(handle, &name)).flatten()
    })
}

fn position(t: &mut Thread, path: &Path) -> Option<usize> {
    t.state::<Libraries>().0.iter().position(|library| library.path == path)
}

/// `None` if the loader has been collected.
fn owner(t: &mut Thread, index: usize) -> Option<LoaderId> {
    let Some(loader) = t.state::<Libraries>().0[index].loader else { return Some(LoaderId::BOOT) };
    t.global(loader).map(|loader| t.loader_id(Some(loader)))
}

fn forget(t: &mut Thread, path: &Path) -> Option<*mut c_void> {
    let index = position(t, path)?;
    let library = t.state::<Libraries>().0.remove(index);
    library.loader.inspect(|&loader| t.delete_global(loader));
    Some(library.handle)
}

pub fn open(path: &Path) -> Result<*mut c_void, String> {
    if let Some(machine) = foreign_machine(path) {
        return Err(format!(
            "{} is built for {machine}, and clinit runs native code only for its host",
            path.display()
        ));
    }
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: to run the library's code is what the program asked for. After a failure, `dlerror` has a message.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY);
        if handle.is_null() { Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned()) } else { Ok(handle) }
    }
}

/// For such a library, the dynamic linker would only say that there is no such file.
fn foreign_machine(path: &Path) -> Option<&'static str> {
    let mut header = [0; 20];
    File::open(path).ok()?.read_exact(&mut header).ok()?;
    let [0x7F, b'E', b'L', b'F', .., low, high] = header else { return None };
    let known = MACHINES.into_iter().find(|machine| machine.0 == u16::from_le_bytes([low, high]));
    known.map_or(Some("another processor"), |(_, arch, name)| (arch != std::env::consts::ARCH).then_some(name))
}

pub fn symbol(handle: *mut c_void, name: &CStr) -> Option<*const c_void> {
    // SAFETY: the library is open.
    Some(unsafe { libc::dlsym(handle, name.as_ptr()) }.cast_const()).filter(|address| !address.is_null())
}

/// `None` if the library has no such function.
fn call_hook(t: &mut Thread, handle: *mut c_void, name: &CStr, loader: LoaderId) -> Result<Option<i32>> {
    let Some(hook) = symbol(handle, name) else { return Ok(None) };
    // SAFETY: the specification gives both hooks these parameters. What `JNI_OnUnload` seems to return is not used.
    let hook: extern "C" fn(&JavaVm, *mut c_void) -> i32 = unsafe { mem::transmute(hook) };
    let env = Env::current(t);
    env.run_foreign(t, loader, || Some(hook(env.vm, std::ptr::null_mut())))
}
