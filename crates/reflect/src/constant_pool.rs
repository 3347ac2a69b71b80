//! The JDK's `ConstantPool`. The JDK reads annotations with it, and libraries find the target of a lambda.
//!
//! The pool of a class from dex holds only what its annotations need.

use std::sync::Arc;

use clinit_classfile::{Constant, ConstantPool, CpIndex, MemberRef};
use clinit_linker::{self as linker, Class, ClassUse};
use clinit_model::{AnnotationConstant, ClassDef, StringIndex, mutf8};
use clinit_vm::{ClassNatives, Field, JavaString, JavaType, Natives, Obj, Result, Thread};

use crate::mirror::{self, class_of};
use crate::{new_executable, new_field};

const POOL: &str = "jdk/internal/reflect/ConstantPool";
const POOL_OF_JDK_8: &str = "sun/reflect/ConstantPool";

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Class", |class| {
        class.add("getConstantPool", constant_pool);
    });
    natives.class(POOL, pool_natives).class(POOL_OF_JDK_8, pool_natives);
}

/// A pool refers to its class by the class's mirror.
fn constant_pool(t: &mut Thread, mirror: Obj) -> Result<Option<Obj>> {
    if class_of(t, mirror).def().is_none() {
        return Ok(None);
    }
    let name = if t.jdk_has_modules() { POOL } else { POOL_OF_JDK_8 };
    let pool = t.construct(name, "()V", ())?;
    t.set(pool, Field::new(name, "constantPoolOop"), mirror).map(|()| Some(pool))
}

fn pool_natives(class: &mut ClassNatives) {
    class.add("getSize0", |t: &mut Thread, _: Obj, mirror| Ok(size(&class_of(t, mirror)) as i32));
    add_getter(class, "getTagAt0", |_, entry| Some(Ok(entry.pool()?.tag(entry.index).unwrap_or(0) as i8)));
    add_values(class);
    add_references(class);
    for (names, reach) in [
        (["getClassAt0", "getFieldAt0", "getMethodAt0"], Reach::Any),
        (["getClassAtIfLoaded0", "getFieldAtIfLoaded0", "getMethodAtIfLoaded0"], Reach::Loaded),
    ] {
        add_getter(class, names[0], move |t, entry| Some(entry.mirror(t, entry.pool()?.class(entry.index)?, reach)));
        add_getter(class, names[1], move |t, entry| Some(entry.field(t, entry.pool()?.field_ref(entry.index)?, reach)));
        add_getter(class, names[2], move |t, entry| {
            Some(entry.method(t, entry.pool()?.method_ref(entry.index)?, reach))
        });
    }
}

fn add_values(class: &mut ClassNatives) {
    use AnnotationConstant::*;
    add_getter(class, "getIntAt0", |_, entry| if let Int(value) = entry.value()? { Some(Ok(value)) } else { None });
    add_getter(class, "getLongAt0", |_, entry| if let Long(value) = entry.value()? { Some(Ok(value)) } else { None });
    add_getter(class, "getFloatAt0", |_, entry| if let Float(value) = entry.value()? { Some(Ok(value)) } else { None });
    add_getter(
        class,
        "getDoubleAt0",
        |_, entry| if let Double(value) = entry.value()? { Some(Ok(value)) } else { None },
    );
    add_getter(class, "getUTF8At0", |t, entry| {
        let Utf8(bytes) = entry.value()? else { return None };
        Some(t.string_from(JavaString::Utf16(&mutf8::utf16(bytes).collect::<Vec<_>>())))
    });
    add_getter(class, "getStringAt0", |t, entry| {
        entry.pool()?.string(entry.index)?;
        let constant = clinit_model::Constant::String(StringIndex(entry.index.0.into()));
        Some(t.resolve_constant(entry.class.id, constant).map(|string| string.object()))
    });
}

