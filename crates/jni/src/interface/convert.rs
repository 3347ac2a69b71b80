//! Between the types of JNI functions in C, and those that we write them with.

use std::ffi::{CStr, c_char};
use std::ptr;

use clinit_model::mutf8;
use clinit_vm::{ClassId, FieldId, GlobalRef, Kind, MethodId, Obj, Result, Thread, Value};

/// A `jobject`. A local one is the object's 32 bits; any other is a global's number, with a tag above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Reference(pub u64);

/// As `jobjectRefType` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Local = 1,
    Global = 2,
    Weak = 3,
}

impl Reference {
    pub const NULL: Reference = Reference(0);

    pub fn local(object: Option<Obj>) -> Reference {
        Reference(object.map_or(0, Obj::bits).into())
    }

    pub fn lasting(global: GlobalRef, lifetime: Lifetime) -> Reference {
        Reference((lifetime as u64) << 32 | u64::from(global.0))
    }

    pub fn lifetime(self) -> Lifetime {
        match self.0 >> 32 {
            2 => Lifetime::Global,
            3 => Lifetime::Weak,
            _ => Lifetime::Local,
        }
    }

    pub fn global(self) -> Option<GlobalRef> {
        (self.lifetime() != Lifetime::Local).then_some(GlobalRef(self.0 as u32))
    }

    pub fn object(self, t: &mut Thread) -> Option<Obj> {
        self.global().map_or(Obj::from_bits(self.0 as u32), |global| t.global(global))
    }
}

/// C's bits as a Java value. To C, any `jboolean` but zero is true.
pub fn primitive(kind: Kind, bits: u64) -> Value {
    if kind == Kind::Boolean { Value::from(bits as u8 != 0) } else { Value::from_bits(kind, bits) }
}

pub fn value(t: &mut Thread, kind: Kind, bits: u64) -> Value {
    if kind == Kind::Reference { Reference(bits).object(t).into() } else { primitive(kind, bits) }
}

/// A parameter of a JNI function. Null, where the specification allows none, is a `NullPointerException`.
pub trait FromC: Sized {
    type C;

    fn from_c(t: &mut Thread, c: Self::C) -> Result<Self>;
}

/// The result of a JNI function.
pub trait IntoC {
    type C;
    /// What C gets while an exception is pending.
    const FAILED: Self::C;

    fn into_c(self, t: &mut Thread) -> Self::C;
}

macro_rules! same_in_c {
    ($($(<$generic:ident>)? = $rust:ty, $failed:expr;)*) => {$(
        impl$(<$generic>)? FromC for $rust {
            type C = Self;

            fn from_c(_: &mut Thread, c: Self) -> Result<Self> {
                Ok(c)
            }
        }

        impl$(<$generic>)? IntoC for $rust {
            type C = Self;
            const FAILED: Self = $failed;

            fn into_c(self, _: &mut Thread) -> Self {
                self
            }
        }
    )*};
}

same_in_c! {
    = (), ();
    = i32, -1;
    = i64, -1;
    = u64, 0;
    = f32, 0.0;
    = f64, 0.0;
    = Reference, Reference::NULL;
    <T> = *const T, ptr::null();
    <T> = *mut T, ptr::null_mut();
}

macro_rules! conversions {
    ($($rust:ty as $c:ty, $failed:expr, |$from_t:pat_param, $bits:ident| $from:expr, |$into_t:pat_param, $value:ident| $into:expr;)*) => {$(
        impl FromC for $rust {
            type C = $c;

            fn from_c($from_t: &mut Thread, $bits: $c) -> Result<Self> {
                $from
            }
        }

        impl IntoC for $rust {
            type C = $c;
            const FAILED: $c = $failed;

            fn into_c(self, $into_t: &mut Thread) -> $c {
                let $value = self;
                $into
            }
        }
    )*};
}

conversions! {
    bool as u8, 0, |_, c| Ok(c != 0), |_, flag| flag.into();
    Option<Obj> as Reference, Reference::NULL, |t, c| Ok(c.object(t)), |t, object| Reference::local(object.map(|object| t.root(object)));
    Obj as Reference, Reference::NULL, |t, c| c.object(t).ok_or_else(|| t.null_pointer()), |t, object| Some(object).into_c(t);
    ClassId as Reference, Reference::NULL, |t, c| Obj::from_c(t, c).map(|mirror| t.mirrored(mirror)), |t, class| t.mirror(class).into_c(t);
    MethodId as u64, 0, |t, c| unpack(t, c).map(|(class, index)| MethodId { class, index }), |_, id| pack(id.class, id.index);
    FieldId as u64, 0, |t, c| unpack(t, c).map(|(class, index)| FieldId { class, index }), |_, id| pack(id.class, id.index);
}

/// A `jmethodID` or `jfieldID`, which must not be null.
fn pack(class: ClassId, index: u32) -> u64 {
    u64::from(class.0) << 32 | u64::from(index + 1)
}

fn unpack(t: &mut Thread, id: u64) -> Result<(ClassId, u32)> {
    (id as u32).checked_sub(1).map(|index| (ClassId((id >> 32) as u32), index)).ok_or_else(|| t.null_pointer())
}

/// A C string in modified UTF-8.
impl FromC for Option<String> {
    type C = *const c_char;

    fn from_c(_: &mut Thread, text: *const c_char) -> Result<Self> {
        Ok(c_bytes(text).map(|bytes| mutf8::to_str(bytes).into_owned()))
    }
}

impl FromC for String {
    type C = *const c_char;

    fn from_c(t: &mut Thread, text: *const c_char) -> Result<Self> {
        Option::from_c(t, text)?.ok_or_else(|| t.null_pointer())
    }
}

pub fn c_bytes<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: the library vouches for its strings while the function runs.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// An array that the library passed with its length. Empty, it may be null.
pub fn c_array<'a, T>(start: *mut T, length: usize) -> &'a mut [T] {
    // SAFETY: as for its strings.
    if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(start, length) } }
}

/// Gives a result through a pointer that the library may have left null.
pub fn tell<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: as for its strings.
        unsafe { place.write(value) };
    }
}

/// Copies between the library's memory and an array, which other threads may be using.
pub fn c_move(from: *const u8, to: *mut u8, length: usize) {
    if length > 0 {
        // SAFETY: the library vouches for its pointer, and the array's part has been checked.
        unsafe { clinit_vm::copy_bytes(from, to, length) };
    }
}

/// A copy in C's heap, followed by two zero bytes, which end a string of either width.
pub fn c_copy(bytes: *const [u8], is_copy: *mut u8) -> *mut u8 {
    tell(is_copy, 1);
    // SAFETY: any size may be asked for.
    let copy = unsafe { libc::calloc(bytes.len() + 2, 1) }.cast::<u8>();
    if !copy.is_null() {
        c_move(bytes.cast(), copy, bytes.len());
    }
    copy
}

pub fn free_copy(copy: *mut u8) {
    // SAFETY: the library gives back what `c_copy` gave it.
    unsafe { libc::free(copy.cast()) }
}
