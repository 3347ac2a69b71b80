//! Calling Java methods: for each kind of call and of result, with `...`, with a `va_list` and with an array.

use std::marker::PhantomData;

use clinit_vm::{ClassId, Kind, MethodId, Obj, Result, Thread, Value};

use super::{Register, Returned};
use crate::abi::{VaList, Variadic, variadic};
use crate::interface::convert::{self, FromC, Reference, c_array};
use crate::interface::env::{Env, Jni};
use crate::interface::table::Entry;

pub fn get_method_id(t: &mut Jni, class: ClassId, name: String, descriptor: String) -> Result<MethodId> {
    method_id(t, class, &name, &descriptor, false)
}

pub fn get_static_method_id(t: &mut Jni, class: ClassId, name: String, descriptor: String) -> Result<MethodId> {
    method_id(t, class, &name, &descriptor, true)
}

fn method_id(t: &mut Thread, class: ClassId, name: &str, descriptor: &str, is_static: bool) -> Result<MethodId> {
    t.initialize(class)?;
    let fits = |method: &MethodId| {
        t.method(*method).access().is_static() == is_static && (name != "<init>" || method.class == class)
    };
    t.find_method(class, name, descriptor).filter(fits).ok_or_else(|| {
        let sort = if is_static { "static" } else { "non-static" };
        let in_arts_words = format!("no {sort} method \"L{};.{name}{descriptor}\"", t.class(class).name());
        t.throw("java/lang/NoSuchMethodError", if t.platform.is_android() { &in_arts_words } else { name })
    })
}

/// A kind of call.
pub trait Target: 'static {
    /// Whether a class stands between the subject and the method.
    const NAMES_CLASS: bool = false;

    fn invoke(t: &mut Thread, subject: Obj, method: MethodId, arguments: Vec<Value>) -> Result<Value>;
}

pub enum Virtual {}
pub enum Nonvirtual {}
pub enum Static {}
pub enum Constructor {}

impl Target for Virtual {
    fn invoke(t: &mut Thread, receiver: Obj, method: MethodId, arguments: Vec<Value>) -> Result<Value> {
        let method = t.select(t.heap.class_of(receiver), method)?;
        Nonvirtual::invoke(t, receiver, method, arguments)
    }
}

impl Target for Nonvirtual {
    const NAMES_CLASS: bool = true;

    fn invoke(t: &mut Thread, receiver: Obj, method: MethodId, mut arguments: Vec<Value>) -> Result<Value> {
        arguments.insert(0, receiver.into());
        t.invoke(method, &arguments)
    }
}

impl Target for Static {
    fn invoke(t: &mut Thread, _class: Obj, method: MethodId, arguments: Vec<Value>) -> Result<Value> {
        t.initialize(method.class)?;
        t.invoke(method, &arguments)
    }
}

impl Target for Constructor {
    fn invoke(t: &mut Thread, class: Obj, method: MethodId, arguments: Vec<Value>) -> Result<Value> {
        let object = super::classes::instantiate(t, t.mirrored(class))?;
        Nonvirtual::invoke(t, object, method, arguments).map(|_| object.into())
    }
}

/// The three forms of one function.
pub fn entries<T: Target>(result: Kind) -> [Entry; 3] {
    match result {
        Kind::Float => Call::<T, f32>::entries(),
        Kind::Double => Call::<T, f64>::entries(),
        _ => Call::<T, u64>::entries(),
    }
}

/// The form in which C passes the arguments of a Java method.
enum PassedArguments {
    List(VaList),
    /// An array of `jvalue`.
    Array(*mut u64),
}

struct Call<T, R>(PhantomData<(T, R)>);

impl<T: Target, R: Register> Call<T, R> {
    fn entries() -> [Entry; 3] {
        let (with_list, with_array) = match T::NAMES_CLASS {
            true => (Self::with_class::<true> as Entry, Self::with_class::<false> as Entry),
            false => (Self::without_class::<true> as Entry, Self::without_class::<false> as Entry),
        };
        [variadic::<Self> as Entry, with_list, with_array]
    }

    /// Both ABIs pass a `va_list` as a pointer.
    extern "C" fn without_class<const IS_LIST: bool>(env: &Env, subject: Reference, method: u64, rest: *mut u64) -> R {
        let passed = if IS_LIST {
            // SAFETY: the library vouches for the list.
            PassedArguments::List(unsafe { rest.cast::<VaList>().read() })
        } else {
            PassedArguments::Array(rest)
        };
        Self::run(env, subject, method, passed)
    }

    extern "C" fn with_class<const IS_LIST: bool>(
        env: &Env,
        subject: Reference,
        _: u64,
        method: u64,
        rest: *mut u64,
    ) -> R {
        Self::without_class::<IS_LIST>(env, subject, method, rest)
    }

    fn run(env: &Env, subject: Reference, method: u64, passed: PassedArguments) -> R {
        env.enter(|t| {
            let (subject, method) = (Obj::from_c(t, subject)?, MethodId::from_c(t, method)?);
            let arguments = read_arguments(t, method, passed);
            T::invoke(t, subject, method, arguments).map(Returned::<R>::from)
        })
    }
}

impl<T: Target, R: Register> Variadic for Call<T, R> {
    type Result = R;

    extern "C" fn call(list: &mut VaList) -> R {
        // SAFETY: these are the named parameters, of which the first is the caller's environment.
        unsafe {
            let (env, subject) = (list.next(false), list.next(false));
            if T::NAMES_CLASS {
                list.next(false);
            }
            let method = list.next(false);
            Self::run(
                &*std::ptr::with_exposed_provenance(env as usize),
                Reference(subject),
                method,
                PassedArguments::List(*list),
            )
        }
    }
}

fn read_arguments(t: &mut Thread, method: MethodId, mut passed: PassedArguments) -> Vec<Value> {
    let kinds = t.signature(method).parameters.clone();
    let kinds = &kinds[usize::from(!t.method(method).access().is_static())..];
    let read = |(index, &kind): (usize, &Kind)| {
        let bits = match &mut passed {
            PassedArguments::Array(values) => c_array(*values, kinds.len())[index],
            // SAFETY: the library vouches that the arguments fit the method. C passes a `float` here as a `double`.
            PassedArguments::List(list) => match unsafe { list.next(matches!(kind, Kind::Float | Kind::Double)) } {
                bits if kind == Kind::Float => (f64::from_bits(bits) as f32).to_bits().into(),
                bits => bits,
            },
        };
        convert::value(t, kind, bits)
    };
    kinds.iter().enumerate().map(read).collect()
}
