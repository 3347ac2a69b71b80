//! Resolving symbolic references (JVMS §5.4.3), with access control (§5.4.4) and the linking checks of the instructions
//! that use them (§6.5).
//!
//! Throughout, `from` is the class whose code has the reference, and `named` is the class that the reference names. A
//! member may be declared by `named` or by one of its supertypes.

mod access;
mod call;
mod class;
mod dex_lookup;
mod field;
mod method;
mod nest;
mod request;

pub(crate) use access::check_class_access;
pub use access::{can_access_class, can_access_member};
pub use call::{Call, ResolvedMethod};
pub use class::{resolve_class, resolve_descriptor_class};
pub use field::{link_field, resolve_field};
pub use method::{check_handle_kind, link_method, resolve_method};
pub use nest::nest_host;
