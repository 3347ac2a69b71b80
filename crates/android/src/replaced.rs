//! The methods of the JDK that work otherwise on Android.
//!
//! The JDK's own code keeps its view: its classes have a null loader, which it takes to mean trusted, and its loaders
//! define class files. Android's code sees `BootClassLoader` in their place, and no modules.

use clinit_model::descriptor::binary_name;
use clinit_reflect::frames::callers;
use clinit_reflect::mirror::optional_string;
use clinit_vm::{ClassId, ClassNatives, Field, JavaType, LoaderId, Natives, Obj, Result, Thread, Value};

use crate::start::{CLASS_LOADER, PARENT, running};

const LOADER_OF_CLASS: Field<Option<Obj>> = Field::new("java/lang/Class", "classLoader");

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", |class| {
            class.replace("getClassLoader", "()Ljava/lang/ClassLoader;", get_class_loader).replace(
                "forName",
                "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
                for_name,
            );
            class.replace("getPackage", "()Ljava/lang/Package;", get_package);
        })
        .class(CLASS_LOADER, |class| {
            class
                .replace("getParent", "()Ljava/lang/ClassLoader;", get_parent)
                .replace("getSystemResource", "(Ljava/lang/String;)Ljava/net/URL;", get_system_resource)
                .replace("loadClass", "(Ljava/lang/String;Z)Ljava/lang/Class;", load_class)
                .replace(
                    "defineClass",
                    "(Ljava/lang/String;[BIILjava/security/ProtectionDomain;)Ljava/lang/Class;",
                    |t: &mut Thread,
                     this,
                     name: Option<Obj>,
                     bytes: Option<Obj>,
                     at: i32,
                     length: i32,
                     domain: Option<Obj>| {
                        refuse_class_file(t, this)?;
                        original::<Obj>(t, (this, name, bytes, at, length, domain))
                    },
                )
                .replace(
                    "defineClass",
                    "(Ljava/lang/String;Ljava/nio/ByteBuffer;Ljava/security/ProtectionDomain;)Ljava/lang/Class;",
                    |t: &mut Thread, this, name: Option<Obj>, buffer: Option<Obj>, domain: Option<Obj>| {
                        refuse_class_file(t, this)?;
                        original::<Obj>(t, (this, name, buffer, domain))
                    },
                );
        })
        .class("javax/crypto/Cipher", |class| {
            class.replace("tokenizeTransformation", "(Ljava/lang/String;)[Ljava/lang/String;", read_transformation);
        })
        .class("java/lang/Module", |class| {
            let is_open = |_: &mut Thread, _: Obj, _: Option<Obj>, _: Option<Obj>, _: bool| Ok(true);
            class.replace("implIsExportedOrOpen", "(Ljava/lang/String;Ljava/lang/Module;Z)Z", is_open);
        })
        .class("jdk/internal/reflect/Reflection", hide_no_members)
        .class("sun/reflect/Reflection", hide_no_members);
}

fn hide_no_members(class: &mut ClassNatives) {
    let keep_all = |_: &mut Thread, _: Option<Obj>, members: Option<Obj>| Ok(members);
    class
        .replace("filterFields", "(Ljava/lang/Class;[Ljava/lang/reflect/Field;)[Ljava/lang/reflect/Field;", keep_all)
        .replace(
            "filterMethods",
            "(Ljava/lang/Class;[Ljava/lang/reflect/Method;)[Ljava/lang/reflect/Method;",
            keep_all,
        );
}

/// Runs the JDK's own code for the method that the current native replaces.
pub fn original<T: JavaType>(t: &mut Thread, arguments: impl clinit_vm::Arguments) -> Result<T> {
    let result: Value = t.invoke_bytecode(arguments)?;
    T::from_bits(result.bits()).ok_or_else(|| t.null_pointer())
}

/// Whether a class is the app's, or of the framework, rather than the JDK's.
pub fn is_android_code(t: &mut Thread, class: ClassId) -> bool {
    let class = t.class(class).clone();
    // A handle or reflection calls a caller-sensitive method from a hidden class beside the real caller.
    let stands_in = class.linked().is_hidden() && t.loader_object(class.loader()).is_some_and(|it| !is_internal(t, it));
    class.linked().is_dex()
        || stands_in
        || class.loader() == LoaderId::BOOT
            && running(t).is_some_and(|run| run.provided.borrow().contains(class.name()))
}

