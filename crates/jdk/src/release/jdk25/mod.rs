//! JDK 25: a `Class` keeps in fields what it used to ask the VM for.

mod stack_walker;

use clinit_vm::{ClassId, Field, Natives, Result, Thread};

use super::jdk17::{LOADER_FIELDS, MODULE_FIELDS};
use super::jdk21::{CONSTRUCTOR_ACCESSOR, METHOD_ACCESSOR, THREAD_FIELDS};
use super::{PrintStreamFactory, Release, jdk21};
use crate::lang::class;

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
    new_print_stream: PrintStreamFactory {
        descriptor: "(Ljava/io/OutputStream;Ljava/lang/String;)Ljava/io/PrintStream;",
        ..jdk21::RELEASE.new_print_stream
    },
    ..jdk21::RELEASE
};

fn register(natives: &mut Natives) {
    jdk21::register(natives);
    stack_walker::register(natives);
}

fn complete_mirror(t: &mut Thread, id: ClassId) -> Result<()> {
    let (mirror, linked) = (t.mirror(id), t.class(id).linked().clone());
    t.set(mirror, Field::new("java/lang/Class", "modifiers"), class::modifiers(&linked))?;
    t.set(mirror, Field::new("java/lang/Class", "primitive"), linked.is_primitive())
}
