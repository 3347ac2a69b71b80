//! What a node does.

use clinit_heap::Kind;
use clinit_ir::{CompareOp, FloatOp, IntOp, UnaryOp};

use super::{StateId, Test};
use crate::{Cause, Computation, Link, Order, Shape};

/// Each comment starts with the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(i64),
    Link(Link),
    Parameter(u8),
    /// A register of the interpreter's frame that the code takes over.
    Register(u16),
    Phi,

    // These depend on nothing but their inputs.
    /// `a, b`. A divisor is not zero.
    Integer(IntOp),
    Floating(FloatOp),
    Unary(UnaryOp),
    Compare(CompareOp),
    Compute(Computation),
    /// `a, b`: 1 if the test holds, and otherwise 0.
    Test(Test),
    /// `object`: its class's id, or zero for null.
    ClassOf,
    /// `array`: zero for null.
    Length,
    /// `class`: a column of its [row](crate::class_row).
    Column(u8),
    /// `class, target`: the answer from the [cache](crate::subtype_cache).
    Search,
    IdentityHash,
    CurrentThread,
    /// `object, offset, whether there is an object`: an address as `Unsafe` takes it. It is only for the very next node.
    Address,

    /// `base`, and for an element `index`.
    Load(Access),
    /// `value, base`, and for an element `index`. A reference that is stored in an old object must dirty its card.
    Store {
        access: Access,
        dirties: bool,
    },
    /// `expected, value, address`: gives what was there.
    Exchange(Kind),
    Fence(Order),
    /// `class`
    New {
        size: u32,
        state: StateId,
    },
    /// `class, length`. The length is not negative.
    NewArray {
        element_size: u8,
        state: StateId,
    },
    /// `object`, which is not null.
    Monitor {
        enters: bool,
        state: StateId,
    },

    /// `a, b`, and perhaps an object for which null passes too. Leaves for the interpreter unless the test holds.
    Check {
        test: Test,
        state: StateId,
        cause: Cause,
    },
    /// Leaves for the interpreter if the stack is full, or other threads are waiting.
    CheckEntry(StateId),
    /// `class's word`: whether this thread may use a class that is being initialised.
    IsOpen,
    /// `counter's address`: counts it down, and gives it.
    CountDown,
    /// A safepoint, if another thread has asked for one. The inputs are objects to keep alive beside the state's.
    Poll(StateId),

    /// `selector, class`: the callee.
    Lookup,
    /// `callee, arguments…`
    Call(Shape, StateId),
    /// `method, operands…`: has the VM run the instruction at the state's position.
    Service(StateId),
    /// `method, operands…`: whether the method's intrinsic could do the call.
    Intrinsic,
    /// `intrinsic`: what that gave.
    IntrinsicResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub kind: Kind,
    pub offset: u32,
    pub alias: Alias,
    pub order: Order,
}

/// Two accesses can be to one place only if they have the same alias and offset, or one is raw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Alias {
    /// With a hash of its name.
    Field(u16),
    /// Of an array of primitives with this size, or with `None` of references.
    Element(Option<u8>),
    /// Nothing writes to it once it can be read: what a string holds.
    Immutable,
    /// The base is an [`Op::Address`].
    Raw,
}

impl Access {
    pub fn may_change(self, read: Access) -> bool {
        self.alias == Alias::Raw || (self.alias, self.offset) == (read.alias, read.offset)
    }
}

impl Op {
    /// Whether it is made anew wherever it is used.
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Constant(_) | Op::Link(_))
    }

    /// Whether it can be left out, or run where it otherwise would not be.
    pub fn is_pure(self) -> bool {
        use Op::*;
        match self {
            Integer(op) => !op.divides(),
            Floating(_) | Unary(_) | Compare(_) | Compute(_) | Test(_) => true,
            ClassOf | Length | Column(_) | Search | IdentityHash | CurrentThread => true,
            _ => false,
        }
    }

    /// Whether it must run even if nothing uses its value.
    pub fn has_effect(self) -> bool {
        use Op::*;
        match self {
            Load(access) => access.order != Order::Plain,
            Store { .. } | Exchange(_) | Fence(_) | Monitor { .. } => true,
            Check { .. } | CheckEntry(_) | CountDown | Poll(_) | Call(..) | Service(_) | Intrinsic => true,
            _ => false,
        }
    }

    /// Whether any place may hold something else afterwards, for all that this thread knows.
    pub fn unsettles_memory(self) -> bool {
        use Op::*;
        match self {
            Load(access) | Store { access, .. } => access.order != Order::Plain,
            Exchange(_) | Fence(_) | Monitor { .. } | Call(..) | Service(_) | Intrinsic => true,
            _ => false,
        }
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(..) | Op::Service(_))
    }

    pub fn is_allocation(self) -> bool {
        matches!(self, Op::New { .. } | Op::NewArray { .. })
    }

    pub fn state(self) -> Option<StateId> {
        use Op::*;
        match self {
            New { state, .. } | NewArray { state, .. } | Monitor { state, .. } | Check { state, .. } => Some(state),
            CheckEntry(state) | Poll(state) | Call(_, state) | Service(state) => Some(state),
            _ => None,
        }
    }
}
