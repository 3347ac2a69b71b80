//! A method in a form that both a class file and a dex can be written from.

use super::library::{Descriptor, Field, Method};

/// A local variable, or a register. A `long` takes this one and the next.
pub type Slot = u8;
pub type Label = usize;

/// How many slots statements use. Slot 0 starts with `this`.
pub const SLOTS: usize = 8;

/// The one generated method of `Subject`.
pub struct Body {
    /// If it is not the constructor, then it is called `run` and `Subject` gets a plain constructor.
    pub is_constructor: bool,
    pub result: Descriptor,
    pub statements: Vec<Statement>,
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub target: Label,
    /// `None` catches everything.
    pub class: Option<Descriptor>,
}

/// What the generator believes, or pretends, that a slot holds. A class file states it in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Unusable,
    Null,
    Value(Descriptor),
    /// The label is that of the `New`.
    Uninitialized(Label, Descriptor),
    UninitializedThis,
}

pub type Frame = [Type; SLOTS];

/// Which instructions move a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Long,
    Reference,
}

impl Kind {
    pub fn of(descriptor: &str) -> Kind {
        match descriptor.as_bytes() {
            [b'J'] => Kind::Long,
            [_] => Kind::Int,
            _ => Kind::Reference,
        }
    }
}

impl Type {
    pub fn kind(self) -> Kind {
        if let Type::Value(descriptor) = self { Kind::of(descriptor) } else { Kind::Reference }
    }
}

#[derive(Clone, Copy)]
pub enum Condition {
    /// The next bit of `Dice` is set.
    Roll,
    IsNull(Slot),
    /// ART narrows the slot's type on the other edge.
    IsNotInstance(Slot, Descriptor),
}

#[rustfmt::skip]
pub enum Statement {
    /// A place that nothing jumps to.
    Mark(Label),
    Target(Label, Frame),
    /// The start of a handler.
    Catch { label: Label, frame: Frame, class: Descriptor, dst: Slot },
    Goto(Label),
    If(Condition, Label),
    /// Goes to the second label if the slot holds 1, and otherwise to the first.
    Switch(Slot, [Label; 2]),
    Return(Option<(Slot, Kind)>),
    Throw(Slot),

    Constant { dst: Slot, kind: Kind, value: i8 },
    Text { dst: Slot },
    Move { dst: Slot, src: Slot, kind: Kind },
    Increment(Slot),
    New { label: Label, dst: Slot, class: Descriptor },
    NewArray { dst: Slot, array: Descriptor },
    Length { dst: Slot, array: Slot },
    Load { dst: Slot, array: Slot, element: Descriptor },
    Store { src: Slot, array: Slot, element: Descriptor },
    /// A static field ignores `object`.
    Get { dst: Slot, object: Slot, field: Field },
    Put { src: Slot, object: Slot, field: Field },
    Call { dst: Slot, method: Method, arguments: Vec<Slot> },
    Cast { slot: Slot, class: Descriptor },
    /// Enters an object's monitor and leaves it again.
    Lock(Slot),

    /// Only in a class file: pushes some slots, executes one of `dup` to `swap`, and pops the stack into slots.
    Shuffle { pushed: Vec<(Slot, Kind)>, opcode: u8, popped: Vec<(Slot, Kind)> },
    CallSubroutine(Label),
    EnterSubroutine { label: Label, address: Slot },
    LeaveSubroutine { address: Slot },

    /// Only in a dex.
    FilledArray { dst: Slot, array: Descriptor, element: Slot },
    FillArray { array: Slot, element_size: u16 },
}
