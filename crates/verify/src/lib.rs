//! The class-file and dex verifiers, and the format check that comes before them.
//!
//! | To | Call |
//! |---|---|
//! | read a class file that is not trusted | [`read_class`] |
//! | verify a class as it is linked | [`verify`] |
//! | list all that is wrong with one | [`faults`] |

pub mod dex;
mod format;
mod jvm;
mod limits;

use std::sync::Arc;

use clinit_linker::{Class, Failure, Host, Result};

pub use clinit_classfile::Acceptance;
pub use format::read_class;
pub use jvm::verify_class_file;

/// One reason why a class would not pass verification.
#[derive(Clone, Debug)]
pub struct Fault<E> {
    /// [`LinkError::Rejected`](clinit_linker::LinkError::Rejected), or the failure to load a class that was needed.
    pub failure: Failure<E>,
    /// The index of the method at fault.
    pub method: u32,
    pub pc: u32,
}

/// Verifies the code of `class`, asking `host` for the classes that the real verifier would load, in its order.
///
/// The caller must verify the supertypes. A class file must have come through [`read_class`].
pub fn verify<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<(), H::Error> {
    if class.is_dex() { dex::verify(host, class).map(drop) } else { jvm::verify(host, class) }
}

/// Like [`verify`] for a class file, but goes on after each fault, taking a class that can't be loaded to fit wherever
/// it is used. The first fault is the one that [`verify`] gives.
pub fn faults<H: Host>(host: &mut H, class: &Arc<Class>) -> Vec<Fault<H::Error>> {
    jvm::faults(host, class)
}
