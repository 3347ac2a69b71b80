//! Reflection without method handles, which would spin several classes for each member that is used.
//!
//! The JDK's own accessors are made with no handle in them, and only their calls of the handle are replaced. So their
//! checks, messages and stack frames stay as they are.

use clinit_invoke::is_polymorphic;
use clinit_reflect::call::{Arguments, Misfit, convert};
use clinit_reflect::{box_value, field_of, method_of};
use clinit_vm::{ClassNatives, Field, FieldId, JavaType, Kind, Natives, Obj, Result, Thread, Thrown, Value};

pub const METHOD_ACCESSOR: &str = "jdk/internal/reflect/DirectMethodHandleAccessor";
pub const CONSTRUCTOR_ACCESSOR: &str = "jdk/internal/reflect/DirectConstructorHandleAccessor";

/// Null in an accessor that has a handle after all.
const METHOD: Field<Option<Obj>> = Field::new(METHOD_ACCESSOR, "reflected");
const CONSTRUCTOR: Field<Option<Obj>> = Field::new(CONSTRUCTOR_ACCESSOR, "reflected");
const FIELD: Field<Obj> = Field::new("jdk/internal/reflect/FieldAccessorImpl", "field");
const FIELD_FLAGS: Field<i32> = Field::new("jdk/internal/reflect/MethodHandleFieldAccessorImpl", "fieldFlags");
const READ_ONLY: i32 = 1;

const NO_HANDLE: Value = Value::NULL;

/// Each kind of field has a class of accessor, with a getter and a setter that use the handles.
macro_rules! field_accessors {
    ($($kind:ident $class:literal $type:ty, $descriptor:literal, $suffix:literal;)*) => {
        fn field_accessor_class(kind: Kind) -> &'static str {
            match kind {
                $(Kind::$kind => concat!("jdk/internal/reflect/MethodHandle", $class, "FieldAccessorImpl"),)*
                Kind::Void => unreachable!("no field is void"),
            }
        }

        fn register_field_accessors(natives: &mut Natives) {
            $(natives.class(field_accessor_class(Kind::$kind), |class| {
                class
                    .replace(concat!("get", $suffix), concat!("(Ljava/lang/Object;)", $descriptor), get::<$type>)
                    .replace(concat!("set", $suffix), concat!("(Ljava/lang/Object;", $descriptor, ")V"), set::<$type>);
            });)*
        }
    };
}

field_accessors! {
    Boolean "Boolean" bool, "Z", "Boolean";
    Byte "Byte" i8, "B", "Byte";
    Char "Character" u16, "C", "Char";
    Short "Short" i16, "S", "Short";
    Int "Integer" i32, "I", "Int";
    Long "Long" i64, "J", "Long";
    Float "Float" f32, "F", "Float";
    Double "Double" f64, "D", "Double";
    Reference "Object" Option<Obj>, "Ljava/lang/Object;", "";
}

pub fn register(natives: &mut Natives) {
    natives
        .class("jdk/internal/reflect/MethodHandleAccessorFactory", factory_natives)
        .class(METHOD_ACCESSOR, |class| {
            class.replace("invokeImpl", "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;", invoke);
        })
        .class(CONSTRUCTOR_ACCESSOR, |class| {
            class.replace("invokeImpl", "([Ljava/lang/Object;)Ljava/lang/Object;", construct);
        });
    register_field_accessors(natives);
}

fn factory_natives(class: &mut ClassNatives) {
    class
        .replace(
            "newMethodAccessor",
            "(Ljava/lang/reflect/Method;Z)Ljdk/internal/reflect/MethodAccessorImpl;",
            new_method_accessor,
        )
        .replace(
            "newConstructorAccessor",
            "(Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;",
            new_constructor_accessor,
        )
        .replace(
            "newFieldAccessor",
            "(Ljava/lang/reflect/Field;Z)Ljdk/internal/reflect/FieldAccessorImpl;",
            new_field_accessor,
        );
}

fn new_method_accessor(t: &mut Thread, reflected: Obj, is_caller_sensitive: bool) -> Result<Option<Obj>> {
    let method = method_of(t, reflected)?;
    if is_caller_sensitive || is_polymorphic(t, method) {
        return t.invoke_bytecode((reflected, is_caller_sensitive)).map(Value::object);
    }
    t.initialize(method.class)?;
    let descriptor = "(Ljava/lang/reflect/Method;Ljava/lang/invoke/MethodHandle;Z)V";
    let accessor = t.construct(METHOD_ACCESSOR, descriptor, (reflected, NO_HANDLE, false))?;
    t.set(accessor, METHOD, Some(reflected)).map(|()| Some(accessor))
}

fn new_constructor_accessor(t: &mut Thread, reflected: Obj) -> Result<Obj> {
    let constructor = method_of(t, reflected)?;
    t.initialize(constructor.class)?;
    let descriptor = "(Ljava/lang/reflect/Constructor;Ljava/lang/invoke/MethodHandle;)V";
    let accessor = t.construct(CONSTRUCTOR_ACCESSOR, descriptor, (reflected, NO_HANDLE))?;
    t.set(accessor, CONSTRUCTOR, Some(reflected)).map(|()| accessor)
}

