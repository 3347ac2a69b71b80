//! The libraries in the JDK's own folder. Our tables stand in for those that need HotSpot, and the rest are loaded.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::mem;
use std::path::{Path, PathBuf};

use clinit_vm::{LoaderId, Result, Thread};

use crate::interface::Env;
use crate::library::{Libraries, UNSATISFIED, open, symbol};

/// Those that ask nothing of the VM but JNI: attaching, graphics, fonts, sound, security providers and terminals.
const PLAIN: &[&str] = &[
    "libattach.so",
    "libawt.so",
    "libawt_headless.so",
    "libawt_xawt.so",
    "libfontmanager.so",
    "libfreetype.so",
    "libj2gss.so",
    "libj2pcsc.so",
    "libj2pkcs11.so",
    "libjaas.so",
    "libjaas_unix.so",
    "libjavajpeg.so",
    "libjawt.so",
    "libjpeg.so",
    "libjsound.so",
    "libjsoundalsa.so",
    "liblcms.so",
    "lible.so",
    "libmlib_image.so",
    "libsunec.so",
    "libunpack.so",
];

/// It is empty, and only leads `java.lang.foreign` to the C library.
const SYSTEM_LOOKUP: &str = "libsyslookup.so";

/// The libraries of one JDK.
pub struct JdkLibraries {
    home: PathBuf,
    /// The character set of the process's locale.
    encoding: String,
    are_dependencies_open: Cell<bool>,
}

impl JdkLibraries {
    pub fn new(home: &Path, encoding: &str) -> JdkLibraries {
        JdkLibraries { home: home.to_owned(), encoding: encoding.to_owned(), are_dependencies_open: Cell::new(false) }
    }

    /// Whether the library at `path` is to be opened. If so, what it links against is ready.
    pub fn prepare(&self, t: &mut Thread, libraries: &Libraries, path: &Path) -> Result<bool> {
        if !path.starts_with(&self.home) || path.ends_with(SYSTEM_LOOKUP) {
            return Ok(true);
        }
        let is_plain = PLAIN.iter().any(|name| path.ends_with(name));
        if is_plain && !self.are_dependencies_open.get() {
            open_dependencies(t, libraries, path, &self.encoding)?;
            self.are_dependencies_open.set(true);
        }
        Ok(is_plain)
    }
}

/// They use `libjava`'s helpers for JNI, and the dynamic linker wants `libjvm` for that. It is mapped, never started.
fn open_dependencies(t: &mut Thread, libraries: &Libraries, sibling: &Path, encoding: &str) -> Result<()> {
    let mut open = |path: PathBuf| open(&path).map_err(|why| t.throw(UNSATISFIED, why));
    open(sibling.with_file_name("server/libjvm.so"))?;
    let java = open(sibling.with_file_name("libjava.so"))?;
    // JDK 8's helpers find the encoding by themselves.
    let Some(initialize) = symbol(java, c"InitializeEncoding") else { return Ok(()) };
    // SAFETY: that is its signature in `jni_util.h`.
    let initialize: extern "C" fn(&Env, *const c_char) = unsafe { mem::transmute(initialize) };
    // It keeps the pointer.
    let encoding: &CStr = Box::leak(CString::new(encoding).unwrap_or_default().into());
    let env = libraries.java_vm(t).env();
    env.run_foreign(t, LoaderId::BOOT, || initialize(env, encoding.as_ptr()))
}
