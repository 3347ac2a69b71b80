//! The Java objects that stand for the VM's classes and their members, and the natives of `java.lang.reflect`.
//!
//! JNI, `java.lang.invoke` and both platforms build on it. It does not know how a JDK boots or where classes come from.

mod annotations;
mod array;
mod boxing;
pub mod call;
mod constant_pool;
pub mod frames;
mod members;
pub mod mirror;
mod natives;

pub use self::boxing::{box_value, unbox, widen, wrapper_name};
pub use self::members::{field_of, is_trusted_final, method_of, new_executable, new_field, type_of};
pub use self::natives::register;
