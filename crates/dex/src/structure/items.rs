//! What each item must satisfy on its own. Every function here reads one item and leaves the reader just past it.

use super::{first_disorder, malformed};
use crate::IndexKind::{Field, Method, MethodHandle, Proto, String, Type};
use crate::limits::MAX_TYPE_LIST_LENGTH;
use crate::reader::{Reader, u16_at, u32_at};
use crate::value::read_array;
use crate::{
    Annotation, AnnotationsDirectory, CatchHandlers, ClassData, ClassDefItem, CodeItem, DebugEvent, DebugInfo, DexFile,
    EncodedAnnotation, EncodedValue, IndexKind, Result, StringIdx, access,
};

pub(super) fn type_id(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let at = reader.offset();
    dex.check_index(String, reader.u32()?, "type_id.descriptor", at)
}

pub(super) fn proto_id(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, record) = (reader.offset(), reader.array::<12>()?);
    dex.check_index(String, u32_at(record, 0), "proto_id.shorty", at)?;
    dex.check_index(Type, u32_at(record, 4), "proto_id.return_type", at)
}

pub(super) fn field_id(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, record) = (reader.offset(), reader.array::<8>()?);
    dex.check_index(Type, u16_at(record, 0).into(), "field_id.class", at)?;
    dex.check_index(Type, u16_at(record, 2).into(), "field_id.type", at)?;
    dex.check_index(String, u32_at(record, 4), "field_id.name", at)
}

pub(super) fn method_id(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, record) = (reader.offset(), reader.array::<8>()?);
    dex.check_index(Type, u16_at(record, 0).into(), "method_id.class", at)?;
    dex.check_index(Proto, u16_at(record, 2).into(), "method_id.proto", at)?;
    dex.check_index(String, u32_at(record, 4), "method_id.name", at)
}

pub(super) fn class_def(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, class) = (reader.offset(), ClassDefItem::from_record(reader.array()?));
    dex.check_index(Type, class.class.0, "class_def.class", at)?;
    class.superclass.map_or(Ok(()), |superclass| dex.check_index(Type, superclass.0, "class_def.superclass", at))
}

pub(super) fn type_list(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, types) = (reader.offset(), reader.list::<2>()?);
    ensure!(
        types.len() <= MAX_TYPE_LIST_LENGTH,
        at,
        "A type_list is longer than clinit's limit of {MAX_TYPE_LIST_LENGTH}"
    );
    types.iter().try_for_each(|ty| dex.check_index(Type, u16_at(ty, 0).into(), "type_list.type", at))
}

pub(super) fn class_data(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, data) = (reader.offset(), ClassData::read(reader)?);
    for (fields, flag, what) in
        [(data.static_fields(), access::STATIC, "static"), (data.instance_fields(), 0, "instance")]
    {
        check_members(dex, Field, fields.iter().map(|field| field.field.0), what, at)?;
        let is_placed = fields.iter().all(|field| field.access_flags & access::STATIC == flag);
        ensure!(is_placed, at, "Static/instance field not in expected list");
    }
    for (methods, what) in [(data.direct_methods(), "direct"), (data.virtual_methods(), "virtual")] {
        check_members(dex, Method, methods.iter().map(|method| method.method.0), what, at)?;
    }
    for method in data.direct_methods().iter().map(|method| method.method) {
        let is_both = data.virtual_methods().binary_search_by_key(&method, |other| other.method).is_ok();
        ensure!(!is_both, at, "Found virtual method with same index as direct method: {}", method.0);
    }
    Ok(())
}

/// The members of a group must be sorted by index. As in ART, the same index may come twice in a row.
fn check_members(
    dex: &DexFile,
    kind: IndexKind,
    indices: impl Iterator<Item = u32>,
    group: &str,
    at: usize,
) -> Result<()> {
    let what = if kind == Field { "class_data_item field_idx" } else { "class_data_item method_idx" };
    let mut previous = 0;
    for index in indices {
        dex.check_index(kind, index, what, at)?;
        ensure!(previous <= index, at, "out-of-order {group} {kind} indexes {previous} and {index}");
        previous = index;
    }
    Ok(())
}

