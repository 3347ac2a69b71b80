//! The objects that stand for fields, methods, constructors, parameters and record components.
//!
//! The `slot` of each is the member's index in its class.

use std::sync::Arc;

use clinit_linker::Class;
use clinit_model::{self as model, Annotated, AnnotationTable, ClassDef, FieldType, MethodDescriptor};
use clinit_vm::{ClassId, ClassNatives, Field, FieldId, JavaType, Kind, MethodId, Obj, Result, Thread, Vm};

use super::annotations::table;
use crate::mirror::{self, class_of, optional_string};

const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";
const COMPONENT: &str = "java/lang/reflect/RecordComponent";

/// The flags of JVMS tables 4.5-A and 4.6-A.
const FIELD_MODIFIERS: u16 = 0x50df;
const METHOD_MODIFIERS: u16 = 0x1dff;

pub fn class_natives(class: &mut ClassNatives) {
    class
        .add("getDeclaredFields0", declared_fields)
        .add("getDeclaredMethods0", |t: &mut Thread, this, only_public| {
            executables(t, this, only_public, METHOD, |method| !method.name().starts_with('<'))
        })
        .add("getDeclaredConstructors0", |t: &mut Thread, this, only_public| {
            executables(t, this, only_public, CONSTRUCTOR, |method| method.is_constructor())
        })
        .add("getGenericSignature0", |t: &mut Thread, this| {
            optional_string(t, class_of(t, this).def().and_then(|def| def.latest_revision().1.signature()))
        })
        .add("isRecord0", |t: &mut Thread, this| Ok(is_record(&class_of(t, this))))
        .add("getRecordComponents0", record_components);
}

pub fn executable_natives(class: &mut ClassNatives) {
    class.add("getParameters0", parameters);
}

/// An object of reflection that is being filled in, as HotSpot does, without a constructor.
struct Draft {
    class: &'static str,
    object: Obj,
}

impl Draft {
    fn new(t: &mut Thread, class: &'static str, declarer: ClassId, signature: Option<String>) -> Result<Draft> {
        let id = t.boot_class(class)?;
        let draft = Draft { class, object: t.new_instance(id)? };
        draft.set(t, "clazz", |t| Ok(t.mirror(declarer)))?;
        draft.set(t, "signature", |t| signature.map(|signature| t.interned(&signature)).transpose())?;
        Ok(draft)
    }

    fn set<T: JavaType>(
        &self,
        t: &mut Thread,
        name: &'static str,
        make: impl FnOnce(&mut Thread) -> Result<T>,
    ) -> Result<()> {
        let value = make(t)?;
        t.set(self.object, Field::new(self.class, name), value)
    }
}

/// The class that a type in a descriptor of `from` means. Access to it is not checked.
pub fn type_of(t: &mut Thread, from: &Class, of_value: Option<FieldType>) -> Result<ClassId> {
    match of_value.map(|ty| (ty, ty.class_name())) {
        Some((_, Some(name))) => {
            let from = t.class(from.id).linked().clone();
            Ok(t.linking(|t| clinit_linker::load_for(t, &from, name))?.id)
        }
        Some((primitive, None)) => Ok(t.well_known.primitive(Kind::of(&primitive.descriptor()))),
        None => Ok(t.well_known.primitive(Kind::Void)),
    }
}

fn type_mirror(t: &mut Thread, from: &Class, of_value: Option<FieldType>) -> Result<Obj> {
    type_of(t, from, of_value).map(|class| t.mirror(class))
}

fn def_of(class: &Class) -> &ClassDef {
    class.def().expect("a class with members is defined")
}

fn is_record(class: &Class) -> bool {
    let extends_record = class.superclass().is_some_and(|parent| parent.name() == "java/lang/Record");
    extends_record && class.access().is_final() && def_of(class).record_components().is_some()
}

/// Whether not even reflection may write to the field.
pub fn is_trusted_final(vm: &Vm, field: FieldId) -> bool {
    let (class, access) = (vm.class(field.class).linked(), vm.field(field).access());
    access.is_final() && (access.is_static() || class.is_hidden() || is_record(class))
}

/// Reflecting on the members of a class links it, on HotSpot. On Android it does not.
fn linked_class(t: &mut Thread, mirror: Obj) -> Result<Arc<Class>> {
    let class = class_of(t, mirror);
    if class.is_dex() { Ok(class) } else { t.link(class.id).map(|()| class) }
}

fn declared_fields(t: &mut Thread, this: Obj, only_public: bool) -> Result<Obj> {
    let class = linked_class(t, this)?;
    let fields =
        class.def().into_iter().flat_map(ClassDef::fields).filter(|field| !only_public || field.access().is_public());
    let fields: Vec<_> = fields.map(|field| FieldId { class: class.id, index: field.index() }).collect();
    let element = t.boot_class(FIELD)?;
    t.object_array_from(element, fields, |t, field| t.scope(|t| new_field(t, field)))
}

pub fn new_field(t: &mut Thread, id: FieldId) -> Result<Obj> {
    let class = t.class(id.class).linked().clone();
    let field = def_of(&class).latest_revision().1.field(id.index);
    let draft = Draft::new(t, FIELD, class.id, field.signature())?;
    draft.set(t, "slot", |_| Ok(id.index as i32))?;
    draft.set(t, "name", |t| t.interned(field.name()))?;
    draft.set(t, "type", |t| type_mirror(t, &class, FieldType::parse(field.descriptor())))?;
    draft.set(t, "modifiers", |_| Ok(i32::from(field.access().modifiers() & FIELD_MODIFIERS)))?;
    draft.set(t, "annotations", |t| table(t, &class, Annotated::Field(id.index), AnnotationTable::Declaration))?;
    if is_trusted_final(t, id) && t.jdk_release() >= 15 {
        draft.set(t, "trustedFinal", |_| Ok(true))?;
    }
    Ok(draft.object)
}

