//! From `errno` to the exception that the JDK throws.

use std::io;

use clinit_vm::{Result, Thread, Thrown};
use rustix::io::Errno;

pub type SysResult<T> = std::result::Result<T, Errno>;

pub const IO_EXCEPTION: &str = "java/io/IOException";
pub const SOCKET_EXCEPTION: &str = "java/net/SocketException";

/// The result of a C function that gives -1 and sets `errno` when it fails.
pub fn from_c<T: PartialEq + From<i8>>(result: T) -> SysResult<T> {
    if result == T::from(-1) { Err(errno_of(&io::Error::last_os_error())) } else { Ok(result) }
}

pub fn errno_of(error: &io::Error) -> Errno {
    Errno::from_io_error(error).unwrap_or(Errno::INVAL)
}

/// `strerror`.
pub fn describe(errno: Errno) -> String {
    let mut text = errno.to_string();
    text.truncate(text.rfind(" (os error").unwrap_or(text.len()));
    text
}

pub fn unix_exception(t: &mut Thread, errno: Errno) -> Thrown {
    let made = t.construct("sun/nio/fs/UnixException", "(I)V", (errno.raw_os_error(),));
    made.map_or_else(|failure| failure, Thrown::Exception)
}

pub fn socket_exception(t: &mut Thread, errno: Errno) -> Thrown {
    t.throw(socket_exception_class(errno), describe(errno))
}

pub fn socket_exception_class(errno: Errno) -> &'static str {
    match errno {
        Errno::PROTO => "java/net/ProtocolException",
        Errno::CONNREFUSED | Errno::TIMEDOUT | Errno::NOTCONN => "java/net/ConnectException",
        Errno::HOSTUNREACH => "java/net/NoRouteToHostException",
        Errno::ADDRINUSE | Errno::ADDRNOTAVAIL | Errno::ACCESS => "java/net/BindException",
        _ => SOCKET_EXCEPTION,
    }
}

pub trait OrThrow<T>: Sized {
    fn into_sys(self) -> SysResult<T>;

    /// `java.io`'s way: an `IOException` with the system's text.
    fn or_io(self, t: &mut Thread) -> Result<T> {
        self.into_sys().map_err(|errno| t.throw(IO_EXCEPTION, describe(errno)))
    }

    /// `sun.nio.fs`'s way: a `UnixException` with the number.
    fn or_unix(self, t: &mut Thread) -> Result<T> {
        self.into_sys().map_err(|errno| unix_exception(t, errno))
    }

    /// `java.net`'s way: the subclass of `SocketException` that fits the number.
    fn or_socket(self, t: &mut Thread) -> Result<T> {
        self.into_sys().map_err(|errno| socket_exception(t, errno))
    }
}

impl<T> OrThrow<T> for SysResult<T> {
    fn into_sys(self) -> SysResult<T> {
        self
    }
}

impl<T> OrThrow<T> for io::Result<T> {
    fn into_sys(self) -> SysResult<T> {
        self.map_err(|error| errno_of(&error))
    }
}

/// Makes a call that may wait, without the VM lock, and again if a signal cuts it short.
pub fn uninterrupted<T>(t: &mut Thread, call: impl FnMut() -> SysResult<T> + Send) -> SysResult<T> {
    t.blocking(|| rustix::io::retry_on_intr(call))
}
