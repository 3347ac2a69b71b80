//! The scenario's library.
#![allow(non_snake_case, unsafe_op_in_unsafe_fn)]

use std::ffi::{CStr, c_char, c_void};
use std::{mem, ptr, slice, thread};

type Env = *const *const *const c_void;
type Ref = *mut c_void;
type Text = *const c_char;

/// Where the specification puts the functions of a `JNIEnv`, and then those of a `JavaVM`.
#[allow(non_upper_case_globals)]
mod index {
    macro_rules! indices {
        ($($name:ident = $index:literal,)*) => { $(pub const $name: usize = $index;)* };
    }
    indices! {
        FindClass = 6, GetSuperclass = 10, ThrowNew = 14, ExceptionOccurred = 15, ExceptionClear = 17,
        PushLocalFrame = 19, PopLocalFrame = 20, NewGlobalRef = 21, DeleteLocalRef = 23, NewObjectA = 30,
        GetObjectClass = 31, GetMethodID = 33, CallObjectMethod = 34, CallVoidMethod = 61, GetFieldID = 94,
        GetFloatField = 102, SetObjectField = 104, SetFloatField = 111, GetStaticMethodID = 113,
        CallStaticObjectMethod = 114, GetStaticFieldID = 144, GetStaticLongField = 151,
        SetStaticLongField = 160, NewString = 163, GetStringLength = 164, NewStringUTF = 167,
        GetStringUTFChars = 169, ReleaseStringUTFChars = 170, GetArrayLength = 171, NewByteArray = 176,
        GetIntArrayElements = 187, ReleaseIntArrayElements = 195, SetIntArrayRegion = 211,
        RegisterNatives = 215, GetJavaVM = 219, GetStringRegion = 220, GetPrimitiveArrayCritical = 222,
        ReleasePrimitiveArrayCritical = 223, ExceptionCheck = 228, NewDirectByteBuffer = 229,
        GetDirectBufferAddress = 230, GetDirectBufferCapacity = 231,
        AttachCurrentThread = 4, DetachCurrentThread = 5, GetEnv = 6,
    }
}

/// Calls a function of a table. Arguments after `;` are variadic.
macro_rules! call {
    ($env:expr, $index:ident $(, $argument:expr)* => $result:ty) => {
        mem::transmute::<_, unsafe extern "C" fn(Env $(, call!(@type $argument))*) -> $result>(*(*$env).add(index::$index))($env $(, $argument)*)
    };
    ($env:expr, $index:ident, $subject:expr, $method:expr; $($argument:expr),* => $result:ty) => {
        mem::transmute::<_, unsafe extern "C" fn(Env, Ref, Ref, ...) -> $result>(*(*$env).add(index::$index))($env, $subject, $method $(, $argument)*)
    };
    (@type $argument:expr) => { _ };
}

unsafe fn find_class(env: Env, name: &CStr) -> Ref {
    call!(env, FindClass, name.as_ptr() => Ref)
}

unsafe fn method(env: Env, class: &CStr, name: &CStr, descriptor: &CStr) -> Ref {
    call!(env, GetMethodID, find_class(env, class), name.as_ptr(), descriptor.as_ptr() => Ref)
}

unsafe fn run(env: Env, task: Ref) {
    call!(env, CallVoidMethod, task, method(env, c"java/lang/Runnable", c"run", c"()V"); => ())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_OnLoad(vm: Env, _: *mut c_void) -> i32 {
    extern "C" fn halve(_: Env, _: Ref, value: f32) -> f32 {
        value / 2.0
    }
    let mut env: Env = ptr::null();
    call!(vm, GetEnv, &raw mut env, 0x10006 => i32);
    let registration = [c"registered".as_ptr(), c"(F)F".as_ptr(), halve as Text];
    call!(env, RegisterNatives, find_class(env, c"Main"), registration.as_ptr(), 1 => i32);
    0x10006
}

/// More of each kind of argument than there are registers, both coming in and going back.
#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_every_1type(
    env: Env, class: Ref, z: u8, b: i8, c: u16, s: i16, i: i32, j: i64, f: f32, d: f64, text: Ref,
    d2: f64, d3: f64, d4: f64, d5: f64, d6: f64, d7: f64, f8: f32, last: i32,
) -> Ref {
    let descriptor = c"(ZBCSIJFDLjava/lang/String;DDDDDDFI)Ljava/lang/String;";
    let describe = call!(env, GetStaticMethodID, class, c"describe".as_ptr(), descriptor.as_ptr() => Ref);
    let (z, b, c, s, f, f8) = (z as i32, b as i32, c as i32, s as i32, f as f64, f8 as f64);
    call!(env, CallStaticObjectMethod, class, describe; z, b, c, s, i, j, f, d, text, d2, d3, d4, d5, d6, d7, f8, last => Ref)
}

