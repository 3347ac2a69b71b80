//! The gates where there is no compiler, and so nothing calls them.

use crate::Thread;

pub(crate) const ARE_THERE: bool = false;

macro_rules! calling_gate {
    ($name:ident, $handler:path) => {
        pub(super) unsafe extern "C" fn $name() {
            let _ = ($handler, ARGUMENTS, HEAP);
            unreachable!("there is no compiled code")
        }
    };
}

macro_rules! keeping_gate {
    ($name:ident, $handler:path) => {
        calling_gate!($name, $handler);
    };
}

pub(crate) unsafe extern "C" fn enter(_: *mut Thread, _entry: usize) -> u64 {
    unreachable!("there is no compiled code")
}

pub(crate) unsafe extern "C" fn dispatch() {
    // SAFETY: it does nothing but panic.
    unsafe { super::call_selected() }
}
