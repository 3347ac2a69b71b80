//! The libraries that are loaded, each for one class loader.

use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::Read;
use std::mem;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clinit_linker::{describe_missing_native, native_names};
use clinit_vm::{GlobalRef, LoaderId, MethodId, Native, Obj, Result, Thread};

use crate::interface::{JavaVm, ThreadHooks, is_supported, native_over};

pub const UNSATISFIED: &str = "java/lang/UnsatisfiedLinkError";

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

impl Library {
    /// `None` if the loader has been collected.
    fn owner(&self, t: &mut Thread) -> Option<LoaderId> {
        let Some(loader) = self.loader else { return Some(LoaderId::BOOT) };
        t.global(loader).map(|loader| t.loader_id(Some(loader)))
    }
}

/// The libraries of one VM.
pub struct Libraries {
    /// It is never borrowed while a library's code runs, which may load another.
    loaded: RefCell<Vec<Library>>,
    /// Made when the first library needs it.
    java_vm: OnceCell<&'static JavaVm>,
    threads: ThreadHooks,
}

/// The processors that an ELF header may name, as Rust calls them and as we do.
const MACHINES: [(u16, &str, &str); 5] = [
    (3, "x86", "x86"),
    (40, "arm", "32-bit ARM"),
    (62, "x86_64", "x86-64"),
    (183, "aarch64", "ARM64"),
    (243, "riscv64", "RISC-V"),
];

impl Libraries {
    pub fn new(threads: ThreadHooks) -> Libraries {
        Libraries { loaded: RefCell::default(), java_vm: OnceCell::new(), threads }
    }

    /// Opens a library and runs its `JNI_OnLoad`, unless `loader` has it already.
    pub fn load(&self, t: &mut Thread, loader: Option<Obj>, path: &Path) -> Result<Result<(), LoadFailure>> {
        let (loader_id, known_as) = (t.loader_id(loader), path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        match self.owner(t, &known_as) {
            Some(owner) if owner == loader_id => return Ok(Ok(())),
            Some(owner) => return Ok(Err(LoadFailure::AlreadyLoadedBy(owner))),
            // It may still be open for a loader that has been collected.
            None => self.close(t, &known_as)?,
        }
        let handle = match open(path) {
            Ok(handle) => handle,
            Err(message) => return Ok(Err(LoadFailure::Dlopen(message))),
        };
        // It is listed first, since `JNI_OnLoad` may call the library's own natives.
        let loader = loader.map(|loader| t.new_weak_global(loader));
        self.loaded.borrow_mut().push(Library { path: known_as.clone(), loader, handle });
        let outcome = self.call_hook(t, handle, c"JNI_OnLoad", loader_id).map(|version| match version {
            Some(version) if !is_supported(t, version) => Err(LoadFailure::BadVersion(version)),
            _ => Ok(()),
        });
        if !matches!(outcome, Ok(Ok(()))) {
            // It stays mapped, since it may have registered natives.
            self.forget(t, &known_as);
        }
        outcome
    }

    /// What the dynamic linker calls a library that is loaded.
    pub fn handle(&self, path: &Path) -> Option<i64> {
        let path = path.canonicalize().ok()?;
        Some(self.loaded.borrow().iter().find(|library| library.path == path)?.handle.expose_provenance() as i64)
    }

    /// [Closes](Self::close) a library if its loader has been collected.
    pub fn close_if_orphaned(&self, t: &mut Thread, path: &Path) -> Result<()> {
        if self.owner(t, path).is_none() { self.close(t, path) } else { Ok(()) }
    }

    /// Runs `JNI_OnUnload` and closes a library whose loader the program can no longer reach. That loader may not have
    /// been collected yet: JDK 8 asks from a finalizer, which keeps it alive.
    pub fn close(&self, t: &mut Thread, path: &Path) -> Result<()> {
        let Some(handle) = self.forget(t, path) else { return Ok(()) };
        let outcome = self.call_hook(t, handle, c"JNI_OnUnload", LoaderId::BOOT);
        // SAFETY: the classes whose natives were in it are out of the program's reach.
        unsafe { libc::dlclose(handle) };
        outcome.map(drop)
    }

    /// Finds a native method in the libraries of its class's loader, or throws `UnsatisfiedLinkError`.
    pub fn bind(&self, t: &mut Thread, method: MethodId) -> Result<Native> {
        let (class, declared) = (t.class(method.class), t.method(method));
        let (loader, names) = (class.loader(), native_names(class.name(), declared.name(), declared.descriptor()));
        match names.iter().find_map(|name| self.find_symbol(t, loader, name)) {
            Some(function) => Ok(native_over(self.java_vm(t), method, function)),
            None => {
                let (class, declared) = (t.class(method.class).name(), t.method(method));
                let message = describe_missing_native(t.platform, class, declared.name(), declared.descriptor());
                Err(t.throw(UNSATISFIED, message))
            }
        }
    }

    pub(crate) fn java_vm(&self, t: &Thread) -> &'static JavaVm {
        self.java_vm.get_or_init(|| JavaVm::new(t, self.threads))
    }

    fn find_symbol(&self, t: &mut Thread, loader: LoaderId, name: &str) -> Option<*const c_void> {
        let (name, loaded) = (CString::new(name).ok()?, self.loaded.borrow());
        let mut of_loader = loaded.iter().filter(|library| library.owner(t) == Some(loader));
        of_loader.find_map(|library| symbol(library.handle, &name))
    }

    /// `None` if the library is not loaded, or its loader has been collected.
    fn owner(&self, t: &mut Thread, path: &Path) -> Option<LoaderId> {
        self.loaded.borrow().iter().find(|library| library.path == path)?.owner(t)
    }

    fn forget(&self, t: &mut Thread, path: &Path) -> Option<*mut c_void> {
        let mut loaded = self.loaded.borrow_mut();
        let position = loaded.iter().position(|library| library.path == path)?;
        let library = loaded.remove(position);
        if let Some(loader) = library.loader {
            t.delete_global(loader);
        }
        Some(library.handle)
    }

    /// `None` if the library has no such function.
    fn call_hook(&self, t: &mut Thread, handle: *mut c_void, name: &CStr, loader: LoaderId) -> Result<Option<i32>> {
        let Some(hook) = symbol(handle, name) else { return Ok(None) };
        // SAFETY: the specification gives both hooks these parameters. What `JNI_OnUnload` seems to return is not used.
        let hook: extern "C" fn(&JavaVm, *mut c_void) -> i32 = unsafe { mem::transmute(hook) };
        let vm = self.java_vm(t);
        vm.env().run_foreign(t, loader, || Some(hook(vm, std::ptr::null_mut())))
    }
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
