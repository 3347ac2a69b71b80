//! The methods of the JDK that work otherwise on Android.
//!
//! The JDK's own code keeps its view: its classes have a null loader, which it takes to mean trusted, and its loaders
//! define class files. Android's code sees `BootClassLoader` in their place, and no modules.

use clinit_linker::Rule;
use clinit_model::AccessFlags;
use clinit_model::descriptor::binary_name;
use clinit_vm::{ClassNatives, Field, Natives, Obj, Result, Thread, Thrown};

use crate::callers::{
    CLASS, CLASS_LOADER, PARENT, is_android_code, is_called_by_android, is_internal, is_loading_for_jdk, original,
};
use crate::state::running;

const FOR_NAME_IN_LOADER: &str = "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;";
const FRAME: &str = "java/lang/StackTraceElement";
const LINE_OF_FRAME: Field<i32> = Field::new(FRAME, "lineNumber");
const LOADER_OF_CLASS: Field<Option<Obj>> = Field::new(CLASS, "classLoader");

pub fn register(natives: &mut Natives) {
    natives
        .class(CLASS, |class| {
            class
                .replace("getClassLoader", "()Ljava/lang/ClassLoader;", get_class_loader)
                .replace("forName", FOR_NAME_IN_LOADER, for_name)
                .replace("forName", "(Ljava/lang/String;)Ljava/lang/Class;", for_name_in_callers_loader)
                .replace("getPackage", "()Ljava/lang/Package;", get_package);
        })
        .class(CLASS_LOADER, |class| {
            class
                .replace("<init>", "(Ljava/lang/ClassLoader;)V", construct_loader)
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
        .class(FRAME, |class| {
            class.replace("toString", "()Ljava/lang/String;", describe_frame);
        })
        .class("java/lang/Module", |class| {
            let is_open = |_: &mut Thread, _: Obj, _: Option<Obj>, _: Option<Obj>, _: bool| Ok(true);
            class.replace("implIsExportedOrOpen", "(Ljava/lang/String;Ljava/lang/Module;Z)Z", is_open);
        })
        .class("jdk/internal/reflect/Reflection", hide_no_members)
        .class("sun/reflect/Reflection", hide_no_members);
}

fn construct_loader(t: &mut Thread, this: Obj, parent: Option<Obj>) -> Result<()> {
    let is_boot_loader = t.class_of(this).name() == "java/lang/BootClassLoader";
    if parent.is_none() && !is_boot_loader && t.platform.has(Rule::NullParentRefused) && is_called_by_android(t) {
        return Err(t.throw("java/lang/NullPointerException", "parentLoader == null && !nullAllowed"));
    }
    original(t, (this, parent))
}

fn hide_no_members(class: &mut ClassNatives) {
    let keep_all = |_: &mut Thread, _: Option<Obj>, members: Option<Obj>| Ok(members);
    class
        .replace("verifyMemberAccess", "(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;I)Z", may_use_member)
        .replace("verifyMemberAccess", "(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Object;I)Z", may_use_member)
        .replace("filterFields", "(Ljava/lang/Class;[Ljava/lang/reflect/Field;)[Ljava/lang/reflect/Field;", keep_all)
        .replace(
            "filterMethods",
            "(Ljava/lang/Class;[Ljava/lang/reflect/Method;)[Ljava/lang/reflect/Method;",
            keep_all,
        );
}

/// Android lets reflection use a public member of a class that is not public.
fn may_use_member(t: &mut Thread, user: Obj, declarer: Obj, target: Option<Obj>, modifiers: i32) -> Result<bool> {
    // Only a few of the JDK's frames lie between this and the reflective call.
    let constructs = t.frames().take(8).any(|frame| t.method(frame.method).name() == "newInstance");
    let is_lenient = !(constructs && t.platform.has(Rule::ReflectiveConstructorChecksClass));
    let user_class = t.mirrored(user);
    if is_lenient && AccessFlags::from(modifiers as u16).is_public() && is_android_code(t, user_class) {
        return Ok(true);
    }
    original(t, (user, declarer, target, modifiers))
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
    match original(t, (name, initialize, loader)) {
        Err(miss) if loader.is_some_and(|loader| !is_internal(t, loader)) && !is_called_by_android(t) => {
            fall_back_on_jdk(t, name, initialize, miss)
        }
        outcome => outcome,
    }
}

fn for_name_in_callers_loader(t: &mut Thread, name: Option<Obj>) -> Result<Obj> {
    match original(t, (name,)) {
        Err(miss) if !is_called_by_android(t) => fall_back_on_jdk(t, name, true, miss),
        outcome => outcome,
    }
}

/// The JDK's own code expects every loader to give all of the JDK's classes, as when it makes a proxy or finds a
/// provider. So it is given those that an app's loader keeps from the app. The loader does not record them.
fn fall_back_on_jdk(t: &mut Thread, name: Option<Obj>, initialize: bool, miss: Thrown) -> Result<Obj> {
    const NOT_FOUND: &str = "java/lang/ClassNotFoundException";
    let Some(run) = running(t).filter(|_| t.is_exception(miss, NOT_FOUND)) else { return Err(miss) };
    let arguments = (name, initialize, run.platform_loader(t));
    match t.call_static(CLASS, "forName", FOR_NAME_IN_LOADER, arguments) {
        Err(thrown) if t.is_exception(thrown, NOT_FOUND) => Err(miss),
        outcome => outcome,
    }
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
    match t.call_static("java/lang/BootClassLoader", "delegate", descriptor, (this, name)) {
        Err(miss) if is_loading_for_jdk(t) => fall_back_on_jdk(t, name, false, miss).map(Some),
        outcome => outcome,
    }
}

/// The JDK shows no line where it knows no file.
fn describe_frame(t: &mut Thread, this: Obj) -> Result<Obj> {
    let (text, line) = (original(t, (this,))?, t.get(this, LINE_OF_FRAME)?);
    match t.string(text).strip_suffix("(Unknown Source)") {
        Some(method) if line >= 0 && t.platform.has(Rule::DexOffsetAsLine) => {
            t.new_string(&format!("{method}(Unknown Source:{line})"))
        }
        _ => Ok(text),
    }
}

fn refuse_class_file(t: &mut Thread, loader: Obj) -> Result<()> {
    if is_internal(t, loader) {
        return Ok(());
    }
    Err(t.throw("java/lang/UnsupportedOperationException", "can't load this type of class file"))
}