#[unsafe(no_mangle)]
extern "C" fn Java_Main_overloaded__I(_: Env, _: Ref, value: i32) -> i32 {
    value + 1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_overloaded___3I(env: Env, _: Ref, values: Ref) -> i32 {
    call!(env, GetArrayLength, values => i32)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_changeFields(env: Env, this: Ref) {
    let class = call!(env, GetObjectClass, this => Ref);
    let counter = call!(env, GetStaticFieldID, class, c"counter".as_ptr(), c"J".as_ptr() => Ref);
    call!(env, SetStaticLongField, class, counter, call!(env, GetStaticLongField, class, counter => i64) + 2 => ());
    let ratio = call!(env, GetFieldID, class, c"ratio".as_ptr(), c"F".as_ptr() => Ref);
    call!(env, SetFloatField, this, ratio, call!(env, GetFloatField, this, ratio => f32) * 3.0 => ());
    let label = call!(env, GetFieldID, class, c"label".as_ptr(), c"Ljava/lang/String;".as_ptr() => Ref);
    call!(env, SetObjectField, this, label, call!(env, NewStringUTF, c"né".as_ptr() => Ref) => ());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_reverse(env: Env, _: Ref, text: Ref) -> Ref {
    let mut units = vec![0u16; call!(env, GetStringLength, text => i32) as usize];
    call!(env, GetStringRegion, text, 0, units.len() as i32, units.as_mut_ptr() => ());
    units.reverse();
    call!(env, NewString, units.as_ptr(), units.len() as i32 => Ref)
}

/// A change that is committed, one that is aborted, a critical one, and a region that is out of bounds.
#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_changeArray(env: Env, _: Ref, array: Ref) {
    let elements = call!(env, GetIntArrayElements, array, ptr::null_mut::<u8>() => *mut i32);
    *elements = 10;
    call!(env, ReleaseIntArrayElements, array, elements, 1 => ());
    *elements.add(1) = 20;
    call!(env, ReleaseIntArrayElements, array, elements, 2 => ());
    let critical = call!(env, GetPrimitiveArrayCritical, array, ptr::null_mut::<u8>() => *mut i32);
    *critical.add(2) = 30;
    call!(env, ReleasePrimitiveArrayCritical, array, critical, 0 => ());
    call!(env, SetIntArrayRegion, array, 3, 1, [40].as_ptr() => ());
    call!(env, SetIntArrayRegion, array, 3, 2, [0, 0].as_ptr() => ());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_rethrow(env: Env, _: Ref, failing: Ref) -> Ref {
    run(env, failing);
    assert_eq!(call!(env, ExceptionCheck => u8), 1);
    let exception = call!(env, ExceptionOccurred => Ref);
    call!(env, ExceptionClear => ());
    let text = call!(env, CallObjectMethod, exception, method(env, c"java/lang/Object", c"toString", c"()Ljava/lang/String;"); => Ref);
    let chars = call!(env, GetStringUTFChars, text, ptr::null_mut::<u8>() => Text);
    call!(env, ThrowNew, find_class(env, c"java/lang/IllegalArgumentException"), chars => i32);
    call!(env, ReleaseStringUTFChars, text, chars => ());
    ptr::null_mut()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_construct(env: Env, _: Ref) -> Ref {
    call!(env, PushLocalFrame, 8 => i32);
    let class = c"java/util/AbstractMap$SimpleEntry";
    let constructor = method(env, class, c"<init>", c"(Ljava/lang/Object;Ljava/lang/Object;)V");
    let arguments = [call!(env, NewStringUTF, c"key".as_ptr() => Ref), call!(env, GetSuperclass, find_class(env, c"java/lang/Long") => Ref)];
    call!(env, PopLocalFrame, call!(env, NewObjectA, find_class(env, class), constructor, arguments.as_ptr() => Ref) => Ref)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_shout(env: Env, _: Ref, buffer: Ref) -> Ref {
    let bytes = slice::from_raw_parts(call!(env, GetDirectBufferAddress, buffer => *mut u8), call!(env, GetDirectBufferCapacity, buffer => i64) as usize);
    let loud = bytes[1..].to_ascii_uppercase().leak();
    call!(env, NewDirectByteBuffer, loud.as_mut_ptr(), loud.len() as i64 => Ref)
}

/// Gives the length of the first array, which only a global reference holds.
#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_makeGarbage(env: Env, _: Ref, count: i32) -> i32 {
    let first = call!(env, NewByteArray, 7 => Ref);
    let kept = call!(env, NewGlobalRef, first => Ref);
    call!(env, DeleteLocalRef, first => ());
    for _ in 0..count {
        call!(env, DeleteLocalRef, call!(env, NewByteArray, 1 << 20 => Ref) => ());
    }
    call!(env, GetArrayLength, kept => i32)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn Java_Main_onOwnThread(env: Env, _: Ref, task: Ref) {
    let mut vm: Env = ptr::null();
    call!(env, GetJavaVM, &raw mut vm => i32);
    let (vm, task) = (vm as usize, call!(env, NewGlobalRef, task => Ref) as usize);
    let attached = move || {
        let (vm, mut env): (Env, Env) = (vm as Env, ptr::null());
        assert_eq!(call!(vm, GetEnv, &raw mut env, 0x10006 => i32), -2);
        let arguments = [0x10006, c"visitor".as_ptr() as usize, 0];
        call!(vm, AttachCurrentThread, &raw mut env, arguments.as_ptr() => i32);
        run(env, task as Ref);
        assert_eq!(call!(vm, DetachCurrentThread => i32), 0);
    };
    thread::spawn(attached).join().unwrap();
}
