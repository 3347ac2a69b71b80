//! ART's verifier: it infers a type for every register at every instruction.
//!
//! Only a *hard* failure rejects a class: malformed code, or a mismatch that can be proved. What ART calls a *soft*
//! failure, such as a missing class or member, is left to the instruction, which throws when it is resolved. So a host
//! here only looks classes up, and should define none.

/// Fails the method, for this reason.
macro_rules! reject {
    ($($reason:tt)*) => {
        return Err(crate::dex::Reason::new(format_args!($($reason)*)))
    };
}

mod arrays;
mod budget;
mod calls;
mod class;
mod execute;
mod fields;
mod flow;
mod hierarchy;
mod layout;
mod method;
mod preverify;
mod types;

use std::fmt;
use std::sync::Arc;

use clinit_dex::{DexError, Reg, TypeIdx};
use clinit_linker::{Class, Host, Result, load};

pub use preverify::is_preverified;

/// A use of a register that is sound only if it holds null or an instance of `class`. That could not be proved,
/// because a class was missing. A device takes it on trust; a VM that must not be corrupted checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assumption {
    /// The method's index in its class.
    pub method: u32,
    pub pc: u32,
    pub register: Reg,
    pub class: TypeIdx,
}

/// Verifies a class from a dex, and says what it had to assume, in order. A class that `host` does not give, for
/// whatever reason, counts as unresolved.
pub fn verify<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<Vec<Assumption>, H::Error> {
    if class::is_abstract_and_final(host, class) {
        return Err(class::Rejection::AbstractAndFinal.into_error(host, class).into());
    }
    let mut budget = budget::Budget::new();
    let outcome = class::verify_methods(class, &mut budget, &mut |name| load(host, class.loader, name).ok());
    host.count_steps(budget.spent());
    outcome.map_err(|rejection| rejection.into_error(host, class).into())
}

/// Why a method fails, in ART's words.
struct Reason(Box<str>);

type Check<T = ()> = std::result::Result<T, Reason>;

impl Reason {
    #[cold]
    fn new(text: fmt::Arguments) -> Reason {
        Reason(text.to_string().into())
    }

    fn and(self, more: fmt::Arguments) -> Reason {
        Reason::new(format_args!("{}{more}", self.0))
    }
}

impl From<DexError> for Reason {
    fn from(error: DexError) -> Reason {
        Reason::new(format_args!("{error}"))
    }
}
