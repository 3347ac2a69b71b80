//! Java values as Rust sees them.

use std::num::NonZeroU32;

use clinit_model::Primitive;
use serde::{Deserialize, Serialize};

/// A reference to an object: its offset in the heap, in granules. Null is `None`.
///
/// Objects never move. Every `Obj` that a thread of the VM hands out stays alive until the
/// enclosing native returns or scope ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Obj(NonZeroU32);

impl Obj {
    pub const HASH_FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;
    pub const HASH_SHIFT: u32 = 33;

    /// `None` for null.
    ///
    /// Bits that are no object's give wrong values, a panic or a fault, but reach nothing outside the heap:
    /// [`Heap`](crate::Heap) checks its bounds, and the interpreter, which does not, runs into the guard after it.
    #[inline]
    pub fn from_bits(bits: u32) -> Option<Obj> {
        NonZeroU32::new(bits).map(Obj)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.0.get()
    }

    /// The bytes from the heap's start to the object.
    #[inline]
    pub fn offset(self) -> usize {
        self.bits() as usize * crate::GRANULE as usize
    }

    /// `System.identityHashCode`. It needs no room in the header, since the address is stable.
    #[inline]
    pub fn identity_hash(self) -> i32 {
        (u64::from(self.bits()).wrapping_mul(Obj::HASH_FACTOR) >> Obj::HASH_SHIFT) as i32
    }
}

/// The type of a field, element, parameter or result, with all references as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Void,
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
    Reference,
}

impl Kind {
    pub const PRIMITIVES: [Kind; 9] = {
        use Kind::*;
        [Void, Boolean, Byte, Char, Short, Int, Float, Long, Double]
    };

    /// The kind of the type that `descriptor` starts with.
    pub fn of(descriptor: &str) -> Kind {
        Kind::of_letter(descriptor.bytes().next().unwrap_or_default())
    }

    /// The kind of a descriptor that starts with `letter`.
    pub fn of_letter(letter: u8) -> Kind {
        match letter {
            b'V' => Kind::Void,
            b'Z' => Kind::Boolean,
            b'B' => Kind::Byte,
            b'C' => Kind::Char,
            b'S' => Kind::Short,
            b'I' => Kind::Int,
            b'F' => Kind::Float,
            b'J' => Kind::Long,
            b'D' => Kind::Double,
            _ => Kind::Reference,
        }
    }

    /// The descriptor's first letter.
    pub fn letter(self) -> char {
        char::from(b"VZBCSIFJDL"[self as usize])
    }

    /// Bytes taken in an object or array.
    #[inline]
    pub const fn size(self) -> u32 {
        match self {
            Kind::Void => 0,
            Kind::Boolean | Kind::Byte => 1,
            Kind::Char | Kind::Short => 2,
            Kind::Int | Kind::Float | Kind::Reference => 4,
            Kind::Long | Kind::Double => 8,
        }
    }

    /// Registers taken in a frame.
    #[inline]
    pub const fn slots(self) -> usize {
        self.size().div_ceil(4) as usize
    }
}

impl From<Primitive> for Kind {
    fn from(primitive: Primitive) -> Kind {
        match primitive {
            Primitive::Boolean => Kind::Boolean,
            Primitive::Byte => Kind::Byte,
            Primitive::Char => Kind::Char,
            Primitive::Short => Kind::Short,
            Primitive::Int => Kind::Int,
            Primitive::Float => Kind::Float,
            Primitive::Long => Kind::Long,
            Primitive::Double => Kind::Double,
        }
    }
}

/// A value whose type is known only at run time. Types narrower than `int` are widened to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Reference(Option<Obj>),
}

impl Value {
    pub const NULL: Value = Value::Reference(None);

    pub fn from_bits(kind: Kind, bits: u64) -> Value {
        match kind {
            Kind::Void => Value::Void,
            Kind::Boolean => Value::Int((bits as u8).into()),
            Kind::Byte => Value::Int((bits as i8).into()),
            Kind::Char => Value::Int((bits as u16).into()),
            Kind::Short => Value::Int((bits as i16).into()),
            Kind::Int => Value::Int(bits as i32),
            Kind::Float => Value::Float(f32::from_bits(bits as u32)),
            Kind::Long => Value::Long(bits as i64),
            Kind::Double => Value::Double(f64::from_bits(bits)),
            Kind::Reference => Value::Reference(Obj::from_bits(bits as u32)),
        }
    }

    pub fn bits(self) -> u64 {
        match self {
            Value::Void => 0,
            Value::Int(value) => value.into_bits(),
            Value::Long(value) => value.into_bits(),
            Value::Float(value) => value.into_bits(),
            Value::Double(value) => value.into_bits(),
            Value::Reference(value) => value.into_bits(),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Value::Void => Kind::Void,
            Value::Int(_) => Kind::Int,
            Value::Long(_) => Kind::Long,
            Value::Float(_) => Kind::Float,
            Value::Double(_) => Kind::Double,
            Value::Reference(_) => Kind::Reference,
        }
    }

    /// The object, unless this is null or a primitive.
    pub fn object(self) -> Option<Obj> {
        match self {
            Value::Reference(object) => object,
            _ => None,
        }
    }
}

/// A Rust type that stands for a Java type: `()`, `bool`, `i8`, `u16`, `i16`, `i32`, `i64`, `f32`, `f64`,
/// `Option<Obj>`, or `Obj` where null is a `NullPointerException`.
pub trait JavaType: Copy + 'static {
    const KIND: Kind;

    /// `None` for a null that the type cannot hold.
    fn from_bits(bits: u64) -> Option<Self>;

    fn into_bits(self) -> u64;
}

macro_rules! java_types {
    ($($rust:ty: $kind:ident, |$bits:pat_param| $from:expr, |$value:pat_param| $into:expr;)*) => {$(
        impl JavaType for $rust {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn from_bits($bits: u64) -> Option<Self> {
                $from
            }

            #[inline]
            fn into_bits(self) -> u64 {
                let $value = self;
                $into
            }
        }

        impl From<$rust> for Value {
            #[inline]
            fn from(value: $rust) -> Value {
                Value::from_bits(Kind::$kind, value.into_bits())
            }
        }
    )*};
}

java_types! {
    (): Void, |_| Some(()), |()| 0;
    bool: Boolean, |bits| Some(bits as u8 != 0), |value| value.into();
    i8: Byte, |bits| Some(bits as i8), |value| value as u64;
    u16: Char, |bits| Some(bits as u16), |value| value.into();
    i16: Short, |bits| Some(bits as i16), |value| value as u64;
    i32: Int, |bits| Some(bits as i32), |value| value as u64;
    i64: Long, |bits| Some(bits as i64), |value| value as u64;
    f32: Float, |bits| Some(f32::from_bits(bits as u32)), |value| value.to_bits().into();
    f64: Double, |bits| Some(f64::from_bits(bits)), |value| value.to_bits();
    Obj: Reference, |bits| Obj::from_bits(bits as u32), |value| value.bits().into();
    Option<Obj>: Reference, |bits| Some(Obj::from_bits(bits as u32)), |value| value.map_or(0, Obj::bits).into();
}
