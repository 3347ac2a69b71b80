//! The table of JNI functions (the specification's chapter 4).
//!
//! `jni-sys` gives each function's slot. Its types for the functions are not used: it makes `jboolean` a `bool`, and a
//! library may pass any byte for one.

use std::ffi::c_void;
use std::{mem, ptr};

use clinit_vm::{Kind, Result};
use jni_sys::JNINativeInterface__24;

use super::convert::{FromC, IntoC};
use super::env::{Env, Jni};
use super::functions::calls::{self, Constructor, Nonvirtual, Static, Target, Virtual};
use super::functions::{arrays, buffers, classes, exceptions, fields, references, strings};

pub type Entry = *const c_void;

/// A function that is written with our types, and that C can call through its [`entry`](Function::entry).
pub trait Function<Parameters>: Copy {
    fn entry(self) -> Entry;
}

macro_rules! functions {
    ($(($($name:ident)*))*) => {$(
        #[allow(non_snake_case)]
        impl<F, R: IntoC, $($name: FromC),*> Function<(R, $($name,)*)> for F
        where
            F: Fn(&mut Jni, $($name),*) -> Result<R> + Copy,
        {
            fn entry(self) -> Entry {
                extern "C" fn from_c<F, R: IntoC, $($name: FromC),*>(env: &Env, $($name: $name::C),*) -> R::C
                where
                    F: Fn(&mut Jni, $($name),*) -> Result<R> + Copy,
                {
                    const { assert!(size_of::<F>() == 0, "a JNI function captures nothing") };
                    // SAFETY: the type has one value, of which `entry` was given a copy.
                    let function: F = unsafe { mem::zeroed() };
                    env.enter(|jni| {
                        $(let $name = $name::from_c(jni, $name)?;)*
                        function(jni, $($name),*)
                    })
                }
                from_c::<F, R, $($name),*> as Entry
            }
        }
    )*};
}

functions! { () (A) (A B) (A B C) (A B C D) }

/// The position of a function in the table, as `jni.h` has it.
macro_rules! slot {
    ($name:ident) => {
        mem::offset_of!(JNINativeInterface__24, $name) / size_of::<Entry>()
    };
}

/// The types that a family of functions comes in, in its order. Arrays have no first, and only calls have the last.
const TYPES: [Kind; 10] = {
    use Kind::*;
    [Reference, Boolean, Byte, Char, Short, Int, Long, Float, Double, Void]
};

pub fn functions() -> Vec<Entry> {
    let mut table = vec![ptr::null(); size_of::<JNINativeInterface__24>() / size_of::<Entry>()];
    add_single_functions(&mut table);
    add_families(&mut table);
    table
}

