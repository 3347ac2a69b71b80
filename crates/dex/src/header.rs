//! The header, and the map of sections that it points to.

use crate::reader::{Reader, u16_at, u32_at};
use crate::{DexErrorKind, Result};

const MAGIC: &[u8; 4] = b"dex\n";

/// Whether `bytes` start as a dex file does, of any version.
pub fn is_dex(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// What the header of `file`, one whole dex file, should hold as its checksum.
pub fn checksum(file: &[u8]) -> u32 {
    simd_adler32::adler32(&file.get(12..).unwrap_or_default())
}

/// Where a section starts and how many items it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub size: u32,
    pub offset: u32,
}

#[derive(Clone, Debug)]
pub struct Header {
    /// 35 for `035`.
    pub version: u32,
    /// Adler-32 of all that follows it.
    pub checksum: u32,
    /// SHA-1 of all that follows it. No runtime checks it.
    pub signature: [u8; 20],
    pub file_size: u32,
    pub header_size: u32,
    pub endian_tag: u32,
    pub link: Table,
    pub map_offset: u32,
    pub string_ids: Table,
    pub type_ids: Table,
    pub proto_ids: Table,
    pub field_ids: Table,
    pub method_ids: Table,
    pub class_defs: Table,
    pub data: Table,
    /// Before version 041, the file's own size.
    pub container_size: u32,
    /// Where this header lies in its container. Before version 041, zero.
    pub header_offset: u32,
}

impl Header {
    /// The size of a header before version 041.
    pub const SIZE: u32 = 0x70;
    pub const ENDIAN_TAG: u32 = 0x1234_5678;
    /// The first version in which several dex files can share a container and its data.
    pub const CONTAINER_VERSION: u32 = 41;

    pub(crate) fn parse(data: &[u8], start: usize) -> Result<Header> {
        let mut reader = Reader::new(data, start);
        let truncated = |_| DexErrorKind::TruncatedHeader.at(data.len());
        let raw: &[u8; Self::SIZE as usize] = reader.array().map_err(truncated)?;
        if !is_dex(raw) {
            return Err(DexErrorKind::BadMagic.at(start));
        }
        let version = match raw[4..8] {
            [b'0', b'3', digit @ b'5'..=b'9', 0] => 30 + u32::from(digit - b'0'),
            [b'0', b'4', digit @ b'0'..=b'1', 0] => 40 + u32::from(digit - b'0'),
            _ => return Err(DexErrorKind::UnknownVersion.at(start + 4)),
        };
        let file_size = u32_at(raw, 0x20);
        let (container_size, header_offset) = match version {
            Self::CONTAINER_VERSION.. => (reader.u32().map_err(truncated)?, reader.u32().map_err(truncated)?),
            _ => (file_size, 0),
        };
        let table = |at| Table { size: u32_at(raw, at), offset: u32_at(raw, at + 4) };
        Ok(Header {
            version,
            checksum: u32_at(raw, 0x08),
            signature: std::array::from_fn(|i| raw[0x0c + i]),
            file_size,
            header_size: u32_at(raw, 0x24),
            endian_tag: u32_at(raw, 0x28),
            link: table(0x2c),
            map_offset: u32_at(raw, 0x34),
            string_ids: table(0x38),
            type_ids: table(0x40),
            proto_ids: table(0x48),
            field_ids: table(0x50),
            method_ids: table(0x58),
            class_defs: table(0x60),
            data: table(0x68),
            container_size,
            header_offset,
        })
    }

    /// What `header_size` must be in this version.
    pub(crate) fn expected_size(&self) -> u32 {
        if self.version >= Self::CONTAINER_VERSION { Self::SIZE + 8 } else { Self::SIZE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum ItemType {
    Header = 0x0000,
    StringId,
    TypeId,
    ProtoId,
    FieldId,
    MethodId,
    ClassDef,
    CallSiteId,
    MethodHandle,
    MapList = 0x1000,
    TypeList,
    AnnotationSetRefList,
    AnnotationSet,
    ClassData = 0x2000,
    Code,
    StringData,
    DebugInfo,
    Annotation,
    EncodedArray,
    AnnotationsDirectory,
    HiddenApiClassData = 0xf000,
}

impl ItemType {
    fn from_code(code: u16) -> Option<Self> {
        use ItemType::*;
        let ids = [Header, StringId, TypeId, ProtoId, FieldId, MethodId, ClassDef, CallSiteId, MethodHandle];
        let lists = [MapList, TypeList, AnnotationSetRefList, AnnotationSet, HiddenApiClassData];
        let data = [ClassData, Code, StringData, DebugInfo, Annotation, EncodedArray, AnnotationsDirectory];
        ids.into_iter().chain(lists).chain(data).find(|&ty| ty as u16 == code)
    }

    /// Items of this type start at multiples of this many bytes.
    pub fn alignment(self) -> usize {
        use ItemType::*;
        if matches!(self, ClassData | StringData | DebugInfo | Annotation | EncodedArray) { 1 } else { 4 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapItem {
    pub ty: ItemType,
    pub table: Table,
}

pub(crate) fn map_items(data: &[u8], offset: u32) -> Result<impl Iterator<Item = Result<MapItem>>> {
    let records = Reader::new(data, offset as usize).list::<12>()?;
    Ok(records.iter().map(move |record| {
        let code = u16_at(record, 0);
        let ty = ItemType::from_code(code).ok_or_else(|| DexErrorKind::UnknownSection(code).at(offset as usize))?;
        Ok(MapItem { ty, table: Table { size: u32_at(record, 4), offset: u32_at(record, 8) } })
    }))
}
