//! The inner loop of `BigInteger`'s squaring and modular arithmetic, on which public-key cryptography rests.

use clinit_vm::{Natives, Obj, Vm};

pub fn register(natives: &mut Natives) {
    natives.class("java/math/BigInteger", |class| {
        class.intrinsic("implMulAdd", "([I[IIII)I", multiply_add);
    });
}

/// Adds `factor` times the first `count` words of `input` to `sum`, less its last `skipped` words. Gives the carry.
/// The most significant word comes first.
fn multiply_add(vm: &mut Vm, sum: Obj, input: Obj, skipped: i32, count: i32, factor: i32) -> Option<i32> {
    let (input, sum) = vm.heap.elements_of_two::<u32, u32>(input, sum)?;
    let (input, end) = (input.get(..count as usize)?, sum.len().checked_sub(skipped as usize)?);
    let words = sum[end.checked_sub(input.len())?..end].iter_mut().zip(input).rev();
    let carry = words.fold(0, |carry, (word, &input)| {
        let total = u64::from(input) * u64::from(factor as u32) + u64::from(*word) + carry;
        *word = total as u32;
        total >> 32
    });
    Some(carry as i32)
}
