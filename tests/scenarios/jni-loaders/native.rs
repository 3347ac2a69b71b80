//! The scenario's library.
#![allow(non_snake_case)]

use std::ffi::c_void;

#[unsafe(no_mangle)]
extern "C" fn Java_Plugin_answer(_env: *mut c_void, _class: *mut c_void) -> i32 {
    42
}

#[unsafe(no_mangle)]
extern "C" fn JNI_OnUnload(_vm: *mut c_void, _reserved: *mut c_void) {
    std::fs::write("unloaded", "").unwrap();
}
