//! The table of interned strings.

use hashbrown::HashTable;
use serde::{Deserialize, Serialize};

use crate::Obj;

/// Where `java.lang.String` keeps its characters.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct StringLayout {
    pub value: u32,
    /// Before JDK 9 there is none, and `value` is a `char[]`.
    pub coder: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Strings {
    /// Weak. Each entry has its hash, so that growing the table reads no string.
    interned: HashTable<(u32, Obj)>,
}

impl Strings {
    pub fn insert(&mut self, hash: u32, string: Obj) {
        self.interned.insert_unique(spread(hash), (hash, string), |&(hash, _)| spread(hash));
    }

    pub fn find(&self, hash: u32, is_wanted: impl Fn(Obj) -> bool) -> Option<Obj> {
        let entry = self.interned.find(spread(hash), |&(other, string)| other == hash && is_wanted(string));
        entry.map(|&(_, string)| string)
    }

    pub fn extend(&mut self, entries: Vec<(u32, Obj)>) {
        self.interned.reserve(entries.len(), |&(hash, _)| spread(hash));
        entries.into_iter().for_each(|(hash, string)| self.insert(hash, string));
    }

    pub fn retain(&mut self, is_alive: impl Fn(Obj) -> bool) {
        self.interned.retain(|&mut (_, string)| is_alive(string));
    }

    pub fn entries(&self) -> impl Iterator<Item = (u32, Obj)> {
        self.interned.iter().copied()
    }
}

/// The table uses both ends of a 64-bit hash.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
