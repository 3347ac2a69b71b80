//! A dex file and its id tables.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use bytes::Bytes;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::header::map_items;
use crate::limits::{MAX_CONTAINER_FILES, MAX_DESCRIPTOR_LENGTH};
use crate::reader::{Reader, u16_at, u32_at};
use crate::{
    CallSite, CallSiteIdx, ClassDefItem, ClassIdx, DexErrorKind, EncodedValue, FieldId, FieldIdx, Header, IndexKind,
    ItemType, MemberIdx, MethodHandle, MethodHandleIdx, MethodHandleKind, MethodId, MethodIdx, ProtoId, ProtoIdx,
    Result, StringIdx, Table, TypeIdx, TypeList, mutf8,
};

pub struct DexFile {
    /// The whole container, from whose start all offsets count.
    data: Bytes,
    /// Where the header is in `data`.
    pub(crate) start: usize,
    header: Header,
    call_sites: Table,
    method_handles: Table,
    transcoded: TextCache,
    descriptors: TextCache,
    classes_by_name: OnceLock<HashTable<ClassIdx>>,
}

impl DexFile {
    /// Reads the header of a dex file, or of the first in a container.
    pub fn parse(data: Bytes) -> Result<DexFile> {
        DexFile::parse_at(data, 0)
    }

    /// Every dex file in `data`: one, unless it is a version 041 container.
    pub fn parse_all(data: Bytes) -> Result<Vec<DexFile>> {
        let (mut files, mut start) = (Vec::new(), 0);
        while files.len() < MAX_CONTAINER_FILES {
            let file = DexFile::parse_at(data.clone(), start)?;
            start += file.header.file_size as usize;
            let is_last = start >= file.header.container_size as usize;
            files.push(file);
            if is_last {
                return Ok(files);
            }
        }
        Err(DexErrorKind::TooManyFiles.at(start))
    }

    fn parse_at(data: Bytes, start: usize) -> Result<DexFile> {
        let header = Header::parse(&data, start)?;
        let (declared, minimum, actual) =
            (header.file_size as usize, header.expected_size() as usize, data.len() - start);
        if declared < minimum {
            return Err(DexErrorKind::FileSizeTooSmall { declared, minimum }.at(start + 0x20));
        }
        if declared > actual {
            return Err(DexErrorKind::FileSizeTooLarge { declared, actual }.at(start + 0x20));
        }
        // A damaged map is for the structural check to report; until then these two tables are empty.
        let section = |ty| map_items(&data, header.map_offset).ok()?.flatten().find(|item| item.ty == ty);
        Ok(DexFile {
            call_sites: section(ItemType::CallSiteId).map_or_else(Table::default, |item| item.table),
            method_handles: section(ItemType::MethodHandle).map_or_else(Table::default, |item| item.table),
            data,
            start,
            header,
            transcoded: TextCache::default(),
            descriptors: TextCache::default(),
            classes_by_name: OnceLock::new(),
        })
    }

    /// The bytes that were parsed: for a version 041 file, its whole container.
    pub fn bytes(&self) -> &Bytes {
        &self.data
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// 35 for `035`.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// How many entries the table for this kind of index has.
    #[inline]
    pub fn count(&self, kind: IndexKind) -> u32 {
        self.table(kind).size
    }

    #[inline]
    fn table(&self, kind: IndexKind) -> Table {
        match kind {
            IndexKind::String => self.header.string_ids,
            IndexKind::Type => self.header.type_ids,
            IndexKind::Proto => self.header.proto_ids,
            IndexKind::Field => self.header.field_ids,
            IndexKind::Method => self.header.method_ids,
            IndexKind::Class => self.header.class_defs,
            IndexKind::CallSite => self.call_sites,
            IndexKind::MethodHandle => self.method_handles,
        }
    }

    #[inline]
    pub(crate) fn reader(&self, offset: u32) -> Reader<'_> {
        Reader::new(&self.data, offset as usize)
    }

    #[inline]
    pub(crate) fn record<const N: usize>(&self, kind: IndexKind, index: u32) -> Result<&[u8; N]> {
        let table = self.table(kind);
        if index >= table.size {
            return Err(DexErrorKind::BadIndex { kind, index }.at(table.offset as usize));
        }
        Reader::new(&self.data, table.offset as usize + index as usize * N).array()
    }

