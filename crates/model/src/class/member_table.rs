//! The table of a class's fields, or of its methods: a small row for each, which says where the rest of it is.

use std::sync::OnceLock;

use clinit_classfile::{ClassFile, CpIndex, Member};
use clinit_dex::{EncodedField, EncodedMethod};

use super::name_index::NameIndex;
use crate::access::AccessFlags;

#[derive(Clone, Debug)]
pub(super) struct MemberTable {
    pub rows: Box<[MemberRow]>,
    /// Built when a member is first looked up by name.
    pub by_name: OnceLock<NameIndex>,
}

impl FromIterator<MemberRow> for MemberTable {
    fn from_iter<I: IntoIterator<Item = MemberRow>>(rows: I) -> Self {
        MemberTable { rows: rows.into_iter().collect(), by_name: OnceLock::new() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MemberRow {
    pub access: AccessFlags,
    /// The member's position in its class file's table, or its id in its dex file.
    pub id: u32,
    /// Each constructor says what it keeps here.
    detail: u32,
}

impl MemberRow {
    /// Keeps the pool indices of the name and the descriptor. Reading them from the file at each lookup would cost two
    /// more cache misses.
    pub fn in_class_file(member: Member<'_>, position: usize, access: AccessFlags) -> MemberRow {
        let detail = u32::from(member.name_index().0) << 16 | u32::from(member.descriptor_index().0);
        MemberRow { access, id: position as u32, detail }
    }

    /// Keeps the field's position in its class, which is also that of its initial value.
    pub fn dex_field(field: &EncodedField, position: usize) -> MemberRow {
        let access = AccessFlags::from_bits_retain(field.access_flags);
        MemberRow { access, id: field.field.0, detail: position as u32 }
    }

    /// Keeps the offset of the method's code.
    pub fn dex_method(method: &EncodedMethod) -> MemberRow {
        let access = AccessFlags::from_bits_retain(method.access_flags);
        MemberRow { access, id: method.method.0, detail: method.code_offset }
    }

    #[inline]
    pub fn name_in(self, file: &ClassFile) -> &str {
        file.pool().utf8(CpIndex((self.detail >> 16) as u16)).unwrap_or_default()
    }

    #[inline]
    pub fn descriptor_in(self, file: &ClassFile) -> &str {
        file.pool().utf8(CpIndex(self.detail as u16)).unwrap_or_default()
    }

    #[inline]
    pub fn position_in_dex_class(self) -> usize {
        self.detail as usize
    }

    #[inline]
    pub fn dex_code_offset(self) -> u32 {
        self.detail
    }
}
