//! The annotations of a class that an agent has redefined.
//!
//! The JDK reads annotations through one pool for the class, and may still hold some from an earlier revision. So the pool
//! of the original stays as it is, and the constants of later annotations are numbered on from its end.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{ClassDef, Revision};
use crate::annotations::{Annotated, AnnotationConstant, AnnotationTable};
use crate::limits::MAX_ANNOTATION_DEPTH;

/// Each is an index that is marked with its revision.
pub(super) type LaterConstants = Arc<Mutex<Vec<u32>>>;

impl ClassDef {
    /// As [`annotations`](Self::annotations), but those of the latest revision. If they are damaged, or the pool is full,
    /// they are cut to nothing, which the JDK reports.
    pub fn latest_annotations(&self, owner: Annotated, table: AnnotationTable) -> Option<Cow<'_, [u8]>> {
        let (revision, latest) = self.latest_revision();
        if revision == Revision::ORIGINAL {
            return self.annotations(owner, table).map(Cow::Borrowed);
        }
        let owner = match owner {
            Annotated::Method(index) => Annotated::Method(self.method(index).latest().index()),
            other => other,
        };
        let mut bytes = latest.annotations(owner, table)?.to_vec();
        let renumber = |index| self.add_later_constant(revision.mark(index));
        let is_whole = Renumbering { rest: &mut bytes, renumber: &renumber }.table(table).is_some();
        Some(if is_whole { bytes.into() } else { Vec::new().into() })
    }

    fn later_constants(&self) -> Option<MutexGuard<'_, Vec<u32>>> {
        Some(self.later_constants.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn later_constant_count(&self) -> usize {
        self.later_constants().map_or(0, |constants| constants.len())
    }

    pub(super) fn later_constant(&self, position: usize) -> Option<AnnotationConstant<'_>> {
        let marked = *self.later_constants()?.get(position)?;
        self.marked_constant(marked)
    }

    fn marked_constant(&self, marked: u32) -> Option<AnnotationConstant<'_>> {
        let (revision, index) = Revision::split(marked);
        self.revision(revision)?.annotation_constant(index)
    }

    fn add_later_constant(&self, marked: u32) -> Option<u16> {
        let constant = self.marked_constant(marked)?;
        self.later_constants.get_or_init(LaterConstants::default);
        let mut constants = self.later_constants()?;
        let is_same = |&other: &u32| match (self.marked_constant(other), constant) {
            (Some(AnnotationConstant::Float(a)), AnnotationConstant::Float(b)) => a.to_bits() == b.to_bits(),
            (Some(AnnotationConstant::Double(a)), AnnotationConstant::Double(b)) => a.to_bits() == b.to_bits(),
            (other, _) => other == Some(constant),
        };
        let position = constants.iter().position(is_same).unwrap_or(constants.len());
        let index = u16::try_from(self.class_file()?.pool().slot_count() + position).ok()?;
        if position == constants.len() {
            constants.push(marked);
        }
        Some(index)
    }
}

/// Goes through an attribute (JVMS §4.7.16 to §4.7.22), and replaces each index in it.
struct Renumbering<'a> {
    rest: &'a mut [u8],
    renumber: &'a dyn Fn(u16) -> Option<u16>,
}

impl<'a> Renumbering<'a> {
    fn take(&mut self, length: usize) -> Option<&'a mut [u8]> {
        self.rest.split_off_mut(..length)
    }

    fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    fn index(&mut self) -> Option<()> {
        let bytes = self.take(2)?;
        let index = (self.renumber)(u16::from_be_bytes([bytes[0], bytes[1]]))?;
        bytes.copy_from_slice(&index.to_be_bytes());
        Some(())
    }

    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let count = u16::from_be_bytes([self.byte()?, self.byte()?]);
        (0..count).try_for_each(|_| item(self))
    }

    fn table(&mut self, table: AnnotationTable) -> Option<()> {
        match table {
            AnnotationTable::Declaration => self.list(|this| this.annotation(0)),
            AnnotationTable::Parameters => (0..self.byte()?).try_for_each(|_| self.table(AnnotationTable::Declaration)),
            AnnotationTable::Default => self.value(0),
            AnnotationTable::Types => self.list(Self::type_annotation),
        }
    }

    fn type_annotation(&mut self) -> Option<()> {
        // JVMS table 4.7.20-A. The other kinds of target are within code.
        let target_length = match self.byte()? {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            0x10..=0x12 | 0x17 => 2,
            _ => return None,
        };
        self.take(target_length)?;
        let path_steps = self.byte()?;
        self.take(2 * usize::from(path_steps))?;
        self.annotation(0)
    }

    fn annotation(&mut self, depth: usize) -> Option<()> {
        self.index()?;
        self.list(|this| this.index().and_then(|()| this.value(depth)))
    }

    fn value(&mut self, depth: usize) -> Option<()> {
        match self.byte().filter(|_| depth < MAX_ANNOTATION_DEPTH)? {
            b'e' => self.index().and_then(|()| self.index()),
            b'@' => self.annotation(depth + 1),
            b'[' => self.list(|this| this.value(depth + 1)),
            _ => self.index(),
        }
    }
}
