//! The annotations of a class that an agent has redefined.
//!
//! The JDK reads annotations through one pool for the class, and may still hold some from an earlier revision. So the pool
//! of the original stays as it is, and the constants of later annotations are numbered on from its end.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clinit_classfile::{Mention, Reader};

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
        let renumbered = self.renumbered(latest.annotations(owner, table)?, table, revision);
        Some(renumbered.unwrap_or_default().into())
    }

    fn renumbered(&self, original: &[u8], table: AnnotationTable, revision: Revision) -> Option<Vec<u8>> {
        let (mut bytes, mut mentions) = (original.to_vec(), Vec::new());
        walk_table(&mut Reader::new(original, 0), table, &mut |mention| mentions.push(mention))?;
        for Mention { index, offset, .. } in mentions {
            let index = self.add_later_constant(revision.mark(index.0))?;
            bytes[offset..][..2].copy_from_slice(&index.to_be_bytes());
        }
        Some(bytes)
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

/// Goes through an attribute (JVMS §4.7.16 to §4.7.22).
fn walk_table(reader: &mut Reader, table: AnnotationTable, visit: &mut impl FnMut(Mention)) -> Option<()> {
    match table {
        AnnotationTable::Default => reader.walk_element_value(MAX_ANNOTATION_DEPTH, visit),
        AnnotationTable::Parameters => {
            (0..reader.u8().ok()?).try_for_each(|_| walk_table(reader, AnnotationTable::Declaration, visit))
        }
        AnnotationTable::Declaration | AnnotationTable::Types => (0..reader.u16().ok()?).try_for_each(|_| {
            if table == AnnotationTable::Types {
                skip_target(reader)?;
            }
            reader.walk_annotation(MAX_ANNOTATION_DEPTH, visit)
        }),
    }
}

/// What comes before the annotation in a type annotation.
fn skip_target(reader: &mut Reader) -> Option<()> {
    // JVMS table 4.7.20-A. The other kinds of target are within code.
    let target_length = match reader.u8().ok()? {
        0x13..=0x15 => 0,
        0x00 | 0x01 | 0x16 => 1,
        0x10..=0x12 | 0x17 => 2,
        _ => return None,
    };
    reader.bytes(target_length).ok()?;
    let path_steps = reader.u8().ok()?;
    reader.bytes(2 * usize::from(path_steps)).ok().map(drop)
}
