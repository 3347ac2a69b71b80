//! Intrinsics: short cuts through hot methods, which run with no frame.
//!
//! An intrinsic takes a [`Mutator`], then `this` unless it is static, then its parameters. It cannot throw, collect or block,
//! and other threads may be running.
//! For any case that it does not cover it changes nothing and gives `None`, and the method itself runs.
//!
//! ```ignore
//! fn char_at(vm: &mut Mutator, this: Obj, index: i32) -> Option<u16>
//! ```

use std::rc::Rc;

use super::native::next_argument;
use super::{Mutator, NativeFn, Thread};
use crate::{JavaType, MethodId, Result};

/// Argument registers in, the result's bits out.
pub type UntypedIntrinsic = dyn Fn(&mut Mutator, &[u32]) -> Option<u64> + Sync;

/// Makes an intrinsic when its method is first called.
pub(crate) type IntrinsicMaker = Rc<dyn Fn(&mut Thread) -> Result<Box<UntypedIntrinsic>>>;

pub(crate) struct Intrinsic {
    pub function: Box<UntypedIntrinsic>,
    pub method: MethodId,
}

/// A function or closure that can be an intrinsic. `Parameters` only tells the implementations apart.
pub trait IntrinsicFn<Parameters>: 'static {
    fn untyped(self) -> Box<UntypedIntrinsic>;
}

/// A native that needs no more than an intrinsic may, in any case. It takes a [`Mutator`] and gives its result as it is.
pub trait LeafFn<Parameters>: Copy + 'static {
    fn to_native(self) -> impl NativeFn<Parameters>;
    fn to_intrinsic(self) -> impl IntrinsicFn<Parameters> + Copy;
}

macro_rules! intrinsic_functions {
    ($(($($name:ident)*))*) => {$(
        #[allow(non_snake_case, unused_mut, unused_variables)]
        impl<Function, R: JavaType, $($name: JavaType),*> IntrinsicFn<(R, $($name,)*)> for Function
        where
            Function: Fn(&mut Mutator, $($name),*) -> Option<R> + Sync + 'static,
        {
            fn untyped(self) -> Box<UntypedIntrinsic> {
                Box::new(move |vm, mut slots| {
                    $(let $name = next_argument::<$name>(&mut slots)?;)*
                    self(vm, $($name),*).map(R::into_bits)
                })
            }
        }

        #[allow(non_snake_case)]
        impl<Function, R: JavaType, $($name: JavaType),*> LeafFn<(R, $($name,)*)> for Function
        where
            Function: Fn(&mut Mutator, $($name),*) -> R + Copy + Sync + 'static,
        {
            fn to_native(self) -> impl NativeFn<(R, $($name,)*)> {
                move |t: &mut Thread, $($name: $name),*| Ok(self(t.mutator(), $($name),*))
            }

            fn to_intrinsic(self) -> impl IntrinsicFn<(R, $($name,)*)> + Copy {
                move |t: &mut Mutator, $($name: $name),*| Some(self(t, $($name),*))
            }
        }
    )*};
}

intrinsic_functions! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G)
}
