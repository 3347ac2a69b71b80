//! The VM's half of `java.lang.invoke`.
//!
//! Method handles are the JDK's own: its Java code compiles them to classes, which bottom out in the few intrinsics of
//! [`polymorphic`]. That machinery takes long to start, so the call sites that compilers emit for lambdas, string
//! concatenation, records and switches are linked without it, in [`direct`].

mod bootstrap;
mod constant;
mod direct;
mod member;
mod member_name;
mod natives;
mod polymorphic;

pub use self::bootstrap::{dynamic_constant, link_call_site};
pub use self::constant::{method_handle, method_type};
pub use self::direct::LambdaCount;
pub use self::member_name::{init_member_name, injected_fields, method_of_member};
pub use self::natives::register;
pub use self::polymorphic::{is_polymorphic, link_polymorphic};
