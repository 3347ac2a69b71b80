//! Encoded values: static initial values, annotation elements and bootstrap arguments.

use crate::limits::MAX_VALUE_DEPTH;
use crate::reader::Reader;
use crate::{DexErrorKind, DexFile, FieldIdx, MethodHandleIdx, MethodIdx, ProtoIdx, Result, StringIdx, TypeIdx};

#[derive(Clone, Debug, PartialEq)]
pub enum EncodedValue {
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    MethodType(ProtoIdx),
    MethodHandle(MethodHandleIdx),
    String(StringIdx),
    Type(TypeIdx),
    Field(FieldIdx),
    Method(MethodIdx),
    Enum(FieldIdx),
    Array(Vec<EncodedValue>),
    Annotation(EncodedAnnotation),
    Null,
    Boolean(bool),
}

#[derive(Clone, Debug, PartialEq)]
pub struct EncodedAnnotation {
    pub ty: TypeIdx,
    /// Sorted by name.
    pub elements: Vec<(StringIdx, EncodedValue)>,
}

impl DexFile {
    pub(crate) fn encoded_array(&self, offset: u32) -> Result<Vec<EncodedValue>> {
        read_array(&mut self.reader(offset), 0)
    }
}

pub(crate) fn read_array(reader: &mut Reader, depth: u32) -> Result<Vec<EncodedValue>> {
    (0..reader.count()?).map(|_| read_value(reader, depth)).collect()
}

pub(crate) fn read_annotation(reader: &mut Reader, depth: u32) -> Result<EncodedAnnotation> {
    let ty = TypeIdx(reader.uleb128()?);
    let elements = (0..reader.count()?).map(|_| Ok((StringIdx(reader.uleb128()?), read_value(reader, depth)?)));
    Ok(EncodedAnnotation { ty, elements: elements.collect::<Result<_>>()? })
}

fn read_value(reader: &mut Reader, depth: u32) -> Result<EncodedValue> {
    use EncodedValue::*;
    if depth > MAX_VALUE_DEPTH {
        return Err(reader.error(DexErrorKind::ValueTooDeep));
    }
    let offset = reader.offset();
    let tag = reader.u8()?;
    let (ty, size) = (tag & 0x1f, tag >> 5);
    let at_most =
        |max, what| if size > max { Err(DexErrorKind::BadValueSize { what, size }.at(offset)) } else { Ok(()) };
    // A number is stored in as few bytes as it needs. `top` puts them in the high end of a word. A float or double is
    // then whole, and a right shift extends an integer with its sign or with zeros.
    let spare_bits = 56 - 8 * u32::from(size);
    let mut top = |max, what| -> Result<u64> {
        at_most(max, what)?;
        Ok(reader.bytes(usize::from(size) + 1)?.iter().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56))
    };
    let signed = |word: u64| word as i64 >> spare_bits;
    let unsigned = |word: u64| (word >> spare_bits) as u32;
    Ok(match ty {
        0x00 => Byte(signed(top(0, "byte")?) as i8),
        0x02 => Short(signed(top(1, "char/short")?) as i16),
        0x03 => Char(unsigned(top(1, "char/short")?) as u16),
        0x04 => Int(signed(top(3, "int/float")?) as i32),
        0x06 => Long(signed(top(7, "long/double")?)),
        0x10 => Float(f32::from_bits((top(3, "int/float")? >> 32) as u32)),
        0x11 => Double(f64::from_bits(top(7, "long/double")?)),
        0x15 => MethodType(ProtoIdx(unsigned(top(3, "method type")?))),
        0x16 => MethodHandle(MethodHandleIdx(unsigned(top(3, "method handle")?))),
        0x17 => String(StringIdx(unsigned(top(3, "string")?))),
        0x18 => Type(TypeIdx(unsigned(top(3, "type")?))),
        0x19 => Field(FieldIdx(unsigned(top(3, "field/enum")?))),
        0x1a => Method(MethodIdx(unsigned(top(3, "method")?))),
        0x1b => Enum(FieldIdx(unsigned(top(3, "field/enum")?))),
        0x1c => Array(at_most(0, "array").and_then(|()| read_array(reader, depth + 1))?),
        0x1d => Annotation(at_most(0, "annotation").and_then(|()| read_annotation(reader, depth + 1))?),
        0x1e => at_most(0, "null").map(|()| Null)?,
        0x1f => at_most(1, "boolean").map(|()| Boolean(size == 1))?,
        _ => return Err(DexErrorKind::BadValueType(ty).at(offset)),
    })
}
