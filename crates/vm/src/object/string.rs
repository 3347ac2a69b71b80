//! Strings: reading, making and interning them.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::tables::StringLayout;
use crate::{Mutator, Obj, Result, Shared, Thread};

/// A string's characters, borrowed from the heap or from a class.
#[derive(Clone, Copy, Debug)]
pub enum JavaString<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> JavaString<'a> {
    #[inline]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            JavaString::Latin1(bytes) => bytes.get(index).map(|&byte| byte.into()),
            JavaString::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        match self {
            JavaString::Latin1(bytes) => bytes.len(),
            JavaString::Utf16(units) => units.len(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn units(self) -> impl Iterator<Item = u16> + 'a {
        let (bytes, units) = match self {
            JavaString::Latin1(bytes) => (bytes, &[][..]),
            JavaString::Utf16(units) => (&[][..], units),
        };
        bytes.iter().map(|&byte| u16::from(byte)).chain(units.iter().copied())
    }

    /// One byte a character, if they all fit.
    fn latin1(self) -> Option<Cow<'a, [u8]>> {
        match self {
            JavaString::Latin1(bytes) => Some(bytes.into()),
            JavaString::Utf16(units) => units.iter().map(|&unit| u8::try_from(unit).ok()).collect(),
        }
    }

    /// As a string of JDK 9 or later keeps them: the bytes, and the coder.
    fn encoded(self) -> (Cow<'a, [u8]>, i8) {
        self.latin1().map_or_else(|| (self.units().flat_map(u16::to_le_bytes).collect(), 1), |bytes| (bytes, 0))
    }

    fn table_hash(self) -> u32 {
        match (self.latin1(), self) {
            (None, JavaString::Utf16(units)) => FxBuildHasher.hash_one(units) as u32,
            (bytes, _) => FxBuildHasher.hash_one(bytes) as u32,
        }
    }
}

impl PartialEq for JavaString<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (JavaString::Latin1(a), JavaString::Latin1(b)) => a == b,
            (JavaString::Utf16(a), JavaString::Utf16(b)) => a == b,
            _ => self.units().eq(other.units()),
        }
    }
}

/// A lone surrogate becomes U+FFFD.
impl fmt::Display for JavaString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let JavaString::Latin1(bytes) = self
            && bytes.is_ascii()
        {
            return f.write_str(&String::from_utf8_lossy(bytes));
        }
        char::decode_utf16(self.units()).try_for_each(|char| f.write_char(char.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}

impl Shared {
    #[inline(always)]
    pub fn chars(&self, string: Obj) -> JavaString<'_> {
        let Some(array) = self.string_array(string) else { return JavaString::Latin1(&[]) };
        let length = self.heap.array_length(array);
        // SAFETY: no thread writes to a string's array once the string has been made.
        unsafe {
            match self.well_known.offsets.string.coder.map(|coder| self.heap.read::<i8>(string, coder)) {
                None => JavaString::Utf16(&*self.heap.raw_elements(array, 0..length)),
                Some(0) => JavaString::Latin1(&*self.heap.raw_elements(array, 0..length)),
                Some(_) => JavaString::Utf16(&*self.heap.raw_elements(array, 0..length / 2)),
            }
        }
    }

    /// The array that holds a string's characters. It is not rooted.
    #[inline]
    pub fn string_array(&self, string: Obj) -> Option<Obj> {
        self.heap.read(string, self.well_known.offsets.string.value)
    }

    /// A `java.lang.String` as Rust text.
    pub fn string(&self, string: Obj) -> String {
        self.chars(string).to_string()
    }

    fn find_interned(&self, hash: u32, chars: JavaString) -> Option<Obj> {
        let is_wanted = |bits| Obj::from_bits(bits).is_some_and(|string| self.chars(string) == chars);
        self.strings.find(hash, is_wanted).and_then(Obj::from_bits)
    }
}

impl Mutator {
    #[inline(always)]
    pub fn chars(&self, string: Obj) -> JavaString<'_> {
        self.shared().chars(string)
    }

    #[inline]
    pub fn string_array(&self, string: Obj) -> Option<Obj> {
        self.shared().string_array(string)
    }

    /// For JDK 9 and later.
    pub fn string_from(&mut self, chars: JavaString) -> Option<Obj> {
        let (offset, (bytes, coder)) = (self.well_known().offsets.string.coder?, chars.encoded());
        let array = self.byte_array_from(&bytes)?;
        let string = self.new_latin1_string(array)?;
        self.write(string, offset, coder);
        Some(string)
    }

    /// `String.hashCode`, which is kept in the field at `cache`.
    #[inline]
    pub fn string_hash(&mut self, string: Obj, cache: u32) -> i32 {
        let mut hash = self.read(string, cache);
        if hash == 0 {
            hash =
                self.chars(string).units().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
            self.write(string, cache, hash);
        }
        hash
    }

    /// The interned string with the same text, if there is one.
    pub fn interned(&self, string: Obj) -> Option<Obj> {
        let chars = self.chars(string);
        self.shared().find_interned(chars.table_hash(), chars)
    }
}

impl Thread {
    pub fn new_string(&mut self, text: &str) -> Result<Obj> {
        with_chars(text, |chars| self.string_from(chars))
    }

    pub fn string_from(&mut self, chars: JavaString) -> Result<Obj> {
        let StringLayout { value, coder } = self.well_known.offsets.string;
        let encoded = coder.map(|offset| (offset, chars.encoded()));
        let array = match &encoded {
            Some((_, (bytes, _))) => self.byte_array_from(bytes)?,
            None => self.array_from(&chars.units().collect::<Vec<_>>())?,
        };
        let class = self.well_known.string;
        let string = self.allocate(class, self.class(class).layout.instance_size as usize)?;
        self.heap.write(string, value, array);
        if let Some((offset, (_, coder))) = encoded {
            self.heap.write(string, offset, coder);
        }
        Ok(string)
    }

    /// The interned string with this text.
    pub fn interned(&mut self, text: &str) -> Result<Obj> {
        with_chars(text, |chars| self.interned_from(chars))
    }

    pub fn interned_from(&mut self, chars: JavaString) -> Result<Obj> {
        let hash = chars.table_hash();
        if let Some(known) = self.find_interned(hash, chars) {
            return Ok(self.root(known));
        }
        let string = self.string_from(chars)?;
        // Allocating may have let another thread intern the same text.
        Ok(self.intern_with_hash(hash, string))
    }

    /// `String.intern`.
    pub fn intern(&mut self, string: Obj) -> Obj {
        self.intern_with_hash(self.chars(string).table_hash(), string)
    }

    fn intern_with_hash(&mut self, hash: u32, string: Obj) -> Obj {
        if let Some(known) = self.find_interned(hash, self.chars(string)) {
            return self.root(known);
        }
        if self.strings.is_full() {
            self.stop_others().strings.grow();
        }
        self.strings.insert(hash, string.bits());
        string
    }
}

fn with_chars<T>(text: &str, work: impl FnOnce(JavaString) -> T) -> T {
    if text.is_ascii() {
        work(JavaString::Latin1(text.as_bytes()))
    } else {
        work(JavaString::Utf16(&text.encode_utf16().collect::<Vec<_>>()))
    }
}
