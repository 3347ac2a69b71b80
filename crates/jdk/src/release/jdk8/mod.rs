//! JDK 8: `rt.jar`, `sun.misc.Launcher` and its extension loader, and no modules.

pub mod natives;

use clinit_vm::{Field, InjectedField, Kind, Obj, Result, Thread};

use super::jdk17::{CLASS_FIELDS, Injected, put_off_accessors};
use super::{Release, jdk17};
use crate::properties::{architecture, join_paths, owned};
use crate::start::redo::{self, EVERY_JDK};
use crate::start::{initialize_all, start_main_thread};
use crate::state::Redo::{self, Forget, Initializer, Step};
use crate::state::{OpenJdk, Property, run_options};

pub const RELEASE: Release = Release {
    number: 8,
    boot,
    properties,
    per_run: &[EVERY_JDK, PER_RUN],
    register: natives::register,
    injected_fields: &[CLASS_FIELDS, THREAD_FIELDS],
    default_file_system: |t| {
        t.call_static("java/nio/file/FileSystems", "getDefault", "()Ljava/nio/file/FileSystem;", ())
    },
    ..jdk17::RELEASE
};

pub const THREAD_FIELDS: Injected = ("java/lang/Thread", &[InjectedField { name: "interrupted", kind: Kind::Boolean }]);

const LOADER: &str = "java/lang/ClassLoader";

const PER_RUN: &[Redo] = &[
    Initializer("jdk/internal/util/StaticProperty"),
    Forget("java/nio/charset/Charset", "defaultCharset"),
    Step("sun/misc/VM", |t| {
        let limit = redo::max_direct_memory(t);
        t.set_static(Field::new("sun/misc/VM", "directMemory"), limit)
    }),
    Step(LOADER, library_path),
    Step(LOADER, renew_class_path),
    // The extension and app loaders are made on first use, from this run's properties.
    Step(LOADER, |t| t.call_static::<Obj>(LOADER, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", ()).map(drop)),
];

pub fn library_path(t: &mut Thread) -> Result<()> {
    let name = t.new_string("java.library.path")?;
    let paths: Obj = t.call_static(LOADER, "initializePath", "(Ljava/lang/String;)[Ljava/lang/String;", (name,))?;
    t.set_static(Field::new(LOADER, "usr_paths"), paths)
}

/// A zygote has made the app loader already, for a class path of its own.
fn renew_class_path(t: &mut Thread) -> Result<()> {
    const LAUNCHER: &str = "sun/misc/Launcher";
    let loader: Option<Obj> = t.get_static(Field::new(LOADER, "scl"))?;
    let (Some(loader), Some(path)) = (loader, &run_options(t).class_path) else { return Ok(()) };
    let path = t.new_string(path)?;
    let files: Obj = t.call_static(LAUNCHER, "getClassPath", "(Ljava/lang/String;)[Ljava/io/File;", (path,))?;
    let urls: Obj = t.call_static(LAUNCHER, "pathToURLs", "([Ljava/io/File;)[Ljava/net/URL;", (files,))?;
    let path = t.construct("sun/misc/URLClassPath", "([Ljava/net/URL;)V", (urls,))?;
    t.set(loader, Field::new("java/net/URLClassLoader", "ucp"), path)?;
    t.set(loader, Field::new("sun/misc/Launcher$AppClassLoader", "ucp"), path)
}

fn boot(t: &mut Thread) -> Result<()> {
    start_main_thread(t)?;
    initialize_all(t, &["java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    t.call_static::<()>("java/lang/System", "initializeSystemClass", "()V", ())?;
    initialize_all(t, &["java/lang/OutOfMemoryError", "java/lang/StackOverflowError"])?;
    put_off_accessors(t, "sun/reflect/ReflectionFactory")
}

fn properties(opened: &OpenJdk) -> Vec<Property> {
    let library = opened.jdk.home().join("lib").to_string_lossy().into_owned();
    let own = owned([
        ("file.encoding.pkg", "sun.io"),
        ("java.class.version", "52.0"),
        ("java.endorsed.dirs", &format!("{library}/endorsed")),
        ("java.ext.dirs", &format!("{library}/ext:/usr/java/packages/lib/ext")),
        ("java.specification.version", "1.8"),
        ("java.version", opened.jdk.version()),
        ("java.vm.specification.version", "1.8"),
        ("sun.boot.class.path", &join_paths(&opened.boot_loader.paths)),
        ("sun.boot.library.path", &format!("{library}/{}", architecture())),
    ])
    .collect();
    [properties_from_c(opened), own].concat()
}

/// Those that `libjava` sets up to JDK 11. Later JDKs set them in Java, or have dropped them.
pub fn properties_from_c(opened: &OpenJdk) -> Vec<Property> {
    let encoding = &*opened.options.encoding;
    owned([
        ("awt.toolkit", "sun.awt.X11.XToolkit"),
        ("file.encoding", encoding),
        ("java.awt.graphicsenv", "sun.awt.X11GraphicsEnvironment"),
        ("java.awt.printerjob", "sun.print.PSPrinterJob"),
        ("java.specification.name", "Java Platform API Specification"),
        ("java.specification.vendor", "Oracle Corporation"),
        ("java.vendor", "Oracle Corporation"),
        ("java.vendor.url", "http://java.oracle.com/"),
        ("java.vendor.url.bug", "http://bugreport.sun.com/bugreport/"),
        ("sun.cpu.isalist", ""),
        ("sun.jnu.encoding", encoding),
        ("sun.os.patch.level", "unknown"),
    ])
    .collect()
}
