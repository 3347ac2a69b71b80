//! An index of a class's members by the hashes of their names, so that a lookup reads few names from the file.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// Sorted by the hash of the name, and then in order of declaration.
#[derive(Clone, Debug)]
pub(super) struct NameIndex(Box<[Entry]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    name_hash: u32,
    member: u32,
    /// Set only if another member has the same name. An obfuscated class may have hundreds of one name.
    descriptor_hash: u32,
}

impl NameIndex {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>, descriptor_of: impl Fn(u32) -> &'a str) -> Self {
        let new_entry = |(name, member)| Entry { name_hash: hash(name), member, descriptor_hash: 0 };
        let mut entries: Box<[Entry]> = names.zip(0..).map(new_entry).collect();
        entries.sort_unstable();
        for overloads in entries.chunk_by_mut(|first, second| first.name_hash == second.name_hash) {
            if overloads.len() > 1 {
                for entry in overloads {
                    entry.descriptor_hash = hash(descriptor_of(entry.member));
                }
            }
        }
        NameIndex(entries)
    }

    /// The members that may have this name, and this descriptor if one is given, in order of declaration. Hashes can
    /// collide, so the caller must compare the texts.
    #[inline]
    pub fn candidates(&self, name: &str, descriptor: Option<&str>) -> impl Iterator<Item = u32> + use<'_> {
        let name_hash = hash(name);
        let from_first = &self.0[self.0.partition_point(|entry| entry.name_hash < name_hash)..];
        let is_overloaded = from_first.get(1).is_some_and(|second| second.name_hash == name_hash);
        let descriptor_hash = if is_overloaded { descriptor.map(hash) } else { None };

        let overloads = from_first.iter().take_while(move |entry| entry.name_hash == name_hash);
        let has_descriptor = move |entry: &&Entry| descriptor_hash.is_none_or(|wanted| wanted == entry.descriptor_hash);
        overloads.filter(has_descriptor).map(|entry| entry.member)
    }
}

#[inline]
fn hash(text: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() as u32
}
