//! References that Rust code keeps from one native to the next.

use serde::{Deserialize, Serialize};

use crate::{Obj, Thread, Vm};

/// Refers to an object until it is [deleted](Vm::delete_global). It survives a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GlobalRef(pub u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Entry {
    Free,
    Strong(Obj),
    Weak(Option<Obj>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Globals {
    entries: Vec<Entry>,
    free: Vec<GlobalRef>,
}

impl Globals {
    fn add(&mut self, entry: Entry) -> GlobalRef {
        let global = self.free.pop().unwrap_or_else(|| {
            self.entries.push(Entry::Free);
            GlobalRef(self.entries.len() as u32 - 1)
        });
        self.entries[global.0 as usize] = entry;
        global
    }

    pub fn strong(&self) -> impl Iterator<Item = Obj> {
        self.entries.iter().filter_map(|entry| if let Entry::Strong(object) = entry { Some(*object) } else { None })
    }

    pub fn clear_weak(&mut self, is_alive: impl Fn(Obj) -> bool) {
        for entry in &mut self.entries {
            if let Entry::Weak(object) = entry {
                *object = object.filter(|&object| is_alive(object));
            }
        }
    }
}

impl Vm {
    pub fn new_global(&mut self, object: Obj) -> GlobalRef {
        self.collector.globals.add(Entry::Strong(object))
    }

    /// A reference that does not keep its object alive. It is cleared when a phantom reference would be.
    pub fn new_weak_global(&mut self, object: Obj) -> GlobalRef {
        self.collector.globals.add(Entry::Weak(Some(object)))
    }

    pub fn delete_global(&mut self, global: GlobalRef) {
        let globals = &mut self.collector.globals;
        if let Some(entry @ (Entry::Strong(_) | Entry::Weak(_))) = globals.entries.get_mut(global.0 as usize) {
            *entry = Entry::Free;
            globals.free.push(global);
        }
    }
}

impl Thread {
    /// `None` if the reference was deleted, or was weak and has been cleared.
    pub fn global(&mut self, global: GlobalRef) -> Option<Obj> {
        match *self.collector.globals.entries.get(global.0 as usize)? {
            Entry::Strong(object) | Entry::Weak(Some(object)) => Some(self.root(object)),
            Entry::Free | Entry::Weak(None) => None,
        }
    }
}
