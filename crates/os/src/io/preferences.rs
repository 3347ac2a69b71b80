//! The lock files of `java.util.prefs`. These natives give `errno` instead of throwing.

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::fs::{self, FlockOperation, Mode, OFlags};

use crate::descriptor::Fd;
use crate::error::SysResult;
use crate::text::platform_path;

pub fn preferences(class: &mut ClassNatives) {
    class.add("chmod", chmod).add("lockFile0", lock).add("unlockFile0", |_: &mut Thread, fd: Fd| Ok(code(fd.close())));
}

fn code(result: SysResult<()>) -> i32 {
    result.err().map_or(0, |errno| errno.raw_os_error())
}

fn chmod(t: &mut Thread, path: Obj, mode: i32) -> Result<i32> {
    Ok(code(fs::chmod(platform_path(t, path)?, Mode::from_raw_mode(mode as u32))))
}

/// Gives the descriptor, or zero, and then `errno`.
fn lock(t: &mut Thread, path: Obj, mode: i32, is_shared: bool) -> Result<Obj> {
    let (flags, operation) = match is_shared {
        true => (OFlags::RDONLY, FlockOperation::NonBlockingLockShared),
        false => (OFlags::WRONLY | OFlags::CREATE, FlockOperation::NonBlockingLockExclusive),
    };
    let file = fs::open(platform_path(t, path)?, flags | OFlags::CLOEXEC, Mode::from_raw_mode(mode as u32));
    match file.and_then(|file| fs::fcntl_lock(&file, operation).map(|()| Fd::from(file))) {
        Ok(fd) => t.array_from(&[fd.0, 0]),
        Err(errno) => t.array_from(&[0, errno.raw_os_error()]),
    }
}
