//! The operators and value kinds that instructions are parameterised by.

pub use clinit_classfile::Primitive;

/// What a value is to a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An `int`, anything smaller, or a `float`.
    Narrow,
    /// A `long` or a `double`.
    Wide,
    Reference,
}

impl Kind {
    /// The kind of the type that `descriptor` starts with, or `None` for `void`.
    pub fn of(descriptor: &str) -> Option<Kind> {
        match descriptor.as_bytes().first()? {
            b'V' => None,
            b'J' | b'D' => Some(Kind::Wide),
            b'L' | b'[' => Some(Kind::Reference),
            _ => Some(Kind::Narrow),
        }
    }

    pub fn slots(self) -> u16 {
        if self == Kind::Wide { 2 } else { 1 }
    }
}

/// How an array's elements are loaded and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// A `byte` or a `boolean`.
    Byte,
    Char,
    Short,
    /// An `int` or a `float`.
    Narrow,
    /// A `long` or a `double`.
    Wide,
    Reference,
}

impl Element {
    pub fn kind(self) -> Kind {
        match self {
            Element::Wide => Kind::Wide,
            Element::Reference => Kind::Reference,
            Element::Byte | Element::Char | Element::Short | Element::Narrow => Kind::Narrow,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    NegInt,
    NegLong,
    NegFloat,
    NegDouble,
    IntToByte,
    IntToChar,
    IntToShort,
    IntToLong,
    IntToFloat,
    IntToDouble,
    LongToInt,
    LongToFloat,
    LongToDouble,
    FloatToInt,
    FloatToLong,
    FloatToDouble,
    DoubleToInt,
    DoubleToLong,
    DoubleToFloat,
}

impl UnaryOp {
    pub(crate) fn negation(ty: Primitive) -> UnaryOp {
        match ty {
            Primitive::Long => UnaryOp::NegLong,
            Primitive::Float => UnaryOp::NegFloat,
            Primitive::Double => UnaryOp::NegDouble,
            _ => UnaryOp::NegInt,
        }
    }

    /// `None` if neither bytecode has such a conversion.
    pub(crate) fn conversion(from: Primitive, to: Primitive) -> Option<UnaryOp> {
        use Primitive::*;
        Some(match (from, to) {
            (Int, Byte) => UnaryOp::IntToByte,
            (Int, Char) => UnaryOp::IntToChar,
            (Int, Short) => UnaryOp::IntToShort,
            (Int, Long) => UnaryOp::IntToLong,
            (Int, Float) => UnaryOp::IntToFloat,
            (Int, Double) => UnaryOp::IntToDouble,
            (Long, Int) => UnaryOp::LongToInt,
            (Long, Float) => UnaryOp::LongToFloat,
            (Long, Double) => UnaryOp::LongToDouble,
            (Float, Int) => UnaryOp::FloatToInt,
            (Float, Long) => UnaryOp::FloatToLong,
            (Float, Double) => UnaryOp::FloatToDouble,
            (Double, Int) => UnaryOp::DoubleToInt,
            (Double, Long) => UnaryOp::DoubleToLong,
            (Double, Float) => UnaryOp::DoubleToFloat,
            _ => return None,
        })
    }

    pub fn operand(self) -> Kind {
        use UnaryOp::*;
        match self {
            NegLong | LongToInt | LongToFloat | LongToDouble => Kind::Wide,
            NegDouble | DoubleToInt | DoubleToLong | DoubleToFloat => Kind::Wide,
            _ => Kind::Narrow,
        }
    }

    pub fn result(self) -> Kind {
        use UnaryOp::*;
        match self {
            NegLong | IntToLong | FloatToLong | DoubleToLong => Kind::Wide,
            NegDouble | IntToDouble | LongToDouble | FloatToDouble => Kind::Wide,
            _ => Kind::Narrow,
        }
    }
}

/// A three-way comparison. The suffix says how a NaN compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Long,
    FloatLess,
    FloatGreater,
    DoubleLess,
    DoubleGreater,
}

impl CompareOp {
    pub fn operand(self) -> Kind {
        if matches!(self, CompareOp::FloatLess | CompareOp::FloatGreater) { Kind::Narrow } else { Kind::Wide }
    }
}

/// An operator on two `int`s or two `long`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

impl IntOp {
    /// The same operator on floating-point values, if there is one.
    pub(crate) fn on_floats(self) -> Option<FloatOp> {
        Some(match self {
            IntOp::Add => FloatOp::Add,
            IntOp::Sub => FloatOp::Sub,
            IntOp::Mul => FloatOp::Mul,
            IntOp::Div => FloatOp::Div,
            IntOp::Rem => FloatOp::Rem,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, IntOp::Shl | IntOp::Shr | IntOp::Ushr)
    }

    pub fn divides(self) -> bool {
        matches!(self, IntOp::Div | IntOp::Rem)
    }

    pub fn commutes(self) -> bool {
        matches!(self, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor)
    }
}

/// An operator on two `float`s or two `double`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

/// A signed comparison of two narrow values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    pub fn negated(self) -> Condition {
        match self {
            Condition::Eq => Condition::Ne,
            Condition::Ne => Condition::Eq,
            Condition::Lt => Condition::Ge,
            Condition::Ge => Condition::Lt,
            Condition::Gt => Condition::Le,
            Condition::Le => Condition::Gt,
        }
    }

    /// The condition that says the same of the operands in the other order.
    pub fn swapped(self) -> Condition {
        match self {
            Condition::Eq | Condition::Ne => self,
            Condition::Lt => Condition::Gt,
            Condition::Ge => Condition::Le,
            Condition::Gt => Condition::Lt,
            Condition::Le => Condition::Ge,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Static,
    Virtual,
    Interface,
    /// `invokespecial`, from a class file.
    Special,
    /// `invoke-direct`, from dex.
    Direct,
    /// `invoke-super`, from dex.
    Super,
}

/// Converts a decoder's enum to ours, by the names of the variants.
macro_rules! convert {
    ($from:ty => $to:ident: $($variant:ident),*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                match value {
                    $(<$from>::$variant => $to::$variant,)*
                }
            }
        }
    };
}

convert!(clinit_classfile::BinaryOp => IntOp: Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr);
convert!(clinit_dex::BinaryOp => IntOp: Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr);
convert!(clinit_classfile::Condition => Condition: Eq, Ne, Lt, Ge, Gt, Le);
convert!(clinit_dex::Condition => Condition: Eq, Ne, Lt, Ge, Gt, Le);
convert!(clinit_classfile::InvokeKind => InvokeKind: Static, Virtual, Interface, Special);
convert!(clinit_dex::InvokeKind => InvokeKind: Static, Virtual, Interface, Direct, Super);
