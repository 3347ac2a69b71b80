//! Searching a class and its supertypes for members. Nothing here loads a class or checks access.

mod android;
mod defaults;
mod members;
mod overpass;
mod overriding;

pub(crate) use android::{
    find_field_for, find_instead_of_uninherited, find_method_for, is_hidden_from, maximally_specific_in_app,
};
pub(crate) use defaults::{no_single_default, only_default};
pub(crate) use members::find_polymorphic;
pub use members::{find_field, find_method};
pub(crate) use overpass::{InheritedSlot, first_abstract, holder, interface_table, slot_owner};
pub(crate) use overriding::{find_override, overrides_directly};
