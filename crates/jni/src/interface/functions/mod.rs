//! The JNI functions, under the specification's names.

pub mod arrays;
pub mod buffers;
pub mod calls;
pub mod classes;
pub mod exceptions;
pub mod fields;
pub mod references;
pub mod strings;

use clinit_vm::{Thread, Value};

use super::convert::IntoC;

/// A register in which C passes a Java value. One function then serves all the types that share it.
pub trait Register: IntoC<C = Self> + Copy + 'static {
    fn from_bits(bits: u64) -> Self;

    fn bits(self) -> u64;
}

macro_rules! registers {
    ($($rust:ty: |$bits:ident| $from:expr, |$value:ident| $into:expr;)*) => {$(
        impl Register for $rust {
            fn from_bits($bits: u64) -> Self {
                $from
            }

            fn bits(self) -> u64 {
                let $value = self;
                $into
            }
        }
    )*};
}

registers! {
    u64: |bits| bits, |value| value;
    f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits().into();
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

/// A value on its way to C in the register `R`.
pub struct Returned<R>(Value, std::marker::PhantomData<R>);

impl<R> From<Value> for Returned<R> {
    fn from(value: Value) -> Self {
        Returned(value, std::marker::PhantomData)
    }
}

impl<R: Register> IntoC for Returned<R> {
    type C = R;
    const FAILED: R = R::FAILED;

    fn into_c(self, t: &mut Thread) -> R {
        self.0.object().inspect(|&object| _ = t.root(object));
        R::from_bits(self.0.bits())
    }
}
