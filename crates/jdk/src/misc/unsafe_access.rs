//! `Unsafe`: reading, writing and swapping single values that are not aligned, and so need not be atomic. The others have
//! intrinsics, but for JDK 8's natives that take only an address.
#![allow(unsafe_code)]

use clinit_vm::{ClassNatives, JavaType, Obj, Result, Thread};

pub fn natives(class: &mut ClassNatives) {
    plain::<bool>(class, ["getBoolean", "getBooleanVolatile"], ["putBoolean", "putBooleanVolatile"]);
    plain::<i8>(class, ["getByte", "getByteVolatile"], ["putByte", "putByteVolatile"]);
    plain::<u16>(class, ["getChar", "getCharVolatile"], ["putChar", "putCharVolatile"]);
    plain::<i16>(class, ["getShort", "getShortVolatile"], ["putShort", "putShortVolatile"]);
    plain::<i32>(class, ["getInt", "getIntVolatile"], ["putInt", "putIntVolatile", "putOrderedInt"]);
    plain::<f32>(class, ["getFloat", "getFloatVolatile"], ["putFloat", "putFloatVolatile"]);
    plain::<f64>(class, ["getDouble", "getDoubleVolatile"], ["putDouble", "putDoubleVolatile"]);
    plain::<i64>(
        class,
        ["getLong", "getLongVolatile", "getAddress"],
        ["putLong", "putLongVolatile", "putOrderedLong", "putAddress"],
    );
    plain::<Option<Obj>>(
        class,
        ["getReference", "getReferenceVolatile", "getObject", "getObjectVolatile"],
        ["putReference", "putReferenceVolatile", "putObject", "putObjectVolatile", "putOrderedObject"],
    );
    atomic::<i32>(class, "compareAndExchangeInt", ["compareAndSetInt", "compareAndSwapInt"]);
    atomic::<i64>(class, "compareAndExchangeLong", ["compareAndSetLong", "compareAndSwapLong"]);
    atomic::<Option<Obj>>(class, "compareAndExchangeReference", ["compareAndSetReference", "compareAndSwapObject"]);
    atomic::<Option<Obj>>(class, "compareAndExchangeObject", ["compareAndSetObject", "compareAndSwapObject"]);
    class.nothing_to_do("fullFence").nothing_to_do("loadFence").nothing_to_do("storeFence");
}

/// JDK 8 also has each of these as a native that takes only an address.
fn plain<T: JavaType>(
    class: &mut ClassNatives,
    getters: impl IntoIterator<Item = &'static str>,
    setters: impl IntoIterator<Item = &'static str>,
) {
    for name in getters {
        class.add(name, get::<T>).add(name, |t: &mut Thread, this, address| get::<T>(t, this, None, address));
    }
    for name in setters {
        class
            .add(name, put::<T>)
            .add(name, |t: &mut Thread, this, address, value: T| put(t, this, None, address, value));
    }
}

fn atomic<T: JavaType + PartialEq>(
    class: &mut ClassNatives,
    exchange_name: &'static str,
    set_names: [&'static str; 2],
) {
    class.add(exchange_name, exchange::<T>);
    for name in set_names {
        class.add(name, |t: &mut Thread, this, object, offset, expected: T, value| {
            Ok(exchange(t, this, object, offset, expected, value)? == expected)
        });
    }
}

#[inline]
fn get<T: JavaType>(t: &mut Thread, _: Obj, object: Option<Obj>, offset: i64) -> Result<T> {
    let mut bits = 0u64;
    let own = (None, (&raw mut bits).expose_provenance() as i64);
    // SAFETY: whoever has `Unsafe` vouches for the place. The low bytes come first.
    unsafe { t.mutator().copy_memory((object, offset), own, T::KIND.size() as usize) };
    T::from_bits(bits).ok_or_else(|| t.null_pointer())
}

#[inline]
fn put<T: JavaType>(t: &mut Thread, _: Obj, object: Option<Obj>, offset: i64, value: T) -> Result<()> {
    let bits = value.into_bits();
    let own = (None, (&raw const bits).expose_provenance() as i64);
    // SAFETY: as in `get`.
    unsafe { t.mutator().copy_memory(own, (object, offset), T::KIND.size() as usize) };
    Ok(())
}

#[inline]
fn exchange<T: JavaType + PartialEq>(
    t: &mut Thread,
    this: Obj,
    object: Option<Obj>,
    offset: i64,
    expected: T,
    value: T,
) -> Result<T> {
    let found = get(t, this, object, offset)?;
    if found == expected {
        put(t, this, object, offset, value)?;
    }
    Ok(found)
}
