//! Checks the id tables against each other: their order, and the names and descriptors that they use.

use super::items::check_order;
use super::sections::Items;
use fixedbitset::FixedBitSet;

use super::{first_disorder, names};
use crate::reader::u32_at;
use crate::{
    CallSiteIdx, DexFile, FieldIdx, IndexKind, ItemType, MemberIdx, MethodHandleIdx, MethodIdx, ProtoId, ProtoIdx,
    Result, StringIdx, TypeIdx, mutf8,
};

/// The first byte of each type's descriptor, which tells its kind.
pub(super) struct TypeInitials(Vec<u8>);

impl TypeInitials {
    pub fn of(&self, ty: TypeIdx) -> u8 {
        self.0[ty.0 as usize]
    }

    /// The type's letter in a shorty.
    pub fn shorty(&self, ty: TypeIdx) -> u8 {
        if self.of(ty) == b'[' { b'L' } else { self.of(ty) }
    }
}

pub(super) fn check(dex: &DexFile, items: &Items) -> Result<TypeInitials> {
    check_strings(dex, items)?;
    let types = check_types(dex)?;
    check_protos(dex, items, &types)?;
    let mut valid_names = FixedBitSet::with_capacity(dex.count(IndexKind::String) as usize);
    check_fields(dex, &types, &mut valid_names)?;
    check_methods(dex, &types, &mut valid_names)?;
    check_dynamic(dex, items)?;
    Ok(types)
}

fn check_strings(dex: &DexFile, items: &Items) -> Result<()> {
    let (data, at) = (items.section(ItemType::StringData), dex.header().string_ids.offset as usize);
    let mut previous = None;
    for index in 0..dex.count(IndexKind::String) {
        data.require(u32::from_le_bytes(*dex.record(IndexKind::String, index)?))?;
        let string = dex.string_bytes(StringIdx(index))?;
        if let Some(before) = previous.replace(string) {
            let text = mutf8::to_str;
            let is_ordered = mutf8::compare(before, string).is_lt();
            ensure!(is_ordered, at, "Out-of-order string_ids: '{}' then '{}'", text(before), text(string));
        }
    }
    Ok(())
}

fn check_types(dex: &DexFile) -> Result<TypeInitials> {
    let at = dex.header().type_ids.offset as usize;
    let strings = (0..dex.count(IndexKind::Type)).map(|ty| dex.type_id(TypeIdx(ty))).collect::<Result<Vec<_>>>()?;
    check_order(strings.iter().map(|string| string.0), "type_ids", at)?;
    let initials = strings.iter().map(|&string| {
        let descriptor = dex.string_bytes(string)?;
        ensure!(names::is_descriptor(descriptor), at, "Invalid type descriptor: '{}'", dex.string(string)?);
        Ok(descriptor[0])
    });
    initials.collect::<Result<_>>().map(TypeInitials)
}

fn check_protos(dex: &DexFile, items: &Items, types: &TypeInitials) -> Result<()> {
    let (lists, at) = (items.section(ItemType::TypeList), dex.header().proto_ids.offset as usize);
    let mut previous: Option<ProtoId> = None;
    for index in 0..dex.count(IndexKind::Proto) {
        lists.allow(u32_at(dex.record::<12>(IndexKind::Proto, index)?, 8))?;
        let proto = dex.proto_id(ProtoIdx(index))?;
        check_shorty(dex, &proto, types, at)?;
        if let Some(before) = previous.replace(proto) {
            ensure!(before.return_type <= proto.return_type, at, "Out-of-order proto_id return types");
            let is_ordered =
                before.return_type < proto.return_type || before.parameters.iter().lt(proto.parameters.iter());
            ensure!(is_ordered, at, "Out-of-order proto_id arguments");
        }
    }
    Ok(())
}

