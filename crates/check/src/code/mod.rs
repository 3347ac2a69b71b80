//! What one method's code says, in either bytecode: what it names, what it catches, and what it always runs.

mod branches;
mod fingerprint;
mod handlers;
mod null_tests;
mod references;

pub(crate) use self::branches::unconditional_pcs;
pub(crate) use self::fingerprint::differ;
pub(crate) use self::handlers::{Catches, Handlers};
pub(crate) use self::null_tests::uses_tested_field;
pub(crate) use self::references::{Reference, Usage, for_each_reference};
