//! The later versions that an agent gives a class that is loaded.
//!
//! A revision has the class's members, but code and a constant pool of its own, and frames of an earlier one may still be
//! running. A class file's indices and offsets take 16 bits, so the bits above say which revision one belongs to. The class
//! as it was defined is revision zero, and answers for them all.

use std::iter;

use super::{ClassDef, Method};
use crate::limits::MAX_REVISIONS;

const SHIFT: u32 = 16;

/// Which version of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u32);

impl Revision {
    pub const ORIGINAL: Revision = Revision(0);

    /// Parts an index or an offset into its revision, and its value in that revision's class file.
    #[inline]
    pub(super) fn split(marked: u32) -> (Revision, u16) {
        (Revision(marked >> SHIFT), marked as u16)
    }

    /// Makes an index or an offset of a class file one of this revision.
    #[inline]
    pub fn mark(self, plain: impl Into<u32>) -> u32 {
        self.0 << SHIFT | plain.into()
    }
}

impl ClassDef {
    fn revisions(&self) -> impl Iterator<Item = &ClassDef> {
        iter::successors(Some(self), |def| def.next_revision.get().map(Box::as_ref))
    }

    #[inline]
    pub(super) fn revision(&self, revision: Revision) -> Option<&ClassDef> {
        if revision == Revision::ORIGINAL { Some(self) } else { self.revisions().nth(revision.0 as usize) }
    }

    pub fn latest_revision(&self) -> (Revision, &ClassDef) {
        (0..).map(Revision).zip(self.revisions()).last().unwrap_or((Revision::ORIGINAL, self))
    }

    pub fn can_be_revised(&self) -> bool {
        self.class_file().is_some() && self.latest_revision().0.0 < MAX_REVISIONS
    }

    /// `next` must be a class file with the same members.
    pub fn revise(&self, next: ClassDef) {
        self.latest_revision().1.next_revision.get_or_init(|| Box::new(next));
    }
}

impl<'a> Method<'a> {
    pub fn latest(self) -> Method<'a> {
        let (revision, class) = self.class.latest_revision();
        let revised = (revision != Revision::ORIGINAL).then(|| class.find_method(self.name(), self.descriptor()));
        revised.flatten().unwrap_or(self)
    }

    /// The version of the method that a running frame's `pc` is in, and the offset in its code.
    pub fn at(self, pc: u32) -> Option<(Method<'a>, u32)> {
        match Revision::split(pc) {
            (revision, _) if revision == Revision::ORIGINAL || self.class.class_file().is_none() => Some((self, pc)),
            (revision, pc) => {
                Some((self.class.revision(revision)?.find_method(self.name(), self.descriptor())?, pc.into()))
            }
        }
    }
}
