//! What the compiler and the VM agree on.

mod builtin;
mod outline;
mod questions;
mod runtime;
mod shape;
mod target;
mod unit;

pub use self::builtin::{Builtin, Computation, Order};
pub(crate) use self::outline::BlockOrder;
pub use self::outline::Outline;
pub use self::questions::{Answer, ChosenBy, ClassName, Implementation, Literal, Question, Symbol, TypeTest};
pub use self::runtime::{Bet, Method, Options, Receivers, Runtime, Wager};
pub use self::shape::{Shape, Type};
pub use self::target::{Gate, Link, StringFields, Target, ThreadFields, class_row, subtype_cache};
pub use self::unit::{Cause, FrameLayout, Location, Place, Site, SiteKind, Unit};
