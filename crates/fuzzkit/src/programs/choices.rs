//! The fuzzer's bytes as a series of decisions.

/// Each decision takes one byte. When they run out every answer is zero, which is always the plainest option.
pub struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    pub fn new(data: &[u8]) -> Choices<'_> {
        Choices(data)
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        let high = if bound > 256 { self.byte() } else { 0 };
        usize::from(u16::from_be_bytes([high, self.byte()])) % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}
