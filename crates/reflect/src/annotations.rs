//! Annotations as bytes for the JDK's own parser, which reads them with a [constant pool](crate::constant_pool).

use clinit_linker::Class;
use clinit_model::{Annotated, AnnotationTable};
use clinit_vm::{Natives, Obj, Result, Thread};

use super::{field_of, method_of};
use crate::mirror::class_of;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", |class| {
            let of_class = |which| move |t: &mut Thread, this| table(t, &class_of(t, this), Annotated::Class, which);
            class
                .add("getRawAnnotations", of_class(AnnotationTable::Declaration))
                .add("getRawTypeAnnotations", of_class(AnnotationTable::Types));
        })
        .class("java/lang/reflect/Executable", |class| {
            class.add("getTypeAnnotationBytes0", |t: &mut Thread, this| {
                let method = method_of(t, this)?;
                table(
                    t,
                    &t.class(method.class).linked().clone(),
                    Annotated::Method(method.index),
                    AnnotationTable::Types,
                )
            });
        })
        .class("java/lang/reflect/Field", |class| {
            class.add("getTypeAnnotationBytes0", |t: &mut Thread, this| {
                let field = field_of(t, this)?;
                table(t, &t.class(field.class).linked().clone(), Annotated::Field(field.index), AnnotationTable::Types)
            });
        });
}

pub fn table(t: &mut Thread, class: &Class, owner: Annotated, which: AnnotationTable) -> Result<Option<Obj>> {
    class.def().and_then(|def| def.latest_annotations(owner, which)).map(|bytes| t.byte_array_from(&bytes)).transpose()
}
