//! Annotations as bytes for the JDK's own parser, and the constant pool that it reads them with.

use clinit_linker::Class;
use clinit_model::{Annotated, AnnotationConstant, AnnotationTable, ClassDef, mutf8};
use clinit_vm::{ClassNatives, Field, JavaString, JavaType, Natives, Obj, Result, Thread};

use super::{field_of, method_of};
use crate::mirror::class_of;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", |class| {
            let of_class = |which| move |t: &mut Thread, this| table(t, &class_of(t, this), Annotated::Class, which);
            class
                .add("getRawAnnotations", of_class(AnnotationTable::Declaration))
                .add("getRawTypeAnnotations", of_class(AnnotationTable::Types))
                .add("getConstantPool", constant_pool);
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
        })
        .class("jdk/internal/reflect/ConstantPool", pool_natives)
        .class("sun/reflect/ConstantPool", pool_natives);
}

pub fn table(t: &mut Thread, class: &Class, owner: Annotated, which: AnnotationTable) -> Result<Option<Obj>> {
    class.def().and_then(|def| def.annotations(owner, which)).map(|bytes| t.byte_array_from(bytes)).transpose()
}

/// A pool refers to its class by the class's mirror.
fn constant_pool(t: &mut Thread, mirror: Obj) -> Result<Option<Obj>> {
    if class_of(t, mirror).def().is_none() {
        return Ok(None);
    }
    let name = if t.jdk_has_modules() { "jdk/internal/reflect/ConstantPool" } else { "sun/reflect/ConstantPool" };
    let pool = t.construct(name, "()V", ())?;
    t.set(pool, Field::new(name, "constantPoolOop"), mirror).map(|()| Some(pool))
}

fn pool_natives(class: &mut ClassNatives) {
    use AnnotationConstant::*;
    class.add("getSize0", |t: &mut Thread, _: Obj, mirror| {
        Ok(class_of(t, mirror).def().map_or(0, ClassDef::annotation_pool_size) as i32)
    });
    add_getter(class, "getIntAt0", |_, constant| if let Int(value) = constant { Some(Ok(value)) } else { None });
    add_getter(class, "getLongAt0", |_, constant| if let Long(value) = constant { Some(Ok(value)) } else { None });
    add_getter(class, "getFloatAt0", |_, constant| if let Float(value) = constant { Some(Ok(value)) } else { None });
    add_getter(class, "getDoubleAt0", |_, constant| if let Double(value) = constant { Some(Ok(value)) } else { None });
    add_getter(class, "getUTF8At0", |t, constant| {
        let Utf8(bytes) = constant else { return None };
        Some(t.string_from(JavaString::Utf16(&mutf8::utf16(bytes).collect::<Vec<_>>())))
    });
}

/// `read` gives `None` for a constant of another type.
fn add_getter<T: JavaType>(
    class: &mut ClassNatives,
    name: &'static str,
    read: fn(&mut Thread, AnnotationConstant) -> Option<Result<T>>,
) {
    class.add(name, move |t: &mut Thread, _: Obj, mirror, index: i32| {
        let class = class_of(t, mirror);
        let constant = class.def().and_then(|def| def.annotation_constant(index.try_into().ok()?));
        let value = constant.and_then(|constant| read(t, constant));
        value.unwrap_or_else(|| Err(t.throw("java/lang/IllegalArgumentException", "Wrong type at constant pool index")))
    });
}
