//! Real class files, which give flags and show what exists outside the public API.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use bytes::Bytes;
use clinit_container::{BootClasses, Jar, Jdk, Zip};
use clinit_model::descriptor::package_of;
use clinit_model::{AccessFlags, ClassDef};
use clinit_platform::api::format::fingerprint;

use super::{Classes, Declaration, JDK_RELEASE, Names};

/// What an app's loader can find in the framework jar. The rest is the system server's, or renamed libraries.
const BOOT_PACKAGES: [&str; 6] =
    ["android/", "com/android/internal/", "com/android/org/conscrypt/", "dalvik/", "libcore/", "org/apache/harmony/"];

pub fn of_jdk(jdk: &Jdk, public: &BTreeSet<&'static str>, names: &mut Names) -> Result<Classes> {
    let boot = jdk.boot_classes()?;
    read_with_supertypes(public, names, |name| Ok(boot.find(name)?.map(|class| class.bytes)))
}

/// The fingerprints of the classes that are not public, in those packages of Java's that Android has. Android's class
/// library derives from the JDK's, so a device may well have them.
pub fn internals_of_jdk(jdk: &Jdk, public: &BTreeSet<&'static str>) -> Result<Vec<u32>> {
    let boot = jdk.boot_classes()?;
    let files: Vec<String> = match &boot {
        BootClasses::Image(image) => image.resources().map(|resource| resource.name()).collect(),
        BootClasses::Jars(jars) => jars.iter().flat_map(Zip::entries).map(|entry| entry.name().to_owned()).collect(),
    };
    let packages: BTreeSet<_> = public.iter().map(|name| package_of(name)).collect();
    let mut internals = Vec::new();
    for name in files.iter().filter_map(|file| file.strip_suffix(".class")) {
        if packages.contains(package_of(name))
            && !public.contains(name)
            && !is_anonymous(name)
            && let Some(class) = boot.find(name)?
            && !ClassDef::parse(class.bytes)?.access().is_public()
        {
            internals.push(fingerprint(&[name]));
        }
    }
    Ok(internals)
}

fn is_anonymous(name: &str) -> bool {
    name.split('$').skip(1).any(|part| !part.starts_with(char::is_alphabetic))
}

/// The `public` classes that the jar has, and the fingerprints of its other classes.
pub fn of_framework(jar: &Path, public: &BTreeSet<&'static str>, names: &mut Names) -> Result<(Classes, Vec<u32>)> {
    let jar = Jar::open(jar, JDK_RELEASE)?;
    let others = (jar.classes().map(|(name, _)| name))
        .filter(|name| BOOT_PACKAGES.iter().any(|package| name.starts_with(package)))
        .filter(|name| !public.contains(name) && !is_anonymous(name) && !name.starts_with("android/support/"));
    let classes = read_with_supertypes(public, names, |name| {
        // The few `java.*` classes in these jars are Robolectric's stand-ins.
        let entry = jar.find_class(name).filter(|_| !name.starts_with("java/"));
        Ok(entry.map(|entry| entry.read()).transpose()?)
    })?;
    Ok((classes, others.map(|name| fingerprint(&[name])).collect()))
}

fn read_with_supertypes(
    wanted: &BTreeSet<&'static str>,
    names: &mut Names,
    find: impl Fn(&str) -> Result<Option<Bytes>>,
) -> Result<Classes> {
    let mut classes = Classes::new();
    let mut pending: Vec<_> = wanted.iter().copied().collect();
    while let Some(name) = pending.pop() {
        if !classes.contains_key(name)
            && let Some(bytes) = find(name)?
        {
            let declaration = declaration(&ClassDef::parse(bytes)?, names);
            pending.extend(declaration.supertypes());
            classes.insert(name, declaration);
        }
    }
    Ok(classes)
}

fn declaration(class: &ClassDef, names: &mut Names) -> Declaration {
    let fields = class.fields().map(|field| (field.name(), field.descriptor(), field.access()));
    let methods = class.methods().map(|method| (method.name(), method.descriptor(), method.access()));
    let members = (fields.chain(methods))
        .filter(|(.., access)| access.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED))
        .map(|(name, descriptor, access)| ((names.keep(name), names.keep(descriptor)), Some(linkage_flags(access))))
        .collect();
    Declaration {
        access: Some(linkage_flags(class.access())),
        superclass: class.super_name().map(|name| names.keep(name)),
        interfaces: class.interface_names().map(|name| names.keep(name)).collect(),
        members,
    }
}

/// Leaves out the flags that linking ignores, so that a change in them makes no new row.
fn linkage_flags(access: AccessFlags) -> u16 {
    use AccessFlags as A;
    (access & (A::PUBLIC | A::PROTECTED | A::STATIC | A::FINAL | A::INTERFACE | A::ABSTRACT)).bits() as u16
}
