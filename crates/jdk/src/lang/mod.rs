//! The natives of `java.lang` and `java.lang.ref`.

mod array_copy;
mod assertions;
pub mod class;
mod math;
mod nesting;
mod object;
pub mod system;
pub mod thread;
pub mod thread_dump;

use clinit_vm::Natives;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", class::natives)
        .class("java/lang/Class", nesting::natives)
        .class("java/lang/Class", assertions::class_natives)
        .class("java/lang/ClassLoader", assertions::loader_natives)
        .class("java/lang/Thread", thread::natives);
    math::register(natives);
    object::register(natives);
    system::register(natives);
}