/// The parts of an entry that refers to others.
fn add_references(class: &mut ClassNatives) {
    use Constant::*;
    add_getter(class, "getMemberRefInfoAt0", |t, entry| {
        let member = entry.member()?;
        Some(mirror::strings(t, &[member.class, member.name, member.descriptor]))
    });
    add_getter(class, "getNameAndTypeRefInfoAt0", |t, entry| {
        let (name, descriptor) = entry.pool()?.name_and_type(entry.index)?;
        Some(mirror::strings(t, &[name, descriptor]))
    });
    add_getter(class, "getClassRefIndexAt0", |_, entry| Some(Ok(i32::from(entry.member()?.class_index.0))));
    add_getter(class, "getNameAndTypeRefIndexAt0", |_, entry| match entry.pool()?.get(entry.index)? {
        FieldRef { name_and_type, .. }
        | MethodRef { name_and_type, .. }
        | InterfaceMethodRef { name_and_type, .. }
        | InvokeDynamic { name_and_type, .. } => Some(Ok(i32::from(name_and_type.0))),
        _ => None,
    });
}

/// `read` gives `None` for a constant of another type.
fn add_getter<T: JavaType>(
    class: &mut ClassNatives,
    name: &'static str,
    read: impl Fn(&mut Thread, &Entry) -> Option<Result<T>> + Send + Sync + 'static,
) {
    const REFUSAL: &str = "java/lang/IllegalArgumentException";
    class.add(name, move |t: &mut Thread, _: Obj, mirror, index: i32| {
        let class = class_of(t, mirror);
        let index = u16::try_from(index).ok().filter(|&index| (1..size(&class)).contains(&index.into()));
        let index = CpIndex(index.ok_or_else(|| t.throw(REFUSAL, "Constant pool index out of bounds"))?);
        read(t, &Entry { class, index }).unwrap_or_else(|| Err(t.throw(REFUSAL, "Wrong type at constant pool index")))
    });
}

fn size(class: &Class) -> usize {
    class.def().map_or(0, ClassDef::annotation_pool_size)
}

/// Which classes a getter may give. For any other it gives null.
#[derive(Clone, Copy)]
enum Reach {
    Any,
    Loaded,
}

struct Entry {
    class: Arc<Class>,
    index: CpIndex,
}

impl Entry {
    fn pool(&self) -> Option<&ConstantPool> {
        Some(self.class.def()?.class_file()?.pool())
    }

    fn value(&self) -> Option<AnnotationConstant<'_>> {
        self.class.def()?.annotation_constant(self.index.0)
    }

    fn member(&self) -> Option<MemberRef<'_>> {
        self.pool()?.field_ref(self.index).or_else(|| self.pool()?.method_ref(self.index))
    }

    fn resolve(&self, t: &mut Thread, name: &str, reach: Reach) -> Result<Option<Arc<Class>>> {
        let is_loaded = name == self.class.name() || t.loaded_class(self.class.loader, name).is_some();
        if matches!(reach, Reach::Loaded) && !is_loaded {
            return Ok(None);
        }
        t.linking(|t| linker::resolve_class(t, &self.class, name, ClassUse::Constant)).map(Some)
    }

    fn mirror(&self, t: &mut Thread, name: &str, reach: Reach) -> Result<Option<Obj>> {
        Ok(self.resolve(t, name, reach)?.map(|class| t.mirror(class.id)))
    }

    fn field(&self, t: &mut Thread, member: MemberRef, reach: Reach) -> Result<Option<Obj>> {
        let Some(class) = self.resolve(t, member.class, reach)? else { return Ok(None) };
        let field = linker::find_field(&class, member.name, member.descriptor);
        let field =
            field.ok_or_else(|| t.throw("java/lang/RuntimeException", "Unable to look up field in target class"))?;
        new_field(t, field.id()).map(Some)
    }

    /// As on HotSpot, an inherited method is not found.
    fn method(&self, t: &mut Thread, member: MemberRef, reach: Reach) -> Result<Option<Obj>> {
        let Some(class) = self.resolve(t, member.class, reach)? else { return Ok(None) };
        let method = class.method(member.name, member.descriptor);
        let method =
            method.ok_or_else(|| t.throw("java/lang/RuntimeException", "Unable to look up method in target class"))?;
        new_executable(t, method.id()).map(Some)
    }
}
