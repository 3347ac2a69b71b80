//! Deriving, resolving and linking classes, and the words in which each platform says that it could not.
//!
//! The VM and `check` are both a [`Host`], and both go through these entry points, so what one predicts is what the
//! other throws.
//!
//! | To | Call |
//! |---|---|
//! | make a class | [`derive`], [`Class::array`], [`Class::primitive`] |
//! | note that a loader gave a class | [`record_load`] |
//! | check a class before its first use | [`check_links`] |
//! | order initialisers | [`Class::interfaces_to_initialize`] |
//! | resolve what an instruction names | [`resolve_class`], [`resolve_field`], [`resolve_method`] |
//! | resolve for a method handle or JNI | [`load`], [`link_field`], [`link_method`] |
//! | dispatch a call | [`select`] |
//! | word an error | [`LinkError::render`] |
//!
//! Code from a class file follows the JVM's rules on either platform, since the JDK is Android's boot class path here
//! and D8 preserves what those rules allow. Code from a dex follows Android's. The wording is always the platform's.

mod access;
mod class;
mod constraints;
mod derive;
mod error;
mod host;
mod ids;
pub mod limits;
mod link;
mod lookup;
mod member;
mod modules;
mod nest;
mod overpass;
mod platform;
mod resolve;
mod rules;
mod select;
mod view;
mod wording;

pub use access::{can_access_class, can_access_member};
pub use class::{ArraySupertypes, Class};
pub use constraints::{LoaderConstraints, constrain_stand_in, record_load};
pub use derive::{Definition, derive};
pub use error::{ClassDenial, Failure, LinkError, Result, SealedDenial, Signature, Symbol};
pub use host::{Host, LoaderDescription, Lookup};
pub use ids::{ClassId, FieldId, LoaderId, MethodId};
pub use link::check_links;
pub use lookup::{find_field, find_method};
pub use member::{Field, Method};
pub use modules::{Audience, Module, ModuleDeclaration, ModuleError, Modules};
pub use nest::nest_host;
pub use platform::{Device, Platform};
pub use resolve::{
    Call, ClassUse, FieldAccess, Invoke, ResolvedMethod, check_handle_kind, link_field, link_method, load, load_for,
    resolve_class, resolve_descriptor_class, resolve_field, resolve_method,
};
pub use rules::Rule;
pub use select::select;
pub use view::PlatformView;
pub use wording::{ErrorClass, Thrown};
