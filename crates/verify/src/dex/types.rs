//! The types that a register can hold, and the ways of merging them that need no loaded class.

use std::ops::RangeInclusive;

use clinit_dex::{AccessKind, NumType};

use super::hierarchy::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// Not written on some path.
    Undefined,
    /// Written on every path, but with values of no common type.
    Conflict,
    /// A 32-bit constant, which in dex may be used as an `int` or a `float`, and if it is zero as null. If it is not
    /// `precise`, it is some number between zero and `value`.
    Constant {
        value: i32,
        precise: bool,
    },
    Boolean,
    Byte,
    Short,
    Char,
    Integer,
    Float,
    ConstantLow {
        value: i32,
        precise: bool,
    },
    ConstantHigh {
        value: i32,
        precise: bool,
    },
    LongLow,
    LongHigh,
    DoubleLow,
    DoubleHigh,
    /// Null. Unlike [`Type::ZERO`], it cannot be used as a number.
    Null,
    /// An instance of the class or of a subclass. If it is `precise`, of the class itself.
    Reference {
        name: Name,
        precise: bool,
    },
    /// The merge of reference types whose classes cannot all be found. If `dimensions` is not 0, it is known to be an
    /// array of references with at least that many dimensions.
    Unresolved {
        dimensions: u8,
    },
    /// The result of the `new-instance` at `pc`, before its constructor has run.
    Uninitialized {
        class: u16,
        pc: u32,
    },
    UninitializedThis,
}

use Type::*;

impl Type {
    pub const ZERO: Type = Constant { value: 0, precise: true };

    /// The type of a constant. Apart from 0 and 1, it is widened to the smallest range that matters, such as 0 to 127.
    pub fn of_constant(value: i32) -> Type {
        let bound = match value {
            0 | 1 => return Constant { value, precise: true },
            -0x80..0 => -0x80,
            -0x8000..0 => -0x8000,
            2..0x80 => 0x7f,
            0x80..0x8000 => 0x7fff,
            0x8000..0x1_0000 => 0xffff,
            _ => i32::MIN,
        };
        Constant { value: bound, precise: false }
    }

    pub const fn of(name: Name) -> Type {
        Reference { name, precise: false }
    }

    pub const fn exactly(name: Name) -> Type {
        Reference { name, precise: true }
    }

    /// The primitive type with this descriptor. `void` is no value, so it is a conflict.
    pub fn of_primitive(descriptor: u8) -> Type {
        match descriptor {
            b'Z' => Boolean,
            b'B' => Byte,
            b'S' => Short,
            b'C' => Char,
            b'I' => Integer,
            b'F' => Float,
            b'J' => LongLow,
            b'D' => DoubleLow,
            _ => Conflict,
        }
    }

    /// Bytes in an array element of this primitive type.
    pub fn size(self) -> u16 {
        match self {
            Boolean | Byte => 1,
            Short | Char => 2,
            LongLow | DoubleLow => 8,
            _ => 4,
        }
    }

    /// The numbers that an integral type may hold.
    #[inline]
    fn range(self) -> Option<RangeInclusive<i32>> {
        Some(match self {
            Constant { value, .. } => value.min(0)..=value.max(0),
            Boolean => 0..=1,
            Byte => -0x80..=0x7f,
            Short => -0x8000..=0x7fff,
            Char => 0..=0xffff,
            Integer => i32::MIN..=i32::MAX,
            _ => return None,
        })
    }

    #[inline]
    pub fn is_integral(self) -> bool {
        matches!(self, Constant { .. } | Boolean | Byte | Short | Char | Integer)
    }

    /// Whether this is a primitive type that takes one register.
    #[inline]
    pub fn is_narrow(self) -> bool {
        self.is_integral() || self == Float
    }

    #[inline]
    pub fn is_low_half(self) -> bool {
        matches!(self, ConstantLow { .. } | LongLow | DoubleLow)
    }

    pub fn is_high_half(self) -> bool {
        matches!(self, ConstantHigh { .. } | LongHigh | DoubleHigh)
    }

    /// For the first register of a `long` or a `double`, the type of the second.
    pub fn high_half(self) -> Type {
        match self {
            LongLow => LongHigh,
            DoubleLow => DoubleHigh,
            _ => ConstantHigh { value: 0, precise: false },
        }
    }

