//! The ways in which an instruction can use a class, a field or a method. Each way has checks of its own.

/// What an instruction wants a class for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassUse {
    /// To make an instance, so the class may not be abstract.
    New,
    /// A class constant, `instanceof` or a catch type. Dalvik exempts these from its check of pre-verified classes.
    Constant,
    /// A cast, a new array or the owner of a member.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldAccess {
    Get,
    Put,
    GetStatic,
    PutStatic,
}

impl FieldAccess {
    pub fn is_static(self) -> bool {
        matches!(self, FieldAccess::GetStatic | FieldAccess::PutStatic)
    }

    pub fn is_put(self) -> bool {
        matches!(self, FieldAccess::Put | FieldAccess::PutStatic)
    }
}

/// The kinds of invoke instruction. Dex's `invoke-polymorphic` is `Virtual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invoke {
    Static,
    Virtual,
    Interface,
    /// The JVM's `invokespecial`, which dex splits into the next two.
    Special,
    /// A call of a constructor or a private method.
    Direct,
    /// `super.m()`, or `I.super.m()`.
    Super,
}