fn executables(
    t: &mut Thread,
    mirror: Obj,
    only_public: bool,
    element: &str,
    is_wanted: fn(model::Method) -> bool,
) -> Result<Obj> {
    let class = linked_class(t, mirror)?;
    let methods = class.def().into_iter().flat_map(ClassDef::methods);
    let methods = methods.filter(|&method| is_wanted(method) && (!only_public || method.access().is_public()));
    let methods: Vec<_> = methods.map(|method| MethodId { class: class.id, index: method.index() }).collect();
    let element = t.boot_class(element)?;
    t.object_array_from(element, methods, |t, method| t.scope(|t| new_executable(t, method)))
}

/// A `Method` or a `Constructor`.
pub fn new_executable(t: &mut Thread, id: MethodId) -> Result<Obj> {
    let class = t.class(id.class).linked().clone();
    let method = def_of(&class).method(id.index).latest();
    let descriptor = MethodDescriptor::parse(method.descriptor());
    let descriptor = descriptor.ok_or_else(|| t.throw("java/lang/ClassFormatError", method.descriptor()))?;
    let annotations = |t: &mut Thread, which| table(t, &class, Annotated::Method(id.index), which);
    let draft =
        Draft::new(t, if method.is_constructor() { CONSTRUCTOR } else { METHOD }, class.id, method.signature())?;
    draft.set(t, "parameterTypes", |t| {
        let types: Vec<_> = descriptor.parameters().map(|ty| type_of(t, &class, Some(ty))).collect::<Result<_>>()?;
        mirror::array(t, &types)
    })?;
    if !method.is_constructor() {
        draft.set(t, "name", |t| t.interned(method.name()))?;
        draft.set(t, "returnType", |t| type_mirror(t, &class, descriptor.result()))?;
        draft.set(t, "annotationDefault", |t| annotations(t, AnnotationTable::Default))?;
    }
    draft.set(t, "exceptionTypes", |t| {
        let names = method.exceptions().into_iter();
        let types: Vec<_> = names.map(|name| t.load_class(class.loader, name)).collect::<Result<_>>()?;
        mirror::array(t, &types)
    })?;
    draft.set(t, "slot", |_| Ok(id.index as i32))?;
    draft.set(t, "modifiers", |_| Ok(i32::from(method.access().modifiers() & METHOD_MODIFIERS)))?;
    draft.set(t, "annotations", |t| annotations(t, AnnotationTable::Declaration))?;
    draft.set(t, "parameterAnnotations", |t| annotations(t, AnnotationTable::Parameters))?;
    Ok(draft.object)
}

fn class_and_slot(t: &mut Thread, member: Obj, class: &'static str) -> Result<(ClassId, u32)> {
    let (mirror, slot): (Obj, i32) =
        (t.get(member, Field::new(class, "clazz"))?, t.get(member, Field::new(class, "slot"))?);
    Ok((t.mirrored(mirror), slot as u32))
}

/// What a `Method` or a `Constructor` stands for.
pub fn method_of(t: &mut Thread, executable: Obj) -> Result<MethodId> {
    let kind = if t.class_of(executable).name() == METHOD { METHOD } else { CONSTRUCTOR };
    class_and_slot(t, executable, kind).map(|(class, index)| MethodId { class, index })
}

pub fn field_of(t: &mut Thread, field: Obj) -> Result<FieldId> {
    class_and_slot(t, field, FIELD).map(|(class, index)| FieldId { class, index })
}

fn parameters(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let id = method_of(t, this)?;
    let class = t.class(id.class).linked().clone();
    let Some(parameters) = def_of(&class).method(id.index).latest().parameters() else { return Ok(None) };
    if parameters.iter().any(|parameter| parameter.has_bad_name) {
        // `Executable` turns it into a `MalformedParametersException`.
        return Err(t.throw("java/lang/IllegalArgumentException", "Wrong type at constant pool index"));
    }
    let element = t.boot_class("java/lang/reflect/Parameter")?;
    let array = t.object_array_from(element, parameters.into_iter().enumerate(), |t, (index, parameter)| {
        let arguments = (optional_string(t, parameter.name)?, parameter.access.bits() as i32, this, index as i32);
        t.construct_class(element, "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V", arguments)
    });
    array.map(Some)
}

fn record_components(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let class = class_of(t, this);
    let Some(components) = class.def().and_then(ClassDef::record_components) else { return Ok(None) };
    let element = t.boot_class(COMPONENT)?;
    let array = t.object_array_from(element, components.into_iter().enumerate(), |t, (index, component)| {
        let owner = Annotated::RecordComponent(index as u32);
        let accessor = class.method(component.name, &format!("(){}", component.descriptor));
        let draft = Draft::new(t, COMPONENT, class.id, component.signature)?;
        draft.set(t, "name", |t| t.interned(component.name))?;
        draft.set(t, "type", |t| type_mirror(t, &class, FieldType::parse(component.descriptor)))?;
        draft.set(t, "accessor", |t| accessor.map(|accessor| new_executable(t, accessor.id())).transpose())?;
        draft.set(t, "annotations", |t| table(t, &class, owner, AnnotationTable::Declaration))?;
        draft.set(t, "typeAnnotations", |t| table(t, &class, owner, AnnotationTable::Types))?;
        Ok(draft.object)
    });
    array.map(Some)
}
