//! JNI, for libraries built for the host.
//!
//! Native code runs without the VM lock, and each JNI function takes it again. Objects never move, so a local
//! reference is the object itself, kept alive by its thread's roots.
#![allow(unsafe_code)]

mod abi;
mod convert;
mod env;
mod functions;
mod invocation;
mod jdk_libraries;
mod library;
mod loaders;
mod symbol;
mod table;

use std::ffi::c_void;

use clinit_vm::{Kind, MethodId, Native, Result, Thread, Value};

use self::abi::Arguments;
use self::convert::Reference;
use self::env::Env;
pub use self::library::{LoadFailure, load_library, unload_library};
pub(crate) use self::loaders::register;

const UNSATISFIED: &str = "java/lang/UnsatisfiedLinkError";

/// Finds a native method in the libraries of its class's loader.
pub(crate) fn bind_native(t: &mut Thread, method: MethodId) -> Result<Native> {
    let (class, declared) = (t.class(method.class), t.method(method));
    let (loader, names) = (class.loader(), symbol::names(class.name(), declared.name(), declared.descriptor()));
    // For our tables there is nothing to prepare: the JDK's libraries look up their fields in these.
    let only_prepares = matches!((declared.name(), declared.descriptor()), ("initIDs" | "initNative", "()V"));
    match names.iter().find_map(|name| library::find_symbol(t, loader, name)) {
        Some(function) => Ok(native_over(method, function)),
        None if only_prepares && t.loader_object(loader).is_none() => Ok(Native::untyped(|_, _| Ok(0))),
        None => {
            let message = symbol::missing(t, method, &names);
            Err(t.throw(UNSATISFIED, message))
        }
    }
}

/// A native that calls a C function with the environment, the class if `method` is static, and its arguments.
fn native_over(method: MethodId, function: *const c_void) -> Native {
    Native::untyped(move |t, slots| {
        let (env, class) = (Env::current(t), t.class(method.class).clone());
        let mut arguments = Arguments::default();
        arguments.push_integer(env.address());
        if t.method(method).access().is_static() {
            arguments.push_integer(Reference::local(Some(class.mirror())).0);
        }
        // A reference's bits are its local reference, and narrow integers are already widened as C expects.
        for value in t.signature(method).decode(slots) {
            match value {
                Value::Float(_) | Value::Double(_) => arguments.push_float(value.bits()),
                _ => arguments.push_integer(value.bits()),
            }
        }
        // SAFETY: the library vouches that the function fits the method, by its name or by registering it.
        let (integer, float) = env.run_foreign(t, class.loader(), || unsafe { arguments.call(function) })?;
        Ok(match t.signature(method).result {
            Kind::Reference => Value::from(Reference(integer).object(t)).bits(),
            kind @ (Kind::Float | Kind::Double) => Value::from_bits(kind, float).bits(),
            kind => convert::primitive(kind, integer).bits(),
        })
    })
}
