//! JDK 8: `rt.jar`, `sun.misc.Launcher` and its extension loader, and no modules.

use clinit_vm::{Field, InjectedField, JavaType, Kind, Natives, Obj, Result, Thread, Thrown};

use super::jdk17::{CLASS_FIELDS, keep_reflection_native};
use super::{Release, jdk17};
use crate::JdkRuntime;
use crate::lang::{class_loader, define, thread};
use crate::mirror;
use crate::stack::{throwable, trace};
use crate::start::properties::{self, Property, architecture, join_paths, owned};
use crate::start::redo::Redo::{self, Forget, Initializer, Step};
use crate::start::redo::{self, EVERY_JDK};
use crate::start::{initialize_all, start_main_thread};

pub const RELEASE: Release = Release {
    number: 8,
    boot,
    properties,
    per_run: &[EVERY_JDK, PER_RUN],
    register,
    injected_fields: &[
        CLASS_FIELDS,
        ("java/lang/Thread", &[InjectedField { name: "interrupted", kind: Kind::Boolean }]),
    ],
    default_file_system: |t| {
        t.call_static("java/nio/file/FileSystems", "getDefault", "()Ljava/nio/file/FileSystem;", ())
    },
    constant_pool_class: "sun/reflect/ConstantPool",
    ..jdk17::RELEASE
};

const LOADER: &str = "java/lang/ClassLoader";

const PER_RUN: &[Redo] = &[
    Initializer("jdk/internal/util/StaticProperty"),
    Forget("java/nio/charset/Charset", "defaultCharset"),
    Step("sun/misc/VM", |t| {
        let limit = redo::max_direct_memory(t);
        t.set_static(Field::new("sun/misc/VM", "directMemory"), limit)
    }),
    Step(LOADER, |t| {
        let name = t.new_string("java.library.path")?;
        let paths: Obj = t.call_static(LOADER, "initializePath", "(Ljava/lang/String;)[Ljava/lang/String;", (name,))?;
        t.set_static(Field::new(LOADER, "usr_paths"), paths)
    }),
    // The extension and app loaders are made on first use, from this run's properties.
    Step(LOADER, |t| t.call_static::<Obj>(LOADER, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ()).map(drop)),
];

fn boot(t: &mut Thread) -> Result<()> {
    start_main_thread(t)?;
    initialize_all(t, &["java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    t.call_static::<()>("java/lang/System", "initializeSystemClass", "()V", ())?;
    initialize_all(t, &["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
    keep_reflection_native(t, "sun/reflect/ReflectionFactory")
}

fn properties(runtime: &JdkRuntime) -> Vec<Property> {
    let library = runtime.jdk.home().join("lib").to_string_lossy().into_owned();
    let encoding = &*runtime.options.encoding;
    owned([
        ("awt.toolkit", "sun.awt.X11.XToolkit"),
        ("file.encoding", encoding),
        ("file.encoding.pkg", "sun.io"),
        ("java.awt.graphicsenv", "sun.awt.X11GraphicsEnvironment"),
        ("java.awt.printerjob", "sun.print.PSPrinterJob"),
        ("java.class.version", "52.0"),
        ("java.endorsed.dirs", &format!("{library}/endorsed")),
        ("java.ext.dirs", &format!("{library}/ext:/usr/java/packages/lib/ext")),
        ("java.specification.name", "Java Platform API Specification"),
        ("java.specification.vendor", "Oracle Corporation"),
        ("java.specification.version", "1.8"),
        ("java.vendor", "Oracle Corporation"),
        ("java.vendor.url", "http://java.oracle.com/"),
        ("java.version", runtime.jdk.version()),
        ("java.vm.specification.version", "1.8"),
        ("sun.boot.class.path", &join_paths(&runtime.boot_loader.paths)),
        ("sun.boot.library.path", &format!("{library}/{}", architecture())),
        ("sun.cpu.isalist", ""),
        ("sun.jnu.encoding", encoding),
        ("sun.os.patch.level", "unknown"),
    ])
    .collect()
}

fn register(natives: &mut Natives) {
    natives
        .class("java/lang/System", |class| {
            class.add("initProperties", init_properties);
        })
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
        .class("java/lang/Thread", |class| {
            class.add("interrupt0", interrupt).add("isInterrupted", is_interrupted);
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

/// Where a run of `count` values of type `T` is, in an array of bytes and in an array of `T`.
fn places<T: JavaType>(bytes: (Obj, i32), values: (Obj, i32)) -> [(Obj, u32); 2] {
    let base = clinit_vm::ARRAY_BASE;
    [(bytes.0, base + bytes.1 as u32), (values.0, base + values.1 as u32 * T::KIND.size())]
}

fn copy_swapped<T: JavaType>(t: &mut Thread, from: (Obj, u32), to: (Obj, u32), count: i32) -> Result<()> {
    let size = T::KIND.size() as usize;
    t.heap.copy(from, to, count as usize * size);
    t.heap.bytes_mut(to.0, to.1, count as usize * size).chunks_exact_mut(size).for_each(<[u8]>::reverse);
    Ok(())
}

fn from_big_endian<T: JavaType>(t: &mut Thread, bytes: Obj, from: i32, values: Obj, to: i32, count: i32) -> Result<()> {
    let [bytes, values] = places::<T>((bytes, from), (values, to));
    copy_swapped::<T>(t, bytes, values, count)
}

fn to_big_endian<T: JavaType>(t: &mut Thread, values: Obj, from: i32, bytes: Obj, to: i32, count: i32) -> Result<()> {
    let [bytes, values] = places::<T>((bytes, to), (values, from));
    copy_swapped::<T>(t, values, bytes, count)
}