    pub fn pairs_with(self, high: Type) -> bool {
        matches!(
            (self, high),
            (LongLow, LongHigh) | (DoubleLow, DoubleHigh) | (ConstantLow { .. }, ConstantHigh { .. })
        )
    }

    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self, Null | Type::ZERO)
    }

    #[inline]
    pub fn is_uninitialized(self) -> bool {
        matches!(self, Uninitialized { .. } | UninitializedThis)
    }

    /// Null or an object, initialised or not.
    #[inline]
    pub fn is_reference(self) -> bool {
        matches!(self, Reference { .. } | Unresolved { .. }) || self.is_null() || self.is_uninitialized()
    }

    /// Whether a value of this type will do for the primitive type `wanted`.
    #[inline]
    pub fn fits(self, wanted: Type) -> bool {
        match wanted {
            Integer => self.is_integral(),
            Float => matches!(self, Float | Constant { .. }),
            LongLow | DoubleLow => self == wanted || matches!(self, ConstantLow { .. }),
            _ => self
                .range()
                .zip(wanted.range())
                .is_some_and(|(own, all)| all.contains(own.start()) && all.contains(own.end())),
        }
    }

    /// Whether an instruction with the suffix `kind` moves values of this declared type.
    pub fn is_moved_by(self, kind: AccessKind) -> bool {
        match kind {
            AccessKind::Narrow => matches!(self, Integer | Float),
            AccessKind::Wide => self.is_low_half(),
            AccessKind::Object => self.is_reference(),
            _ => self == kind.into(),
        }
    }

    /// Merges two different types. Gives `None` if both are references, since merging those needs the class hierarchy.
    pub fn merge(self, other: Type) -> Option<Type> {
        let constant = |value| Constant { value, precise: false };
        Some(match (self, other) {
            (Undefined, _) | (_, Undefined) => Undefined,
            (Conflict, _) | (_, Conflict) => Conflict,
            (Reference { .. } | Unresolved { .. }, Reference { .. } | Unresolved { .. }) => return None,
            (Null | Type::ZERO, object @ (Reference { .. } | Unresolved { .. } | Null))
            | (object @ (Reference { .. } | Unresolved { .. } | Null), Null | Type::ZERO) => object,
            (Constant { value: a, .. }, Constant { value: b, .. }) if a.min(b) >= 0 => constant(a.max(b)),
            // One constant is negative, so the result is a signed range. The smallest that holds a positive `n` starts
            // at or below `!n`, as -128 does for 127.
            (Constant { value: a, .. }, Constant { value: b, .. }) => Type::of_constant(a.min(b).min(!a.max(b))),
            (ConstantLow { value: a, .. }, ConstantLow { value: b, .. }) => {
                ConstantLow { value: a | b, precise: false }
            }
            (ConstantHigh { value: a, .. }, ConstantHigh { value: b, .. }) => {
                ConstantHigh { value: a | b, precise: false }
            }
            (Constant { .. }, Float) | (Float, Constant { .. }) => Float,
            (ConstantLow { .. }, half @ (LongLow | DoubleLow))
            | (half @ (LongLow | DoubleLow), ConstantLow { .. })
            | (ConstantHigh { .. }, half @ (LongHigh | DoubleHigh))
            | (half @ (LongHigh | DoubleHigh), ConstantHigh { .. }) => half,
            _ if self.is_integral() && other.is_integral() => {
                let holds_both = |&ty: &Type| self.fits(ty) && other.fits(ty);
                [Boolean, Byte, Short, Char].into_iter().find(holds_both).unwrap_or(Integer)
            }
            _ => Conflict,
        })
    }
}

impl From<NumType> for Type {
    fn from(ty: NumType) -> Type {
        match ty {
            NumType::Int => Integer,
            NumType::Long => LongLow,
            NumType::Float => Float,
            NumType::Double => DoubleLow,
        }
    }
}

impl From<AccessKind> for Type {
    fn from(kind: AccessKind) -> Type {
        match kind {
            AccessKind::Narrow => Integer,
            AccessKind::Wide => LongLow,
            AccessKind::Object => Type::of(Name::OBJECT),
            AccessKind::Boolean => Boolean,
            AccessKind::Byte => Byte,
            AccessKind::Char => Char,
            AccessKind::Short => Short,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_holds_both_sides_in_the_narrowest_type() {
        let constant = Type::of_constant;
        let cases = [
            (constant(0), constant(1), Constant { value: 1, precise: false }),
            (constant(-1), constant(100), constant(-128)),
            (constant(-1), constant(200), constant(-32768)),
            (constant(-1), constant(40_000), constant(i32::MIN)),
            (constant(-1), constant(-200), constant(-32768)),
            (constant(200), Byte, Short),
            (constant(200), Char, Char),
            (Byte, Char, Integer),
            (constant(7), Float, Float),
            (Integer, Float, Conflict),
            (LongLow, DoubleLow, Conflict),
            (Type::ZERO, Null, Null),
            (constant(1), Null, Conflict),
            (Type::ZERO, UninitializedThis, Conflict),
            (Conflict, Undefined, Undefined),
        ];
        for (a, b, expected) in cases {
            assert_eq!([a.merge(b), b.merge(a)], [Some(expected); 2], "{a:?} with {b:?}");
        }
    }
}
