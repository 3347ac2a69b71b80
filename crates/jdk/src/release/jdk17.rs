//! JDK 17: modules, and a boot in three phases.

use clinit_vm::{Field, InjectedField, Obj, Result, Thread};

use super::{PrintStreamFactory, Release, ThreadFields, reference};
use crate::misc::page_size;
use crate::properties::{join_paths, owned};
use crate::start::redo::{self, EVERY_JDK};
use crate::start::{initialize_all, start_main_thread};
use crate::state::Redo::{self, Forget, Initializer, Step};
use crate::state::{MainShape, OpenJdk, Property, halt, run_options};

pub const RELEASE: Release = Release {
    number: 17,
    boot,
    properties,
    per_run: &[
        STATIC_PROPERTIES,
        EVERY_JDK,
        SINCE_MODULES,
        SALT,
        &[Forget("java/nio/charset/Charset", "defaultCharset")],
    ],
    register: |_| {},
    injected_fields: &[CLASS_FIELDS, LOADER_FIELDS, MODULE_FIELDS],
    complete_mirror: |_, _| Ok(()),
    main_shape: |_| Ok(MainShape::CLASSIC),
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.Main",
    thread: ThreadFields::of("java/lang/Thread", None),
    new_print_stream: PrintStreamFactory {
        descriptor: "(Ljava/io/FileOutputStream;Ljava/lang/String;)Ljava/io/PrintStream;",
        property_prefix: "sun.",
    },
    default_file_system: |t| {
        t.call_static("sun/nio/fs/DefaultFileSystemProvider", "theFileSystem", "()Ljava/nio/file/FileSystem;", ())
    },
};

pub type Injected = (&'static str, &'static [InjectedField]);

pub const CLASS_FIELDS: Injected = ("java/lang/Class", &[reference("protectionDomain"), reference("signers")]);
pub const LOADER_FIELDS: Injected = ("java/lang/ClassLoader", &[reference("lastModule")]);
pub const MODULE_FIELDS: Injected = ("java/lang/Module", &[reference("previousModule")]);

pub const STATIC_PROPERTIES: &[Redo] = &[Initializer("jdk/internal/util/StaticProperty")];

pub const SINCE_MODULES: &[Redo] = &[
    Step("java/lang/System", initial_streams),
    Step("jdk/internal/misc/VM", |t| {
        let limit = redo::max_direct_memory(t);
        t.set_static(Field::new("jdk/internal/misc/VM", "directMemory"), limit)
    }),
    Step("java/io/File", user_folder),
    Step("jdk/internal/loader/ClassLoaders", class_path),
    Initializer("jdk/internal/loader/LibraryPaths"),
    Initializer("java/lang/ProcessHandleImpl"),
];

/// JDK 11's salt also places the elements, so there the collections that the boot has made depend on it.
pub const SALT: &[Redo] = &[Step("java/util/ImmutableCollections", iteration_order)];

fn boot(t: &mut Thread) -> Result<()> {
    boot_phases(t)?;
    put_off_accessors(t, "jdk/internal/reflect/ReflectionFactory")
}

pub fn boot_phases(t: &mut Thread) -> Result<()> {
    const CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
    initialize_all(t, &[CONSTANTS])?;
    t.set_static(Field::new(CONSTANTS, "ADDRESS_SIZE0"), size_of::<usize>() as i32)?;
    t.set_static(Field::new(CONSTANTS, "PAGE_SIZE"), page_size())?;
    t.set_static(Field::new(CONSTANTS, "UNALIGNED_ACCESS"), true)?;
    run_phases(t)
}

pub fn run_phases(t: &mut Thread) -> Result<()> {
    const SYSTEM: &str = "java/lang/System";
    start_main_thread(t)?;
    initialize_all(t, &["java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    t.call_static::<()>(SYSTEM, "initPhase1", "()V", ())?;
    initialize_all(t, &["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
    if t.call_static::<i32>(SYSTEM, "initPhase2", "(ZZ)I", (false, false))? != 0 {
        return Err(halt(t, 1));
    }
    t.call_static(SYSTEM, "initPhase3", "()V", ())
}

/// After 15 calls the JDK would generate an accessor class. That takes as long as thousands of calls, and pays only once
/// the class is compiled. Android's reflection never generates one.
pub fn put_off_accessors(t: &mut Thread, factory: &'static str) -> Result<()> {
    const CALLS: i32 = 5_000;
    initialize_all(t, &[factory])?;
    let calls = if t.platform.is_android() { i32::MAX } else { CALLS };
    t.set_static(Field::new(factory, "inflationThreshold"), calls)
}

pub fn properties(opened: &OpenJdk) -> Vec<Property> {
    owned([
        ("java.vm.specification.version", &*opened.release.number.to_string()),
        ("jdk.boot.class.path.append", &join_paths(&opened.boot_loader.paths)),
        ("jdk.debug", "release"),
        ("sun.boot.library.path", &opened.jdk.home().join("lib").to_string_lossy()),
    ])
    .collect()
}

/// `System` remembers some of the streams that it began with, under names that vary.
fn initial_streams(t: &mut Thread) -> Result<()> {
    let field = |name| Field::<Obj>::new("java/lang/System", name);
    for (stream, initial) in [("err", "initialErrStream"), ("err", "initialErr"), ("in", "initialIn")] {
        if t.has_field(field(initial))? {
            let stream = t.get_static(field(stream))?;
            t.set_static(field(initial), stream)?;
        }
    }
    Ok(())
}

fn user_folder(t: &mut Thread) -> Result<()> {
    let old_name = Field::<Obj>::new("java/io/File", "fs");
    let field = if t.has_field(old_name)? { old_name } else { Field::new("java/io/File", "FS") };
    let (file_system, folder) = (t.get_static(field)?, redo::property(t, "user.dir")?);
    t.set(file_system, Field::new("java/io/UnixFileSystem", "userDir"), folder)
}

fn class_path(t: &mut Thread) -> Result<()> {
    let Some(path) = &run_options(t).class_path else { return Ok(()) };
    let path = t.new_string(path)?;
    let path = t.construct("jdk/internal/loader/URLClassPath", "(Ljava/lang/String;Z)V", (path, false))?;
    let loader = t.get_static(Field::new("jdk/internal/loader/ClassLoaders", "APP_LOADER"))?;
    t.set(loader, Field::new("jdk/internal/loader/BuiltinClassLoader", "ucp"), path)
}

/// `Set.of` and `Map.of` iterate in another order on each run, so that no program comes to rely on one.
fn iteration_order(t: &mut Thread) -> Result<()> {
    const COLLECTIONS: &str = "java/util/ImmutableCollections";
    let salt = redo::random_bits() as u32;
    t.set_static(Field::new(COLLECTIONS, "SALT32L"), i64::from(salt))?;
    t.set_static(Field::new(COLLECTIONS, "REVERSE"), salt & 1 == 0)
}
