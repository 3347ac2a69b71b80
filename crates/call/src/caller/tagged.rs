//! The values that JSON has no form of its own for. Each is an object with one key, which starts with `$`.

use clinit_vm::{JavaString, Obj, Thread, Value};
use serde_json::json;

use super::arguments::{from_hex, natural};
use super::{Failure, Json, Result};

pub const BYTES: &str = "$bytes";
/// NaN or an infinity, as Java prints it.
pub const DOUBLE: &str = "$double";
/// The UTF-16 units of text that is not valid Unicode.
pub const UNITS: &str = "$units";
/// An array of pairs.
pub const MAP: &str = "$map";
pub const SET: &str = "$set";

/// The tag and the content, if the value is tagged.
pub fn parts(json: &Json) -> Option<(&str, &Json)> {
    let (tag, content) = json.as_object().filter(|object| object.len() == 1)?.iter().next()?;
    [BYTES, DOUBLE, UNITS, MAP, SET].contains(&tag.as_str()).then_some((tag, content))
}

pub fn tag(tag: &str, content: Json) -> Json {
    json!({tag: content})
}

pub fn to_object(t: &mut Thread, tag: &str, content: &Json) -> Result<Obj> {
    let malformed = || Failure::Request(format!("{content} is no content for {tag}"));
    Ok(match tag {
        BYTES => t.byte_array_from(&content.as_str().and_then(from_hex).ok_or_else(malformed)?)?,
        DOUBLE => {
            let number: f64 = content.as_str().and_then(|text| text.parse().ok()).ok_or_else(malformed)?;
            t.call_static("java/lang/Double", "valueOf", "(D)Ljava/lang/Double;", (Value::from(number),))?
        }
        UNITS => {
            let units: Vec<u16> = serde_json::from_value(content.clone()).map_err(|_| malformed())?;
            t.string_from(JavaString::Utf16(&units))?
        }
        SET => {
            let set = t.construct("java/util/LinkedHashSet", "()V", ())?;
            for item in content.as_array().ok_or_else(malformed)? {
                let item = natural(t, item)?;
                t.call_virtual::<bool>(set, "add", "(Ljava/lang/Object;)Z", (item,))?;
            }
            set
        }
        _ => {
            let map = t.construct("java/util/LinkedHashMap", "()V", ())?;
            let pairs: Vec<(Json, Json)> = serde_json::from_value(content.clone()).map_err(|_| malformed())?;
            for (key, value) in &pairs {
                let pair = (natural(t, key)?, natural(t, value)?);
                let descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
                t.call_virtual::<Option<Obj>>(map, "put", descriptor, pair)?;
            }
            map
        }
    })
}
