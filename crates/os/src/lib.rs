//! The JDK's natives that make system calls: those of `libjava`, `libnio` and `libnet` on Linux.
//!
//! Whatever may wait (reading, writing, opening, polling, locking) runs without the VM lock. Every descriptor is opened
//! close-on-exec, so a child process gets only its three streams.
#![cfg(target_os = "linux")]

pub mod android;
mod channel;
mod descriptor;
mod error;
mod fs;
mod handles;
mod io;
pub mod locale;
mod memory;
mod net;
mod process;
mod text;
mod time_zone;

use clinit_vm::Natives;

pub use self::error::{OrThrow, describe, errno_of};
pub use self::handles::Handles;
pub use self::memory::{Address, Buffer, new_direct_buffer};
pub use self::text::platform_path;

pub fn register(natives: &mut Natives) {
    channel::register(natives);
    fs::register(natives);
    io::register(natives);
    net::register(natives);
    process::register(natives);
    time_zone::register(natives);
}
