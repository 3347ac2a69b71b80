//! `java.io`, and the file locks of `java.util.prefs`.

mod console;
mod file_system;
mod preferences;
mod streams;

use clinit_vm::Natives;

pub use self::streams::{available, file_size};

pub fn register(natives: &mut Natives) {
    natives
        .class("java/io/Console", console::console)
        .class("java/io/FileCleanable", streams::cleanable)
        .class("java/io/FileDescriptor", streams::descriptor)
        .class("java/io/FileInputStream", streams::input)
        .class("java/io/FileOutputStream", streams::output)
        .class("java/io/RandomAccessFile", streams::random_access)
        .class("java/io/UnixFileSystem", file_system::file_system)
        .class("java/util/prefs/FileSystemPreferences", preferences::preferences)
        .class("jdk/internal/io/JdkConsoleImpl", console::console);
}
