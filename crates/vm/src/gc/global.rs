//! References that Rust code keeps from one native to the next.

use crate::tables::GlobalEntry;
use crate::{GlobalRef, Obj, Thread, Vm};

impl Vm {
    pub fn new_global(&mut self, object: Obj) -> GlobalRef {
        self.collector.globals.add(GlobalEntry::Strong(object))
    }

    /// A reference that does not keep its object alive. It is cleared when a phantom reference would be.
    pub fn new_weak_global(&mut self, object: Obj) -> GlobalRef {
        self.collector.globals.add(GlobalEntry::Weak(Some(object)))
    }

    pub fn delete_global(&mut self, global: GlobalRef) {
        let globals = &mut self.collector.globals;
        if let Some(entry @ (GlobalEntry::Strong(_) | GlobalEntry::Weak(_))) =
            globals.entries.get_mut(global.0 as usize)
        {
            *entry = GlobalEntry::Free;
            globals.free.push(global);
        }
    }
}

impl Thread {
    /// `None` if the reference was deleted, or was weak and has been cleared.
    pub fn global(&mut self, global: GlobalRef) -> Option<Obj> {
        match *self.collector.globals.entries.get(global.0 as usize)? {
            GlobalEntry::Strong(object) | GlobalEntry::Weak(Some(object)) => Some(self.root(object)),
            GlobalEntry::Free | GlobalEntry::Weak(None) => None,
        }
    }
}
