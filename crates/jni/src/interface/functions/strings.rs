//! Strings. C always gets a copy.

use std::ffi::c_char;

use clinit_model::mutf8;
use clinit_vm::{JavaString, Obj, Result, Thread};

use crate::interface::convert::{Reference, c_array, c_bytes, c_copy, free_copy};
use crate::interface::env::Jni;

pub fn new_string(t: &mut Jni, units: *mut u16, length: i32) -> Result<Obj> {
    t.string_from(JavaString::Utf16(c_array(units, length.max(0) as usize)))
}

pub fn new_string_utf(t: &mut Jni, text: *const c_char) -> Result<Option<Obj>> {
    // Libraries pass standard UTF-8 too, which differs from the modified only where that is not valid.
    let decode = |bytes| match str::from_utf8(bytes) {
        Ok(text) => t.new_string(text),
        Err(_) => t.string_from(JavaString::Utf16(&mutf8::utf16(bytes).collect::<Vec<_>>())),
    };
    c_bytes(text).map(decode).transpose()
}

pub fn get_string_length(t: &mut Jni, string: Obj) -> Result<i32> {
    Ok(t.chars(string).len() as i32)
}

pub fn get_string_utf_length(t: &mut Jni, string: Obj) -> Result<i32> {
    Ok(get_string_utf_length_as_long(t, string)?.try_into().unwrap_or(i32::MAX))
}

pub fn get_string_utf_length_as_long(t: &mut Jni, string: Obj) -> Result<i64> {
    Ok(mutf8::encode(t.chars(string).units()).len() as i64)
}

pub fn get_string_chars(t: &mut Jni, string: Obj, is_copy: *mut u8) -> Result<*mut u8> {
    Ok(c_copy(t.chars(string).units().flat_map(u16::to_ne_bytes).collect::<Vec<_>>().as_slice(), is_copy))
}

pub fn get_string_utf_chars(t: &mut Jni, string: Obj, is_copy: *mut u8) -> Result<*mut u8> {
    Ok(c_copy(mutf8::encode(t.chars(string).units()).as_slice(), is_copy))
}

pub fn release_string(_: &mut Jni, _string: Reference, copy: *mut u8) -> Result<()> {
    free_copy(copy);
    Ok(())
}

pub fn get_string_region(t: &mut Jni, string: Obj, start: i32, length: i32, into: *mut u16) -> Result<()> {
    let units = region(t, string, start, length)?;
    c_array(into, units.len()).copy_from_slice(&units);
    Ok(())
}

/// Ends the text with a zero, as HotSpot does and libraries expect.
pub fn get_string_utf_region(t: &mut Jni, string: Obj, start: i32, length: i32, into: *mut u8) -> Result<()> {
    let mut bytes = mutf8::encode(region(t, string, start, length)?);
    bytes.extend((!into.is_null()).then_some(0));
    c_array(into, bytes.len()).copy_from_slice(&bytes);
    Ok(())
}

fn region(t: &mut Thread, string: Obj, start: i32, length: i32) -> Result<Vec<u16>> {
    let chars = t.chars(string);
    if start < 0 || length < 0 || start as usize + length as usize > chars.len() {
        return Err(t.throw_with("java/lang/StringIndexOutOfBoundsException", None, None));
    }
    Ok(chars.units().skip(start as usize).take(length as usize).collect())
}
