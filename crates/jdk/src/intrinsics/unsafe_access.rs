//! `Unsafe`'s atomic access to a field or an element, on which `java.util.concurrent` and `VarHandle` rest, and to
//! memory outside the heap. A place that is not aligned is left to the native.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::atomic::Ordering::{self, Relaxed, Release, SeqCst};
use std::sync::atomic::fence;

use clinit_vm::{ClassNatives, JavaType, Kind, Mutator, Natives, Obj, atomic};

/// Registers the getters and setters of one type, whose names end in each of `$name`.
macro_rules! accessors {
    ($class:ident, $type:ty, $descriptor:literal, $($name:literal),*) => {$(
        let [getter, setter] = [concat!("(Ljava/lang/Object;J)", $descriptor), concat!("(Ljava/lang/Object;J", $descriptor, ")V")];
        add_getter::<$type>($class, concat!("get", $name), getter, Relaxed);
        add_getter::<$type>($class, concat!("get", $name, "Volatile"), getter, SeqCst);
        add_setter::<$type>($class, concat!("put", $name), setter, Release);
        add_setter::<$type>($class, concat!("put", $name, "Release"), setter, Release);
        add_setter::<$type>($class, concat!("putOrdered", $name), setter, Release);
        add_setter::<$type>($class, concat!("put", $name, "Volatile"), setter, SeqCst);
    )*};
}

macro_rules! exchanges {
    ($class:ident, $type:ty, $descriptor:literal, $($name:literal),*) => {$(
        let test = concat!("(Ljava/lang/Object;J", $descriptor, $descriptor, ")Z");
        for name in [concat!("compareAndSet", $name), concat!("weakCompareAndSet", $name), concat!("compareAndSwap", $name)] {
            $class.intrinsic(name, test, |t: &mut Mutator, this, object, offset, expected: $type, value| {
                Some(exchange(t, this, object, offset, expected, value)? == expected)
            });
        }
        let descriptor = concat!("(Ljava/lang/Object;J", $descriptor, $descriptor, ")", $descriptor);
        $class.intrinsic(concat!("compareAndExchange", $name), descriptor, exchange::<$type>);
    )*};
}

pub fn register(natives: &mut Natives) {
    for name in ["jdk/internal/misc/Unsafe", "sun/misc/Unsafe"] {
        natives.class(name, |class| {
            accessors!(class, bool, "Z", "Boolean");
            accessors!(class, i8, "B", "Byte");
            accessors!(class, u16, "C", "Char");
            accessors!(class, i16, "S", "Short");
            accessors!(class, i32, "I", "Int");
            accessors!(class, f32, "F", "Float");
            accessors!(class, i64, "J", "Long");
            accessors!(class, f64, "D", "Double");
            accessors!(class, Option<Obj>, "Ljava/lang/Object;", "Reference", "Object");
            exchanges!(class, i32, "I", "Int");
            exchanges!(class, i64, "J", "Long");
            exchanges!(class, Option<Obj>, "Ljava/lang/Object;", "Reference", "Object");
            for (name, order) in [("loadFence", Ordering::Acquire), ("storeFence", Release), ("fullFence", SeqCst)] {
                class.intrinsic(name, "()V", move |_: &mut Mutator, _: Obj| {
                    fence(order);
                    Some(())
                });
            }
        });
    }
}

/// The offset in the object, or else the address, if a value of the type is aligned there.
#[inline]
fn aligned<T: JavaType>(object: Option<Obj>, offset: i64) -> Option<Place> {
    match object {
        _ if !(offset as u64).is_multiple_of(T::KIND.size().into()) => None,
        Some(object) => Some(Place::Field(object, offset.try_into().ok()?)),
        None => (T::KIND != Kind::Reference).then(|| Place::Address(ptr::with_exposed_provenance_mut(offset as usize))),
    }
}

enum Place {
    Field(Obj, u32),
    Address(*mut u8),
}

fn add_getter<T: JavaType + 'static>(
    class: &mut ClassNatives,
    name: &'static str,
    descriptor: &'static str,
    order: Ordering,
) {
    class.intrinsic(name, descriptor, move |t: &mut Mutator, _: Obj, object: Option<Obj>, offset: i64| {
        T::from_bits(match aligned::<T>(object, offset)? {
            Place::Field(object, offset) => t.read_ordered(object, offset, T::KIND, order),
            // SAFETY: whoever has `Unsafe` vouches for an address.
            Place::Address(address) => unsafe { atomic::load(address, T::KIND, order) },
        })
    });
}

fn add_setter<T: JavaType + 'static>(
    class: &mut ClassNatives,
    name: &'static str,
    descriptor: &'static str,
    order: Ordering,
) {
    class.intrinsic(name, descriptor, move |t: &mut Mutator, _: Obj, object: Option<Obj>, offset: i64, value: T| {
        match aligned::<T>(object, offset)? {
            Place::Field(object, offset) => t.write_ordered(object, offset, T::KIND, value.into_bits(), order),
            // SAFETY: as for a getter.
            Place::Address(address) => unsafe { atomic::store(address, T::KIND, value.into_bits(), order) },
        }
        Some(())
    });
}

fn exchange<T: JavaType>(
    t: &mut Mutator,
    _: Obj,
    object: Option<Obj>,
    offset: i64,
    expected: T,
    value: T,
) -> Option<T> {
    let (expected, bits) = (expected.into_bits(), value.into_bits());
    T::from_bits(match aligned::<T>(object, offset)? {
        Place::Field(object, offset) => t.exchange(object, offset, T::KIND, expected, bits),
        // SAFETY: as for a getter.
        Place::Address(address) => unsafe { atomic::exchange(address, T::KIND, expected, bits) },
    })
}
