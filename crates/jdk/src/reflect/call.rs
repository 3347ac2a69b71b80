//! `Method.invoke` and `Constructor.newInstance`, once the JDK has checked access.

use clinit_vm::{ClassNatives, Field, Kind, Natives, Obj, Result, Thread, Thrown, Value};
use smallvec::SmallVec;

use super::{box_value, method_of, unbox, widen};

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";

type Arguments = SmallVec<[Value; 8]>;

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
    convert(t, types, arguments, &mut values)?;
    let result = t.invoke(method, &values).map_err(|thrown| wrap(t, thrown))?;
    box_value(t, t.signature(method).result, result)
}

fn new_instance(t: &mut Thread, reflected: Obj, arguments: Option<Obj>) -> Result<Obj> {
    let constructor = method_of(t, reflected)?;
    let object = t.new_instance(constructor.class)?;
    let mut values = Arguments::from_slice(&[object.into()]);
    let types = t.get(reflected, Field::new("java/lang/reflect/Constructor", "parameterTypes"))?;
    convert(t, types, arguments, &mut values)?;
    t.invoke(constructor, &values).map(|_| object).map_err(|thrown| wrap(t, thrown))
}

/// Checks, unboxes and widens an `Object[]` of arguments for a `Class[]` of parameter types.
fn convert(t: &mut Thread, types: Obj, arguments: Option<Obj>, values: &mut Arguments) -> Result<()> {
    let types = t.heap.elements::<Option<Obj>>(types);
    let arguments = arguments.map_or(&[][..], |arguments| t.heap.elements::<Option<Obj>>(arguments));
    if types.len() != arguments.len() {
        return Err(t.throw(ILLEGAL_ARGUMENT, "wrong number of arguments"));
    }
    let converted = types.iter().flatten().zip(arguments).try_for_each(|(&mirror, &argument)| {
        let class = t.mirrored(mirror);
        let value = match (t.class(class).kind(), argument) {
            (Kind::Reference, _) => {
                Some(argument.into()).filter(|_| argument.is_none_or(|it| t.is_instance(it, class)))
            }
            (kind, Some(argument)) => unbox(t, argument).and_then(|value| widen(value, kind)),
            (_, None) => return Err(None),
        };
        value.map(|value| values.push(value)).ok_or(Some("argument type mismatch"))
    });
    converted.map_err(|message| t.throw_with(ILLEGAL_ARGUMENT, message, None))
}

fn wrap(t: &mut Thread, thrown: Thrown) -> Thrown {
    let Some(exception) = thrown.exception() else { return thrown };
    let wrapper = t.construct("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", (exception,));
    wrapper.map_or_else(|failure| failure, Thrown::Exception)
}
