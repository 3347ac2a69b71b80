//! Encoded values, each in the fewest bytes.

use clinit_dex::IndexKind;

use super::IdSet;
use super::bytes::Put;
use crate::tree::{Record, Value};

pub(super) fn put_array(out: &mut Vec<u8>, values: &[Value], ids: &IdSet) {
    out.uleb128(values.len() as u32);
    values.iter().for_each(|value| put_value(out, value, ids));
}

pub(super) fn put_record(out: &mut Vec<u8>, record: &Record, ids: &IdSet) {
    out.uleb128(ids.number(record.ty));
    out.uleb128(record.elements.len() as u32);
    for (name, value) in &record.elements {
        out.uleb128(ids.number(*name));
        put_value(out, value, ids);
    }
}

fn put_value(out: &mut Vec<u8>, value: &Value, ids: &IdSet) {
    match *value {
        Value::Byte(value) => put_signed(out, 0x00, value.into()),
        Value::Short(value) => put_signed(out, 0x02, value.into()),
        Value::Char(value) => put_unsigned(out, 0x03, value.into()),
        Value::Int(value) => put_signed(out, 0x04, value.into()),
        Value::Long(value) => put_signed(out, 0x06, value),
        Value::Float(bits) => put_float(out, 0x10, &bits.to_le_bytes()),
        Value::Double(bits) => put_float(out, 0x11, &bits.to_le_bytes()),
        Value::Id(id) => put_unsigned(out, value_type(id.kind), ids.number(id)),
        Value::Enum(field) => put_unsigned(out, 0x1b, ids.number(field)),
        Value::Array(ref values) => {
            out.push(0x1c);
            put_array(out, values, ids);
        }
        Value::Record(ref record) => {
            out.push(0x1d);
            put_record(out, record, ids);
        }
        Value::Null => out.push(0x1e),
        Value::Boolean(value) => out.push(0x1f | u8::from(value) << 5),
    }
}

fn value_type(kind: IndexKind) -> u8 {
    match kind {
        IndexKind::Proto => 0x15,
        IndexKind::MethodHandle => 0x16,
        IndexKind::String => 0x17,
        IndexKind::Type => 0x18,
        IndexKind::Field => 0x19,
        IndexKind::Method => 0x1a,
        IndexKind::Class | IndexKind::CallSite => unreachable!("no value names a {kind}"),
    }
}

fn put_signed(out: &mut Vec<u8>, ty: u8, value: i64) {
    let bits = 65 - (value ^ value >> 63).leading_zeros();
    put_tagged(out, ty, &value.to_le_bytes()[..bits.div_ceil(8) as usize]);
}

fn put_unsigned(out: &mut Vec<u8>, ty: u8, value: u32) {
    let bits = 32 - (value | 1).leading_zeros();
    put_tagged(out, ty, &value.to_le_bytes()[..bits.div_ceil(8) as usize]);
}

/// A float loses its low zero bytes.
fn put_float(out: &mut Vec<u8>, ty: u8, bytes: &[u8]) {
    put_tagged(out, ty, &bytes[bytes.iter().position(|&byte| byte != 0).unwrap_or(bytes.len() - 1)..]);
}

fn put_tagged(out: &mut Vec<u8>, ty: u8, bytes: &[u8]) {
    out.push((bytes.len() as u8 - 1) << 5 | ty);
    out.extend(bytes);
}
