//! The types of values in compiled code, and how a call passes them.

use clinit_heap::Kind;
use serde::{Deserialize, Serialize};

/// A reference is held as the object's offset in the heap, in bytes. Null is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Int,
    Long,
    Reference,
    Float,
    Double,
}

impl Type {
    /// The type in which a value of this kind is loaded and passed. That of a floating-point number is its bits'.
    pub fn holding(kind: Kind) -> Type {
        match kind {
            Kind::Long | Kind::Double => Type::Long,
            Kind::Reference => Type::Reference,
            _ => Type::Int,
        }
    }

    /// Whether it takes two of the interpreter's registers.
    #[inline]
    pub fn is_wide(self) -> bool {
        matches!(self, Type::Long | Type::Double)
    }

    pub(crate) fn is_floating(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }
}

impl From<clinit_ir::Kind> for Type {
    fn from(kind: clinit_ir::Kind) -> Type {
        match kind {
            clinit_ir::Kind::Narrow => Type::Int,
            clinit_ir::Kind::Wide => Type::Long,
            clinit_ir::Kind::Reference => Type::Reference,
        }
    }
}

/// What a method takes and returns.
///
/// A call passes the callee's address, and then the arguments as integers. The first few go in registers, and the rest in
/// [`ThreadFields::arguments`](super::ThreadFields::arguments).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    /// Two bits for each parameter, the first lowest.
    types: u64,
    count: u8,
    pub has_receiver: bool,
    pub result: Option<Type>,
}

impl Shape {
    pub const IN_REGISTERS: usize = 5;
    pub const MAX_PARAMETERS: usize = 32;

    /// `None` for a method with too many parameters, which only the interpreter calls.
    pub fn new(parameters: &[Kind], has_receiver: bool, result: Kind) -> Option<Shape> {
        let types = parameters.iter().rev().fold(0, |types, &kind| types << 2 | Type::holding(kind) as u64);
        let result = (result != Kind::Void).then(|| Type::holding(result));
        (parameters.len() <= Shape::MAX_PARAMETERS).then_some(Shape {
            types,
            count: parameters.len() as u8,
            has_receiver,
            result,
        })
    }

    /// The receiver comes first.
    #[inline]
    pub fn parameters(self) -> impl ExactSizeIterator<Item = Type> {
        (0..self.count).map(move |index| match self.types >> (2 * index) & 3 {
            0 => Type::Int,
            1 => Type::Long,
            _ => Type::Reference,
        })
    }
}
