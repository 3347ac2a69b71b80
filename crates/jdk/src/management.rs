//! `java.lang.management`.

use clinit_vm::{Natives, Thread};

pub fn register(_: &mut Natives) {}

pub fn thread_started(_: &mut Thread) {}