pub fn is_called_by_android(t: &mut Thread) -> bool {
    let caller = callers(t).nth(1);
    caller.is_some_and(|caller| is_android_code(t, caller))
}

/// Whether the JDK made this loader for its own classes. `URLClassLoader` is Android's too, and defines nothing there.
fn is_internal(t: &Thread, loader: Obj) -> bool {
    let class = t.class_of(loader);
    !class.linked().is_dex() && ["jdk/", "sun/", "com/sun/"].iter().any(|package| class.name().starts_with(package))
}

fn get_class_loader(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let loader = t.get(this, LOADER_OF_CLASS)?;
    if loader.is_some_and(|loader| !is_internal(t, loader)) || !is_called_by_android(t) {
        return Ok(loader);
    }
    let is_primitive = t.class(t.mirrored(this)).linked().primitive_descriptor().is_some();
    Ok(running(t).filter(|_| !is_primitive).and_then(|run| run.boot_loader(t)))
}

/// Android asks the class's loader, where the JDK makes one up.
fn get_package(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let class = t.class(t.mirrored(this)).linked().clone();
    let Some(loader) = t.loader_object(class.loader).filter(|_| class.is_dex()) else { return original(t, (this,)) };
    let Some((package, _)) = class.name().rsplit_once('/') else { return Ok(None) };
    let name = t.new_string(&binary_name(package))?;
    t.call_virtual(loader, "getPackage", "(Ljava/lang/String;)Ljava/lang/Package;", (name,))
}

fn for_name(t: &mut Thread, name: Option<Obj>, initialize: bool, mut loader: Option<Obj>) -> Result<Obj> {
    if loader.is_none() && is_called_by_android(t) {
        loader = running(t).and_then(|run| run.boot_loader(t));
    }
    original(t, (name, initialize, loader))
}

/// The JDK's `ServiceLoader` goes up the parents to find the providers in the platform loader's modules.
fn get_parent(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    match running(t) {
        Some(run) if run.boot_loader(t) == Some(this) && !is_called_by_android(t) => Ok(run.platform_loader(t)),
        _ => t.get(this, PARENT),
    }
}

/// JDK 8's cryptography will not start unless it finds its own class files.
fn get_system_resource(t: &mut Thread, name: Option<Obj>) -> Result<Option<Obj>> {
    let platform = running(t).filter(|_| !is_called_by_android(t)).and_then(|run| run.platform_loader(t));
    let descriptor = "(Ljava/lang/String;)Ljava/net/URL;";
    let own = platform.map_or(Ok(None), |loader| t.call_virtual(loader, "getResource", descriptor, (name,)))?;
    if own.is_some() { Ok(own) } else { original(t, (name,)) }
}

fn load_class(t: &mut Thread, this: Obj, name: Option<Obj>, resolve: bool) -> Result<Option<Obj>> {
    if is_internal(t, this) {
        return original(t, (this, name, resolve));
    }
    let descriptor = "(Ljava/lang/ClassLoader;Ljava/lang/String;)Ljava/lang/Class;";
    t.call_static("java/lang/BootClassLoader", "delegate", descriptor, (this, name))
}

/// Android's providers have other names for a mode and a padding that the JDK's have too.
fn read_transformation(t: &mut Thread, text: Option<Obj>) -> Result<Obj> {
    const SYNONYMS: [(&str, &str); 2] = [("None", "ECB"), ("PKCS7Padding", "PKCS5Padding")];
    let translate = |part| SYNONYMS.iter().find(|(name, _)| name.eq_ignore_ascii_case(part)).map_or(part, |it| it.1);
    let text = text.map(|text| t.string(text));
    let translated = text.as_deref().map(|text| text.split('/').map(translate).collect::<Vec<_>>().join("/"));
    let translated = optional_string(t, translated)?;
    original(t, (translated,))
}

fn refuse_class_file(t: &mut Thread, loader: Obj) -> Result<()> {
    if is_internal(t, loader) {
        return Ok(());
    }
    Err(t.throw("java/lang/UnsupportedOperationException", "can't load this type of class file"))
}
