//! JDK 25: a `Class` keeps in fields what it used to ask the VM for, and `main` may take any shape.

mod stack_walker;

use clinit_vm::{ClassId, Field, Natives, Result, Thread};

use super::jdk17::{LOADER_FIELDS, MODULE_FIELDS};
use super::jdk21::{CONSTRUCTOR_ACCESSOR, METHOD_ACCESSOR, THREAD_FIELDS};
use super::{Release, jdk21};
use crate::start::launcher::HELPER;
use crate::state::MainShape;

pub const RELEASE: Release = Release {
    number: 25,
    register,
    injected_fields: &[
        LOADER_FIELDS,
        MODULE_FIELDS,
        THREAD_FIELDS,
        METHOD_ACCESSOR,
        CONSTRUCTOR_ACCESSOR,
        stack_walker::RESOLVED_METHOD_FIELDS,
    ],
    complete_mirror,
    main_shape,
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
    ..jdk21::RELEASE
};

fn register(natives: &mut Natives) {
    jdk21::register(natives);
    stack_walker::register(natives);
}

fn complete_mirror(t: &mut Thread, id: ClassId) -> Result<()> {
    let (mirror, linked) = (t.mirror(id), t.class(id).linked().clone());
    t.set(mirror, Field::new("java/lang/Class", "modifiers"), linked.modifiers())?;
    t.set(mirror, Field::new("java/lang/Class", "primitive"), linked.is_primitive())
}

fn main_shape(t: &mut Thread) -> Result<MainShape> {
    let is_static = t.get_static(Field::new(HELPER, "isStaticMain"))?;
    Ok(MainShape { is_static, takes_arguments: !t.get_static(Field::<bool>::new(HELPER, "noArgMain"))? })
}
