//! Comparisons, as branches and checks make them.

use super::Value;
use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
    /// Less than, without signs.
    Below,
    NotBelow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    pub comparison: Comparison,
    pub ty: Type,
    /// The outcome for a NaN.
    pub if_unordered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    pub test: Test,
    pub a: Value,
    pub b: Value,
}

impl Comparison {
    pub fn negated(self) -> Comparison {
        use Comparison::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Ge => Lt,
            Gt => Le,
            Le => Gt,
            Below => NotBelow,
            NotBelow => Below,
        }
    }

    /// The comparison that says the same of the operands in the other order, if there is one.
    pub fn swapped(self) -> Option<Comparison> {
        use Comparison::*;
        match self {
            Eq | Ne => Some(self),
            Lt => Some(Gt),
            Ge => Some(Le),
            Gt => Some(Lt),
            Le => Some(Ge),
            Below | NotBelow => None,
        }
    }

    /// For two integers of one type, sign-extended.
    pub fn holds(self, a: i64, b: i64) -> bool {
        use Comparison::*;
        match self {
            Eq => a == b,
            Lt => a < b,
            Gt => a > b,
            Below => (a as u64) < b as u64,
            Ne | Ge | Le | NotBelow => !self.negated().holds(a, b),
        }
    }
}

impl From<clinit_ir::Condition> for Comparison {
    fn from(condition: clinit_ir::Condition) -> Comparison {
        match condition {
            clinit_ir::Condition::Eq => Comparison::Eq,
            clinit_ir::Condition::Ne => Comparison::Ne,
            clinit_ir::Condition::Lt => Comparison::Lt,
            clinit_ir::Condition::Ge => Comparison::Ge,
            clinit_ir::Condition::Gt => Comparison::Gt,
            clinit_ir::Condition::Le => Comparison::Le,
        }
    }
}

impl Condition {
    /// Of two integers or two references.
    pub fn new(a: Value, comparison: Comparison, b: Value, ty: Type) -> Condition {
        Condition { test: Test { comparison, ty, if_unordered: false }, a, b }
    }

    pub fn negated(self) -> Condition {
        let Test { comparison, ty, if_unordered } = self.test;
        Condition {
            test: Test { comparison: comparison.negated(), ty, if_unordered: ty.is_floating() && !if_unordered },
            ..self
        }
    }

    pub fn swapped(self) -> Option<Condition> {
        Some(Condition {
            test: Test { comparison: self.test.comparison.swapped()?, ..self.test },
            a: self.b,
            b: self.a,
        })
    }

    /// Whether it holds or fails, as `holds` says.
    pub fn being(self, holds: bool) -> Condition {
        if holds { self } else { self.negated() }
    }
}
