//! Classes, reflection, and registering natives.

use clinit_linker::{Lookup, Rule};
use clinit_model::descriptor::{binary_name, java_method};
use clinit_vm::{ClassId, FieldId, LoaderId, MethodId, Obj, Result, Thread};
use jni_sys::{JNI_OK, JNINativeMethod};

use crate::interface::convert::{FromC, c_array, tell};
use crate::interface::env::Jni;
use crate::interface::invocation::{JavaVm, newest_version};
use crate::interface::native_over;

const CLASS_LOADER: &str = "java/lang/ClassLoader";

pub fn get_version(t: &mut Jni) -> Result<i32> {
    Ok(newest_version(t))
}

pub fn get_java_vm(t: &mut Jni, place: *mut &'static JavaVm) -> Result<i32> {
    tell(place, t.env.vm);
    Ok(JNI_OK)
}

pub fn define_class(
    t: &mut Jni,
    name: Option<String>,
    loader: Option<Obj>,
    bytes: *mut u8,
    length: i32,
) -> Result<Option<Obj>> {
    const REST: &str = "Ljava/lang/String;[BIILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;";
    if t.platform.is_android() {
        // ART only logs that it is not supported.
        return Ok(None);
    }
    // On JDK 8 the loader is the receiver, and later the first parameter.
    let start = if t.jdk_has_modules() { "(Ljava/lang/ClassLoader;" } else { "(" };
    let class = t.boot_class(CLASS_LOADER)?;
    let define = t.require_method(class, "defineClass1", &[start, REST].concat())?;
    let name = name.map(|name| t.new_string(&binary_name(&name))).transpose()?;
    let bytes = t.byte_array_from(c_array(bytes, length.max(0) as usize))?;
    t.call(define, (loader, name, bytes, 0, length, None::<Obj>, None::<Obj>))
}

/// Asks the loader of the running native method, or else the system loader. Only HotSpot initialises the class,
/// and ART leaves the loader's own exception pending.
pub fn find_class(t: &mut Jni, name: String) -> Result<ClassId> {
    let loader = t.env.loader.get().map_or_else(|| system_loader(t), Ok)?;
    let name = name.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(&name);
    if t.platform.is_android() && !t.platform.has(Rule::Dalvik) && !name.starts_with('[') {
        match t.find_class(loader, name) {
            Lookup::Missing(Some(thrown)) | Lookup::Failed(thrown) => return Err(thrown),
            Lookup::Found(_) | Lookup::Missing(None) | Lookup::Unknown => {}
        }
    }
    let class = t.load_class(loader, name)?;
    if !t.platform.is_android() {
        t.initialize(class)?;
    }
    Ok(class)
}

fn system_loader(t: &mut Thread) -> Result<LoaderId> {
    let loader = t.call_static(CLASS_LOADER, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ())?;
    Ok(t.loader_id(loader))
}

pub fn get_superclass(t: &mut Jni, class: Obj) -> Result<Option<Obj>> {
    t.call_virtual(class, "getSuperclass", "()Ljava/lang/Class;", ())
}

pub fn get_module(t: &mut Jni, class: Obj) -> Result<Obj> {
    t.call_virtual(class, "getModule", "()Ljava/lang/Module;", ())
}

pub fn is_assignable_from(t: &mut Jni, from: ClassId, to: ClassId) -> Result<bool> {
    Ok(t.is_subtype(from, to))
}

pub fn get_object_class(t: &mut Jni, object: Obj) -> Result<ClassId> {
    Ok(t.heap.class_of(object))
}

pub fn is_instance_of(t: &mut Jni, object: Option<Obj>, class: ClassId) -> Result<bool> {
    Ok(object.is_none_or(|object| t.is_instance(object, class)))
}

pub fn is_virtual_thread(t: &mut Jni, object: Option<Obj>) -> Result<bool> {
    let class = t.loaded_class(LoaderId::BOOT, "java/lang/BaseVirtualThread");
    Ok(object.zip(class).is_some_and(|(object, class)| t.is_instance(object, class)))
}

pub fn alloc_object(t: &mut Jni, class: ClassId) -> Result<Obj> {
    instantiate(t, class)
}

pub fn instantiate(t: &mut Thread, class: ClassId) -> Result<Obj> {
    if t.class(class).def().is_none_or(|def| def.is_interface() || def.access().is_abstract()) {
        return Err(t.throw("java/lang/InstantiationException", t.class(class).binary_name()));
    }
    t.new_instance(class)
}

pub fn from_reflected_method(t: &mut Jni, executable: Obj) -> Result<MethodId> {
    clinit_reflect::method_of(t, executable)
}

pub fn from_reflected_field(t: &mut Jni, field: Obj) -> Result<FieldId> {
    let field = clinit_reflect::field_of(t, field)?;
    t.initialize(field.class).map(|()| field)
}

pub fn to_reflected_method(t: &mut Jni, _class: Option<Obj>, method: MethodId) -> Result<Obj> {
    clinit_reflect::new_executable(t, method)
}

pub fn to_reflected_field(t: &mut Jni, _class: Option<Obj>, field: FieldId) -> Result<Obj> {
    clinit_reflect::new_field(t, field)
}

pub fn register_natives(t: &mut Jni, class: ClassId, registrations: *mut JNINativeMethod, count: i32) -> Result<i32> {
    for registration in c_array(registrations, count.max(0) as usize) {
        let (name, descriptor) = (String::from_c(t, registration.name)?, String::from_c(t, registration.signature)?);
        // Old Android libraries mark a fast native with `!`.
        let descriptor = descriptor.trim_start_matches('!');
        let found = t.find_method(class, &name, descriptor);
        let Some(method) = found.filter(|&method| t.method(method).access().is_native()) else {
            let owner = t.class(class).name();
            let spelled = java_method(owner, &name, descriptor);
            let message = match (t.platform.is_android(), found) {
                (true, Some(_)) => format!("no native method \"L{owner};.{name}{descriptor}\""),
                (true, None) => format!("no static or non-static method \"L{owner};.{name}{descriptor}\""),
                (false, Some(_)) => format!("Method '{spelled}' is not declared as native"),
                (false, None) => format!("Method '{spelled}' name or signature does not match"),
            };
            return Err(t.throw("java/lang/NoSuchMethodError", message));
        };
        let vm = t.env.vm;
        let function = Some(registration.fnPtr.cast_const()).filter(|function| !function.is_null());
        t.rebind_native(method, function.map(|function| native_over(vm, method, function)));
    }
    Ok(JNI_OK)
}

pub fn unregister_natives(t: &mut Jni, class: ClassId) -> Result<i32> {
    let declaring = t.class(class).clone();
    for method in declaring.def().into_iter().flat_map(|def| def.methods()).filter(|method| method.access().is_native())
    {
        t.rebind_native(MethodId { class, index: method.index() }, None);
    }
    Ok(JNI_OK)
}
