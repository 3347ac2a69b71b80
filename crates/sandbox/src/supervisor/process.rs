//! The worker's process, and the group that holds all that it starts.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_void};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::{env, io, mem};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::Role;
use crate::protocol::ROLE_VARIABLE;

pub struct Process {
    id: Pid,
    /// `None` once it has been waited for, after which its id may be another's.
    child: Option<Child>,
    lifeline: Option<[OwnedFd; 2]>,
}

impl Process {
    /// Starts the running program again, with these as its standard streams.
    pub fn spawn(role: &Role, [input, output, errors]: [OwnedFd; 3]) -> io::Result<Process> {
        // The link names the running program even after its file has been replaced.
        let mut command = Command::new("/proc/self/exe");
        command.arg0("clinit-worker").env_clear().env(ROLE_VARIABLE, role.name);
        // The program may need this to find its libraries. The worker then clears its environment.
        command.envs(env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH", path)));
        command.envs(shared_library_of(role).map(|library| ("LD_PRELOAD", library)));
        let child = command.process_group(0).stdin(input).stdout(output).stderr(errors).spawn()?;
        let mut process = Process { id: Pid::from_child(&child), child: Some(child), lifeline: None };
        process.lifeline = Some(lifeline(process.id)?);
        Ok(process)
    }

    /// It is also the id of the group.
    pub fn id(&self) -> Pid {
        self.id
    }

    /// Kills the group, and gives how the worker ended. A host that ignores `SIGCHLD` is not told.
    pub fn end(&mut self) -> Option<ExitStatus> {
        let mut child = self.child.take()?;
        kill_group(self.id);
        child.wait().ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn kill_group(group: Pid) {
    // It fails only if the group is empty.
    let _ = kill_process_group(group, Signal::KILL);
}

/// Has the kernel kill `group` when this process dies, even of `SIGKILL`.
///
/// When one end of a pipe is closed, the kernel signals the owner of the other. Here the group owns both ends, and the
/// signal is `SIGKILL`. Unlike the signal for a parent's death, this reaches the worker's children too.
fn lifeline(group: Pid) -> io::Result<[OwnedFd; 2]> {
    /// The `libc` crate lacks it. It is the same on x86-64 and AArch64.
    const F_SETSIG: i32 = 10;
    let (reader, writer) = io::pipe()?;
    let ends = [OwnedFd::from(reader), writer.into()];
    for end in &ends {
        for (command, value) in [(F_SETSIG, libc::SIGKILL), (libc::F_SETOWN, -group.as_raw_pid())] {
            // SAFETY: both commands take a number.
            if unsafe { libc::fcntl(end.as_raw_fd(), command, value) } == -1 {
                return Err(io::Error::last_os_error());
            }
        }
        fcntl_setfl(end.as_fd(), OFlags::ASYNC)?;
    }
    Ok(ends)
}

/// The shared library that holds `role`, unless the program itself does. A host such as Python loads its libraries
/// only after `main` has begun, so the worker must preload it.
fn shared_library_of(role: &Role) -> Option<&OsStr> {
    let object_at = |address: *const c_void| {
        // SAFETY: all zeros are a `Dl_info`, and the address is only compared.
        unsafe {
            let mut object: libc::Dl_info = mem::zeroed();
            (libc::dladdr(address, &mut object) != 0).then_some(object)
        }
    };
    // SAFETY: this only reads a number, which is the address of the program's headers.
    let program = object_at(unsafe { libc::getauxval(libc::AT_PHDR) } as *const c_void)?;
    let ours = object_at(std::ptr::from_ref(role).cast())?;
    // SAFETY: the name is a C string that lasts as long as the library, which holds `role`.
    (ours.dli_fbase != program.dli_fbase)
        .then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(ours.dli_fname) }.to_bytes()))
}
