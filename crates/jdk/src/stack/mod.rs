//! Looking at the Java stack: traces, walkers and access-control contexts.

mod security;
pub mod throwable;
pub mod trace;
pub mod walker;

use clinit_vm::Natives;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Throwable", throwable::natives)
        .class("java/lang/NullPointerException", throwable::null_pointer_natives)
        .class("java/lang/StackTraceElement", trace::natives)
        .class("java/lang/StackStreamFactory", walker::factory_natives)
        .class("java/lang/StackStreamFactory$AbstractStackWalker", walker::natives)
        .class("java/security/AccessController", security::natives)
        .class("java/lang/SecurityManager", security::manager_natives);
}
