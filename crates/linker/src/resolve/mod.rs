//! Resolving symbolic references (JVMS §5.4.3), and checking them against the instructions that use them.

mod class;
mod field;
mod method;

pub use class::{ClassUse, load, load_for, resolve_class, resolve_descriptor_class};
pub use field::{FieldAccess, link_field, resolve_field};
pub use method::{Call, Invoke, ResolvedMethod, check_handle_kind, link_method, resolve_method};
