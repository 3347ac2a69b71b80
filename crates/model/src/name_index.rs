//! Finds members by name and descriptor without touching those of the others.

use std::hash::Hasher;

use rustc_hash::FxHasher;

/// Sorted by name, and then in order of declaration.
#[derive(Clone, Debug)]
pub(crate) struct NameIndex(Box<[Entry]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    name: u32,
    member: u32,
    /// Only among namesakes, of which an obfuscated class may have hundreds.
    descriptor: u32,
}

impl NameIndex {
    pub(crate) fn new<'a>(names: impl Iterator<Item = &'a str>, descriptor: impl Fn(u32) -> &'a str) -> Self {
        let entry = |(name, member)| Entry { name: hash(name), member, descriptor: 0 };
        let mut entries: Box<[_]> = names.zip(0..).map(entry).collect();
        entries.sort_unstable();
        for entry in entries.chunk_by_mut(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1).flatten() {
            entry.descriptor = hash(descriptor(entry.member));
        }
        NameIndex(entries)
    }

    /// The members that may have this name, and this descriptor if one is given, in order of declaration.
    #[inline]
    pub(crate) fn candidates(&self, name: &str, descriptor: Option<&str>) -> impl Iterator<Item = u32> + use<'_> {
        let name = hash(name);
        let rest = &self.0[self.0.partition_point(|entry| entry.name < name)..];
        let descriptor = descriptor.filter(|_| rest.get(1).is_some_and(|next| next.name == name)).map(hash);
        let namesakes = rest.iter().take_while(move |entry| entry.name == name);
        namesakes.filter(move |entry| descriptor.is_none_or(|it| it == entry.descriptor)).map(|entry| entry.member)
    }
}

#[inline]
fn hash(text: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() as u32
}