fn add_single_functions(table: &mut [Entry]) {
    macro_rules! add {
        ($($name:ident: $entry:expr,)*) => {
            $(table[slot!($name)] = $entry;)*
        };
    }
    add! {
        GetVersion: classes::get_version.entry(),
        DefineClass: classes::define_class.entry(),
        FindClass: classes::find_class.entry(),
        FromReflectedMethod: classes::from_reflected_method.entry(),
        FromReflectedField: classes::from_reflected_field.entry(),
        ToReflectedMethod: classes::to_reflected_method.entry(),
        GetSuperclass: classes::get_superclass.entry(),
        IsAssignableFrom: classes::is_assignable_from.entry(),
        ToReflectedField: classes::to_reflected_field.entry(),
        Throw: exceptions::throw.entry(),
        ThrowNew: exceptions::throw_new.entry(),
        ExceptionOccurred: exceptions::exception_occurred.entry(),
        ExceptionDescribe: exceptions::exception_describe.entry(),
        ExceptionClear: exceptions::exception_clear.entry(),
        FatalError: exceptions::fatal_error.entry(),
        PushLocalFrame: references::push_local_frame.entry(),
        PopLocalFrame: references::pop_local_frame.entry(),
        NewGlobalRef: references::new_global_ref.entry(),
        DeleteGlobalRef: references::delete_global_ref.entry(),
        DeleteLocalRef: references::delete_local_ref.entry(),
        IsSameObject: references::is_same_object.entry(),
        NewLocalRef: references::new_local_ref.entry(),
        EnsureLocalCapacity: references::ensure_local_capacity.entry(),
        AllocObject: classes::alloc_object.entry(),
        GetObjectClass: classes::get_object_class.entry(),
        IsInstanceOf: classes::is_instance_of.entry(),
        GetMethodID: calls::get_method_id.entry(),
        GetFieldID: fields::get_field_id.entry(),
        GetStaticMethodID: calls::get_static_method_id.entry(),
        GetStaticFieldID: fields::get_static_field_id.entry(),
        NewString: strings::new_string.entry(),
        GetStringLength: strings::get_string_length.entry(),
        GetStringChars: strings::get_string_chars.entry(),
        ReleaseStringChars: strings::release_string.entry(),
        NewStringUTF: strings::new_string_utf.entry(),
        GetStringUTFLength: strings::get_string_utf_length.entry(),
        GetStringUTFChars: strings::get_string_utf_chars.entry(),
        ReleaseStringUTFChars: strings::release_string.entry(),
        GetArrayLength: arrays::get_array_length.entry(),
        NewObjectArray: arrays::new_object_array.entry(),
        GetObjectArrayElement: arrays::get_object_array_element.entry(),
        SetObjectArrayElement: arrays::set_object_array_element.entry(),
        RegisterNatives: classes::register_natives.entry(),
        UnregisterNatives: classes::unregister_natives.entry(),
        MonitorEnter: references::monitor_enter.entry(),
        MonitorExit: references::monitor_exit.entry(),
        GetJavaVM: classes::get_java_vm.entry(),
        GetStringRegion: strings::get_string_region.entry(),
        GetStringUTFRegion: strings::get_string_utf_region.entry(),
        GetPrimitiveArrayCritical: arrays::get_primitive_array_critical.entry(),
        ReleasePrimitiveArrayCritical: arrays::release_primitive_array_critical as Entry,
        GetStringCritical: strings::get_string_chars.entry(),
        ReleaseStringCritical: strings::release_string.entry(),
        NewWeakGlobalRef: references::new_weak_global_ref.entry(),
        DeleteWeakGlobalRef: references::delete_global_ref.entry(),
        ExceptionCheck: exceptions::exception_check as Entry,
        NewDirectByteBuffer: buffers::new_direct_byte_buffer.entry(),
        GetDirectBufferAddress: buffers::get_direct_buffer_address.entry(),
        GetDirectBufferCapacity: buffers::get_direct_buffer_capacity.entry(),
        GetObjectRefType: references::get_object_ref_type.entry(),
        GetModule: classes::get_module.entry(),
        IsVirtualThread: classes::is_virtual_thread.entry(),
        GetStringUTFLengthAsLong: strings::get_string_utf_length_as_long.entry(),
    }
}

/// A family is one function in a version for each type, as `GetIntField` and `GetLongField` are. Its slots are adjacent.
fn add_families(table: &mut [Entry]) {
    let mut add = |first: usize, family: Vec<Entry>| table[first..][..family.len()].copy_from_slice(&family);

    add(slot!(NewObject), calls::entries::<Constructor>(Kind::Reference).into());
    add(slot!(CallObjectMethod), calls_of::<Virtual>());
    add(slot!(CallNonvirtualObjectMethod), calls_of::<Nonvirtual>());
    add(slot!(CallStaticObjectMethod), calls_of::<Static>());

    let field_types = &TYPES[..9];
    for first in [slot!(GetObjectField), slot!(GetStaticObjectField)] {
        add(first, field_types.iter().map(fields::getter).collect());
    }
    for first in [slot!(SetObjectField), slot!(SetStaticObjectField)] {
        add(first, field_types.iter().map(fields::setter).collect());
    }

    add(slot!(NewBooleanArray), arrays::constructors().into_iter().collect());
    // These take the type from the array that they are given, so one function serves the whole family.
    let element_types = TYPES[1..9].len();
    add(slot!(GetBooleanArrayElements), vec![arrays::get_array_elements.entry(); element_types]);
    add(slot!(ReleaseBooleanArrayElements), vec![arrays::release_array_elements.entry(); element_types]);
    add(slot!(GetBooleanArrayRegion), vec![arrays::get_array_region.entry(); element_types]);
    add(slot!(SetBooleanArrayRegion), vec![arrays::set_array_region.entry(); element_types]);
}

fn calls_of<T: Target>() -> Vec<Entry> {
    TYPES.into_iter().flat_map(calls::entries::<T>).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_four_reserved_slots_are_empty() {
        let table = super::functions();
        let empty = Vec::from_iter((0..table.len()).filter(|&slot| table[slot].is_null()));
        assert_eq!(empty, [0, 1, 2, 3]);
    }
}