    /// A string's modified UTF-8, without its terminator.
    #[inline]
    pub fn string_bytes(&self, index: StringIdx) -> Result<&[u8]> {
        let mut reader = self.reader(u32::from_le_bytes(*self.record(IndexKind::String, index.0)?));
        // The stored length counts UTF-16 units. Each takes a byte or more, so the search for the terminator skips that many.
        let units = reader.uleb128()? as usize;
        let rest = reader.rest();
        let extra = rest.get(units..).and_then(|tail| tail.iter().position(|&byte| byte == 0));
        extra.map(|extra| &rest[..units + extra]).ok_or_else(|| reader.error(DexErrorKind::Truncated))
    }

    /// A string as text, for names. Constants need [`Self::string_bytes`], which keeps unpaired surrogates.
    #[inline]
    pub fn string(&self, index: StringIdx) -> Result<&str> {
        let bytes = self.string_bytes(index)?;
        if bytes.is_ascii() {
            // SAFETY: ASCII is UTF-8. Names are short, and this test is much the faster one for them.
            #[allow(unsafe_code)]
            return Ok(unsafe { str::from_utf8_unchecked(bytes) });
        }
        str::from_utf8(bytes).or_else(|_| {
            self.transcoded.get(index.0, self.capacity(IndexKind::String), || Ok(mutf8::to_str(bytes).into_owned()))
        })
    }

    /// A table's size, cut to what the file could hold, so that it is safe to allocate for.
    fn capacity(&self, kind: IndexKind) -> usize {
        (self.count(kind) as usize).min(self.data.len() / 4)
    }

    /// The string that holds a type's descriptor.
    #[inline]
    pub fn type_id(&self, index: TypeIdx) -> Result<StringIdx> {
        Ok(StringIdx(u32::from_le_bytes(*self.record(IndexKind::Type, index.0)?)))
    }

    /// `Ljava/lang/String;`, `[I` or `I`.
    #[inline]
    pub fn type_descriptor(&self, index: TypeIdx) -> Result<&str> {
        self.string(self.type_id(index)?)
    }

    /// A class's internal name, `java/lang/String`. Other types stay descriptors.
    #[inline]
    pub fn type_name(&self, index: TypeIdx) -> Result<&str> {
        let descriptor = self.type_descriptor(index)?;
        Ok(descriptor.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(descriptor))
    }

