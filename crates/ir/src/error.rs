//! Why a method cannot be lowered. Short of the limits, none of this happens to code that passes verification.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind} at pc {pc}")]
pub struct LowerError {
    pub pc: u32,
    pub kind: LowerErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LowerErrorKind {
    #[error("the method has no code")]
    NoCode,
    #[error("bad instruction")]
    BadInstruction,
    #[error("bad exception table")]
    BadHandler,
    #[error("reference to a missing or unsuitable constant")]
    BadConstant,
    #[error("register or local variable out of range")]
    BadRegister,
    #[error("control leaves the code")]
    BadTarget,
    #[error("operand stack underflow")]
    StackUnderflow,
    #[error("inconsistent stack height")]
    StackMismatch,
    #[error("ret outside a subroutine")]
    StrayRet,
    #[error("the method is too large")]
    TooLarge,
}

/// A result that has yet to be given its pc.
pub(crate) type Result<T> = std::result::Result<T, LowerErrorKind>;
