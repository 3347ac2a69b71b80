//! Classes, threads, the interpreter and the collector. It knows no JDK natives: a [`Runtime`] supplies them.
//!
//! One thread at a time owns the [`Vm`], and a [`Thread`] dereferences to it. Whatever can run Java code, collect or
//! block takes `&mut Thread`, so no borrow of the VM outlives such a step.
//!
//! | To | See |
//! |---|---|
//! | write a native | [`ClassNatives`] |
//! | use fields, arrays, strings and exceptions | `object/` |
//! | call Java | `call.rs` |
//! | find, define, link and initialise classes | `class/` |
//! | block, park, lock and walk the stack | `thread/` |

mod call;
mod class;
mod gc;
mod interpreter;
mod intrinsic;
pub mod limits;
mod native;
mod object;
mod runtime;
mod snapshot;
mod thread;
mod thrown;
mod vm;

pub use clinit_heap::{ARRAY_BASE, Element, Heap, JavaType, Kind, Obj, Value};
pub use clinit_linker::{ClassId, FieldId, LoaderId, MethodId};

pub use crate::call::Arguments;
pub use crate::class::{Class, ClassState, NewClass, Phase, Signature, Span, Trace, WellKnown};
pub use crate::gc::GlobalRef;
pub use crate::intrinsic::IntrinsicFn;
pub use crate::native::{ClassNatives, Native, NativeFn, Natives, Parameter};
pub use crate::object::{Field, JavaString};
pub use crate::runtime::{CallTarget, Dispatcher, InjectedField, Runtime};
pub use crate::thread::{Handle, StackFrame, Thread, ThreadId};
pub use crate::thrown::{Result, Thrown};
pub use crate::vm::{Options, StartError, Vm};
