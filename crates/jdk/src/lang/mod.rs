//! The natives of `java.lang` and `java.lang.ref`.

mod array_copy;
mod assertions;
pub mod class;
pub mod class_loader;
pub mod class_log;
pub mod define;
pub mod module;
pub mod nesting;
mod object;
pub mod system;
pub mod thread;

use clinit_vm::Natives;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", class::natives)
        .class("java/lang/Class", nesting::natives)
        .class("java/lang/Class", assertions::class_natives)
        .class("java/lang/ClassLoader", class_loader::natives)
        .class("java/lang/ClassLoader", define::natives)
        .class("java/lang/ClassLoader", assertions::loader_natives)
        .class("java/lang/Module", module::natives)
        .class("java/lang/Thread", thread::natives)
        .class("jdk/internal/loader/BootLoader", class_loader::boot_loader_natives);
    object::register(natives);
    system::register(natives);
}
