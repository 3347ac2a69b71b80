//! The natives that JDK 17 has lost, or that work differently there.
#![allow(unsafe_code)]

use bytes::Bytes;
use clinit_classfile::CpIndex;
use clinit_model::Constant;
use clinit_reflect::mirror;
use clinit_reflect::mirror::nest_host;
use clinit_vm::{ARRAY_BASE, Field, JavaType, Natives, NewClass, Obj, Result, Thread, Thrown, Value};
use rustix::process::{getegid, geteuid, getgid, getuid};

use crate::lang::thread;
use crate::loading::{class_loader, define};
use crate::misc::memory::copy_swapped;
use crate::properties;
use crate::stack::{throwable, trace};
use crate::state::open_jdk;

/// Those that JDK 11 still has.
pub fn register_until_11(natives: &mut Natives) {
    natives
        .class("java/lang/System", |class| {
            class.add("initProperties", init_properties);
        })
        .class("java/lang/Thread", |class| {
            class.add("interrupt0", interrupt).add("isInterrupted", is_interrupted).add(
                "countStackFrames",
                |t: &mut Thread, this: Obj| match thread::is_alive(t, this)? {
                    true => Err(t.throw("java/lang/IllegalThreadStateException", "this thread is not suspended")),
                    false => Ok(0),
                },
            );
        })
        .class("java/security/AccessController", |class| {
            class
                .add("doPrivileged", do_privileged)
                .add("doPrivileged", |t: &mut Thread, action, _context: Option<Obj>| do_privileged(t, action));
        })
        .class("java/io/ObjectInputStream", |class| {
            class.add("bytesToFloats", from_big_endian::<f32>).add("bytesToDoubles", from_big_endian::<f64>);
        })
        .class("java/io/ObjectOutputStream", |class| {
            class.add("floatsToBytes", to_big_endian::<f32>).add("doublesToBytes", to_big_endian::<f64>);
        });
}

pub fn register(natives: &mut Natives) {
    register_until_11(natives);
    natives
        .class("java/lang/Runtime", |class| {
            class
                .add("runFinalization0", |t: &mut Thread| {
                    t.call_static::<()>("java/lang/ref/Finalizer", "runFinalization", "()V", ())
                })
                .nothing_to_do("traceInstructions")
                .nothing_to_do("traceMethodCalls");
        })
        .class("java/lang/Compiler", |class| {
            // These are null and false on HotSpot too.
            for name in
                ["registerNatives", "initialize", "command", "compileClass", "compileClasses", "enable", "disable"]
            {
                class.nothing_to_do(name);
            }
        })
        .class("java/lang/Throwable", |class| {
            class
                .add("getStackTraceDepth", |t: &mut Thread, this: Obj| Ok(throwable::frames_of(t, this)?.len() as i32))
                .add("getStackTraceElement", stack_trace_element);
        })
        .class("java/lang/Package", |class| {
            class.add("getSystemPackage0", system_package).add("getSystemPackages0", |t: &mut Thread| {
                let names: Vec<_> = class_loader::boot_packages(t).into_iter().map(|name| name + "/").collect();
                mirror::strings(t, &names)
            });
        })
        .class("java/lang/reflect/Proxy", |class| {
            class.add("defineClass0", |t: &mut Thread, loader, name, bytes, offset, length| {
                define::from_array(t, loader, name, bytes, offset, length, None, None)
            });
        })
        .class("java/nio/Bits", |class| {
            class.add("copySwapMemory0", |t: &mut Thread, source, from, target, to, length, size| {
                // SAFETY: `Bits` passes ranges of arrays and direct buffers that it has checked.
                unsafe { copy_swapped(t, (source, from), (target, to), length, size) }
            });
        })
        .class("java/lang/ref/Reference", |class| {
            class.replace("tryHandlePending", "(Z)Z", handle_pending_reference);
        })
        .class("sun/misc/Unsafe", |class| {
            class.add("defineAnonymousClass", define_anonymous_class).add("tryMonitorEnter", try_monitor_enter);
        })
        .class("sun/misc/Version", |class| {
            // The JDK then parses `java.vm.version`.
            class.add("getJvmVersionInfo", |_: &mut Thread| Ok(false)).add("getJdkVersionInfo", jdk_version_info);
            for name in ["getJdkSpecialVersion", "getJvmSpecialVersion"] {
                class.add(name, |t: &mut Thread| t.new_string(""));
            }
        })
        .class("java/util/logging/FileHandler", |class| {
            class.add("isSetUID", |_: &mut Thread| Ok(getuid() != geteuid() || getgid() != getegid()));
        })
        .class("sun/misc/URLClassPath", |class| {
            // Null says that there is no class-data archive to look in.
            class.nothing_to_do("getLookupCacheURLs");
        });
}

