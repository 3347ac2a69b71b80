//! JDK 21: virtual threads, and reflection built on method handles.

mod reflection;
mod threads;

use clinit_vm::{Field, Natives, Result, Thread};

use super::jdk17::{
    self, CLASS_FIELDS, Injected, LOADER_FIELDS, MODULE_FIELDS, SALT, SINCE_MODULES, STATIC_PROPERTIES,
};
use super::{PrintStreamFactory, Release, ThreadFields, reference};
use crate::start::initialize_all;
use crate::start::launcher::HELPER;
use crate::start::redo::EVERY_JDK;
use crate::state::{MainShape, Redo, native_libraries, run_options};

pub const RELEASE: Release = Release {
    number: 21,
    boot,
    per_run: &[STATIC_PROPERTIES, EVERY_JDK, SINCE_MODULES, SALT, &[Redo::Initializer(PREVIEW_FEATURES)]],
    register,
    injected_fields: &[
        CLASS_FIELDS,
        LOADER_FIELDS,
        MODULE_FIELDS,
        THREAD_FIELDS,
        METHOD_ACCESSOR,
        CONSTRUCTOR_ACCESSOR,
    ],
    thread: ThreadFields::of("java/lang/Thread$FieldHolder", Some(Field::new("java/lang/Thread", "holder"))),
    new_print_stream: PrintStreamFactory {
        descriptor: "(Ljava/io/OutputStream;Ljava/lang/String;)Ljava/io/PrintStream;",
        property_prefix: "",
    },
    main_shape,
    ..jdk17::RELEASE
};

pub const THREAD_FIELDS: Injected = ("java/lang/Thread", &[reference("scopedValueCache")]);
pub const METHOD_ACCESSOR: Injected = (reflection::METHOD_ACCESSOR, &[reference("reflected")]);
pub const CONSTRUCTOR_ACCESSOR: Injected = (reflection::CONSTRUCTOR_ACCESSOR, &[reference("reflected")]);

const PREVIEW_FEATURES: &str = "jdk/internal/misc/PreviewFeatures";

fn boot(t: &mut Thread) -> Result<()> {
    jdk17::boot_phases(t)?;
    // Its initialiser tells reflection that method handles can be used.
    initialize_all(t, &["java/lang/invoke/MethodHandleNatives"])
}

/// Any but the classic shape is a preview feature.
fn main_shape(t: &mut Thread) -> Result<MainShape> {
    const WITHOUT_ARGUMENTS: i32 = 1;
    const NOT_STATIC: i32 = 2;
    let flags: i32 = t.get_static(Field::new(HELPER, "mainType"))?;
    Ok(MainShape { is_static: flags & NOT_STATIC == 0, takes_arguments: flags & WITHOUT_ARGUMENTS == 0 })
}

pub fn register(natives: &mut Natives) {
    reflection::register(natives);
    threads::register(natives);
    clinit_jni::register_foreign_linker(natives, native_libraries);
    natives
        .class("java/lang/ref/Finalizer", |class| {
            class.add("isFinalizationEnabled", |_: &mut Thread| Ok(true)).nothing_to_do("reportComplete");
        })
        .class("jdk/internal/vm/ForeignLinkerSupport", |class| {
            // The JDK then takes its linker for libffi.
            class.add("isSupported0", |_: &mut Thread| Ok(false));
        })
        .class(PREVIEW_FEATURES, |class| {
            class.add("isPreviewEnabled", |t: &mut Thread| Ok(run_options(t).enable_preview));
        });
}
