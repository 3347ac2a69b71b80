//! The layout of the API table, which `cargo xtask api-table` writes and [`super::Table`] reads in place.

use serde::{Deserialize, Serialize};

use crate::Levels;

pub const VERSION: u32 = 2;

/// The JDKs that clinit runs on, in the order of the bits of [`Sections::jdk_gaps`].
pub const JDK_RELEASES: [u16; 4] = [8, 17, 21, 25];

/// The whole file, in postcard's encoding. Every section is borrowed, so opening it reads six numbers.
#[derive(Serialize, Deserialize)]
pub struct Sections<'a> {
    pub version: u32,
    /// For each public class, sorted by name: its [`Text`] and the offset of its [`Class`], as little-endian `u32`s.
    pub index: &'a [u8],
    pub classes: &'a [u8],
    /// Strings, each ending in a zero byte.
    pub text: &'a [u8],
    /// The sorted, little-endian [`fingerprint`]s of the classes that the platform has but its API never had.
    pub non_sdk_classes: &'a [u8],
    /// The classes and members of the API that some JDKs have and others lack, sorted. Each is a little-endian
    /// [`fingerprint`] of the class, name and descriptor, and a byte with a bit for each JDK that has it.
    pub jdk_gaps: &'a [u8],
}

/// An offset in [`Sections::text`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Text(pub u32);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Class {
    /// One for each set of levels at which the class is declared alike. The sets are disjoint.
    pub headers: Vec<Header>,
    /// Sorted by the text of their names.
    pub members: Vec<Member>,
    /// The levels at which the class is in the platform, but not in its API.
    pub non_sdk: Levels,
    /// The members that are so at some levels, by the fingerprint of name and descriptor, sorted.
    pub non_sdk_members: Vec<(u32, Levels)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub levels: Levels,
    pub access: u16,
    pub superclass: Option<Text>,
    pub interfaces: Vec<Text>,
}

/// A field, or a method if its descriptor starts with `(`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Member {
    pub levels: Levels,
    pub access: u16,
    pub name: Text,
    pub descriptor: Text,
}

/// In `access`: no source gives the flags, so only existence can be judged. It is the bit of `ACC_SYNTHETIC`.
pub const FLAGS_UNKNOWN: u16 = 0x1000;

/// In a member's `access`: D8 rewrites calls of it for the levels that lack it.
pub const BACKPORTED: u16 = 0x8000;

pub fn fingerprint(parts: &[&str]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.iter().for_each(|part| hasher.update(part.as_bytes()));
    hasher.finalize()
}
