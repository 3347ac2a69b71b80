//! Walking an annotation (JVMS §4.7.16) for the places at which it names an entry of the pool.

use crate::{CpIndex, Reader};

/// An index in an annotation.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub index: CpIndex,
    /// Where the reader has found it.
    pub offset: usize,
    /// The tag of the value that it is part of. `None` for the type of an annotation and the name of an element.
    pub tag: Option<u8>,
}

/// Each walk shows `visit` the indices in their order. It fails if the bytes are cut short, or nest deeper than `depth`.
impl Reader<'_> {
    pub fn walk_annotation(&mut self, depth: usize, visit: &mut impl FnMut(Mention)) -> Option<()> {
        visit(self.mention(None)?);
        (0..self.u16().ok()?).try_for_each(|_| {
            visit(self.mention(None)?);
            self.walk_element_value(depth, visit)
        })
    }

    pub fn walk_element_value(&mut self, depth: usize, visit: &mut impl FnMut(Mention)) -> Option<()> {
        let depth = depth.checked_sub(1)?;
        match self.u8().ok()? {
            b'@' => self.walk_annotation(depth, visit),
            b'[' => (0..self.u16().ok()?).try_for_each(|_| self.walk_element_value(depth, visit)),
            tag => {
                // An enum constant has a type and a name.
                let count = if tag == b'e' { 2 } else { 1 };
                (0..count).try_for_each(|_| self.mention(Some(tag)).map(&mut *visit))
            }
        }
    }

    fn mention(&mut self, tag: Option<u8>) -> Option<Mention> {
        Some(Mention { offset: self.offset(), index: self.index().ok()?, tag })
    }
}
