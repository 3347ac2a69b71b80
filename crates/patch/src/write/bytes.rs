//! Little-endian and LEB128 output.

pub(super) trait Put {
    fn u16(&mut self, value: u16);
    fn u32(&mut self, value: u32);
    fn uleb128(&mut self, value: u32);
    fn sleb128(&mut self, value: i32);
    fn align(&mut self, alignment: usize);

    /// An index plus one, where zero means none.
    fn uleb128p1(&mut self, value: Option<u32>) {
        self.uleb128(value.map_or(0, |value| value + 1));
    }
}

impl Put for Vec<u8> {
    fn u16(&mut self, value: u16) {
        self.extend(value.to_le_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.extend(value.to_le_bytes());
    }

    fn uleb128(&mut self, mut value: u32) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn sleb128(&mut self, mut value: i32) {
        while !(-0x40..0x40).contains(&value) {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8 & 0x7f);
    }

    fn align(&mut self, alignment: usize) {
        self.resize(self.len().next_multiple_of(alignment), 0);
    }
}
