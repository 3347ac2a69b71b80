//! Reading, comparing, searching and cutting strings.

use std::borrow::Cow;

use clinit_vm::{Field, JavaString, Kind, Mutator, Natives, Obj};

use super::{part, span};

const HASH: Field<i32> = Field::new("java/lang/String", "hash");

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/String", |class| {
        class.intrinsic("length", "()I", |t: &mut Mutator, this: Obj| Some(t.chars(this).len() as i32));
        class.intrinsic("isEmpty", "()Z", |t: &mut Mutator, this: Obj| Some(t.chars(this).is_empty()));
        class.intrinsic("charAt", "(I)C", |t: &mut Mutator, this: Obj, index: i32| t.chars(this).get(index as usize));
        class.intrinsic("equals", "(Ljava/lang/Object;)Z", equals);
        class.intrinsic("compareTo", "(Ljava/lang/String;)I", compare);
        class.intrinsic_from("hashCode", "()I", |t| {
            let cache = t.offset_of(HASH)?;
            Ok(move |t: &mut Mutator, this: Obj| Some(t.string_hash(this, cache)))
        });
        class.intrinsic("indexOf", "(I)I", |t: &mut Mutator, this: Obj, char: i32| index_of_char(t, this, char, 0));
        class.intrinsic("indexOf", "(II)I", index_of_char);
        class.intrinsic("indexOf", "(Ljava/lang/String;)I", index_of_string);
        class.intrinsic("lastIndexOf", "(I)I", |t: &mut Mutator, this: Obj, char: i32| {
            let byte = u8::try_from(char).ok()?;
            Some(found(latin1(t, this)?.iter().rposition(|&other| other == byte)))
        });
        class.intrinsic("startsWith", "(Ljava/lang/String;)Z", |t: &mut Mutator, this: Obj, prefix: Obj| {
            Some(latin1(t, this)?.starts_with(latin1(t, prefix)?))
        });
        class.intrinsic("endsWith", "(Ljava/lang/String;)Z", |t: &mut Mutator, this: Obj, suffix: Obj| {
            Some(latin1(t, this)?.ends_with(latin1(t, suffix)?))
        });
        class.intrinsic("intern", "()Ljava/lang/String;", |t: &mut Mutator, this: Obj| t.interned(this));
        class.intrinsic("substring", "(II)Ljava/lang/String;", substring);
    });
    natives.class("java/lang/StringCoding", |class| {
        class.intrinsic("hasNegatives", "([BII)Z", |t: &mut Mutator, array: Obj, start: i32, count: i32| {
            Some(!bytes(t, array, start, count)?.is_ascii())
        });
        class.intrinsic("countPositives", "([BII)I", |t: &mut Mutator, array: Obj, start: i32, count: i32| {
            bytes(t, array, start, count)?.is_ascii().then_some(count)
        });
    });
    natives.class("java/lang/StringLatin1", |class| {
        class.intrinsic("inflate", "([BI[CII)V", inflate);
    });
    natives.class("java/lang/StringUTF16", |class| {
        class.intrinsic("compress", "([CI[BII)I", compress);
    });
}

#[inline]
pub(super) fn latin1(t: &Mutator, string: Obj) -> Option<&[u8]> {
    match t.chars(string) {
        JavaString::Latin1(bytes) => Some(bytes),
        JavaString::Utf16(_) => None,
    }
}

fn bytes(t: &Mutator, array: Obj, start: i32, count: i32) -> Option<Cow<'_, [u8]>> {
    Some(t.elements(part(t, array, start, count)?))
}

fn found(position: Option<usize>) -> i32 {
    position.map_or(-1, |position| position as i32)
}

fn equals(t: &mut Mutator, this: Obj, other: Option<Obj>) -> Option<bool> {
    let other = other.filter(|&other| t.class_of(other) == t.well_known().string);
    Some(other.is_some_and(|other| other == this || t.chars(this) == t.chars(other)))
}

fn compare(t: &mut Mutator, this: Obj, other: Obj) -> Option<i32> {
    fn differ<T: Copy + Into<i32>>(a: &[T], b: &[T]) -> i32 {
        let mut differences = a.iter().zip(b).map(|(&a, &b)| a.into() - b.into());
        differences.find(|&difference| difference != 0).unwrap_or(a.len() as i32 - b.len() as i32)
    }
    match (t.chars(this), t.chars(other)) {
        (JavaString::Latin1(a), JavaString::Latin1(b)) => Some(differ(a, b)),
        (JavaString::Utf16(a), JavaString::Utf16(b)) => Some(differ(a, b)),
        _ => None,
    }
}

fn index_of_char(t: &mut Mutator, this: Obj, char: i32, from: i32) -> Option<i32> {
    let (unit, from) = (u16::try_from(char).ok()?, usize::try_from(from).ok()?);
    let position = match t.chars(this) {
        JavaString::Latin1(bytes) => bytes.get(from..)?.iter().position(|&byte| u16::from(byte) == unit),
        JavaString::Utf16(units) => units.get(from..)?.iter().position(|&other| other == unit),
    };
    Some(found(position.map(|position| from + position)))
}

fn index_of_string(t: &mut Mutator, this: Obj, needle: Obj) -> Option<i32> {
    let (haystack, needle) = (latin1(t, this)?, latin1(t, needle)?);
    let first = needle.first()?;
    Some(found(haystack.windows(needle.len()).position(|window| window[0] == *first && window == needle)))
}

/// The whole string and the empty one are left to the JDK, which shares them.
fn substring(t: &mut Mutator, this: Obj, start: i32, end: i32) -> Option<Obj> {
    let length = latin1(t, this)?.len();
    let range = span(start, end.checked_sub(start)?, length).filter(|range| (1..length).contains(&range.len()))?;
    new_latin1(t, t.string_array(this)?, range.start, range.len())
}

/// A string of some of the bytes in `array`.
pub(super) fn new_latin1(t: &mut Mutator, array: Obj, start: usize, count: usize) -> Option<Obj> {
    let value = t.new_array(t.well_known().array_of(Kind::Byte), Kind::Byte, count as u32)?;
    t.copy_elements(Kind::Byte, (array, start), (value, 0), count);
    t.new_latin1_string(value)
}

fn inflate(t: &mut Mutator, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<()> {
    t.update(
        Some(part(t, from, from_start, count)?),
        part(t, to, to_start, count)?,
        |bytes: &[u8], units: &mut [u16]| {
            units.iter_mut().zip(bytes).for_each(|(unit, &byte)| *unit = byte.into());
        },
    )
}

/// The JDKs differ in what they return for characters that do not fit.
fn compress(t: &mut Mutator, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<i32> {
    t.update(
        Some(part(t, from, from_start, count)?),
        part(t, to, to_start, count)?,
        |units: &[u16], bytes: &mut [u8]| {
            let all_fit = units.iter().fold(0, |all, unit| all | unit) <= 0xFF;
            all_fit.then(|| bytes.iter_mut().zip(units).for_each(|(byte, &unit)| *byte = unit as u8)).map(|()| count)
        },
    )?
}
