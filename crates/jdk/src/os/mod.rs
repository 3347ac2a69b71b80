//! The natives that the JDK's `libjava`, `libnio`, `libnet` and `libzip` have on Linux.
//!
//! Whatever may wait (reading, writing, opening, polling, locking) runs without the VM lock. Every descriptor is opened
//! close-on-exec, so a child process gets only its three streams.

mod channel;
mod descriptor;
mod error;
mod fs;
mod handles;
mod image;
mod io;
mod math;
mod memory;
mod net;
mod process;
mod signal;
mod text;
mod time_zone;
mod zip;

use clinit_vm::{ClassNatives, NativeFn, Natives};

pub use self::memory::new_direct_buffer;
pub use self::signal::start_listening as begin_run;
pub use self::text::platform_path;
pub(crate) use crate::jni::bind_native;

pub fn register(natives: &mut Natives) {
    crate::jni::register(natives);
    channel::register(natives);
    fs::register(natives);
    image::register(natives);
    io::register(natives);
    math::register(natives);
    net::register(natives);
    process::register(natives);
    signal::register(natives);
    time_zone::register(natives);
    zip::register(natives);
}

trait AddAs {
    /// Adds one native under several names, as when a JDK has renamed it.
    fn add_as<P>(&mut self, names: &[&'static str], function: impl NativeFn<P> + Copy) -> &mut Self;

    /// Adds a static native that has no parameters and always gives `value`, such as the size of a C type.
    fn constant<T: clinit_vm::JavaType>(&mut self, name: &'static str, value: T) -> &mut Self;
}

impl AddAs for ClassNatives {
    fn add_as<P>(&mut self, names: &[&'static str], function: impl NativeFn<P> + Copy) -> &mut Self {
        names.iter().fold(self, |class, name| class.add(name, function))
    }

    fn constant<T: clinit_vm::JavaType>(&mut self, name: &'static str, value: T) -> &mut Self {
        self.add(name, move |_: &mut clinit_vm::Thread| Ok(value))
    }
}
