//! All that compiled code takes for granted, it has from the answer to a [`Question`].
//!
//! So code is right for any VM that gives the same answers. The VM keeps both, and asks again to find out whether code from
//! an earlier run is fit for this one, or whether a new class has made code wrong.

use clinit_heap::Kind;
use serde::{Deserialize, Serialize};

use super::{Builtin, Shape};

/// A class, a method, a selector or an object, which the compiler knows only as one that is not another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbol(pub u32);

/// How a class is found again in another run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClassName {
    Plain(Box<str>),
    /// A hidden class goes by its content, and by how many with that content came before it.
    Hidden {
        digest: u64,
        rank: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    /// How is this method called, and what runs then?
    Method(Symbol),
    /// What is the digest of this method's instructions?
    Body(Symbol),
    /// What does the symbol in the instruction at this position resolve to?
    Site(Symbol, u32),
    /// What is the dynamic call site or the signature-polymorphic call at this position linked to?
    CallSite(Symbol, u32),
    /// Which class has this name?
    Named(ClassName),
    /// What are this class's instances like?
    Class(Symbol),
    IsInitialized(Symbol),
    IsSubtype {
        from: Symbol,
        to: Symbol,
    },
    /// May an array of this class hold a value of that one, or with `None` of any?
    IsStorable {
        value: Option<Symbol>,
        array: Symbol,
    },
    /// Which method does the selector choose for this class of receiver?
    Selected {
        selector: Symbol,
        class: Symbol,
    },
    /// Which method does this selector choose for every class that has been loaded?
    OnlyTarget(Symbol),
    /// Which method does the call at this position run, given this method handle or member name?
    Chosen {
        method: Symbol,
        position: u32,
        by: Symbol,
    },
    /// Where does a lambda of this class keep what it has captured?
    Captured {
        class: Symbol,
        index: u32,
    },
    ClassOf(Symbol),
    MirrorOf(Symbol),
    /// Which `java.lang.Class` does `asker` take for its caller, when `caller` calls it?
    CallerClass {
        asker: Symbol,
        caller: Symbol,
    },
    /// Which class does this `java.lang.Class` stand for?
    Mirrored(Symbol),
    /// What is at this offset of the object, if that never changes?
    Content {
        object: Symbol,
        offset: u32,
    },
    /// The same for an element of an array that is marked `@Stable`.
    StableElement {
        array: Symbol,
        index: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Is(Symbol),
    Holds(bool),
    Digest(u64),
    Method {
        shape: Shape,
        implementation: Implementation,
    },
    Class {
        test: TypeTest,
        instance_size: u32,
        has_finalizer: bool,
        element: Option<Kind>,
    },
    Constant(Literal),
    /// `name` is a hash of the field's name, by which two at one offset are told apart.
    Field {
        offset: u32,
        kind: Kind,
        is_volatile: bool,
        name: u16,
        static_in: Option<Symbol>,
    },
    /// A call that always runs `target`. A static one must have `initializes` initialised first.
    Call {
        target: Symbol,
        initializes: Option<Symbol>,
        appendix: Option<Symbol>,
    },
    Dispatch {
        selector: Symbol,
        shape: Shape,
    },
    /// A call site that makes an instance of this class from its arguments.
    Lambda(Symbol),
    /// A call whose target depends on one of its arguments.
    Computed(ChosenBy),
    /// A test of a class that has not been resolved, and that null passes without resolving it.
    OnlyNull,
    /// The call is of a signature-polymorphic method.
    Polymorphic,
    /// The VM runs this instruction for compiled code.
    Service,
    /// Only the interpreter can run this instruction.
    Interpret,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Literal {
    Narrow(i32),
    Wide(i64),
    Object(Symbol),
    /// An array whose elements never change once they are set.
    StableArray(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Implementation {
    Bytecode,
    /// Bytecode that is part of a method handle's or a variable handle's machinery, and melts away if that is a constant.
    Adapter,
    Native,
    Intrinsic,
    Builtin(Builtin),
}

/// The cheapest way to tell whether an object is an instance of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeTest {
    /// The class is `Object`.
    Always,
    /// The class has no subtypes, and never will.
    Exact,
    /// The class is in this column of its subclasses' [rows](super::class_row).
    Ancestor(u8),
    /// Ask the [cache](super::subtype_cache).
    Search,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChosenBy {
    FirstArgument,
    LastArgument,
    Receiver,
}
