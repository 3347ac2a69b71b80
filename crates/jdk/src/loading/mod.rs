//! Where the JDK's class loaders meet the VM: asking one for a class, defining one, modules, agents and libraries.

pub mod agent;
mod app_loader;
pub mod class_loader;
pub mod class_log;
pub mod define;
mod image;
mod libraries;
pub mod module;

use clinit_vm::Natives;

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/ClassLoader", class_loader::natives)
        .class("java/lang/ClassLoader", define::natives)
        .class("java/lang/Module", module::natives)
        .class("jdk/internal/loader/BootLoader", class_loader::boot_loader_natives);
    agent::register(natives);
    app_loader::register(natives);
    image::register(natives);
    libraries::register(natives);
}