fn check_shorty(dex: &DexFile, proto: &ProtoId, types: &TypeInitials, at: usize) -> Result<()> {
    let shorty = dex.string_bytes(proto.shorty)?;
    for (place, (&letter, ty)) in
        shorty.iter().zip([proto.return_type].into_iter().chain(proto.parameters.iter())).enumerate()
    {
        ensure!(letter != b'V' || place == 0, at, "Invalid use of void");
        if letter != types.shorty(ty) {
            let (letter, descriptor) = (char::from(letter), dex.type_descriptor(ty)?);
            ensure!("VZBSCIJFDL".contains(letter), at, "Bad shorty character: '{letter}'");
            let kind = if letter == 'L' { "type" } else { "primitive type" };
            return Err(super::malformed(at, format_args!("Shorty vs. {kind} mismatch: '{letter}', '{descriptor}'")));
        }
    }
    ensure!(shorty.len() == 1 + proto.parameters.len(), at, "Mismatched length for parameters and shorty");
    Ok(())
}

fn check_fields(dex: &DexFile, types: &TypeInitials, valid_names: &mut FixedBitSet) -> Result<()> {
    let at = dex.header().field_ids.offset as usize;
    let fields = || (0..dex.count(IndexKind::Field)).flat_map(|field| dex.field_id(FieldIdx(field)));
    for field in fields() {
        let descriptor = |ty| dex.type_descriptor(ty);
        ensure!(types.of(field.class) == b'L', at, "Invalid descriptor for class_idx: '{}'", descriptor(field.class)?);
        ensure!(types.of(field.ty) != b'V', at, "Invalid descriptor for type_idx: '{}'", descriptor(field.ty)?);
        check_name(dex, IndexKind::Field, field.name, valid_names, at)?;
    }
    ensure!(first_disorder(fields()).is_none(), at, "Out-of-order field_ids");
    Ok(())
}

fn check_methods(dex: &DexFile, types: &TypeInitials, valid_names: &mut FixedBitSet) -> Result<()> {
    let at = dex.header().method_ids.offset as usize;
    let methods = || (0..dex.count(IndexKind::Method)).flat_map(|method| dex.method_id(MethodIdx(method)));
    for method in methods() {
        let is_reference = types.shorty(method.class) == b'L';
        ensure!(is_reference, at, "Invalid descriptor for class_idx: '{}'", dex.type_descriptor(method.class)?);
        check_name(dex, IndexKind::Method, method.name, valid_names, at)?;
    }
    ensure!(first_disorder(methods()).is_none(), at, "Out-of-order method_ids");
    Ok(())
}

#[inline]
fn check_name(dex: &DexFile, kind: IndexKind, name: StringIdx, valid: &mut FixedBitSet, at: usize) -> Result<()> {
    if !valid.put(name.0 as usize) {
        ensure!(names::is_member_name(dex.string_bytes(name)?), at, "Invalid {kind} name: '{}'", dex.string(name)?);
    }
    Ok(())
}

/// Method handles and call sites.
fn check_dynamic(dex: &DexFile, items: &Items) -> Result<()> {
    let at = dex.header().map_offset as usize;
    for handle in 0..dex.count(IndexKind::MethodHandle) {
        match dex.method_handle(MethodHandleIdx(handle))?.member {
            MemberIdx::Field(field) => {
                dex.check_index(IndexKind::Field, field.0, "method_handle_item field_idx", at)?
            }
            MemberIdx::Method(method) => {
                dex.check_index(IndexKind::Method, method.0, "method_handle_item method_idx", at)?
            }
        }
    }
    let (arrays, mut seen) = (items.section(ItemType::EncodedArray), FixedBitSet::with_capacity(dex.bytes().len() + 1));
    for site in 0..dex.count(IndexKind::CallSite) {
        let offset = u32::from_le_bytes(*dex.record(IndexKind::CallSite, site)?);
        arrays.require(offset)?;
        if !seen.put(offset as usize) {
            dex.call_site(CallSiteIdx(site))?;
        }
    }
    Ok(())
}