pub(super) fn code(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, code) = (reader.offset(), CodeItem::read(*reader)?);
    let CodeItem { registers_size, ins_size, outs_size, .. } = code;
    ensure!(ins_size <= registers_size, at, "ins_size ({ins_size}d) > registers_size ({registers_size}d)");
    // A call can pass more arguments than the method has registers, by naming one several times. It lists at most five.
    ensure!(outs_size <= registers_size.max(5), at, "outs_size ({outs_size}d) > registers_size ({registers_size}d)");
    reader.bytes(16 + 2 * code.units().len())?;
    if code.tries().len() == 0 {
        return Ok(());
    }
    let padding = if code.units().len() % 2 == 1 { reader.u16()? } else { 0 };
    ensure!(padding == 0, at, "Non-zero padding: {padding:x}");
    reader.bytes(8 * code.tries().len())?;
    let handler_offsets = check_handlers(dex, reader, code.insns_size())?;
    let mut covered = 0;
    for item in code.tries() {
        let (start, offset) = (item.start, usize::from(item.handlers_offset));
        ensure!(start >= covered, at, "Out-of_order try_item with start_addr: {start:x}");
        ensure!(start < code.insns_size(), at, "Invalid try_item start_addr: {start:x}");
        ensure!(handler_offsets.binary_search(&offset).is_ok(), at, "Bogus handler offset: {offset:x}");
        ensure!(item.end <= code.insns_size(), at, "Invalid try_item insn_count: {:x}", item.end - start);
        covered = item.end;
    }
    Ok(())
}

/// Gives the offset of each list of handlers.
fn check_handlers(dex: &DexFile, reader: &mut Reader, insns_size: u32) -> Result<Vec<usize>> {
    let (at, count) = (reader.offset(), reader.uleb128()?);
    ensure!((1..1 << 16).contains(&count), at, "Invalid handlers_size: {count}d");
    let mut offsets = Vec::with_capacity(count as usize);
    for _ in 0..count {
        offsets.push(reader.offset() - at);
        for catch in CatchHandlers::read(reader)? {
            catch.ty.map_or(Ok(()), |ty| dex.check_index(Type, ty.0, "handler type_idx", at))?;
            let what = if catch.ty.is_some() { "addr" } else { "catch_all_addr" };
            ensure!(catch.handler < insns_size, at, "Invalid handler {what}: {:x}", catch.handler);
        }
    }
    Ok(offsets)
}

pub(super) fn string_data(reader: &mut Reader) -> Result<()> {
    let (at, size) = (reader.offset(), reader.uleb128()? as usize);
    // Nearly every string is ASCII. The test for that has no early exit, so that the compiler can vectorise it.
    let is_plain = |text: &[u8]| text.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0));
    if reader.rest().get(..size).is_some_and(is_plain) {
        reader.bytes(size)?;
    } else {
        (0..size).try_for_each(|_| check_code_unit(reader, size))?;
    }
    ensure!(reader.u8()? == 0, at, "String longer than indicated size {size:x}");
    Ok(())
}

fn check_code_unit(reader: &mut Reader, size: usize) -> Result<()> {
    let (at, first) = (reader.offset(), reader.u8()?);
    ensure!(first != 0, at, "String data shorter than indicated utf16_size {size:x}");
    let (trailing, mut value, least) = match first {
        ..0x80 => return Ok(()),
        0xc0..0xe0 => (1, u32::from(first & 0x1f), 0x80),
        0xe0..0xf0 => (2, u32::from(first & 0x0f), 0x800),
        _ => return Err(malformed(at, format_args!("Illegal start byte {first:x} in string data"))),
    };
    for &byte in reader.bytes(trailing)? {
        ensure!(byte & 0xc0 == 0x80, at, "Illegal continuation byte {byte:x} in string data");
        value = value << 6 | u32::from(byte & 0x3f);
    }
    ensure!(
        value >= least || (value, trailing) == (0, 1),
        at,
        "Illegal representation for value {value:x} in string data"
    );
    Ok(())
}

