//! Searching a class and its supertypes for members. Nothing here loads a class or checks access.

mod android;
mod defaults;
mod members;
mod overpass;
mod overriding;

pub(crate) use android::{
    find_field_for, find_in_interfaces_added_below, find_method_for, is_hidden_from, is_member_of,
    maximally_specific_in_app,
};
pub(crate) use defaults::{no_single_default, only_default};
pub use members::{find_field, find_method};
pub(crate) use members::{find_in_superinterfaces, find_polymorphic};
pub(crate) use overpass::{InheritedSlot, first_abstract, holder, interface_table, slot_owner};
pub(crate) use overriding::{find_override, overrides_directly};
