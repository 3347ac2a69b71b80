//! What one method's code says, in either bytecode: what it names, what it catches, and what it always runs.

mod annotations;
mod branches;
mod fingerprint;
mod handlers;
mod names;
mod null_tests;
mod references;
mod sources;

pub(crate) use self::annotations::{Annotation, annotations};
pub(crate) use self::branches::{Branches, Doubt};
pub(crate) use self::fingerprint::differ;
pub(crate) use self::handlers::{Catches, Caught, Handlers};
pub(crate) use self::names::is_like_class_name;
pub(crate) use self::null_tests::{tested_fields, uses_tested_field};
pub(crate) use self::references::{Reference, Usage, for_each_reference};
pub(crate) use self::sources::{Origin, Sources};
