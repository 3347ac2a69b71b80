//! File names and other text of the system, in the charset that `sun.jnu.encoding` names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clinit_vm::{JavaString, Obj, Result, Thread};

pub fn platform_bytes(t: &mut Thread, string: Obj) -> Result<Vec<u8>> {
    if t.chars(string).units().all(|unit| unit < 0x80) {
        return Ok(t.string(string).into_bytes());
    }
    let charset = platform_charset(t)?;
    let bytes = t.call_virtual(string, "getBytes", "(Ljava/lang/String;)[B", (charset,))?;
    Ok(t.heap.elements(bytes))
}

pub fn platform_string(t: &mut Thread, bytes: &[u8]) -> Result<Obj> {
    if bytes.is_ascii() {
        return t.string_from(JavaString::Latin1(bytes));
    }
    let (bytes, charset) = (t.byte_array_from(bytes)?, platform_charset(t)?);
    t.construct("java/lang/String", "([BLjava/lang/String;)V", (bytes, charset))
}

pub fn platform_path(t: &mut Thread, string: Obj) -> Result<PathBuf> {
    Ok(OsString::from_vec(platform_bytes(t, string)?).into())
}

fn platform_charset(t: &mut Thread) -> Result<Obj> {
    system_property(t, "sun.jnu.encoding")?.map_or_else(|| t.new_string("UTF-8"), Ok)
}

/// Asks no security manager, as the JDK's natives don't.
pub fn system_property(t: &mut Thread, name: &str) -> Result<Option<Obj>> {
    let Some(properties) = t.get_static(clinit_vm::Field::<Option<Obj>>::new("java/lang/System", "props"))? else {
        return Ok(None);
    };
    let name = t.new_string(name)?;
    t.call_virtual(properties, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", (name,))
}
