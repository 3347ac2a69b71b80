//! The Android side of one run.

use std::cell::{Cell, RefCell};

use clinit_device::Machine;
use clinit_framework::is_of_framework;
use clinit_linker::{Class, LoaderId};
use clinit_platform::Emulation;
use clinit_vm::{GlobalRef, Obj, Thread};
use rustc_hash::FxHashSet;

pub(crate) struct Run {
    pub machine: Machine,
    pub emulation: Emulation,
    /// The JDK's loader of its modules beyond the core, or on JDK 8 of its extensions.
    pub platform_loader: Option<GlobalRef>,
    pub boot_loader: Cell<Option<GlobalRef>>,
    /// The boot classes so far that have come from `--boot`.
    pub added: RefCell<FxHashSet<Box<str>>>,
}

impl Run {
    /// Whether a class is on the boot class path, and is not the JDK's.
    pub fn provides(&self, class: &Class) -> bool {
        class.loader == LoaderId::BOOT
            && (is_of_framework(&class.location) || self.added.borrow().contains(class.name()))
    }

    pub fn platform_loader(&self, t: &mut Thread) -> Option<Obj> {
        t.global(self.platform_loader?)
    }

    /// The `java.lang.BootClassLoader`.
    pub fn boot_loader(&self, t: &mut Thread) -> Option<Obj> {
        t.global(self.boot_loader.get()?)
    }
}
