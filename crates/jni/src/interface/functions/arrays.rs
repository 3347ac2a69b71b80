//! Arrays.

use clinit_vm::{ClassId, JavaType, Obj, Result, Thread};
use jni_sys::{JNI_ABORT, JNI_COMMIT};

use crate::interface::convert::{c_copy, c_move, free_copy, tell};
use crate::interface::env::Jni;
use crate::interface::table::{Entry, Function};

pub fn get_array_length(t: &mut Jni, array: Obj) -> Result<i32> {
    Ok(t.heap.array_length(array) as i32)
}

pub fn new_object_array(t: &mut Jni, length: i32, component: ClassId, initial: Option<Obj>) -> Result<Obj> {
    let array = t.new_object_array(component, length)?;
    if initial.is_some() {
        (0..length as usize).for_each(|index| t.heap.set_element(array, index, initial));
    }
    Ok(array)
}

pub fn get_object_array_element(t: &mut Jni, array: Obj, index: i32) -> Result<Option<Obj>> {
    t.get_element(array, index)
}

pub fn set_object_array_element(t: &mut Jni, array: Obj, index: i32, element: Option<Obj>) -> Result<()> {
    t.set_element(array, index, element)
}

pub fn constructors() -> [Entry; 8] {
    fn of<T: JavaType>() -> Entry {
        (|t: &mut Jni, length: i32| t.new_primitive_array(T::KIND, length)).entry()
    }
    [of::<bool>(), of::<i8>(), of::<u16>(), of::<i16>(), of::<i32>(), of::<i64>(), of::<f32>(), of::<f64>()]
}

/// A copy, as on HotSpot and ART: libraries count on `JNI_ABORT` to undo their changes.
pub fn get_array_elements(t: &mut Jni, array: Obj, is_copy: *mut u8) -> Result<*mut u8> {
    contents(t, array).map(|contents| c_copy(contents, is_copy))
}

pub fn release_array_elements(t: &mut Jni, array: Obj, copy: *mut u8, mode: i32) -> Result<()> {
    if mode != JNI_ABORT {
        let contents = contents(t, array)?;
        c_move(copy, contents.cast(), contents.len());
    }
    if mode != JNI_COMMIT {
        free_copy(copy);
    }
    Ok(())
}

pub fn get_primitive_array_critical(t: &mut Jni, array: Obj, is_copy: *mut u8) -> Result<*mut u8> {
    tell(is_copy, 0);
    Ok(contents(t, array)?.cast())
}

/// The array was neither copied nor pinned.
pub extern "C" fn release_primitive_array_critical() {}

pub fn get_array_region(t: &mut Jni, array: Obj, start: i32, length: i32, into: *mut u8) -> Result<()> {
    region(t, array, start, length).map(|region| c_move(region.cast(), into, region.len()))
}

pub fn set_array_region(t: &mut Jni, array: Obj, start: i32, length: i32, from: *mut u8) -> Result<()> {
    region(t, array, start, length).map(|region| c_move(from, region.cast(), region.len()))
}

pub fn contents(t: &mut Thread, array: Obj) -> Result<*mut [u8]> {
    region(t, array, 0, t.heap.array_length(array) as i32)
}

fn region(t: &mut Thread, array: Obj, start: i32, length: i32) -> Result<*mut [u8]> {
    const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";
    let Some(element) = t.class_of(array).element_kind() else {
        return Err(t.throw("java/lang/IllegalArgumentException", "not an array"));
    };
    let (size, end) = (t.heap.array_length(array), i64::from(start) + i64::from(length));
    if length < 0 {
        return Err(t.throw(OUT_OF_BOUNDS, format_args!("Length {length} is negative")));
    }
    if start < 0 || end > size as i64 {
        return Err(t.throw(OUT_OF_BOUNDS, format_args!("Array region {start}..{end} out of bounds for length {size}")));
    }
    let bytes = |index: i64| index as usize * element.size() as usize;
    Ok(t.heap.raw_elements(array, bytes(start.into())..bytes(end)))
}
