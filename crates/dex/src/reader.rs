//! A bounds-checked cursor over little-endian and LEB128 data.

use crate::{DexError, DexErrorKind, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a> {
    /// The whole file, so that `offset` is what errors report.
    data: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(data: &'a [u8], offset: usize) -> Self {
        Reader { data, offset }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.data.get(self.offset..).unwrap_or_default()
    }

    pub fn error(&self, kind: DexErrorKind) -> DexError {
        kind.at(self.offset)
    }

    #[inline]
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        let bytes = self.rest().get(..len).ok_or_else(|| self.error(DexErrorKind::Truncated))?;
        self.offset += len;
        Ok(bytes)
    }

    /// `count` records of `N` bytes each.
    #[inline]
    pub fn records<const N: usize>(&mut self, count: u32) -> Result<&'a [[u8; N]]> {
        Ok(self.bytes((count as usize).saturating_mul(N))?.as_chunks().0)
    }

    /// Records that follow their 32-bit count.
    #[inline]
    pub fn list<const N: usize>(&mut self) -> Result<&'a [[u8; N]]> {
        let count = self.u32()?;
        self.records(count)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let array = self.rest().first_chunk().ok_or_else(|| self.error(DexErrorKind::Truncated))?;
        self.offset += N;
        Ok(array)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        let byte = *self.data.get(self.offset).ok_or_else(|| self.error(DexErrorKind::Truncated))?;
        self.offset += 1;
        Ok(byte)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        Ok(u16::from_le_bytes(*self.array()?))
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(*self.array()?))
    }

    /// The value and its width in bits. As in ART, the fifth byte is the last whatever its top bit says.
    #[inline]
    fn leb128(&mut self) -> Result<(u32, u32)> {
        let (mut value, mut bits) = (0, 0);
        loop {
            let byte = self.u8()?;
            value |= u32::from(byte & 0x7f) << bits;
            bits += 7;
            if byte < 0x80 || bits > 32 {
                return Ok((value, bits));
            }
        }
    }

    #[inline]
    pub fn uleb128(&mut self) -> Result<u32> {
        Ok(self.leb128()?.0)
    }

    /// An index stored plus one, so that zero can mean none.
    #[inline]
    pub fn uleb128p1(&mut self) -> Result<Option<u32>> {
        Ok(self.uleb128()?.checked_sub(1))
    }

    #[inline]
    pub fn sleb128(&mut self) -> Result<i32> {
        let (value, bits) = self.leb128()?;
        let spare = 32u32.saturating_sub(bits);
        Ok((value << spare) as i32 >> spare)
    }

    /// A count of items that take a byte or more each, and so is safe to allocate for.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.uleb128()? as usize;
        if count > self.rest().len() {
            return Err(self.error(DexErrorKind::Truncated));
        }
        Ok(count)
    }
}

#[inline]
pub(crate) fn u16_at<const N: usize>(record: &[u8; N], at: usize) -> u16 {
    u16::from_le_bytes([record[at], record[at + 1]])
}

#[inline]
pub(crate) fn u32_at<const N: usize>(record: &[u8; N], at: usize) -> u32 {
    u32::from_le_bytes([record[at], record[at + 1], record[at + 2], record[at + 3]])
}
