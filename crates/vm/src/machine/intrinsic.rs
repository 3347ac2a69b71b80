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
use super::{Mutator, Thread};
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
    )*};
}

intrinsic_functions! {
    () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G)
}
