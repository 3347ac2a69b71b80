//! `JavaVM`: how a library finds its thread's environment, and attaches threads of its own.

use std::ptr;
use std::sync::{Mutex, PoisonError};

use clinit_linker::Platform;
use clinit_vm::{Handle, Obj, Result, Thread};
use jni_sys::{JNI_EDETACHED, JNI_ERR, JNI_EVERSION, JNI_OK, JavaVMAttachArgs};
use rustc_hash::FxHashMap;

use super::convert::{FromC, Reference, tell};
use super::env::{Env, fatal_error};
use super::table::{self, Entry};

/// Each version of JNI, with the JDK that brought it.
const VERSIONS: [(i32, u32); 11] = [
    (jni_sys::JNI_VERSION_1_1, 1),
    (jni_sys::JNI_VERSION_1_2, 2),
    (jni_sys::JNI_VERSION_1_4, 4),
    (jni_sys::JNI_VERSION_1_6, 6),
    (jni_sys::JNI_VERSION_1_8, 8),
    (jni_sys::JNI_VERSION_9, 9),
    (jni_sys::JNI_VERSION_10, 10),
    (jni_sys::JNI_VERSION_19, 19),
    (jni_sys::JNI_VERSION_20, 20),
    (jni_sys::JNI_VERSION_21, 21),
    (jni_sys::JNI_VERSION_24, 24),
];

/// How the class library gives a `java.lang.Thread` to a thread that C code has made, and ends it.
#[derive(Clone, Copy)]
pub struct ThreadHooks {
    pub attach: fn(&mut Thread, name: &str, group: Option<Obj>, is_daemon: bool) -> Result<Obj>,
    pub end: fn(&mut Thread, outcome: Result<()>) -> Result<()>,
}

/// Never freed, since a library may keep the pointer.
#[repr(C)]
pub struct JavaVm {
    invocation_functions: *const Entry,
    pub functions: Vec<Entry>,
    handle: Handle,
    threads: ThreadHooks,
    version: i32,
    /// An environment is handed on with its thread's id, so there are only as many as threads have run at once.
    envs: Mutex<FxHashMap<libc::pthread_t, &'static Env>>,
}

/// Android has stayed at the JNI of Java 6.
pub fn newest_version(t: &Thread) -> i32 {
    let release = if let Platform::Jvm { release } = t.platform { release } else { 6 };
    VERSIONS.iter().rfind(|(_, since)| *since <= release).map_or(0, |(version, _)| *version)
}

pub fn is_supported(t: &Thread, version: i32) -> bool {
    is_known(version, newest_version(t))
}

fn is_known(version: i32, newest: i32) -> bool {
    version <= newest && VERSIONS.iter().any(|(known, _)| *known == version)
}

impl JavaVm {
    pub fn new(t: &Thread, threads: ThreadHooks) -> &'static JavaVm {
        let reserved = [ptr::null(); 3];
        let entries =
            [destroy as Entry, attach::<false> as Entry, detach as Entry, get_env as Entry, attach::<true> as Entry];
        Box::leak(Box::new(JavaVm {
            invocation_functions: [&reserved[..], &entries].concat().leak().as_ptr(),
            functions: table::functions(),
            handle: t.handle(),
            threads,
            version: newest_version(t),
            envs: Mutex::default(),
        }))
    }

    /// Runs Java code for C code. A thread that is not attached is a daemon for that long.
    pub fn on_this_thread(&'static self, work: impl FnOnce(&mut Thread) -> Result<()>) {
        let is_foreign = self.env().thread.get().is_null();
        if is_foreign && attach::<true>(self, ptr::null_mut(), None) != JNI_OK {
            fatal_error("a thread that calls Java could not be attached");
        }
        self.env().enter(|jni| work(jni));
        if is_foreign {
            detach(self);
        }
    }

    /// That of the calling OS thread.
    pub fn env(&'static self) -> &'static Env {
        let mut envs = self.envs.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it only reads the thread's own pointer.
        envs.entry(unsafe { libc::pthread_self() }).or_insert_with(|| Box::leak(Box::new(Env::new(self))))
    }
}

/// The launcher ends the VM; a library may not.
extern "C" fn destroy(_: &JavaVm) -> i32 {
    JNI_ERR
}

extern "C" fn get_env(vm: &'static JavaVm, place: *mut *const Env, version: i32) -> i32 {
    let (env, status) = match vm.env() {
        env if env.thread.get().is_null() => (ptr::null(), JNI_EDETACHED),
        _ if !is_known(version, vm.version) => (ptr::null(), JNI_EVERSION),
        env => (ptr::from_ref(env), JNI_OK),
    };
    tell(place, env);
    status
}

extern "C" fn attach<const IS_DAEMON: bool>(
    vm: &'static JavaVm,
    place: *mut *const Env,
    arguments: Option<&JavaVMAttachArgs>,
) -> i32 {
    let env = vm.env();
    if env.thread.get().is_null() {
        let Ok(mut t) = vm.handle.attach().map(Box::new) else { return JNI_ERR };
        let (name, group) = arguments.map_or((ptr::null(), Reference::NULL), |given| {
            (given.name.cast_const(), Reference(given.group.addr() as u64))
        });
        let adopted = t.scope(|t| {
            let (name, group) = (Option::<String>::from_c(t, name)?, group.object(t));
            let name = name.map_or_else(|| next_thread_name(t), Ok)?;
            let group = group.map_or_else(|| main_group(t), |group| Ok(Some(group)))?;
            (vm.threads.attach)(t, &name, group, IS_DAEMON)
        });
        if adopted.is_err() {
            return JNI_ERR;
        }
        // SAFETY: the thread is next used by a JNI function or by `detach`, which take the lock.
        unsafe { t.release_lock() };
        env.thread.set(Box::into_raw(t));
    }
    tell(place, env);
    JNI_OK
}

fn next_thread_name(t: &mut Thread) -> Result<String> {
    let class = t.boot_class("java/lang/Thread")?;
    match t.find_method(class, "nextThreadNum", "()I") {
        Some(next_number) => Ok(format!("Thread-{}", t.call::<i32>(next_number, ())?)),
        None => {
            t.call_static("java/lang/Thread", "genThreadName", "()Ljava/lang/String;", ()).map(|name| t.string(name))
        }
    }
}

/// That of the VM's first thread.
fn main_group(t: &mut Thread) -> Result<Option<Obj>> {
    let first = t.thread_objects().first().map(|&first| t.root(first));
    first.map_or(Ok(None), |first| t.call_virtual(first, "getThreadGroup", "()Ljava/lang/ThreadGroup;", ()))
}

extern "C" fn detach(vm: &'static JavaVm) -> i32 {
    let env = vm.env();
    if env.loader.get().is_some() {
        // Java methods are on the stack.
        return JNI_ERR;
    }
    let thread = env.thread.replace(ptr::null_mut());
    if thread.is_null() {
        return JNI_OK;
    }
    // SAFETY: outside a native method, the pointer can only be the one that `attach` made.
    let mut t = unsafe { Box::from_raw(thread) };
    t.acquire_lock();
    env.frames.borrow_mut().clear();
    let outcome = env.take_pending(&mut t).map_or(Ok(()), Err);
    (vm.threads.end)(&mut t, outcome).map_or(JNI_ERR, |()| JNI_OK)
}
