//! The constant pool (JVMS 4.4).

use std::fmt;
use std::sync::OnceLock;

use bytes::Bytes;

use crate::reader::{index_at, u16_at, u32_at};
use crate::{ErrorKind, Reader, Record, Result, mutf8};

const COUNT_OFFSET: usize = 8;

/// A constant-pool slot; zero names no entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CpIndex(pub u16);

impl CpIndex {
    /// `None` for slot zero.
    pub fn non_zero(self) -> Option<CpIndex> {
        (self.0 != 0).then_some(self)
    }
}

impl fmt::Display for CpIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Record for CpIndex {
    const SIZE: usize = 2;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        index_at(bytes, 0)
    }
}

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD_REF: u8 = 9;
    pub const METHOD_REF: u8 = 10;
    pub const INTERFACE_METHOD_REF: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// One entry, as stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Modified UTF-8.
    Utf8(&'a [u8]),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(CpIndex),
    String(CpIndex),
    FieldRef {
        class: CpIndex,
        name_and_type: CpIndex,
    },
    MethodRef {
        class: CpIndex,
        name_and_type: CpIndex,
    },
    InterfaceMethodRef {
        class: CpIndex,
        name_and_type: CpIndex,
    },
    NameAndType {
        name: CpIndex,
        descriptor: CpIndex,
    },
    /// See [`ReferenceKind::from_number`].
    MethodHandle {
        kind: u8,
        reference: CpIndex,
    },
    MethodType(CpIndex),
    Dynamic {
        bootstrap: u16,
        name_and_type: CpIndex,
    },
    InvokeDynamic {
        bootstrap: u16,
        name_and_type: CpIndex,
    },
    Module(CpIndex),
    Package(CpIndex),
}

/// What a method handle does (JVMS table 5.4.3.5-A); the discriminants are the table's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl ReferenceKind {
    pub fn from_number(number: u8) -> Option<Self> {
        use ReferenceKind::*;
        let fields = [GetField, GetStatic, PutField, PutStatic];
        let methods = [InvokeVirtual, InvokeStatic, InvokeSpecial, NewInvokeSpecial, InvokeInterface];
        fields.into_iter().chain(methods).find(|&kind| kind as u8 == number)
    }

    pub fn is_field(self) -> bool {
        self as u8 <= Self::PutStatic as u8
    }
}

/// A field or method reference with its names looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub class_index: CpIndex,
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

/// A class file's constants. Each accessor gives `None` if the slot holds no such entry.
#[derive(Clone)]
pub struct ConstantPool {
    /// The whole class file.
    bytes: Bytes,
    /// Where each slot's tag is; zero for the unusable slots.
    offsets: Box<[u32]>,
    /// Whether every `Utf8` entry is known to be ASCII.
    is_ascii: bool,
    /// The entries that are not also plain UTF-8, in slot order; built when one is first asked for as text.
    transcoded: OnceLock<Vec<(CpIndex, Box<str>)>>,
}

impl ConstantPool {
    /// Measures a class file's pool, showing `inspect` each tag and body, and says where it ends.
    pub(crate) fn parse(
        bytes: Bytes,
        mut inspect: impl FnMut(u8, &[u8]) -> std::result::Result<(), ErrorKind>,
    ) -> Result<(Self, usize)> {
        let mut reader = Reader::new(&bytes[..bytes.len().min(u32::MAX as usize)], COUNT_OFFSET);
        let count = reader.u16()?;
        if count == 0 {
            return Err(ErrorKind::EmptyPool.at(COUNT_OFFSET));
        }
        let mut offsets = vec![0; count.into()].into_boxed_slice();
        let mut slot = 1;
        while slot < count {
            let start = reader.offset();
            offsets[usize::from(slot)] = start as u32;
            let tag = reader.u8()?;
            let size = match tag {
                tag::UTF8 => reader.u16()?.into(),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
                tag::METHOD_HANDLE => 3,
                tag::INTEGER
                | tag::FLOAT
                | tag::FIELD_REF..=tag::NAME_AND_TYPE
                | tag::DYNAMIC
                | tag::INVOKE_DYNAMIC => 4,
                tag::LONG | tag::DOUBLE if slot + 1 == count => return Err(ErrorKind::SplitConstant(slot).at(start)),
                tag::LONG | tag::DOUBLE => {
                    slot += 1;
                    8
                }
                unknown => return Err(ErrorKind::UnknownConstantTag(unknown).at(start)),
            };
            // Something always follows an entry.
            let body = &reader.clone().bytes(size + 1)?[..size];
            inspect(tag, body).map_err(|kind| kind.at(start))?;
            reader.bytes(size)?;
            slot += 1;
        }
        let end = reader.offset();
        Ok((ConstantPool { bytes, offsets, is_ascii: false, transcoded: OnceLock::new() }, end))
    }

