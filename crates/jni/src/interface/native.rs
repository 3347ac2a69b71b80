//! Calling the C function of a native method.

use std::ffi::c_void;

use clinit_vm::{Kind, MethodId, Native, Value};

use super::convert::{self, Reference};
use super::invocation::JavaVm;
use crate::abi::Arguments;

/// A native that calls a C function with the environment, the class if `method` is static, and its arguments.
pub fn native_over(vm: &'static JavaVm, method: MethodId, function: *const c_void) -> Native {
    Native::untyped(move |t, slots| {
        let (env, class) = (vm.env(), t.class(method.class).clone());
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