    #[inline]
    pub(crate) fn type_list(&self, offset: u32) -> Result<TypeList<'_>> {
        if offset == 0 { Ok(TypeList::default()) } else { self.reader(offset).list().map(TypeList) }
    }

    #[inline]
    pub fn proto_id(&self, index: ProtoIdx) -> Result<ProtoId<'_>> {
        let record = self.record::<12>(IndexKind::Proto, index.0)?;
        Ok(ProtoId {
            shorty: StringIdx(u32_at(record, 0)),
            return_type: TypeIdx(u32_at(record, 4)),
            parameters: self.type_list(u32_at(record, 8))?,
        })
    }

    /// A proto as a JVM method descriptor, `(ILjava/lang/String;)V`, built at its first use.
    #[inline]
    pub fn method_descriptor(&self, index: ProtoIdx) -> Result<&str> {
        self.record::<12>(IndexKind::Proto, index.0)?;
        self.descriptors.get(index.0, self.capacity(IndexKind::Proto), || {
            let proto = self.proto_id(index)?;
            let mut text = String::with_capacity(128);
            text.push('(');
            for parameter in proto.parameters.iter() {
                text.push_str(self.type_descriptor(parameter)?);
                if text.len() > MAX_DESCRIPTOR_LENGTH {
                    return Err(DexErrorKind::DescriptorTooLong.at(self.header.proto_ids.offset as usize));
                }
            }
            text.push(')');
            text.push_str(self.type_descriptor(proto.return_type)?);
            Ok(text)
        })
    }

    #[inline]
    pub fn field_id(&self, index: FieldIdx) -> Result<FieldId> {
        let record = self.record::<8>(IndexKind::Field, index.0)?;
        Ok(FieldId {
            class: TypeIdx(u16_at(record, 0).into()),
            ty: TypeIdx(u16_at(record, 2).into()),
            name: StringIdx(u32_at(record, 4)),
        })
    }

    #[inline]
    pub fn method_id(&self, index: MethodIdx) -> Result<MethodId> {
        let record = self.record::<8>(IndexKind::Method, index.0)?;
        Ok(MethodId {
            class: TypeIdx(u16_at(record, 0).into()),
            proto: ProtoIdx(u16_at(record, 2).into()),
            name: StringIdx(u32_at(record, 4)),
        })
    }

    pub fn method_handle(&self, index: MethodHandleIdx) -> Result<MethodHandle> {
        let record = self.record::<8>(IndexKind::MethodHandle, index.0)?;
        let (code, member) = (u16_at(record, 0), u16_at(record, 4).into());
        let kind = MethodHandleKind::from_code(code)
            .ok_or_else(|| DexErrorKind::BadMethodHandleKind(code).at(self.method_handles.offset as usize))?;
        let is_field = kind <= MethodHandleKind::InstanceGet;
        let member = if is_field { MemberIdx::Field(FieldIdx(member)) } else { MemberIdx::Method(MethodIdx(member)) };
        Ok(MethodHandle { kind, member })
    }

    pub fn call_site(&self, index: CallSiteIdx) -> Result<CallSite> {
        use EncodedValue::{MethodHandle, MethodType, String};
        let offset = u32::from_le_bytes(*self.record(IndexKind::CallSite, index.0)?);
        let mut values = self.encoded_array(offset)?;
        let missing = match values[..] {
            [MethodHandle(bootstrap), String(name), MethodType(proto), ..] => {
                return Ok(CallSite { bootstrap, name, proto, arguments: values.split_off(3) });
            }
            [MethodHandle(_), String(_), ..] => "method type",
            [MethodHandle(_), ..] => "target method name",
            _ => "method handle",
        };
        Err(DexErrorKind::BadCallSite { missing }.at(offset as usize))
    }

    /// The first of the file's strings, which are sorted, that does not come before `ascii`.
    pub fn first_string_from(&self, ascii: &[u8]) -> Option<&[u8]> {
        let (mut low, mut high) = (0, self.count(IndexKind::String));
        while low < high {
            let middle = low + (high - low) / 2;
            if self.string_bytes(StringIdx(middle)).ok()? < ascii { low = middle + 1 } else { high = middle }
        }
        self.string_bytes(StringIdx(low)).ok()
    }

    /// The classes that the file defines, in its order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = ClassIdx> + use<> {
        (0..self.capacity(IndexKind::Class) as u32).map(ClassIdx)
    }

    #[inline]
    pub fn class_def(&self, index: ClassIdx) -> Result<ClassDefItem> {
        self.record(IndexKind::Class, index.0).map(ClassDefItem::from_record)
    }

    /// The internal name of a class that the file defines.
    #[inline]
    pub fn class_name(&self, index: ClassIdx) -> Result<&str> {
        self.type_name(self.class_def(index)?.class)
    }

    /// Finds a definition by its internal name. The first call builds the index.
    pub fn find_class(&self, name: &str) -> Option<ClassIdx> {
        let index = self.classes_by_name.get_or_init(|| self.index_classes());
        index.find(FxBuildHasher.hash_one(name), |&class| self.class_name(class) == Ok(name)).copied()
    }

    fn index_classes(&self) -> HashTable<ClassIdx> {
        let hash = |&class: &ClassIdx| FxBuildHasher.hash_one(self.class_name(class).unwrap_or_default());
        let mut index = HashTable::with_capacity(self.classes().len());
        for class in self.classes() {
            let is_namesake = |&other: &ClassIdx| self.class_name(other).ok() == self.class_name(class).ok();
            index.entry(hash(&class), is_namesake, hash).or_insert(class);
        }
        index
    }
}

impl fmt::Debug for DexFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("DexFile").field("start", &self.start).field("header", &self.header).finish_non_exhaustive()
    }
}

/// A cache of text that is built from a table's entries. Each is built once, and lives as long as the file.
#[derive(Default)]
struct TextCache(OnceLock<Box<[OnceLock<Box<str>>]>>);

impl TextCache {
    /// `index` must be that of a record which lies within the file, and so be less than `capacity`.
    #[inline]
    fn get(&self, index: u32, capacity: usize, make: impl FnOnce() -> Result<String>) -> Result<&str> {
        let slot = &self.0.get_or_init(|| (0..capacity).map(|_| OnceLock::new()).collect())[index as usize];
        if let Some(text) = slot.get() {
            return Ok(text);
        }
        let text = make()?;
        Ok(slot.get_or_init(|| text.into()))
    }
}
