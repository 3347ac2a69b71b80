//! Finds members by name without touching the names of the others.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// Each member's name hash with its index, sorted.
#[derive(Clone, Debug)]
pub(crate) struct NameIndex(Box<[(u32, u32)]>);

impl NameIndex {
    pub(crate) fn new<'a>(names: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut entries: Box<[_]> = names.map(hash).zip(0..).collect();
        entries.sort_unstable();
        NameIndex(entries)
    }

    /// The members that may have this name, in order of declaration.
    #[inline]
    pub(crate) fn candidates(&self, name: &str) -> impl Iterator<Item = u32> + use<'_> {
        let wanted = hash(name.as_bytes());
        let first = self.0.partition_point(|&(hash, _)| hash < wanted);
        self.0[first..].iter().take_while(move |&&(hash, _)| hash == wanted).map(|&(_, index)| index)
    }
}

#[inline]
fn hash(name: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(name);
    hasher.finish() as u32
}
