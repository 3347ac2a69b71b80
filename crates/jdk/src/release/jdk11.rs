//! JDK 11: the modules of JDK 17, on much of the machinery of JDK 8.

use std::io::{self, Write};

use clinit_os::OrThrow;
use clinit_vm::{Field, Natives, Obj, Result, Thread};

use super::jdk17::{self, CLASS_FIELDS, LOADER_FIELDS, MODULE_FIELDS, STATIC_PROPERTIES, put_off_accessors};
use super::{Release, jdk8};
use crate::properties::owned;
use crate::start::redo::EVERY_JDK;
use crate::state::Redo::{self, Forget, Step};
use crate::state::{OpenJdk, Property};

pub const RELEASE: Release = Release {
    number: 11,
    boot,
    properties,
    per_run: &[STATIC_PROPERTIES, EVERY_JDK, jdk17::SINCE_MODULES, PER_RUN],
    register,
    injected_fields: &[CLASS_FIELDS, LOADER_FIELDS, MODULE_FIELDS, jdk8::THREAD_FIELDS],
    ..jdk17::RELEASE
};

const PER_RUN: &[Redo] = &[
    Forget("java/nio/charset/Charset", "defaultCharset"),
    Step("java/lang/ClassLoader", jdk8::library_path),
    Step("jdk/internal/loader/ClassLoaders", |t| {
        // The app loader has a second field for its path.
        let loader = t.get_static(Field::new("jdk/internal/loader/ClassLoaders", "APP_LOADER"))?;
        let path: Obj = t.get(loader, Field::new("jdk/internal/loader/BuiltinClassLoader", "ucp"))?;
        t.set(loader, Field::new("jdk/internal/loader/ClassLoaders$AppClassLoader", "ucp"), path)
    }),
];

fn boot(t: &mut Thread) -> Result<()> {
    jdk17::run_phases(t)?;
    put_off_accessors(t, "jdk/internal/reflect/ReflectionFactory")
}

fn properties(opened: &OpenJdk) -> Vec<Property> {
    let own = owned([("java.class.version", "55.0"), ("java.specification.version", "11")]);
    [jdk8::properties_from_c(opened), jdk17::properties(opened), own.collect()].concat()
}

fn register(natives: &mut Natives) {
    jdk8::natives::register_until_11(natives);
    natives.class("jdk/internal/misc/Unsafe", |class| {
        class
            .add("addressSize0", |_: &mut Thread, _: Obj| Ok(size_of::<usize>() as i32))
            .add("pageSize", |_: &mut Thread, _: Obj| Ok(crate::misc::page_size()))
            .add("isBigEndian0", |_: &mut Thread, _: Obj| Ok(false))
            .add("unalignedAccess0", |_: &mut Thread, _: Obj| Ok(true))
            .add("defineAnonymousClass0", jdk8::natives::define_anonymous_class);
    });
    natives.class("java/lang/StringCoding", |class| {
        class.add("err", |t: &mut Thread, message: Obj| io::stderr().write_all(t.string(message).as_bytes()).or_io(t));
    });
    natives.class("jdk/internal/misc/VM", |class| {
        // There is no class-data archive.
        class.nothing_to_do("initializeFromArchive");
    });
}
