//! The libraries in the JDK's own folder. Our tables stand in for those that need HotSpot, and the rest are loaded.

use std::ffi::{CStr, CString, c_char};
use std::mem;
use std::path::{Path, PathBuf};

use clinit_vm::{LoaderId, Result, Thread};

use super::env::Env;
use super::library::{open, symbol};
use crate::JdkRuntime;

/// Those that ask nothing of the VM but JNI: graphics, fonts, sound, security providers and terminals.
const PLAIN: &[&str] = &[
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

#[derive(Default)]
struct HasDependencies(bool);

/// Whether the library at `path` is to be opened. If so, what it links against is ready.
pub fn prepare(t: &mut Thread, path: &Path) -> Result<bool> {
    let runtime = t.shared::<JdkRuntime>();
    if !path.starts_with(runtime.jdk.home()) {
        return Ok(true);
    }
    let is_plain = PLAIN.iter().any(|name| path.ends_with(name));
    if is_plain && !t.state::<HasDependencies>().0 {
        open_dependencies(t, path, &runtime.options.encoding)?;
        t.state::<HasDependencies>().0 = true;
    }
    Ok(is_plain)
}

/// They use `libjava`'s helpers for JNI, and the dynamic linker wants `libjvm` for that. It is mapped, never started.
fn open_dependencies(t: &mut Thread, sibling: &Path, encoding: &str) -> Result<()> {
    let mut open = |path: PathBuf| open(&path).map_err(|why| t.throw(super::UNSATISFIED, why));
    open(sibling.with_file_name("server/libjvm.so"))?;
    let java = open(sibling.with_file_name("libjava.so"))?;
    // JDK 8's helpers find the encoding by themselves.
    let Some(initialize) = symbol(java, c"InitializeEncoding") else { return Ok(()) };
    // SAFETY: that is its signature in `jni_util.h`.
    let initialize: extern "C" fn(&Env, *const c_char) = unsafe { mem::transmute(initialize) };
    // It keeps the pointer.
    let encoding: &CStr = Box::leak(CString::new(encoding).unwrap_or_default().into());
    let env = Env::current(t);
    env.run_foreign(t, LoaderId::BOOT, || initialize(env, encoding.as_ptr()))
}
