//! `sun.nio.ch.IOStatus`: the negative results that stand for no failure.

use clinit_vm::{Result, Thread, Thrown};
use rustix::io::Errno;

use crate::error::{IO_EXCEPTION, SysResult, describe};

pub const EOF: i32 = -1;
pub const UNAVAILABLE: i32 = -2;
pub const INTERRUPTED: i32 = -3;
/// The JDK goes on to do the work in Java.
pub const UNSUPPORTED_CASE: i32 = -6;

/// The status for a call that would have waited or was interrupted. Any other failure is thrown.
pub fn status_or<T: From<i32>>(
    t: &mut Thread,
    result: SysResult<T>,
    throw: impl FnOnce(&mut Thread, Errno) -> Thrown,
) -> Result<T> {
    match result {
        Ok(value) => Ok(value),
        Err(Errno::AGAIN) => Ok(UNAVAILABLE.into()),
        Err(Errno::INTR) => Ok(INTERRUPTED.into()),
        Err(errno) => Err(throw(t, errno)),
    }
}

pub fn io_exception(t: &mut Thread, errno: Errno) -> Thrown {
    t.throw(IO_EXCEPTION, describe(errno))
}
