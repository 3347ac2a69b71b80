//! The `StackMapTable` attribute (JVMS 4.7.4).

use crate::{Code, CpIndex, Reader};

/// Reads a table piece by piece: its [`count`], then for each [`frame`] the counts and [`item`]s that it announces.
///
/// [`count`]: StackMapReader::count
/// [`frame`]: StackMapReader::frame
/// [`item`]: StackMapReader::item
#[derive(Clone, Debug)]
pub struct StackMapReader<'a> {
    reader: Reader<'a>,
    /// The lowest offset that the next frame can have.
    next_pc: u32,
}

/// How a frame differs from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameChange {
    /// The same locals, and no item or one on the stack. `extended` says that the longer encoding was used.
    Same { stack_items: u8, extended: bool },
    /// So many locals fewer, and an empty stack.
    Chop(u8),
    /// So many more locals, and an empty stack.
    Append(u8),
    /// A count and the locals, then a count and the stack.
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameItem {
    Top,
    Integer,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    Object(CpIndex),
    /// What the `new` at this offset makes.
    Uninitialized(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackMapFault {
    Truncated,
    ReservedFrameType,
    UnknownItem,
}

type Result<T> = std::result::Result<T, StackMapFault>;

impl<'a> Code<'a> {
    /// `None` if there is no table, or it has no bytes at all.
    pub fn stack_map(&self) -> Option<StackMapReader<'a>> {
        let attribute = self.attributes.named("StackMapTable").find(|attribute| !attribute.data().is_empty())?;
        Some(StackMapReader { reader: attribute.reader(), next_pc: 0 })
    }
}

impl StackMapReader<'_> {
    #[inline]
    pub fn count(&mut self) -> Result<u16> {
        self.reader.u16().map_err(|_| StackMapFault::Truncated)
    }

    #[inline]
    fn tag(&mut self) -> Result<u8> {
        self.reader.u8().map_err(|_| StackMapFault::Truncated)
    }

    /// The next frame's offset in the code, and what follows.
    #[inline]
    pub fn frame(&mut self) -> Result<(u32, FrameChange)> {
        let tag = self.tag()?;
        let delta = if tag < 128 { (tag % 64).into() } else { self.count()? };
        let change = match tag {
            0..128 => FrameChange::Same { stack_items: tag / 64, extended: false },
            128..247 => return Err(StackMapFault::ReservedFrameType),
            247 => FrameChange::Same { stack_items: 1, extended: true },
            248..251 => FrameChange::Chop(251 - tag),
            251 => FrameChange::Same { stack_items: 0, extended: true },
            252..255 => FrameChange::Append(tag - 251),
            255 => FrameChange::Full,
        };
        let pc = self.next_pc.saturating_add(delta.into());
        self.next_pc = pc.saturating_add(1);
        Ok((pc, change))
    }

    #[inline]
    pub fn item(&mut self) -> Result<FrameItem> {
        use FrameItem::*;
        match self.tag()? {
            tag @ 0..7 => Ok([Top, Integer, Float, Double, Long, Null, UninitializedThis][usize::from(tag)]),
            7 => self.count().map(|index| Object(CpIndex(index))),
            8 => self.count().map(Uninitialized),
            _ => Err(StackMapFault::UnknownItem),
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.reader.rest().is_empty()
    }
}
