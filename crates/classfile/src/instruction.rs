//! The JVM's instructions (JVMS chapter 6), with each family of opcodes folded into one variant.

use crate::{CpIndex, Table};

/// The type of a value on the operand stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// Whether a value takes two slots.
    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Kind::Long | Kind::Double)
    }
}

/// The element type of an array instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayKind {
    Int,
    Long,
    Float,
    Double,
    Reference,
    /// `baload` and `bastore` serve `boolean[]` too.
    Byte,
    Char,
    Short,
}

impl ArrayKind {
    #[inline]
    pub fn stack_kind(self) -> Kind {
        match self {
            ArrayKind::Long => Kind::Long,
            ArrayKind::Float => Kind::Float,
            ArrayKind::Double => Kind::Double,
            ArrayKind::Reference => Kind::Reference,
            _ => Kind::Int,
        }
    }
}

/// A primitive type other than `void`, in the order of `newarray`'s operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Boolean,
    Char,
    Float,
    Double,
    Byte,
    Short,
    Int,
    Long,
}

impl Primitive {
    pub const ALL: [Primitive; 8] =
        [Self::Boolean, Self::Char, Self::Float, Self::Double, Self::Byte, Self::Short, Self::Int, Self::Long];

    #[inline]
    pub fn from_descriptor(letter: u8) -> Option<Primitive> {
        Some(match letter {
            b'Z' => Self::Boolean,
            b'C' => Self::Char,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'B' => Self::Byte,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            _ => return None,
        })
    }

    pub fn descriptor(self) -> &'static str {
        &self.array_descriptor()[1..]
    }

    pub fn array_descriptor(self) -> &'static str {
        ["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"][self as usize]
    }

    /// The keyword in Java source.
    pub fn name(self) -> &'static str {
        ["boolean", "char", "float", "double", "byte", "short", "int", "long"][self as usize]
    }

    /// Bytes in a field or an array element.
    pub fn size(self) -> usize {
        [1, 2, 4, 8, 1, 2, 4, 8][self as usize]
    }

    #[inline]
    pub fn stack_kind(self) -> Kind {
        match self {
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            _ => Kind::Int,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    /// A shift's right operand is always an `int`.
    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

/// What a floating-point comparison gives when an operand is NaN: -1 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanBias {
    Less,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

/// One instruction. Branch targets are offsets from the start of the code, and may lie outside it until verified.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    ConstNull,
    /// `iconst_<i>`, `bipush` and `sipush`.
    ConstInt(i32),
    ConstLong(i64),
    ConstFloat(f32),
    ConstDouble(f64),
    /// `ldc` and `ldc_w`.
    Ldc(CpIndex),
    Ldc2(CpIndex),
    Load(Kind, u16),
    Store(Kind, u16),
    ArrayLoad(ArrayKind),
    ArrayStore(ArrayKind),
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
    Binary(BinaryOp, Kind),
    Negate(Kind),
    Increment {
        local: u16,
        delta: i16,
    },
    /// `i2l` to `i2s`.
    Convert {
        from: Kind,
        to: Primitive,
    },
    CompareLong,
    CompareFloat(NanBias),
    CompareDouble(NanBias),
    /// Compares an `int` with zero.
    If(Condition, u32),
    IfCompareInt(Condition, u32),
    /// Only `Eq` and `Ne`.
    IfCompareReference(Condition, u32),
    /// `Eq` is `ifnull` and `Ne` is `ifnonnull`.
    IfNull(Condition, u32),
    Goto(u32),
    Jsr(u32),
    Ret(u16),
    Switch(Switch<'a>),
    /// `None` returns `void`.
    Return(Option<Kind>),
    GetStatic(CpIndex),
    PutStatic(CpIndex),
    GetField(CpIndex),
    PutField(CpIndex),
    Invoke(InvokeKind, CpIndex),
    InvokeDynamic(CpIndex),
    New(CpIndex),
    NewPrimitiveArray(Primitive),
    /// `anewarray`; the operand names the component type.
    NewReferenceArray(CpIndex),
    /// `multianewarray`; `class` names the array type.
    NewMultiArray {
        class: CpIndex,
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    CheckCast(CpIndex),
    InstanceOf(CpIndex),
    MonitorEnter,
    MonitorExit,
}

/// A `tableswitch` or a `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switch<'a> {
    pub(crate) pc: u32,
    pub default: u32,
    /// The first key of a `tableswitch`.
    pub low: Option<i32>,
    /// Relative targets, each after its key in a `lookupswitch`.
    pub(crate) words: Table<'a, i32>,
}

impl<'a> Switch<'a> {
    /// Each key with its target, in stored order.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, u32)> + DoubleEndedIterator + Clone + use<'a> {
        let word = move |index| self.words.get(index).unwrap_or_default();
        let count = if self.low.is_some() { self.words.len() } else { self.words.len() / 2 };
        (0..count).map(move |case| {
            let (key, jump) = match self.low {
                Some(low) => (low + case as i32, word(case)),
                None => (word(2 * case), word(2 * case + 1)),
            };
            (key, self.pc.wrapping_add_signed(jump))
        })
    }
}
