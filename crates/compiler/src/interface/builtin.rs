//! The JDK's methods that the compiler has its own code for.

use clinit_heap::Kind;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builtin {
    /// On `int`s or on `long`s, as the method's first parameter has it.
    Compute(Computation),
    /// Between a floating-point number and its bits.
    Reinterpret,
    /// A method that only HotSpot has a use for.
    Nothing,
    /// `Object`'s constructor.
    Construct,
    GetClass,
    IdentityHash,
    RequireNonNull,
    CheckIndex,
    Cast,
    IsInstance,
    CurrentThread,
    CallerClass,
    StringLength,
    StringIsEmpty,
    StringCharAt,
    StringHash,
    StringEquals,
    UnsafeGet(Kind, Order),
    UnsafePut(Kind, Order),
    CompareAndSet(Kind),
    CompareAndExchange(Kind),
    Fence(Order),
}

/// Arithmetic that bytecode has no instruction for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Computation {
    Min,
    Max,
    Abs,
    MultiplyHigh,
    BitCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
    RotateLeft,
    RotateRight,
    // These are on `double`s.
    Magnitude,
    SquareRoot,
    Floor,
    Ceiling,
}

/// How an access is ordered with those around it (JLS §17.4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Order {
    Plain,
    /// Acquire or release.
    OneWay,
    Volatile,
}

impl Builtin {
    /// For a method of a boot class that the VM has an intrinsic or a native for, which the builtin then agrees with.
    pub fn of(class: &str, name: &str, descriptor: &str) -> Option<Builtin> {
        use Builtin::*;
        Some(match (class, name) {
            ("java/lang/Math", _) => Compute(of_math(name, descriptor)?),
            ("java/lang/Integer" | "java/lang/Long", _) => Compute(of_integer(name)?),
            ("java/lang/Float", "floatToRawIntBits" | "intBitsToFloat") => Reinterpret,
            ("java/lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => Reinterpret,
            ("java/lang/invoke/Invokers", "checkCustomized") => Nothing,
            ("java/lang/Object", "<init>") => Construct,
            ("java/lang/Object", "getClass") => GetClass,
            ("java/lang/Object", "hashCode") | ("java/lang/System", "identityHashCode") => IdentityHash,
            ("java/util/Objects", "requireNonNull") => RequireNonNull,
            ("java/util/Objects" | "jdk/internal/util/Preconditions", "checkIndex") => CheckIndex,
            ("java/lang/Class", "cast") => Cast,
            ("java/lang/Class", "isInstance") => IsInstance,
            ("java/lang/Thread", "currentThread" | "currentCarrierThread") => CurrentThread,
            ("jdk/internal/reflect/Reflection" | "sun/reflect/Reflection", "getCallerClass") => CallerClass,
            ("java/lang/String", "length") => StringLength,
            ("java/lang/String", "isEmpty") => StringIsEmpty,
            ("java/lang/String", "charAt") => StringCharAt,
            ("java/lang/String", "hashCode") => StringHash,
            ("java/lang/String", "equals") => StringEquals,
            ("jdk/internal/misc/Unsafe" | "sun/misc/Unsafe", _) => of_unsafe(name, descriptor)?,
            _ => return None,
        })
    }
}

fn of_math(name: &str, descriptor: &str) -> Option<Computation> {
    Some(match (name, descriptor) {
        ("min", "(II)I" | "(JJ)J") => Computation::Min,
        ("max", "(II)I" | "(JJ)J") => Computation::Max,
        ("abs", "(I)I") => Computation::Abs,
        ("abs", "(D)D") => Computation::Magnitude,
        ("multiplyHigh", _) => Computation::MultiplyHigh,
        ("sqrt", _) => Computation::SquareRoot,
        ("floor", _) => Computation::Floor,
        ("ceil", _) => Computation::Ceiling,
        _ => return None,
    })
}

fn of_integer(name: &str) -> Option<Computation> {
    Some(match name {
        "bitCount" => Computation::BitCount,
        "numberOfLeadingZeros" => Computation::LeadingZeros,
        "numberOfTrailingZeros" => Computation::TrailingZeros,
        "reverseBytes" => Computation::ReverseBytes,
        "rotateLeft" => Computation::RotateLeft,
        "rotateRight" => Computation::RotateRight,
        _ => return None,
    })
}

fn of_unsafe(name: &str, descriptor: &str) -> Option<Builtin> {
    match name {
        "loadFence" | "storeFence" => return Some(Builtin::Fence(Order::OneWay)),
        "fullFence" => return Some(Builtin::Fence(Order::Volatile)),
        _ => {}
    }
    let rest = descriptor.strip_prefix("(Ljava/lang/Object;J")?;
    let kind = Kind::of(rest.trim_start_matches(')'));
    let named = |starts: &[&str], ends: &str| {
        const TYPES: [&str; 10] =
            ["Boolean", "Byte", "Char", "Short", "Int", "Float", "Long", "Double", "Reference", "Object"];
        starts.iter().filter_map(|start| name.strip_prefix(start)?.strip_suffix(ends)).any(|ty| TYPES.contains(&ty))
    };
    Some(match () {
        () if named(&["get"], "") => Builtin::UnsafeGet(kind, Order::Plain),
        () if named(&["get"], "Volatile") => Builtin::UnsafeGet(kind, Order::Volatile),
        () if named(&["put"], "") => Builtin::UnsafePut(kind, Order::Plain),
        () if named(&["put"], "Release") || named(&["putOrdered"], "") => Builtin::UnsafePut(kind, Order::OneWay),
        () if named(&["put"], "Volatile") => Builtin::UnsafePut(kind, Order::Volatile),
        () if named(&["compareAndSet", "weakCompareAndSet", "compareAndSwap"], "") => Builtin::CompareAndSet(kind),
        () if named(&["compareAndExchange"], "") => Builtin::CompareAndExchange(kind),
        () => return None,
    })
}
