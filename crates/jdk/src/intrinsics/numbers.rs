//! Arithmetic that is one machine instruction, or nearly.

use clinit_vm::{Mutator, Natives};

/// glibc reduces some angles that are larger with more error than `Math` allows.
const LARGE_ANGLE: f64 = 1e5;

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Math", |class| {
        class.intrinsic("min", "(II)I", |_: &mut Mutator, a: i32, b: i32| Some(a.min(b)));
        class.intrinsic("max", "(II)I", |_: &mut Mutator, a: i32, b: i32| Some(a.max(b)));
        class.intrinsic("min", "(JJ)J", |_: &mut Mutator, a: i64, b: i64| Some(a.min(b)));
        class.intrinsic("max", "(JJ)J", |_: &mut Mutator, a: i64, b: i64| Some(a.max(b)));
        class.intrinsic("abs", "(I)I", |_: &mut Mutator, a: i32| Some(a.wrapping_abs()));
        class.intrinsic("abs", "(D)D", |_: &mut Mutator, a: f64| Some(a.abs()));
        class.intrinsic("sqrt", "(D)D", |_: &mut Mutator, a: f64| Some(a.sqrt()));
        class.intrinsic("floor", "(D)D", |_: &mut Mutator, a: f64| Some(a.floor()));
        class.intrinsic("ceil", "(D)D", |_: &mut Mutator, a: f64| Some(a.ceil()));
        // Like HotSpot's, these are nearer the true result than `StrictMath`'s, which `Math` would call.
        class.intrinsic("sin", "(D)D", |_: &mut Mutator, a: f64| (a.abs() < LARGE_ANGLE).then(|| a.sin()));
        class.intrinsic("cos", "(D)D", |_: &mut Mutator, a: f64| (a.abs() < LARGE_ANGLE).then(|| a.cos()));
        class.intrinsic("tan", "(D)D", |_: &mut Mutator, a: f64| (a.abs() < LARGE_ANGLE).then(|| a.tan()));
        class.intrinsic("exp", "(D)D", |_: &mut Mutator, a: f64| Some(a.exp()));
        class.intrinsic("log", "(D)D", |_: &mut Mutator, a: f64| Some(a.ln()));
        class.intrinsic("log10", "(D)D", |_: &mut Mutator, a: f64| Some(a.log10()));
        // Java and C disagree on 1 to a power that is not finite.
        class.intrinsic("pow", "(DD)D", |_: &mut Mutator, a: f64, b: f64| b.is_finite().then(|| a.powf(b)));
        class.intrinsic("addExact", "(II)I", |_: &mut Mutator, a: i32, b: i32| a.checked_add(b));
        class.intrinsic("addExact", "(JJ)J", |_: &mut Mutator, a: i64, b: i64| a.checked_add(b));
        class.intrinsic("multiplyHigh", "(JJ)J", |_: &mut Mutator, a: i64, b: i64| {
            Some(((i128::from(a) * i128::from(b)) >> 64) as i64)
        });
    });
    natives.class("java/lang/Integer", |class| {
        class.intrinsic("bitCount", "(I)I", |_: &mut Mutator, a: i32| Some(a.count_ones() as i32));
        class.intrinsic("numberOfLeadingZeros", "(I)I", |_: &mut Mutator, a: i32| Some(a.leading_zeros() as i32));
        class.intrinsic("numberOfTrailingZeros", "(I)I", |_: &mut Mutator, a: i32| Some(a.trailing_zeros() as i32));
        class.intrinsic("reverseBytes", "(I)I", |_: &mut Mutator, a: i32| Some(a.swap_bytes()));
        class.intrinsic("rotateLeft", "(II)I", |_: &mut Mutator, a: i32, by: i32| Some(a.rotate_left(by as u32)));
        class.intrinsic("rotateRight", "(II)I", |_: &mut Mutator, a: i32, by: i32| Some(a.rotate_right(by as u32)));
    });
    natives.class("java/lang/Long", |class| {
        class.intrinsic("bitCount", "(J)I", |_: &mut Mutator, a: i64| Some(a.count_ones() as i32));
        class.intrinsic("numberOfLeadingZeros", "(J)I", |_: &mut Mutator, a: i64| Some(a.leading_zeros() as i32));
        class.intrinsic("numberOfTrailingZeros", "(J)I", |_: &mut Mutator, a: i64| Some(a.trailing_zeros() as i32));
        class.intrinsic("reverseBytes", "(J)J", |_: &mut Mutator, a: i64| Some(a.swap_bytes()));
        class.intrinsic("rotateLeft", "(JI)J", |_: &mut Mutator, a: i64, by: i32| Some(a.rotate_left(by as u32)));
    });
}
