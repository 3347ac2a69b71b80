//! Sine and cosine: reduction to an eighth of a turn either side of zero, then a polynomial.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::{exponent, from_high_word, high_word, polynomial};

const SINE_CUBIC: f64 = -0.16666666666666632;
const SINE: [f64; 5] = [
    0.00833333333332249,
    -0.0001984126982985795,
    2.7557313707070068e-06,
    -2.5050760253406863e-08,
    1.58969099521155e-10,
];
const COSINE: [f64; 6] = [
    0.0416666666666666,
    -0.001388888888887411,
    2.480158728947673e-05,
    -2.7557314351390663e-07,
    2.087572321298175e-09,
    -1.1359647557788195e-11,
];

/// π/2 in pieces of 33 bits, each with all that follows it.
const QUARTER_TURN: [(f64, f64); 3] = [
    (1.5707963267341256, 6.077100506506192e-11),
    (6.077100506303966e-11, 2.0222662487959506e-21),
    (2.0222662487111665e-21, 8.4784276603689e-32),
];
/// What `FRAC_PI_2` lacks of π/2.
const QUARTER_TURN_TAIL: f64 = 6.123233995736766e-17;

/// The bits of 2/π, from 64 places before the point.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
];

/// An angle of at most π/4, with more precision than one number holds.
#[derive(Clone, Copy)]
struct Angle {
    head: f64,
    tail: f64,
}

pub fn sin(x: f64) -> f64 {
    if high_word(x) <= 0x3FE9_21FB {
        let square = x * x;
        return if x == 0.0 { x } else { x + square * x * (SINE_CUBIC + square * polynomial(square, &SINE)) };
    }
    shifted_sine(x.abs(), 0) * x.signum()
}

pub fn cos(x: f64) -> f64 {
    if high_word(x) <= 0x3FE9_21FB { Angle { head: x, tail: 0.0 }.cos() } else { shifted_sine(x.abs(), 1) }
}

pub fn atan2(y: f64, x: f64) -> f64 {
    // Here fdlibm rounds π/2 another way than its descendants do.
    let is_steep = x.is_finite() && y.is_finite() && x != 0.0 && (high_word(y) - high_word(x)) >> 20 > 60;
    let (steep, pi_tail) = (FRAC_PI_2 + QUARTER_TURN_TAIL, 2.0 * QUARTER_TURN_TAIL);
    match is_steep {
        true if x < 0.0 => (PI - (steep - pi_tail)).copysign(y),
        true => steep.copysign(y),
        false => libm::atan2(y, x),
    }
}

/// The sine of a positive `x` and so many quarter turns.
fn shifted_sine(x: f64, shift: u32) -> f64 {
    let (quarters, angle) = match high_word(x) {
        ..=0x4139_21FB => reduce(x),
        0x7FF0_0000.. => return f64::NAN,
        _ => reduce_huge(x),
    };
    let quarters = quarters + shift;
    let size = if quarters & 1 == 0 { angle.sin() } else { angle.cos() };
    if quarters & 2 == 0 { size } else { -size }
}

/// Cody and Waite's method: it takes away further pieces of π/2 only while too many bits cancel.
fn reduce(x: f64) -> (u32, Angle) {
    let quarters = (x * FRAC_2_PI + 0.5).trunc();
    let (mut rest, mut correction) = (x - quarters * QUARTER_TURN[0].0, quarters * QUARTER_TURN[0].1);
    for ((piece, tail), most_cancelled) in QUARTER_TURN[1..].iter().zip([16, 49]) {
        if exponent(x) - exponent(rest - correction) > most_cancelled {
            let (before, part) = (rest, quarters * piece);
            rest = before - part;
            correction = quarters * tail - ((before - rest) - part);
        }
    }
    let head = rest - correction;
    (quarters as u32, Angle { head, tail: (rest - head) - correction })
}

/// Payne and Hanek's method: only 192 bits of 2/π bear on the quadrant and the fraction.
fn reduce_huge(x: f64) -> (u32, Angle) {
    let mantissa = u128::from(x.to_bits() & ((1 << 52) - 1) | 1 << 52);
    let first_bit = (exponent(x) - 52 - 2 + 64) as usize;
    let [high, middle, low] = [0, 1, 2].map(|word| {
        let pair = &TWO_OVER_PI[first_bit / 64 + word..];
        mantissa * ((u128::from(pair[0]) << 64 | u128::from(pair[1])) << (first_bit % 64) >> 64)
    });
    let turns = (high << 64).wrapping_add(middle).wrapping_add(low >> 64);
    let fraction = (turns << 2 | u128::from(low as u64) >> 62) as i128;
    let quarters = (turns >> 126) as u32 + u32::from(fraction < 0);
    let coarse = fraction as f64;
    let [coarse, fine] = [coarse, fraction.wrapping_sub(coarse as i128) as f64].map(|part| libm::scalbn(part, -128));
    let product = coarse * FRAC_PI_2;
    let error = coarse.mul_add(FRAC_PI_2, -product) + (coarse * QUARTER_TURN_TAIL + fine * FRAC_PI_2);
    let head = product + error;
    (quarters, Angle { head, tail: (product - head) + error })
}

impl Angle {
    fn sin(self) -> f64 {
        let Angle { head, tail } = self;
        if high_word(head) < 0x3E40_0000 {
            return head;
        }
        let square = head * head;
        let cube = square * head;
        head - ((square * (0.5 * tail - cube * polynomial(square, &SINE)) - tail) - cube * SINE_CUBIC)
    }

    fn cos(self) -> f64 {
        let Angle { head, tail } = self;
        let square = head * head;
        // Taken from both sides of the subtraction, this keeps it exact.
        let offset = match high_word(head) {
            ..0x3FD3_3333 => 0.0,
            0x3FE9_0001.. => 0.28125,
            word => from_high_word(word - 0x0020_0000),
        };
        (1.0 - offset) - ((0.5 * square - offset) - (square * (square * polynomial(square, &COSINE)) - head * tail))
    }
}