fn new_field_accessor(t: &mut Thread, reflected: Obj, is_read_only: bool) -> Result<Obj> {
    let field = field_of(t, reflected)?;
    t.initialize(field.class)?;
    let (class, is_static) = (field_accessor_class(t.field_slot(field).1), t.field(field).access().is_static());
    let descriptor = "(Ljava/lang/reflect/Field;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodHandle;ZZ)V";
    t.construct(class, descriptor, (reflected, NO_HANDLE, NO_HANDLE, is_read_only, is_static))
}

/// The accessor has checked the receiver and the number of arguments.
fn invoke(t: &mut Thread, accessor: Obj, receiver: Option<Obj>, arguments: Option<Obj>) -> Result<Option<Obj>> {
    let Some(reflected) = t.get(accessor, METHOD)? else {
        return t.invoke_bytecode((accessor, receiver, arguments)).map(Value::object);
    };
    let mut method = method_of(t, reflected)?;
    let mut values = Arguments::new();
    if let Some(receiver) = receiver.filter(|_| !t.method(method).access().is_static()) {
        method = t.select(t.heap.class_of(receiver), method)?;
        values.push(receiver.into());
    }
    let types = t.get(reflected, Field::new("java/lang/reflect/Method", "parameterTypes"))?;
    convert(t, types, arguments, &mut values).map_err(|misfit| as_a_handle_would(t, misfit))?;
    let result = t.invoke(method, &values)?;
    box_value(t, t.signature(method).result, result)
}

fn construct(t: &mut Thread, accessor: Obj, arguments: Option<Obj>) -> Result<Option<Obj>> {
    let Some(reflected) = t.get(accessor, CONSTRUCTOR)? else {
        return t.invoke_bytecode((accessor, arguments)).map(Value::object);
    };
    let constructor = method_of(t, reflected)?;
    let object = t.new_instance(constructor.class)?;
    let mut values = Arguments::from_slice(&[object.into()]);
    let types = t.get(reflected, Field::new("java/lang/reflect/Constructor", "parameterTypes"))?;
    convert(t, types, arguments, &mut values).map_err(|misfit| as_a_handle_would(t, misfit))?;
    t.invoke(constructor, &values).map(|_| Some(object))
}

/// The accessor knows these by their stack traces, and turns them into an `IllegalArgumentException`.
fn as_a_handle_would(t: &mut Thread, misfit: Misfit) -> Thrown {
    match misfit {
        Misfit::Null => t.null_pointer(),
        Misfit::Count | Misfit::Type => t.throw_with("java/lang/ClassCastException", None, None),
    }
}

/// The field, and the object that holds it unless `object` can't be that.
fn locate(t: &mut Thread, accessor: Obj, object: Option<Obj>) -> Result<(FieldId, Option<Obj>)> {
    let reflected = t.get(accessor, FIELD)?;
    let field = field_of(t, reflected)?;
    let is_static = t.field(field).access().is_static();
    Ok((
        field,
        if is_static {
            Some(t.mirror(field.class))
        } else {
            object.filter(|&object| t.is_instance(object, field.class))
        },
    ))
}

fn get<T: JavaType>(t: &mut Thread, accessor: Obj, object: Option<Obj>) -> Result<T> {
    match (locate(t, accessor, object)?, object) {
        ((field, Some(holder)), _) => Ok(T::from_bits(t.get_field(holder, field).bits()).expect("the type takes null")),
        (_, None) => Err(t.null_pointer()),
        (_, Some(object)) => {
            let descriptor = "(Ljava/lang/Object;)Ljava/lang/IllegalArgumentException;";
            Err(Thrown::Exception(t.call_virtual(accessor, "newGetIllegalArgumentException", descriptor, (object,))?))
        }
    }
}

fn set<T: JavaType + Into<Value>>(t: &mut Thread, accessor: Obj, object: Option<Obj>, value: T) -> Result<()> {
    let ((field, holder), value) = (locate(t, accessor, object)?, value.into());
    let is_read_only = t.get(accessor, FIELD_FLAGS)? & READ_ONLY != 0;
    // The setter's own code refuses these before it comes to the handle.
    let Some(holder) = holder.filter(|_| !is_read_only) else {
        return t.invoke_bytecode((accessor, object, value)).map(drop);
    };
    if let Some(value) = value.object() {
        let reflected = t.get(accessor, FIELD)?;
        let ty = t.get(reflected, Field::new("java/lang/reflect/Field", "type"))?;
        if !t.is_instance(value, t.mirrored(ty)) {
            return t.call_virtual(accessor, "throwSetIllegalArgumentException", "(Ljava/lang/Object;)V", (value,));
        }
    }
    t.set_field(holder, field, value);
    Ok(())
}