fn init_properties(t: &mut Thread, map: Obj) -> Result<Obj> {
    for (name, value) in properties::all(t) {
        let entry = (t.new_string(&name)?, t.new_string(&value)?);
        t.call_virtual::<Option<Obj>>(map, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", entry)?;
    }
    Ok(map)
}

const INTERRUPTED: Field<bool> = Field::new("java/lang/Thread", "interrupted");

/// Only a live thread has an interrupt status.
fn interrupt(t: &mut Thread, this: Obj) -> Result<()> {
    let is_alive = thread::is_alive(t, this)?;
    t.set(this, INTERRUPTED, is_alive)?;
    thread::unpark(t, Some(this))
}

fn is_interrupted(t: &mut Thread, this: Obj, clears: bool) -> Result<bool> {
    let is_interrupted = t.get(this, INTERRUPTED)?;
    t.set(this, INTERRUPTED, is_interrupted && !clears)?;
    Ok(is_interrupted && thread::is_alive(t, this)?)
}

fn try_monitor_enter(t: &mut Thread, _: Obj, object: Obj) -> Result<bool> {
    // Or another thread might enter first, and this one would wait.
    let is_free = t.stop_others().monitor_owner(object).is_none_or(|owner| owner == t.id());
    is_free.then(|| t.enter_monitor(object)).transpose().map(|_| is_free)
}

fn stack_trace_element(t: &mut Thread, this: Obj, index: i32) -> Result<Obj> {
    let frame = throwable::frames_of(t, this)?.nth(index as usize);
    let frame = frame.ok_or_else(|| t.throw_with("java/lang/IndexOutOfBoundsException", None, None))?;
    trace::new_element(t, frame)
}

fn system_package(t: &mut Thread, name: Obj) -> Result<Option<Obj>> {
    let location = class_loader::boot_package_location(t, t.string(name).trim_end_matches('/'));
    mirror::optional_string(t, location)
}

fn do_privileged(t: &mut Thread, action: Obj) -> Result<Option<Obj>> {
    t.call_virtual(action, "run", "()Ljava/lang/Object;", ()).or_else(|thrown| match thrown {
        Thrown::Exception(exception)
            if t.is_exception(thrown, "java/lang/Exception")
                && !t.is_exception(thrown, "java/lang/RuntimeException") =>
        {
            let class = "java/security/PrivilegedActionException";
            Err(Thrown::Exception(t.construct(class, "(Ljava/lang/Exception;)V", (exception,))?))
        }
        _ => Err(thrown),
    })
}

fn from_big_endian<T: JavaType>(t: &mut Thread, bytes: Obj, from: i32, values: Obj, to: i32, count: i32) -> Result<()> {
    let size = i64::from(T::KIND.size());
    // SAFETY: both places are in objects.
    unsafe { copy_swapped(t, place(bytes, from, 1), place(values, to, size), i64::from(count) * size, size) }
}

fn to_big_endian<T: JavaType>(t: &mut Thread, values: Obj, from: i32, bytes: Obj, to: i32, count: i32) -> Result<()> {
    let size = i64::from(T::KIND.size());
    // SAFETY: both places are in objects.
    unsafe { copy_swapped(t, place(values, from, size), place(bytes, to, 1), i64::from(count) * size, size) }
}

fn place(array: Obj, index: i32, size: i64) -> (Option<Obj>, i64) {
    (Some(array), i64::from(ARRAY_BASE) + i64::from(index) * size)
}

/// HotSpot's collector fills `Reference.pending` itself, under a lock. Here the handler fetches the list.
fn handle_pending_reference(t: &mut Thread, waits: bool) -> Result<bool> {
    const PENDING: Field<Option<Obj>> = Field::new("java/lang/ref/Reference", "pending");
    if waits && t.get_static(PENDING)?.is_none() {
        t.wait_for_pending_references()?;
    }
    if t.get_static(PENDING)?.is_none() {
        let first = t.take_pending_references();
        t.set_static(PENDING, first)?;
    }
    Ok(t.invoke_bytecode((false,))? != Value::Int(0) || waits)
}

/// What later became hidden classes. It has its host's rights, and objects in place of some of its strings.
pub fn define_anonymous_class(t: &mut Thread, _: Obj, host: Obj, bytes: Obj, patches: Option<Obj>) -> Result<Obj> {
    let (nest_host, domain) = (nest_host(t, host)?, mirror::protection_domain(t, host)?);
    let bytes = Bytes::from(t.heap.elements::<u8>(bytes));
    let def = define::read(t, nest_host.loader, None, bytes)?;
    let class = NewClass::new(nest_host.loader, def, nest_host.java_name().into());
    let class = define::define_class(t, NewClass { is_hidden: true, nest_host: Some(nest_host.id), ..class }, domain)?;
    for (index, patch) in (0..).zip(patches.map(|patches| t.object_elements(patches)).unwrap_or_default()) {
        match (patch, t.class(class).def().and_then(|def| def.constant(CpIndex(index)))) {
            (None, _) => {}
            (Some(patch), Some(Constant::String(index))) => t.patch_string(class, index, patch),
            _ => return Err(t.throw("java/lang/UnsupportedOperationException", "clinit patches only string constants")),
        }
    }
    t.trust(class).map(|()| t.mirror(class))
}

/// Parses a version such as `1.8.0_412`.
fn jdk_version_info(t: &mut Thread) -> Result<()> {
    let opened = open_jdk(t);
    let numbers = opened.jdk.version().split(['.', '_', '-']).map_while(|number| number.parse::<i32>().ok());
    let fields = ["jdk_major_version", "jdk_minor_version", "jdk_micro_version", "jdk_update_version"];
    numbers.zip(fields).try_for_each(|(number, field)| t.set_static(Field::new("sun/misc/Version", field), number))
}
