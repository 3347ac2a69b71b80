//! Logarithms. A number is taken apart as 2^k (1 + f), and log(1 + f) is a polynomial in f / (2 + f).

use std::f64::consts::LOG10_E;

use super::{high_word, polynomial};

/// Each in two parts, of which the first times any exponent is exact.
const LN_2: (f64, f64) = (0.6931471803691238, 1.9082149292705877e-10);
const LOG10_2: (f64, f64) = (0.30102999566361177, 3.694239077158931e-13);

const SERIES: [f64; 7] = [
    0.6666666666666735,
    0.3999999999940942,
    0.2857142874366239,
    0.22222198432149784,
    0.1818357216161805,
    0.15313837699209373,
    0.14798198605116586,
];

/// A positive number as a power of two and a factor from 1 up to 2.
fn split(x: f64) -> (f64, f64) {
    let (fraction, exponent) = libm::frexp(x);
    (f64::from(exponent - 1), 2.0 * fraction)
}

/// The leading 20 bits of the fraction.
fn leading_bits(x: f64) -> i32 {
    high_word(x) & 0xF_FFFF
}

pub fn log(x: f64) -> f64 {
    if x <= 0.0 || !x.is_finite() {
        return libm::log(x);
    }
    let (k, factor) = split(x);
    let bits = leading_bits(factor);
    let (k, f) = if bits >= 0x6_A09C { (k + 1.0, factor / 2.0 - 1.0) } else { (k, factor - 1.0) };
    let (high, low) = (k * LN_2.0, k * LN_2.1);
    if (bits + 2) & 0xF_FFFF < 3 {
        return high - ((f * f * (0.5 - f * (1.0 / 3.0)) - low) - f);
    }
    let s = f / (2.0 + f);
    let (square, [a, b, c, d, e, g, h]) = (s * s, SERIES);
    let fourth = square * square;
    let series = square * polynomial(fourth, &[a, c, e, h]) + fourth * polynomial(fourth, &[b, d, g]);
    if (0x6_147A..=0x6_B851).contains(&bits) {
        let half_square = 0.5 * f * f;
        high - ((half_square - (s * (half_square + series) + low)) - f)
    } else {
        high - ((s * (f - series) - low) - f)
    }
}

pub fn log10(x: f64) -> f64 {
    if x <= 0.0 || !x.is_finite() {
        return libm::log10(x);
    }
    let (k, factor) = split(x);
    let (k, factor) = if k < 0.0 { (k + 1.0, factor / 2.0) } else { (k, factor) };
    (k * LOG10_2.1 + LOG10_E * log(factor)) + k * LOG10_2.0
}

pub fn log1p(x: f64) -> f64 {
    if x <= -1.0 || !x.is_finite() || high_word(x) < 0x3C90_0000 {
        return libm::log1p(x);
    }
    if high_word(x) < 0x3E20_0000 {
        return x - x * x * 0.5;
    }
    let needs_no_scaling = high_word(x) < if x > 0.0 { 0x3FDA_827A } else { 0x3FD2_BEC4 };
    let (k, f, rounding, is_near_one) = if needs_no_scaling { (0.0, x, 0.0, false) } else { split_sum(x) };
    let (high, low, half_square) = (k * LN_2.0, k * LN_2.1 + rounding, 0.5 * f * f);
    if is_near_one {
        return high - ((half_square * (1.0 - f * (2.0 / 3.0)) - low) - f);
    }
    let s = f / (2.0 + f);
    let series = s * s * polynomial(s * s, &SERIES);
    high - ((half_square - (s * (half_square + series) + if k == 0.0 { 0.0 } else { low })) - f)
}

/// `k` and `f` for 1 + x, the share of the logarithm that was lost in rounding that sum, and whether `f` is tiny.
fn split_sum(x: f64) -> (f64, f64, f64, bool) {
    let is_huge = high_word(x) >= 0x4340_0000;
    let sum = if is_huge { x } else { 1.0 + x };
    let (k, factor) = split(sum);
    let lost = if k > 0.0 { 1.0 - (sum - x) } else { x - (sum - 1.0) };
    let rounding = if is_huge { 0.0 } else { lost / sum };
    match leading_bits(factor) {
        bits @ ..0x6_A09E => (k, factor - 1.0, rounding, bits == 0),
        bits => (k + 1.0, factor / 2.0 - 1.0, rounding, bits > 0xF_FFFC),
    }
}
