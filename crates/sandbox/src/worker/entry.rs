//! How a program that links this crate becomes a worker, before its own `main` can run.
#![allow(unsafe_code)]

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use super::Supervisor;
use crate::protocol::ROLE_VARIABLE;

/// One kind of worker. Declare it with [`worker_role!`](crate::worker_role).
pub struct Role {
    pub name: &'static str,
    /// The size of the stack that `work` runs on.
    pub stack_size: usize,
    pub work: fn(Supervisor),
}

/// Declares a static [`Role`], and has the C library offer it each process that links it, before `main`.
#[macro_export]
macro_rules! worker_role {
    ($visibility:vis static $name:ident = $role:expr;) => {
        $visibility static $name: $crate::Role = $role;

        const _: () = {
            extern "C" fn start() {
                $name.take_over_if_asked();
            }

            // The number puts this after the constructor of Rust's own library, and before the program's.
            #[allow(unsafe_code)]
            #[used]
            #[unsafe(link_section = ".init_array.00101")]
            static CONSTRUCTOR: extern "C" fn() = start;
        };
    };
}

impl Role {
    /// Returns only if the process was not started to be a worker of this kind.
    #[doc(hidden)]
    pub fn take_over_if_asked(&self) {
        if env::var_os(ROLE_VARIABLE).is_none_or(|name| name != self.name) {
            return;
        }
        if let Err(error) = clean_process().and_then(|socket| super::live(self, socket)) {
            eprintln!("clinit: the worker failed: {error}");
        }
        end_process()
    }
}

/// The status means nothing to the supervisor, which goes by the replies.
pub fn end_process() -> ! {
    // SAFETY: it runs no code. The program's destructors must not run, as its constructors have not.
    unsafe { libc::_exit(1) }
}

/// Leaves the process nothing of its parent's but standard output and error, which are the supervisor's pipes. Gives
/// the supervisor's socket.
fn clean_process() -> io::Result<UnixStream> {
    // SAFETY: this only reads a number.
    if unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        return Err(io::Error::other("a set-user-ID program takes no orders from whoever starts it"));
    }
    // SAFETY: `main` will never run, so nothing owns these descriptors. An ignored signal runs no code.
    unsafe {
        // Every kernel that has Landlock has this call, and any other is refused a sandbox.
        libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0);
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let socket = io::stdin().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    Ok(socket.into())
}

/// Only for a worker that is setting up.
pub fn replace_environment(variables: &[(OsString, OsString)]) {
    // SAFETY: until the worker is confined, no thread but the caller is running.
    unsafe {
        libc::clearenv();
        for (name, value) in variables {
            env::set_var(name, value);
        }
    }
}
