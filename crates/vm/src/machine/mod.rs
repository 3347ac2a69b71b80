//! What a running VM is made of: the [`Vm`], its [`Thread`]s, its classes and their code.
//!
//! These types are defined together because each holds the next. A thread holds the VM, which holds the classes, whose
//! methods may be natives, which take a thread. The other folders add what they do, as methods of `Thread` and `Vm`.

mod activation;
mod alarm;
mod audit;
mod class;
mod classes;
mod code;
mod compilation;
mod compiled;
mod frame;
mod hold;
mod intrinsic;
mod lock;
#[cfg(test)]
mod models;
mod mutator;
mod native;
pub(crate) mod op;
mod op_cell;
mod profile;
mod provisional;
mod runtime;
mod selector;
mod shared;
mod stop;
mod thread;
mod threads;
mod vm;

pub(crate) use self::activation::{Activation, CompiledFrame, FrameRecord};
pub(crate) use self::alarm::Alarm;
pub(crate) use self::audit::Audit;
pub use self::audit::AuditStop;
pub use self::class::{Class, ClassState};
pub(crate) use self::class::{Duty, Symbol};
pub(crate) use self::classes::{ClassLedger, Classes};
pub(crate) use self::code::{Bytecode, Code, Implementation, Method};
pub(crate) use self::compilation::{Caveats, Compiler, Context, Handover, Outlook, Pending};
pub use self::compilation::{CompileMode, CompilerSetup};
pub(crate) use self::compiled::{Bindings, Compiled, Entity, Standing, Tier, UnitMap};
pub(crate) use self::frame::{Frame, Stack, frame_bytes};
pub use self::hold::Unlocked;
pub(crate) use self::intrinsic::Intrinsic;
pub use self::intrinsic::{IntrinsicFn, LeafFn, UntypedIntrinsic};
pub(crate) use self::lock::Outside;
pub use self::mutator::{Loaded, Mutator, Part};
pub(crate) use self::native::UntypedNative;
pub use self::native::{ClassNatives, Native, NativeFn, Natives, Parameter};
pub(crate) use self::op_cell::OpCell;
pub(crate) use self::profile::{Dispatch, Dispatches, Tally, count};
pub(crate) use self::provisional::Provisional;
pub use self::runtime::{CallTarget, Computed, Dispatcher, Made, Runtime, SiteNative};
pub(crate) use self::selector::Selector;
pub(crate) use self::shared::Common;
pub use self::shared::Shared;
pub(crate) use self::stop::Stop;
pub use self::thread::Thread;
pub(crate) use self::thread::{LeftRoots, Roots, VmCell, native_stack_position};
pub(crate) use self::threads::{Activity, Awaited, QueuedStart};
pub use self::vm::{Options, StartError, Vm};
