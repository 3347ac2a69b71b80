//! Natives as plain typed functions, in tables by class.
//!
//! A native takes the thread, then `this` unless it is static, then its parameters:
//!
//! ```ignore
//! fn read_bytes(t: &mut Thread, this: Obj, buffer: Obj, offset: i32, length: i32) -> Result<i32>
//! ```

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::intrinsic::IntrinsicMaker;
use super::{Class, IntrinsicFn, LeafFn, Thread};
use crate::{JavaType, Kind, LoaderId, MethodId, Result, Signature};

/// A native in the form that the interpreter calls: argument registers in, the result's bits out.
#[derive(Clone)]
pub struct Native(pub(crate) Rc<UntypedNative>);

pub(crate) type UntypedNative = dyn Fn(&mut Thread, &[u32]) -> Result<u64>;

impl Native {
    /// For a native whose signature is known only at run time. [`Signature::decode`] reads its arguments.
    pub fn untyped(function: impl Fn(&mut Thread, &[u32]) -> Result<u64> + 'static) -> Native {
        Native(Rc::new(function))
    }
}

/// A function or closure that can be a native. `Parameters` only tells the implementations apart.
pub trait NativeFn<Parameters>: 'static {
    const PARAMETERS: &'static [Kind];
    const RESULT: Kind;

    fn into_native(self) -> Native;
}

/// What a native can take: any [`JavaType`], or a type that only an argument from Java code may become.
#[allow(unsafe_code)]
pub trait Parameter: Sized + 'static {
    const PASSED_AS: Kind;

    /// `None` for a null that the type cannot hold.
    ///
    /// # Safety
    /// Java code must have passed `bits` to the running native, for a parameter that is declared with this type.
    unsafe fn from_argument(bits: u64) -> Option<Self>;
}

#[allow(unsafe_code)]
impl<T: JavaType> Parameter for T {
    const PASSED_AS: Kind = T::KIND;

    #[inline(always)]
    unsafe fn from_argument(bits: u64) -> Option<T> {
        T::from_bits(bits)
    }
}

#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn next_argument<T: Parameter>(slots: &mut &[u32]) -> Option<T> {
    let (own, rest) = slots.split_at(T::PASSED_AS.slots());
    *slots = rest;
    let bits = own.iter().rev().fold(0, |bits, &slot| bits << 32 | u64::from(slot));
    // SAFETY: the slots are the argument registers of a call, and a native is bound only where its kinds fit.
    unsafe { T::from_argument(bits) }
}

/// A function that takes some state of its own before the thread. See [`ClassNatives::add_with`].
pub struct WithState<S, F>(Rc<S>, F);

macro_rules! native_functions {
    ($(($($name:ident)*))*) => {$(
        #[allow(non_snake_case, unused_mut, unused_variables)]
        impl<Function, R: JavaType, $($name: Parameter),*> NativeFn<(R, $($name,)*)> for Function
        where
            Function: Fn(&mut Thread, $($name),*) -> Result<R> + 'static,
        {
            const PARAMETERS: &'static [Kind] = &[$($name::PASSED_AS),*];
            const RESULT: Kind = R::KIND;

            fn into_native(self) -> Native {
                Native::untyped(move |t, mut slots| {
                    $(let Some($name) = next_argument::<$name>(&mut slots) else { return Err(t.null_pointer()) };)*
                    self(t, $($name),*).map(R::into_bits)
                })
            }
        }

        #[allow(non_snake_case)]
        impl<State: 'static, Function, R: JavaType, $($name: Parameter),*> NativeFn<(R, $($name,)*)>
            for WithState<State, Function>
        where
            Function: Fn(&State, &mut Thread, $($name),*) -> Result<R> + 'static,
        {
            const PARAMETERS: &'static [Kind] = &[$($name::PASSED_AS),*];
            const RESULT: Kind = R::KIND;

            fn into_native(self) -> Native {
                let WithState(state, function) = self;
                (move |t: &mut Thread, $($name: $name),*| function(&state, t, $($name),*)).into_native()
            }
        }
    )*};
}

