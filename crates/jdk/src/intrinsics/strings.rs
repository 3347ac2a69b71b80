//! Reading, comparing, searching and cutting strings.

use clinit_vm::{ARRAY_BASE, Field, JavaString, Kind, Natives, Obj, Vm};

use super::span;

const HASH: Field<i32> = Field::new("java/lang/String", "hash");

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/String", |class| {
        class.intrinsic("length", "()I", |vm: &mut Vm, this: Obj| Some(vm.chars(this).len() as i32));
        class.intrinsic("isEmpty", "()Z", |vm: &mut Vm, this: Obj| Some(vm.chars(this).is_empty()));
        class.intrinsic("charAt", "(I)C", |vm: &mut Vm, this: Obj, index: i32| vm.chars(this).get(index as usize));
        class.intrinsic("equals", "(Ljava/lang/Object;)Z", equals);
        class.intrinsic("compareTo", "(Ljava/lang/String;)I", compare);
        class.intrinsic_from("hashCode", "()I", |t| {
            let cache = t.offset_of(HASH)?;
            Ok(move |vm: &mut Vm, this: Obj| Some(hash(vm, this, cache)))
        });
        class.intrinsic("indexOf", "(I)I", |vm: &mut Vm, this: Obj, char: i32| index_of_char(vm, this, char, 0));
        class.intrinsic("indexOf", "(II)I", index_of_char);
        class.intrinsic("indexOf", "(Ljava/lang/String;)I", index_of_string);
        class.intrinsic("lastIndexOf", "(I)I", |vm: &mut Vm, this: Obj, char: i32| {
            let byte = u8::try_from(char).ok()?;
            Some(found(latin1(vm, this)?.iter().rposition(|&other| other == byte)))
        });
        class.intrinsic("startsWith", "(Ljava/lang/String;)Z", |vm: &mut Vm, this: Obj, prefix: Obj| {
            Some(latin1(vm, this)?.starts_with(latin1(vm, prefix)?))
        });
        class.intrinsic("endsWith", "(Ljava/lang/String;)Z", |vm: &mut Vm, this: Obj, suffix: Obj| {
            Some(latin1(vm, this)?.ends_with(latin1(vm, suffix)?))
        });
        class.intrinsic("substring", "(II)Ljava/lang/String;", substring);
    });
    natives.class("java/lang/StringCoding", |class| {
        class.intrinsic("hasNegatives", "([BII)Z", |vm: &mut Vm, array: Obj, start: i32, count: i32| {
            Some(!bytes(vm, array, start, count)?.is_ascii())
        });
        class.intrinsic("countPositives", "([BII)I", |vm: &mut Vm, array: Obj, start: i32, count: i32| {
            bytes(vm, array, start, count)?.is_ascii().then_some(count)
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
pub(super) fn latin1(vm: &Vm, string: Obj) -> Option<&[u8]> {
    match vm.chars(string) {
        JavaString::Latin1(bytes) => Some(bytes),
        JavaString::Utf16(_) => None,
    }
}

fn bytes(vm: &Vm, array: Obj, start: i32, count: i32) -> Option<&[u8]> {
    Some(&vm.heap.elements(array)[span(start, count, vm.heap.array_length(array))?])
}

fn found(position: Option<usize>) -> i32 {
    position.map_or(-1, |position| position as i32)
}

fn equals(vm: &mut Vm, this: Obj, other: Option<Obj>) -> Option<bool> {
    let other = other.filter(|&other| vm.heap.class_of(other) == vm.well_known.string);
    Some(other.is_some_and(|other| other == this || vm.chars(this) == vm.chars(other)))
}

fn compare(vm: &mut Vm, this: Obj, other: Obj) -> Option<i32> {
    fn differ<T: Copy + Into<i32>>(a: &[T], b: &[T]) -> i32 {
        let mut differences = a.iter().zip(b).map(|(&a, &b)| a.into() - b.into());
        differences.find(|&difference| difference != 0).unwrap_or(a.len() as i32 - b.len() as i32)
    }
    match (vm.chars(this), vm.chars(other)) {
        (JavaString::Latin1(a), JavaString::Latin1(b)) => Some(differ(a, b)),
        (JavaString::Utf16(a), JavaString::Utf16(b)) => Some(differ(a, b)),
        _ => None,
    }
}

fn hash(vm: &mut Vm, this: Obj, cache: u32) -> i32 {
    let mut hash = vm.heap.read(this, cache);
    if hash == 0 {
        hash = vm.chars(this).units().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        vm.heap.write(this, cache, hash);
    }
    hash
}

fn index_of_char(vm: &mut Vm, this: Obj, char: i32, from: i32) -> Option<i32> {
    let (unit, from) = (u16::try_from(char).ok()?, usize::try_from(from).ok()?);
    let position = match vm.chars(this) {
        JavaString::Latin1(bytes) => bytes.get(from..)?.iter().position(|&byte| u16::from(byte) == unit),
        JavaString::Utf16(units) => units.get(from..)?.iter().position(|&other| other == unit),
    };
    Some(found(position.map(|position| from + position)))
}

fn index_of_string(vm: &mut Vm, this: Obj, needle: Obj) -> Option<i32> {
    let (haystack, needle) = (latin1(vm, this)?, latin1(vm, needle)?);
    let first = needle.first()?;
    Some(found(haystack.windows(needle.len()).position(|window| window[0] == *first && window == needle)))
}

/// The whole string and the empty one are left to the JDK, which shares them.
fn substring(vm: &mut Vm, this: Obj, start: i32, end: i32) -> Option<Obj> {
    let length = latin1(vm, this)?.len();
    let range = span(start, end.checked_sub(start)?, length).filter(|range| (1..length).contains(&range.len()))?;
    new_latin1(vm, vm.string_array(this)?, range.start, range.len())
}

/// A string of some of the bytes in `array`.
pub(super) fn new_latin1(vm: &mut Vm, array: Obj, start: usize, count: usize) -> Option<Obj> {
    let value = vm.try_new_array(vm.well_known.array_of(Kind::Byte), Kind::Byte, count as u32)?;
    vm.heap.copy((array, ARRAY_BASE + start as u32), (value, ARRAY_BASE), count);
    vm.try_latin1_string(value)
}

fn inflate(vm: &mut Vm, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<()> {
    let (source, target) = vm.heap.elements_of_two::<u8, u16>(from, to)?;
    let (from, to) = (span(from_start, count, source.len())?, span(to_start, count, target.len())?);
    target[to].iter_mut().zip(&source[from]).for_each(|(unit, &byte)| *unit = byte.into());
    Some(())
}

/// The JDKs differ in what they return for characters that do not fit.
fn compress(vm: &mut Vm, from: Obj, from_start: i32, to: Obj, to_start: i32, count: i32) -> Option<i32> {
    let (source, target) = vm.heap.elements_of_two::<u16, u8>(from, to)?;
    let (source, to) = (&source[span(from_start, count, source.len())?], span(to_start, count, target.len())?);
    if source.iter().fold(0, |all, unit| all | unit) > 0xFF {
        return None;
    }
    target[to].iter_mut().zip(source).for_each(|(byte, &unit)| *byte = unit as u8);
    Some(count)
}
