//! JDK 25: a `Class` keeps in fields what it used to ask the VM for.

use clinit_vm::{ClassId, Field, Natives, Result, Thread};

use super::jdk17::{LOADER_FIELDS, MODULE_FIELDS};
use super::{PrintStreamFactory, Release, jdk21};
use crate::lang::class;

pub const RELEASE: Release = Release {
    number: 25,
    register,
    injected_fields: &[LOADER_FIELDS, MODULE_FIELDS],
    complete_mirror,
    new_print_stream: PrintStreamFactory {
        descriptor: "(Ljava/io/OutputStream;Ljava/lang/String;)Ljava/io/PrintStream;",
        ..jdk21::RELEASE.new_print_stream
    },
    ..jdk21::RELEASE
};

fn register(natives: &mut Natives) {
    jdk21::register(natives);
}

fn complete_mirror(t: &mut Thread, id: ClassId) -> Result<()> {
    let (mirror, linked) = (t.mirror(id), t.class(id).linked().clone());
    t.set(mirror, Field::new("java/lang/Class", "modifiers"), class::modifiers(&linked))?;
    t.set(mirror, Field::new("java/lang/Class", "primitive"), linked.is_primitive())
}