pub(super) fn debug_info<'a>(dex: &DexFile, reader: &mut Reader<'a>) -> Result<()> {
    let (at, info) = (reader.offset(), DebugInfo::read(*reader)?);
    let string =
        |index: Option<StringIdx>, what| index.map_or(Ok(()), |index| dex.check_index(String, index.0, what, at));
    let register = |register: u32, opcode: u8| {
        ensure!(register < 1 << 16, at, "Bad reg_num for opcode {opcode:x}");
        Ok(())
    };
    info.parameter_names().try_for_each(|name| string(name, "debug_info_item parameter_name"))?;
    *reader = info.walk(|event| match event {
        DebugEvent::StartLocal(local) => {
            register(local.register, 3 + u8::from(local.signature.is_some()))?;
            string(local.name, "DBG_START_LOCAL name_idx")?;
            local.ty.map_or(Ok(()), |ty| dex.check_index(Type, ty.0, "DBG_START_LOCAL type_idx", at))?;
            string(local.signature, "DBG_START_LOCAL_EXTENDED sig_idx")
        }
        DebugEvent::EndLocal { register: ended } => register(ended, 5),
        DebugEvent::RestartLocal { register: restarted } => register(restarted, 6),
        DebugEvent::SourceFile(name) => string(name, "DBG_SET_FILE name_idx"),
        DebugEvent::Line(_) | DebugEvent::PrologueEnd | DebugEvent::EpilogueBegin => Ok(()),
    })?;
    Ok(())
}

pub(super) fn annotation(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let at = reader.offset();
    check_annotation(dex, &Annotation::read(reader)?.value, at)
}

pub(super) fn encoded_array(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let at = reader.offset();
    read_array(reader, 0)?.iter().try_for_each(|value| check_value(dex, value, at))
}

fn check_annotation(dex: &DexFile, annotation: &EncodedAnnotation, at: usize) -> Result<()> {
    dex.check_index(Type, annotation.ty.0, "encoded_annotation type_idx", at)?;
    for (name, value) in &annotation.elements {
        dex.check_index(String, name.0, "annotation_element name_idx", at)?;
        check_value(dex, value, at)?;
    }
    check_order(annotation.elements.iter().map(|(name, _)| name.0), "annotation_element name_idx", at)
}

fn check_value(dex: &DexFile, value: &EncodedValue, at: usize) -> Result<()> {
    let (kind, index, what) = match value {
        EncodedValue::String(string) => (String, string.0, "encoded_value string"),
        EncodedValue::Type(ty) => (Type, ty.0, "encoded_value type"),
        EncodedValue::Field(field) | EncodedValue::Enum(field) => (Field, field.0, "encoded_value field"),
        EncodedValue::Method(method) => (Method, method.0, "encoded_value method"),
        EncodedValue::MethodType(proto) => (Proto, proto.0, "method_type value"),
        EncodedValue::MethodHandle(handle) => (MethodHandle, handle.0, "method_handle value"),
        EncodedValue::Array(values) => return values.iter().try_for_each(|value| check_value(dex, value, at)),
        EncodedValue::Annotation(annotation) => return check_annotation(dex, annotation, at),
        _ => return Ok(()),
    };
    dex.check_index(kind, index, what, at)
}

pub(super) fn annotations_directory<'a>(dex: &'a DexFile, reader: &mut Reader<'a>) -> Result<()> {
    let (at, directory) = (reader.offset(), AnnotationsDirectory::read(dex, reader)?);
    for (members, kind, what, order) in [
        (directory.fields, Field, "field annotation", "field_idx for annotation"),
        (directory.methods, Method, "method annotation", "method_idx for annotation"),
        (directory.parameters, Method, "parameter annotation method", "method_idx for annotation"),
    ] {
        members.iter().try_for_each(|(member, _)| dex.check_index(kind, member, what, at))?;
        check_order(members.iter().map(|(member, _)| member), order, at)?;
    }
    Ok(())
}

/// Only the platform's own files have this section, and clinit reads nothing in it.
pub(super) fn hidden_api(dex: &DexFile, reader: &mut Reader) -> Result<()> {
    let (at, size) = (reader.offset(), reader.u32()? as usize);
    let least = 4 + 4 * dex.classes().len();
    ensure!(size >= least, at, "Hiddenapi class data too short to store header ({size} < {least})");
    reader.bytes(size - 4).map(drop)
}

pub(super) fn check_order(indices: impl Iterator<Item = u32>, what: &str, at: usize) -> Result<()> {
    first_disorder(indices).map_or(Ok(()), |(before, after)| {
        Err(malformed(at, format_args!("Out-of-order {what}: {before:x} then {after:x}")))
    })
}
