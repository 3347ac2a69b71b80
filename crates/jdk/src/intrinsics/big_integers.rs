//! The inner loop of `BigInteger`'s squaring and modular arithmetic, on which public-key cryptography rests.

use clinit_vm::{Mutator, Natives, Obj};

use super::part;

pub fn register(natives: &mut Natives) {
    natives.class("java/math/BigInteger", |class| {
        class.intrinsic("implMulAdd", "([I[IIII)I", multiply_add);
    });
}

/// Adds `factor` times the first `count` words of `input` to `sum`, less its last `skipped` words. Gives the carry.
/// The most significant word comes first.
fn multiply_add(t: &mut Mutator, sum: Obj, input: Obj, skipped: i32, count: i32, factor: i32) -> Option<i32> {
    let start = (t.array_length(sum) as i32).checked_sub(skipped)?.checked_sub(count)?;
    let written = part(t, sum, start, count).filter(|_| skipped >= 0)?;
    t.update(Some(part(t, input, 0, count)?), written, |input: &[u32], sum: &mut [u32]| {
        let carry = sum.iter_mut().zip(input).rev().fold(0, |carry, (word, &input)| {
            let total = u64::from(input) * u64::from(factor as u32) + u64::from(*word) + carry;
            *word = total as u32;
            total >> 32
        });
        carry as i32
    })
}
