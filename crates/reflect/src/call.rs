//! `Method.invoke` and `Constructor.newInstance`, once the JDK has checked access.

use clinit_vm::{ClassNatives, Field, Kind, Natives, Obj, Result, Thread, Thrown, Value};
use smallvec::SmallVec;

use super::{box_value, method_of, unbox, widen};

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

pub type Arguments = SmallVec<[Value; 8]>;

pub fn register(natives: &mut Natives) {
    let accessors = [
        "sun/reflect/NativeMethodAccessorImpl",
        "sun/reflect/NativeConstructorAccessorImpl",
        "jdk/internal/reflect/NativeMethodAccessorImpl",
        "jdk/internal/reflect/NativeConstructorAccessorImpl",
        "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
        "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
    ];
    for accessor in accessors {
        natives.class(accessor, |class: &mut ClassNatives| {
            class.add("invoke0", invoke).add("newInstance0", new_instance);
        });
    }
}

fn invoke(t: &mut Thread, reflected: Obj, receiver: Option<Obj>, arguments: Option<Obj>) -> Result<Option<Obj>> {
    let mut method = method_of(t, reflected)?;
    let mut values = Arguments::new();
    t.initialize(method.class)?;
    let access = t.method(method).access();
    if !access.is_static() {
        let receiver = receiver.ok_or_else(|| t.null_pointer())?;
        if !t.is_instance(receiver, method.class) {
            return Err(t.throw(ILLEGAL_ARGUMENT, "object is not an instance of declaring class"));
        }
        if !access.is_private() {
            method = t.select(t.heap.class_of(receiver), method).map_err(|thrown| wrap(t, thrown))?;
        }
        values.push(receiver.into());
    }
    let types = t.get(reflected, Field::new("java/lang/reflect/Method", "parameterTypes"))?;
    convert(t, types, arguments, &mut values).map_err(|misfit| refuse(t, misfit))?;
    let result = t.invoke(method, &values).map_err(|thrown| wrap(t, thrown))?;
    box_value(t, t.signature(method).result, result)
}

fn new_instance(t: &mut Thread, reflected: Obj, arguments: Option<Obj>) -> Result<Obj> {
    let constructor = method_of(t, reflected)?;
    let object = t.new_instance(constructor.class)?;
    let mut values = Arguments::from_slice(&[object.into()]);
    let types = t.get(reflected, Field::new("java/lang/reflect/Constructor", "parameterTypes"))?;
    convert(t, types, arguments, &mut values).map_err(|misfit| refuse(t, misfit))?;
    t.invoke(constructor, &values).map(|_| object).map_err(|thrown| wrap(t, thrown))
}

/// How arguments fail to fit their parameters.
pub enum Misfit {
    Count,
    /// For a primitive.
    Null,
    Type,
}

/// Checks, unboxes and widens an `Object[]` of arguments for a `Class[]` of parameter types.
pub fn convert(t: &mut Thread, types: Obj, arguments: Option<Obj>, values: &mut Arguments) -> Result<(), Misfit> {
    let types = t.heap.elements::<Option<Obj>>(types);
    let arguments = arguments.map_or(Vec::new(), |arguments| t.object_elements(arguments));
    if types.len() != arguments.len() {
        return Err(Misfit::Count);
    }
    types.iter().flatten().zip(arguments).try_for_each(|(&mirror, argument)| {
        let class = t.mirrored(mirror);
        let value = match (t.class(class).kind(), argument) {
            (Kind::Reference, _) => {
                Some(argument.into()).filter(|_| argument.is_none_or(|object| t.is_instance(object, class)))
            }
            (kind, Some(argument)) => unbox(t, argument).and_then(|value| widen(value, kind)),
            (_, None) => return Err(Misfit::Null),
        };
        value.map(|value| values.push(value)).ok_or(Misfit::Type)
    })
}

fn refuse(t: &mut Thread, misfit: Misfit) -> Thrown {
    match misfit {
        Misfit::Count => t.throw(ILLEGAL_ARGUMENT, "wrong number of arguments"),
        Misfit::Null => t.throw_with(ILLEGAL_ARGUMENT, None, None),
        Misfit::Type => t.throw(ILLEGAL_ARGUMENT, "argument type mismatch"),
    }
}

fn wrap(t: &mut Thread, thrown: Thrown) -> Thrown {
    let Some(exception) = thrown.exception() else { return thrown };
    let wrapper = t.construct("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", (exception,));
    wrapper.map_or_else(|failure| failure, Thrown::Exception)
}