    /// Tests all the texts now, so that each later use of one need not.
    pub(crate) fn test_for_ascii(&mut self) {
        let mut texts = (1..self.offsets.len() as u16).filter_map(|slot| self.utf8_bytes(CpIndex(slot)));
        self.is_ascii = texts.all(<[u8]>::is_ascii);
    }

    #[inline]
    pub(crate) fn file(&self) -> &Bytes {
        &self.bytes
    }

    /// `constant_pool_count`: one more than the last slot.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.offsets.len()
    }

    /// Every entry with its slot.
    pub fn iter(&self) -> impl Iterator<Item = (CpIndex, Constant<'_>)> {
        (1..self.offsets.len() as u16).map(CpIndex).filter_map(|index| Some((index, self.get(index)?)))
    }

    /// Where the entry starts in the file.
    #[inline]
    pub fn offset(&self, index: CpIndex) -> Option<usize> {
        self.offsets.get(usize::from(index.0)).filter(|&&offset| offset != 0).map(|&offset| offset as usize)
    }

    /// The entry's tag byte.
    #[inline]
    pub fn tag(&self, index: CpIndex) -> Option<u8> {
        self.offset(index).map(|offset| self.bytes[offset])
    }

    /// The bytes after the tag, to the end of the file, if the tag is `expected`.
    #[inline]
    fn body(&self, index: CpIndex, expected: u8) -> Option<&[u8]> {
        let (&tag, body) = self.bytes[self.offset(index)?..].split_first()?;
        (tag == expected).then_some(body)
    }

    #[inline]
    pub fn get(&self, index: CpIndex) -> Option<Constant<'_>> {
        let (&tag, body) = self.bytes[self.offset(index)?..].split_first()?;
        let (first, second) = (|| index_at(body, 0), || index_at(body, 2));
        let wide = || u64::from(u32_at(body, 0)) << 32 | u64::from(u32_at(body, 4));
        Some(match tag {
            tag::UTF8 => Constant::Utf8(&body[2..][..u16_at(body, 0).into()]),
            tag::INTEGER => Constant::Integer(u32_at(body, 0) as i32),
            tag::FLOAT => Constant::Float(f32::from_bits(u32_at(body, 0))),
            tag::LONG => Constant::Long(wide() as i64),
            tag::DOUBLE => Constant::Double(f64::from_bits(wide())),
            tag::CLASS => Constant::Class(first()),
            tag::STRING => Constant::String(first()),
            tag::FIELD_REF => Constant::FieldRef { class: first(), name_and_type: second() },
            tag::METHOD_REF => Constant::MethodRef { class: first(), name_and_type: second() },
            tag::INTERFACE_METHOD_REF => Constant::InterfaceMethodRef { class: first(), name_and_type: second() },
            tag::NAME_AND_TYPE => Constant::NameAndType { name: first(), descriptor: second() },
            tag::METHOD_HANDLE => Constant::MethodHandle { kind: body[0], reference: index_at(body, 1) },
            tag::METHOD_TYPE => Constant::MethodType(first()),
            tag::DYNAMIC => Constant::Dynamic { bootstrap: first().0, name_and_type: second() },
            tag::INVOKE_DYNAMIC => Constant::InvokeDynamic { bootstrap: first().0, name_and_type: second() },
            tag::MODULE => Constant::Module(first()),
            tag::PACKAGE => Constant::Package(first()),
            _ => return None,
        })
    }

    /// A `Utf8` entry as stored, in modified UTF-8.
    #[inline]
    pub fn utf8_bytes(&self, index: CpIndex) -> Option<&[u8]> {
        self.body(index, tag::UTF8).map(|body| &body[2..][..u16_at(body, 0).into()])
    }

    /// A `Utf8` entry as text.
    #[inline]
    pub fn utf8(&self, index: CpIndex) -> Option<&str> {
        let bytes = self.utf8_bytes(index)?;
        if !self.is_ascii && !bytes.is_ascii() {
            return self.transcode(index);
        }
        // SAFETY: ASCII is UTF-8. Validating each name at each use would take a tenth of start-up.
        #[allow(unsafe_code)]
        Some(unsafe { str::from_utf8_unchecked(bytes) })
    }

    #[cold]
    fn transcode(&self, index: CpIndex) -> Option<&str> {
        if let Ok(text) = str::from_utf8(self.utf8_bytes(index)?) {
            return Some(text);
        }
        let entries = self.transcoded.get_or_init(|| {
            let odd = self.iter().filter_map(|(index, constant)| match constant {
                Constant::Utf8(bytes) if str::from_utf8(bytes).is_err() => Some((index, mutf8::to_str(bytes).into())),
                _ => None,
            });
            odd.collect()
        });
        entries.binary_search_by_key(&index, |entry| entry.0).ok().map(|found| &*entries[found].1)
    }

    /// The `Utf8` slot that a `Class` entry points to.
    #[inline]
    pub fn class_name_index(&self, index: CpIndex) -> Option<CpIndex> {
        self.body(index, tag::CLASS).map(CpIndex::decode)
    }

    /// The name in a `Class` entry.
    #[inline]
    pub fn class(&self, index: CpIndex) -> Option<&str> {
        self.utf8(self.class_name_index(index)?)
    }

    /// The value of a `String` entry, in modified UTF-8.
    pub fn string(&self, index: CpIndex) -> Option<&[u8]> {
        self.utf8_bytes(CpIndex::decode(self.body(index, tag::STRING)?))
    }

    /// The descriptor in a `MethodType` entry.
    pub fn method_type(&self, index: CpIndex) -> Option<&str> {
        self.utf8(CpIndex::decode(self.body(index, tag::METHOD_TYPE)?))
    }

    /// The two `Utf8` slots that a `NameAndType` entry points to.
    #[inline]
    pub fn name_and_type_indices(&self, index: CpIndex) -> Option<(CpIndex, CpIndex)> {
        self.body(index, tag::NAME_AND_TYPE).map(|body| (index_at(body, 0), index_at(body, 2)))
    }

    #[inline]
    pub fn name_and_type(&self, index: CpIndex) -> Option<(&str, &str)> {
        let (name, descriptor) = self.name_and_type_indices(index)?;
        Some((self.utf8(name)?, self.utf8(descriptor)?))
    }

    pub fn field_ref(&self, index: CpIndex) -> Option<MemberRef<'_>> {
        self.member_ref(self.body(index, tag::FIELD_REF)?)
    }

    /// A `Methodref` or an `InterfaceMethodref`.
    pub fn method_ref(&self, index: CpIndex) -> Option<MemberRef<'_>> {
        self.member_ref(self.body(index, tag::METHOD_REF).or_else(|| self.body(index, tag::INTERFACE_METHOD_REF))?)
    }

    /// The descriptor of a field, a method, a call site or a dynamic constant.
    #[inline]
    pub fn member_descriptor(&self, index: CpIndex) -> Option<&str> {
        use Constant::*;
        match self.get(index)? {
            FieldRef { name_and_type, .. }
            | MethodRef { name_and_type, .. }
            | InterfaceMethodRef { name_and_type, .. }
            | Dynamic { name_and_type, .. }
            | InvokeDynamic { name_and_type, .. } => self.utf8(self.name_and_type_indices(name_and_type)?.1),
            _ => None,
        }
    }

    pub fn is_interface_method_ref(&self, index: CpIndex) -> bool {
        self.tag(index) == Some(tag::INTERFACE_METHOD_REF)
    }

    fn member_ref(&self, body: &[u8]) -> Option<MemberRef<'_>> {
        let class_index = index_at(body, 0);
        let (name, descriptor) = self.name_and_type(index_at(body, 2))?;
        Some(MemberRef { class_index, class: self.class(class_index)?, name, descriptor })
    }
}

impl fmt::Debug for ConstantPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConstantPool").field("slots", &self.slot_count()).finish_non_exhaustive()
    }
}