native_functions! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H)
    (A B C D E F G H I) (A B C D E F G H I J) (A B C D E F G H I J K) (A B C D E F G H I J K L)
}

struct Entry {
    name: &'static str,
    shape: Shape,
    native: Native,
    replaces_bytecode: bool,
    intrinsic: Option<IntrinsicMaker>,
    walker: Option<IntrinsicMaker>,
}

enum Shape {
    Kinds { parameters: &'static [Kind], result: Kind },
    Descriptor(&'static str),
    Any,
}

impl Shape {
    fn of<P, F: NativeFn<P>>() -> Shape {
        Shape::Kinds { parameters: F::PARAMETERS, result: F::RESULT }
    }

    fn fits(&self, descriptor: &str, signature: &Signature) -> bool {
        match *self {
            Shape::Kinds { parameters, result } => *signature.parameters == *parameters && signature.result == result,
            Shape::Descriptor(wanted) => wanted == descriptor,
            Shape::Any => true,
        }
    }
}

/// The natives of one class. A method binds to the last entry with its name and the kinds of its parameters and
/// result, so overloads, and the forms that different JDKs have, can stand side by side.
#[derive(Default)]
pub struct ClassNatives {
    entries: Vec<Entry>,
    intrinsics: Vec<(&'static str, &'static str, IntrinsicMaker)>,
}

impl ClassNatives {
    pub fn add<P, F: NativeFn<P>>(&mut self, name: &'static str, function: F) -> &mut Self {
        self.push(name, Shape::of::<P, F>(), function.into_native(), false)
    }

    /// Adds a native that needs no VM lock. See [`LeafFn`].
    pub fn leaf<P, F: LeafFn<P>>(&mut self, name: &'static str, function: F) -> &mut Self {
        self.add(name, function.to_native()).with_short_cut(function.to_intrinsic())
    }

    /// Gives the native that has just been added an intrinsic, which a later native of that name does not inherit.
    pub fn with_short_cut<P>(&mut self, function: impl IntrinsicFn<P> + Copy) -> &mut Self {
        let native = self.entries.last_mut().expect("a native has just been added");
        native.intrinsic = Some(Rc::new(move |_| Ok(function.untyped())));
        self
    }

    /// Gives the native that has just been added a *walker*: an intrinsic that runs in the native's own frame, and so has
    /// [`Mutator::frames`](super::Mutator::frames). It only spares a thread the VM lock. It is not used if `make` fails.
    pub fn with_walker<P, F: IntrinsicFn<P>>(
        &mut self,
        make: impl Fn(&mut Thread) -> Result<F> + 'static,
    ) -> &mut Self {
        let native = self.entries.last_mut().expect("a native has just been added");
        native.walker = Some(Rc::new(move |t| make(t).map(F::untyped)));
        self
    }

    /// Adds a native that keeps state from one call to the next, or shares it with others. It takes `&S` first.
    pub fn add_with<S, P, F>(&mut self, name: &'static str, state: &Rc<S>, function: F) -> &mut Self
    where
        WithState<S, F>: NativeFn<P>,
    {
        self.add(name, WithState(state.clone(), function))
    }

    /// Adds one native under several names, as when a JDK has renamed it.
    pub fn add_as<P>(&mut self, names: &[&'static str], function: impl NativeFn<P> + Copy) -> &mut Self {
        names.iter().fold(self, |class, name| class.add(name, function))
    }

    /// Adds a static native that has no parameters and always gives `value`, such as the size of a C type.
    pub fn constant<T: JavaType>(&mut self, name: &'static str, value: T) -> &mut Self {
        self.add(name, move |_: &mut Thread| Ok(value))
    }

    /// Binds every overload of `name`.
    pub fn add_untyped(&mut self, name: &'static str, native: Native) -> &mut Self {
        self.push(name, Shape::Any, native, false)
    }

    /// For natives that only prepare HotSpot's own state, such as `registerNatives` and `initIDs`.
    pub fn nothing_to_do(&mut self, name: &'static str) -> &mut Self {
        self.add_untyped(name, Native::untyped(|_, _| Ok(0)))
    }

    /// Runs `function` in place of a method, even if that has bytecode.
    pub fn replace<P, F: NativeFn<P>>(
        &mut self,
        name: &'static str,
        descriptor: &'static str,
        function: F,
    ) -> &mut Self {
        self.push(name, Shape::Descriptor(descriptor), function.into_native(), true)
    }

    /// Gives a method, native or not, a short cut for its common cases. See [`IntrinsicFn`].
    pub fn intrinsic<P>(
        &mut self,
        name: &'static str,
        descriptor: &'static str,
        function: impl IntrinsicFn<P> + Copy,
    ) -> &mut Self {
        self.intrinsic_from(name, descriptor, move |_| Ok(function))
    }

    /// For an intrinsic that must first look up fields. It is not used if `make` fails.
    pub fn intrinsic_from<P, F: IntrinsicFn<P>>(
        &mut self,
        name: &'static str,
        descriptor: &'static str,
        make: impl Fn(&mut Thread) -> Result<F> + 'static,
    ) -> &mut Self {
        self.intrinsics.push((name, descriptor, Rc::new(move |t| make(t).map(F::untyped))));
        self
    }

    fn push(&mut self, name: &'static str, shape: Shape, native: Native, replaces_bytecode: bool) -> &mut Self {
        self.entries.push(Entry { name, shape, native, replaces_bytecode, intrinsic: None, walker: None });
        self
    }
}

type Filler = dyn Fn(&mut ClassNatives);

#[derive(Default)]
struct LazyClassNatives {
    fillers: SmallVec<[Box<Filler>; 2]>,
    filled: OnceCell<ClassNatives>,
}

/// The natives of boot classes. A class's table is filled when it is first needed.
#[derive(Default)]
pub struct Natives {
    classes: FxHashMap<&'static str, LazyClassNatives>,
}

impl Natives {
    /// Adds to the natives of a class. Later additions win.
    pub fn class(&mut self, name: &'static str, fill: impl Fn(&mut ClassNatives) + 'static) -> &mut Self {
        self.classes.entry(name).or_default().fillers.push(Box::new(fill));
        self
    }

    fn of(&self, class: &Class) -> Option<&ClassNatives> {
        let lazy = (class.loader() == LoaderId::BOOT).then(|| self.classes.get(class.name()))??;
        Some(lazy.filled.get_or_init(|| {
            let mut table = ClassNatives::default();
            lazy.fillers.iter().for_each(|fill| fill(&mut table));
            table
        }))
    }

    pub(crate) fn find_intrinsic(&self, t: &Thread, method: MethodId) -> Option<IntrinsicMaker> {
        let (table, declared) = (self.of(t.class(method.class))?, t.method(method));
        let wanted = (declared.name(), declared.descriptor());
        match table.intrinsics.iter().find(|&&(name, descriptor, _)| (name, descriptor) == wanted) {
            Some((.., make)) => Some(make.clone()),
            None if declared.access().is_native() => self.entry(t, method)?.intrinsic.clone(),
            None => None,
        }
    }

    pub(crate) fn find_walker(&self, t: &Thread, method: MethodId) -> Option<IntrinsicMaker> {
        self.entry(t, method)?.walker.clone()
    }

    /// The native that runs for `method`, if the tables have one.
    pub fn find(&self, t: &Thread, method: MethodId) -> Option<Native> {
        self.entry(t, method).map(|entry| entry.native.clone())
    }

    fn entry(&self, t: &Thread, method: MethodId) -> Option<&Entry> {
        let table = self.of(t.class(method.class))?;
        let (declared, signature) = (t.method(method), t.signature(method));
        let (name, descriptor, is_native) = (declared.name(), declared.descriptor(), declared.access().is_native());
        let fits = |entry: &&Entry| {
            (is_native || entry.replaces_bytecode) && entry.name == name && entry.shape.fits(descriptor, signature)
        };
        table.entries.iter().rev().find(fits)
    }
}
