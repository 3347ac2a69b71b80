//! What the collector keeps between collections, and the references that Rust code holds from one native to the next.

use clinit_heap::Marks;
use serde::{Deserialize, Serialize};

use super::Strength;
use crate::Obj;

#[derive(Default)]
pub(crate) struct Collector {
    pub globals: Globals,
    /// The references that await the reference handler, linked by their `discovered` fields.
    pub pending: Option<Obj>,
    pub last_out_of_memory: Option<Obj>,
    /// In stress mode, how many there have been since the last collection.
    pub(crate) allocations: u32,
    /// Classes take memory outside the heap, so defining many is a reason to collect too.
    pub(crate) classes_since_collection: usize,
    pub(crate) classes_at_collection: usize,
    pub(crate) collections: u64,
    pub(crate) gradual: Option<GradualMarking>,
}

/// A marking of the whole heap that is under way. See `gc/gradual.rs`.
#[derive(Default)]
pub(crate) struct GradualMarking {
    pub marks: Marks,
    pub tasks: Vec<Task>,
    pub found: Found,
}

/// Something that a marker has yet to do.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub object: Obj,
    /// Zero for an object that has only been seen. Otherwise it is a marked array, to go on with at this element.
    pub next_element: u32,
}

#[derive(Default)]
pub(crate) struct Found {
    /// The size of the objects that were marked.
    pub bytes: usize,
    /// The reachable references whose referents were unmarked when they were scanned.
    pub references: Vec<(Obj, Strength)>,
}

/// Refers to an object until it is deleted. It survives a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GlobalRef(pub u32);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum GlobalEntry {
    Free,
    Strong(Obj),
    Weak(Option<Obj>),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Globals {
    pub entries: Vec<GlobalEntry>,
    pub free: Vec<GlobalRef>,
}

impl Globals {
    pub(crate) fn add(&mut self, entry: GlobalEntry) -> GlobalRef {
        let global = self.free.pop().unwrap_or_else(|| {
            self.entries.push(GlobalEntry::Free);
            GlobalRef(self.entries.len() as u32 - 1)
        });
        self.entries[global.0 as usize] = entry;
        global
    }

    pub fn strong(&self) -> impl Iterator<Item = Obj> {
        self.entries
            .iter()
            .filter_map(|entry| if let GlobalEntry::Strong(object) = entry { Some(*object) } else { None })
    }

    pub fn clear_weak(&mut self, is_alive: impl Fn(Obj) -> bool) {
        for entry in &mut self.entries {
            if let GlobalEntry::Weak(object) = entry {
                *object = object.filter(|&object| is_alive(object));
            }
        }
    }
}
