//! Method-type and method-handle constants (JVMS §5.4.3.5).

use std::rc::Rc;

use clinit_linker::{self as linker, ClassUse, Platform};
use clinit_model::{ClassDef, FieldType, HandleTarget, MethodDescriptor, MethodHandleIndex};
use clinit_vm::{Class, ClassId, Field, Kind, Obj, Result, Thread};

use super::member::{Member, Reference};

/// The class through which the VM calls up into `java.lang.invoke`.
pub(crate) const UPCALLS: &str = "java/lang/invoke/MethodHandleNatives";

const METHOD_TYPE: &str = "java/lang/invoke/MethodType";
const PARAMETERS: Field<Obj> = Field::new(METHOD_TYPE, "ptypes");
const RESULT: Field<Obj> = Field::new(METHOD_TYPE, "rtype");

pub fn method_type(t: &mut Thread, from: ClassId, descriptor: &str) -> Result<Obj> {
    MethodType::resolve(t, from, descriptor)?.to_object(t)
}

pub fn method_handle(t: &mut Thread, from: ClassId, index: MethodHandleIndex) -> Result<Obj> {
    let class = t.class(from).clone();
    let reference = Reference::of_constant(t, &class, index)?;
    if !jdk_resolves_first(t) {
        reference.resolve(t, Some(from))?;
    }
    let ty = reference.resolve_type(t, from)?;
    let ty = if reference.kind.is_field() { ty.result.mirror() } else { ty.to_object(t)? };
    let (named, name) = (t.mirror(reference.class), t.interned(reference.name)?);
    t.call_static(
        UPCALLS,
        "linkMethodHandleConstant",
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;",
        (class.mirror(), reference.kind as i32, named, name, ty),
    )
}

/// A method descriptor whose classes have been resolved.
pub(super) struct MethodType {
    pub parameters: Vec<Rc<Class>>,
    pub result: Rc<Class>,
}

impl MethodType {
    pub fn resolve(t: &mut Thread, from: ClassId, descriptor: &str) -> Result<MethodType> {
        let descriptor = MethodDescriptor::parse(descriptor).ok_or_else(|| t.bad_constant(from))?;
        Ok(MethodType {
            parameters: descriptor.parameters().map(|ty| resolve_type(t, from, Some(ty))).collect::<Result<_>>()?,
            result: resolve_type(t, from, descriptor.result())?,
        })
    }

    pub fn descriptor(&self) -> String {
        let parameters: String = self.parameters.iter().map(|parameter| parameter.linked().descriptor()).collect();
        format!("({parameters}){}", self.result.linked().descriptor())
    }

    pub fn to_object(&self, t: &mut Thread) -> Result<Obj> {
        let parameters = t.object_array_from(t.well_known.class, &self.parameters, |_, class| Ok(class.mirror()))?;
        let descriptor = "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
        t.call_static(UPCALLS, "findMethodHandleType", descriptor, (self.result.mirror(), parameters))
    }

    fn from_object(t: &mut Thread, method_type: Obj) -> Result<MethodType> {
        let (parameters, result) = (t.get(method_type, PARAMETERS)?, t.get(method_type, RESULT)?);
        let class = |mirror| t.class(t.mirrored(mirror)).clone();
        let parameters = t.heap.elements::<Option<Obj>>(parameters).into_iter().flatten().map(class).collect();
        Ok(MethodType { parameters, result: class(result) })
    }
}

/// `None` is `void`.
pub(super) fn resolve_type(t: &mut Thread, from: ClassId, ty: Option<FieldType>) -> Result<Rc<Class>> {
    let id = match ty {
        None => t.well_known.primitive(Kind::Void),
        Some(FieldType::Primitive(primitive)) => t.well_known.primitive(Kind::of(primitive.descriptor())),
        Some(FieldType::Reference(name)) => {
            let from = t.class(from).linked().clone();
            t.linking(|t| linker::resolve_descriptor_class(t, &from, name))?.id
        }
    };
    Ok(t.class(id).clone())
}

/// The descriptor of a `MethodType`, of a `Class`, or in a `String`.
pub(super) fn descriptor_of(t: &mut Thread, ty: Obj) -> Result<String> {
    match t.class_of(ty).name() {
        METHOD_TYPE => Ok(MethodType::from_object(t, ty)?.descriptor()),
        "java/lang/Class" => Ok(t.class(t.mirrored(ty)).linked().descriptor()),
        "java/lang/String" => Ok(t.string(ty)),
        _ => Err(t.throw("java/lang/InternalError", "unrecognized type")),
    }
}

/// A method-handle constant, resolved as far as the VM can without the JDK's help.
pub(super) struct Handle<'a> {
    pub reference: Reference<'a>,
    pub member: Member,
    /// Without a receiver. A field's type is the result.
    pub ty: MethodType,
}

impl<'a> Handle<'a> {
    pub fn resolve(t: &mut Thread, from: &'a Class, index: MethodHandleIndex) -> Result<Handle<'a>> {
        let reference = Reference::of_constant(t, from, index)?;
        let member = reference.resolve(t, Some(from.id()))?;
        Ok(Handle { reference, member, ty: reference.resolve_type(t, from.id())? })
    }
}

impl<'a> Reference<'a> {
    fn of_constant(t: &mut Thread, from: &'a Class, index: MethodHandleIndex) -> Result<Reference<'a>> {
        let def = def_of(from);
        let parts = def.method_handle(index).and_then(|handle| match handle.target {
            HandleTarget::Field(field) => {
                def.field_ref(field).map(|field| (handle.kind, field.class_index, field.name, field.descriptor))
            }
            HandleTarget::Method(method) => {
                def.method_ref(method).map(|method| (handle.kind, method.class_index, method.name, method.descriptor))
            }
        });
        let (kind, class, name, descriptor) = parts.ok_or_else(|| t.bad_constant(from.id()))?;
        let class = t.resolve_class(from.id(), class, ClassUse::Other)?;
        let (from_class, named) = (from.linked(), t.class(class).linked().clone());
        t.linking(|t| Ok(linker::check_handle_kind(t, from_class, index, &named)?))?;
        Ok(Reference { kind, class, name, descriptor })
    }

    fn resolve_type(self, t: &mut Thread, from: ClassId) -> Result<MethodType> {
        if self.kind.is_field() {
            let result = resolve_type(t, from, FieldType::parse(self.descriptor))?;
            return Ok(MethodType { parameters: Vec::new(), result });
        }
        MethodType::resolve(t, from, self.descriptor)
    }
}

/// Whether it is the JDK that finds out first that a constant's member is missing or unfit, rather than the VM.
pub(super) fn jdk_resolves_first(t: &Thread) -> bool {
    matches!(t.platform, Platform::Jvm { release: ..=8 })
}

pub(super) fn def_of(class: &Class) -> &ClassDef {
    class.def().expect("only a defined class has constants")
}
