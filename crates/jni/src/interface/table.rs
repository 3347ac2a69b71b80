//! The table of JNI functions, in the order of the specification's chapter 4.

use std::ffi::c_void;
use std::{mem, ptr};

use clinit_vm::{Kind, Result};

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

/// The types that a family of functions comes in, in its order. Arrays have no first, and only calls have the last.
const TYPES: [Kind; 10] = {
    use Kind::*;
    [Reference, Boolean, Byte, Char, Short, Int, Long, Float, Double, Void]
};

pub fn functions() -> Vec<Entry> {
    let (values, elements) = (&TYPES[..9], &TYPES[1..9]);
    let mut table = vec![ptr::null(); 4];
    table.extend([
        classes::get_version.entry(),
        classes::define_class.entry(),
        classes::find_class.entry(),
        classes::from_reflected_method.entry(),
        classes::from_reflected_field.entry(),
        classes::to_reflected_method.entry(),
        classes::get_superclass.entry(),
        classes::is_assignable_from.entry(),
        classes::to_reflected_field.entry(),
        exceptions::throw.entry(),
        exceptions::throw_new.entry(),
        exceptions::exception_occurred.entry(),
        exceptions::exception_describe.entry(),
        exceptions::exception_clear.entry(),
        exceptions::fatal_error.entry(),
        references::push_local_frame.entry(),
        references::pop_local_frame.entry(),
        references::new_global_ref.entry(),
        references::delete_global_ref.entry(),
        references::delete_local_ref.entry(),
        references::is_same_object.entry(),
        references::new_local_ref.entry(),
        references::ensure_local_capacity.entry(),
        classes::alloc_object.entry(),
    ]);
    table.extend(calls::entries::<Constructor>(Kind::Reference));
    table.extend([classes::get_object_class.entry(), classes::is_instance_of.entry(), calls::get_method_id.entry()]);
    table.extend(calls_of::<Virtual>().chain(calls_of::<Nonvirtual>()));
    table.push(fields::get_field_id.entry());
    table.extend(values.iter().map(fields::getter).chain(values.iter().map(fields::setter)));
    table.push(calls::get_static_method_id.entry());
    table.extend(calls_of::<Static>());
    table.push(fields::get_static_field_id.entry());
    table.extend(values.iter().map(fields::getter).chain(values.iter().map(fields::setter)));
    table.extend([
        strings::new_string.entry(),
        strings::get_string_length.entry(),
        strings::get_string_chars.entry(),
        strings::release_string.entry(),
        strings::new_string_utf.entry(),
        strings::get_string_utf_length.entry(),
        strings::get_string_utf_chars.entry(),
        strings::release_string.entry(),
        arrays::get_array_length.entry(),
        arrays::new_object_array.entry(),
        arrays::get_object_array_element.entry(),
        arrays::set_object_array_element.entry(),
    ]);
    table.extend(arrays::constructors());
    // These go by the array that they are given, so one function serves every type.
    for function in [
        arrays::get_array_elements.entry(),
        arrays::release_array_elements.entry(),
        arrays::get_array_region.entry(),
        arrays::set_array_region.entry(),
    ] {
        table.extend(elements.iter().map(|_| function));
    }
    table.extend([
        classes::register_natives.entry(),
        classes::unregister_natives.entry(),
        references::monitor_enter.entry(),
        references::monitor_exit.entry(),
        classes::get_java_vm.entry(),
        strings::get_string_region.entry(),
        strings::get_string_utf_region.entry(),
        arrays::get_primitive_array_critical.entry(),
        arrays::release_primitive_array_critical as Entry,
        strings::get_string_chars.entry(),
        strings::release_string.entry(),
        references::new_weak_global_ref.entry(),
        references::delete_global_ref.entry(),
        exceptions::exception_check as Entry,
        buffers::new_direct_byte_buffer.entry(),
        buffers::get_direct_buffer_address.entry(),
        buffers::get_direct_buffer_capacity.entry(),
        references::get_object_ref_type.entry(),
        classes::get_module.entry(),
        classes::is_virtual_thread.entry(),
        strings::get_string_utf_length_as_long.entry(),
    ]);
    table
}

fn calls_of<T: Target>() -> impl Iterator<Item = Entry> {
    TYPES.into_iter().flat_map(calls::entries::<T>)
}
