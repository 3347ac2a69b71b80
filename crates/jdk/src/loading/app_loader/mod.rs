//! A short cut through the app loader's search of its class path, since interpreting the JDK's jar code costs more than
//! all the rest of loading a class.
//!
//! Delegation and locking stay the JDK's. So does the first class of each package in each entry, once its bytes are
//! found: that makes the `Package`, checks seals and signers, and yields the `ProtectionDomain` that the rest share.
//! Whatever is unusual, or fails, is left to the JDK's own code, so that an error has its usual words and frames.

mod class_path;
mod entry;

use std::cell::RefCell;

use bytes::Bytes;
use clinit_model::descriptor::{binary_name, internal_name, package_of};
use clinit_reflect::mirror::PROTECTION_DOMAIN;
use clinit_vm::{Natives, NewClass, Obj, Result, Thread};

use self::class_path::ClassPath;
use self::entry::{ClassPathEntry, Search};
use super::{agent, define};

const BUILT_IN_LOADER: &str = "jdk/internal/loader/BuiltinClassLoader";

pub fn register(natives: &mut Natives) {
    natives.class(BUILT_IN_LOADER, |class| {
        let last_path = RefCell::new(None);
        let find = move |t: &mut Thread, loader, name| {
            let path = ClassPath::of(t, loader, &last_path)?;
            find_class(t, loader, &path, name)
        };
        class.replace("findClassOnClassPathOrNull", "(Ljava/lang/String;)Ljava/lang/Class;", find);
    });
}

fn find_class(t: &mut Thread, loader: Obj, path: &ClassPath, java_name: Obj) -> Result<Option<Obj>> {
    let binary_name = t.string(java_name);
    let security: Option<Obj> =
        t.call_static("java/lang/System", "getSecurityManager", "()Ljava/lang/SecurityManager;", ())?;
    let is_watched = security.is_some() || agent::is_any_started(t);
    if !is_watched && !binary_name.contains('/') && !path.is_left_to_jdk(&binary_name) {
        let name = internal_name(&binary_name);
        match path.search(t, &name)? {
            Search::Absent => return Ok(None),
            Search::Refused(error) => return Err(t.throw("java/lang/ClassFormatError", error)),
            Search::Unclear => {}
            Search::Found((entry, bytes)) => match define(t, loader, &entry, &name, bytes) {
                // With no stack left, the JDK would drop the jar that it then fails to open.
                Err(thrown) if t.is_exception(thrown, "java/lang/StackOverflowError") => return Err(thrown),
                Err(thrown) if thrown.exception().is_some() => path.note_failure(binary_name),
                outcome => return outcome.map(Some),
            },
        }
    }
    Ok(t.invoke_bytecode((loader, java_name))?.object())
}

fn define(t: &mut Thread, loader: Obj, entry: &ClassPathEntry, name: &str, bytes: Bytes) -> Result<Obj> {
    let Some(sibling) = entry.class_in(package_of(name)) else {
        let mirror = define_first(t, loader, entry, name, &bytes)?;
        entry.note_class(package_of(name), t.mirrored(mirror));
        return Ok(mirror);
    };
    let loader = t.loader_id(Some(loader));
    let def = define::read_named(t, loader, Some(name), bytes)?;
    let (location, domain) = (t.class(sibling).linked().location.clone(), t.mirror(sibling));
    let domain = t.get(domain, PROTECTION_DOMAIN)?;
    define::define_class(t, NewClass::new(loader, def, location), domain).map(|class| t.mirror(class))
}

/// Makes the calls that `BuiltinClassLoader.defineClass` makes for a resource without signers.
fn define_first(t: &mut Thread, loader: Obj, entry: &ClassPathEntry, name: &str, bytes: &[u8]) -> Result<Obj> {
    let url = entry.url(t);
    if !package_of(name).is_empty() {
        let (package, manifest) = (t.new_string(&binary_name(package_of(name)))?, entry.manifest(t)?);
        let descriptor = "(Ljava/lang/String;Ljava/util/jar/Manifest;Ljava/net/URL;)Ljava/lang/Package;";
        t.call_virtual::<Obj>(loader, "defineOrCheckPackage", descriptor, (package, manifest, url))?;
    }
    let unsigned = (url, None::<Obj>);
    let code_source =
        t.construct("java/security/CodeSource", "(Ljava/net/URL;[Ljava/security/CodeSigner;)V", unsigned)?;
    let arguments = (t.new_string(&binary_name(name))?, t.byte_array_from(bytes)?, 0, bytes.len() as i32, code_source);
    t.call_virtual(
        loader,
        "defineClass",
        "(Ljava/lang/String;[BIILjava/security/CodeSource;)Ljava/lang/Class;",
        arguments,
    )
}
