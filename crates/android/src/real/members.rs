//! The natives of `clinit.system.Members`: the framework's hidden members, by their names alone.

use clinit_model::descriptor::MethodDescriptor;
use clinit_reflect::box_value;
use clinit_vm::{ClassId, FieldId, Kind, MethodId, Natives, Obj, Result, Thread, Thrown, Value};

use super::adapter::value_as;

pub fn register(natives: &mut Natives) {
    natives.class("clinit/system/Members", |class| {
        class.add("has", has).add("read", read).add("set", write).add("invoke", invoke).add("instantiate", instantiate);
    });
}

/// The class whose members `holder` has: itself if it is a class, and otherwise the object's.
fn class_for(t: &Thread, holder: Obj) -> ClassId {
    let class = t.heap.class_of(holder);
    if class == t.well_known.class { t.mirrored(holder) } else { class }
}

fn has(t: &mut Thread, holder: Obj, name: Obj) -> Result<bool> {
    let name = t.string(name);
    let mut defs = t.superclasses(class_for(t, holder)).filter_map(|class| class.def());
    Ok(defs.any(|def| def.fields_named(&name).next().is_some() || def.methods_named(&name).next().is_some()))
}

/// The field, and the object that holds its value.
fn field(t: &mut Thread, holder: Obj, name: Obj) -> Result<(FieldId, Obj)> {
    let (class, name) = (class_for(t, holder), t.string(name));
    let found = t
        .superclasses(class)
        .find_map(|owner| Some(FieldId { class: owner.id(), index: owner.def()?.fields_named(&name).next()?.index() }));
    match found {
        Some(field) if t.field(field).access().is_static() => {
            t.initialize(field.class).map(|()| (field, t.mirror(field.class)))
        }
        Some(field) if t.is_instance(holder, field.class) => Ok((field, holder)),
        _ => Err(missing(t, "java/lang/NoSuchFieldError", class, &name)),
    }
}

fn read(t: &mut Thread, holder: Obj, name: Obj) -> Result<Option<Obj>> {
    let (field, object) = field(t, holder, name)?;
    let value = t.get_field(object, field);
    box_value(t, t.field_slot(field).1, value)
}

fn write(t: &mut Thread, holder: Obj, name: Obj, value: Option<Obj>) -> Result<()> {
    let (field, object) = field(t, holder, name)?;
    let Some(value) = value_as(t, value, t.field(field).descriptor()) else {
        let name = t.string(name);
        return Err(missing(t, "java/lang/NoSuchFieldError", field.class, &name));
    };
    t.set_field(object, field, value);
    Ok(())
}

fn invoke(t: &mut Thread, holder: Obj, name: Obj, arguments: Obj) -> Result<Option<Obj>> {
    let (class, name) = (class_for(t, holder), t.string(name));
    let (method, mut values) = overload(t, class, &name, arguments)?;
    t.initialize(method.class)?;
    if !t.method(method).access().is_static() {
        t.check_cast(holder, method.class)?;
        values.insert(0, holder.into());
    }
    let result = t.invoke(method, &values)?;
    box_value(t, t.signature(method).result, result)
}

fn instantiate(t: &mut Thread, class: Obj, arguments: Obj) -> Result<Obj> {
    let class = t.mirrored(class);
    let (constructor, mut values) = overload(t, class, "<init>", arguments)?;
    let object = t.new_instance(class)?;
    values.insert(0, object.into());
    t.invoke(constructor, &values).map(|_| object)
}

/// The overload with the fewest parameters that takes all the arguments, and its values.
fn overload(t: &mut Thread, class: ClassId, name: &str, arguments: Obj) -> Result<(MethodId, Vec<Value>)> {
    let arguments = t.object_elements(arguments);
    let searched = t.superclasses(class).take(if name == "<init>" { 1 } else { usize::MAX });
    let namesakes = searched.flat_map(|owner| {
        let methods = owner.def().into_iter().flat_map(|def| def.methods_named(name));
        methods.map(|method| (MethodId { class: owner.id(), index: method.index() }, method.descriptor()))
    });
    let fitting = namesakes.filter_map(|(method, descriptor)| Some((method, values_for(t, descriptor, &arguments)?)));
    let best = fitting.min_by_key(|(_, values)| values.len());
    best.ok_or_else(|| missing(t, "java/lang/NoSuchMethodError", class, name))
}

/// Each argument goes to the next parameter that can take it, and the other parameters are zero.
fn values_for(t: &Thread, descriptor: &str, mut arguments: &[Option<Obj>]) -> Option<Vec<Value>> {
    let mut values = Vec::new();
    for parameter in MethodDescriptor::parse(descriptor)?.parameters() {
        let descriptor = parameter.descriptor();
        let taken = arguments.first().and_then(|&argument| value_as(t, argument, &descriptor));
        arguments = &arguments[usize::from(taken.is_some())..];
        values.push(taken.unwrap_or(Value::from_bits(Kind::of(&descriptor), 0)));
    }
    arguments.is_empty().then_some(values)
}

fn missing(t: &mut Thread, error: &str, class: ClassId, name: &str) -> Thrown {
    let class = t.class(class).binary_name();
    t.throw(error, format!("{class}.{name}: clinit expects this member in another form than the level has"))
}
