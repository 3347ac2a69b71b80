//! Running on Android's real framework. Its natives and services are Java code, in `java/system/`. This binds them to
//! the framework's methods, and gives them the few natives that they need in their turn.

mod adapter;
mod archives;
mod bind;
mod members;
mod sqlite;

use clinit_vm::Natives;

pub use self::bind::{added_method, level_if_real, replacement};

pub fn register(natives: &mut Natives) {
    archives::register(natives);
    members::register(natives);
    sqlite::register(natives);
    clinit_os::android::register(natives);
}
