//! Classes, threads, the interpreter and the collector. It knows no JDK natives: a [`Runtime`] supplies them.
//!
//! Threads run Java code at the same time, each through a [`Mutator`], and read what is [`Shared`] without a lock. For all else
//! a thread takes the VM lock, and a [`Thread`] then dereferences to the [`Vm`]. The others run on, unless it has to
//! [stop them](Vm::stop_others). Whatever can run Java code, collect or block takes `&mut Thread`, so no borrow of the VM
//! outlives such a step.
//!
//! | To | See |
//! |---|---|
//! | see what the VM is made of | `machine/`, and the plain data in `tables/` |
//! | write a native | [`ClassNatives`] |
//! | use fields, arrays, strings and exceptions | `object/` |
//! | call Java | `call.rs` |
//! | find, define, link and initialise classes | `class/` |
//! | compile methods, and run and leave their code | `jit/` |
//! | block, park, lock and walk the stack | `thread/` |

mod call;
mod class;
mod gc;
mod interpreter;
mod jit;
pub mod limits;
mod machine;
mod object;
mod snapshot;
mod tables;
mod thread;
mod thrown;

pub use clinit_compiler::{ChosenBy, CodeSpace};
pub use clinit_heap::{ARRAY_BASE, Element, Heap, JavaType, Kind, Obj, Value, atomic, copy_bytes};
pub use clinit_linker::{ClassId, FieldId, LoaderId, MethodId};

pub use crate::call::Arguments;
pub use crate::class::NewClass;
pub use crate::gc::{HeldLoader, Hold};
pub use crate::jit::Selection;
pub use crate::machine::{
    AuditStop, CallTarget, Class, ClassNatives, ClassState, CompileMode, CompilerSetup, Computed, Dispatcher,
    IntrinsicFn, LeafFn, Loaded, Made, Mutator, Native, NativeFn, Natives, Options, Parameter, Part, Runtime, Shared,
    SiteNative, StartError, Thread, Unlocked, Vm,
};
pub use crate::object::{Field, JavaString};
pub use crate::tables::{GlobalRef, InjectedField, Phase, Signature, Span, ThreadId, Trace, WellKnown};
pub use crate::thread::{Handle, StackFrame};
pub use crate::thrown::{Result, Thrown};
