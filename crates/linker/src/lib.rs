//! Deriving, preparing and resolving classes (JVMS §5.3 and §5.4), and the words in which each platform says that it
//! could not.
//!
//! The VM and `check` are both a [`Host`], and both go through these entry points, so what one predicts is what the
//! other throws.
//!
//! | To | Call | JVMS |
//! |---|---|---|
//! | ask a loader for a class | [`load`], [`load_for`] | §5.3.2, §5.3.3 |
//! | note that a loader gave a class | [`record_load`] | §5.3.4 |
//! | make a class | [`derive`], [`Class::array`], [`Class::primitive`] | §5.3.5 |
//! | check a class before its first use | [`check_links`] | §5.4.2 |
//! | resolve what an instruction names | [`resolve_class`], [`resolve_field`], [`resolve_method`] | §5.4.3, §5.4.4 |
//! | resolve for a method handle or JNI | [`link_field`], [`link_method`] | §5.4.3.5 |
//! | dispatch a call | [`select`] | §5.4.5, §5.4.6 |
//! | order initialisers | [`Class::interfaces_to_initialize`] | §5.5 |
//! | word an error | [`LinkError::render`] | |
//!
//! Code from a class file follows the JVM's rules on either platform, since the JDK is Android's boot class path here
//! and D8 preserves what those rules allow. Code from a dex follows Android's. The wording is always the platform's.
//!
//! The modules are listed in reading order. A group uses only the groups before it, and its own members.

// What a platform and a class are.
mod class;
mod instruction;
pub mod limits;
mod modules;
mod platform;

// What the linker asks of its host, and how it fails.
mod constraint_table;
mod error;
mod host;
mod view;

// Searching a hierarchy that is already loaded, and putting errors into words.
mod search;
mod wording;

// The steps of the specification.
mod constraints;
mod derive;
mod load;
mod native;
mod prepare;
mod resolve;
mod select;

pub use class::{ArraySupertypes, Class, ClassId, Definition, Field, FieldId, LoaderId, Method, MethodId};
pub use constraint_table::LoaderConstraints;
pub use constraints::{constrain_stand_in, record_load};
pub use derive::{assemble, derive};
pub use error::{ErrorClass, Failure, LinkError, Result, SealedDenial, Signature, Symbol, Thrown};
pub use host::{Host, LoaderDescription, Lookup};
pub use instruction::{ClassUse, FieldAccess, Invoke};
pub use load::{load, load_for};
pub use modules::{Audience, ClassDenial, Module, ModuleDeclaration, ModuleError, Modules};
pub use native::{describe_missing_native, native_names};
pub use platform::{Device, Platform, Rule};
pub use prepare::check_links;
pub use resolve::{
    Call, ResolvedMethod, can_access_class, can_access_member, check_handle_kind, link_field, link_method, nest_host,
    resolve_class, resolve_descriptor_class, resolve_field, resolve_method,
};
pub use search::{find_field, find_method};
pub use select::select;
pub use view::PlatformView;
pub use wording::{no_declared_field_message, no_such_method_message};
