//! Hyperbolic functions, powers and roots.

use libm::{exp, expm1, scalbn};

use super::{exponent, from_high_word, high_word};

/// From here e^-x is lost beside e^x.
const ONE_SIDED: i32 = 0x4036_0000;
/// From here e^x overflows, though half of it may not.
const OVERFLOWING: i32 = 0x4086_2E42;

pub fn sinh(x: f64) -> f64 {
    let (half, grown) = (0.5f64.copysign(x), expm1(x.abs()));
    match high_word(x) {
        ..0x3E30_0000 => x,
        0x3E30_0000..0x3FF0_0000 => half * (2.0 * grown - grown * grown / (grown + 1.0)),
        0x3FF0_0000..ONE_SIDED => half * (grown + grown / (grown + 1.0)),
        _ => scaled_exp(half, x.abs()),
    }
}

pub fn cosh(x: f64) -> f64 {
    match high_word(x) {
        ..0x3FD6_2E43 => {
            let grown = expm1(x.abs());
            1.0 + grown * grown / (2.0 * (1.0 + grown))
        }
        0x3FD6_2E43..ONE_SIDED => 0.5 * exp(x.abs()) + 0.5 / exp(x.abs()),
        _ => scaled_exp(0.5, x.abs()),
    }
}

fn scaled_exp(factor: f64, x: f64) -> f64 {
    if high_word(x) < OVERFLOWING { factor * exp(x) } else { factor * exp(0.5 * x) * exp(0.5 * x) }
}

pub fn tanh(x: f64) -> f64 {
    let size = match high_word(x) {
        ..0x3C80_0000 => x,
        0x3C80_0000..0x3FF0_0000 => {
            let shrunk = expm1(-2.0 * x.abs());
            -shrunk / (shrunk + 2.0)
        }
        _ => 1.0 - 2.0 / (expm1(2.0 * x.abs()) + 2.0),
    };
    size.copysign(x)
}

pub fn pow(x: f64, y: f64) -> f64 {
    // C gives 1 for these.
    if y.is_nan() || x.abs() == 1.0 && y.is_infinite() { f64::NAN } else { libm::pow(x, y) }
}

/// A guess from the exponent, a rational step to 23 bits, and one of Newton's.
pub fn cbrt(x: f64) -> f64 {
    let size = x.abs();
    if size == 0.0 || !size.is_finite() {
        return x;
    }
    let (normal, bias) = if size.is_normal() { (size, 715_094_163) } else { (scalbn(size, 54), 696_219_795) };
    let guess = from_high_word(high_word(normal) / 3 + bias);
    let s = 19.0 / 35.0 + guess * guess / size * guess;
    let better = guess * (5.0 / 14.0 + (45.0 / 28.0) / (s + 99.0 / 70.0 + (-864.0 / 1225.0) / s));
    let root = from_high_word(high_word(better) + 1);
    let quotient = size / (root * root);
    (root + root * ((quotient - root) / (root + root + quotient))).copysign(x)
}

/// The squares are summed in halves whose products are exact.
pub fn hypot(x: f64, y: f64) -> f64 {
    let (long, short) = if high_word(y) > high_word(x) { (y.abs(), x.abs()) } else { (x.abs(), y.abs()) };
    if !long.is_finite() || short == 0.0 || high_word(long) - high_word(short) > 60 << 20 {
        return libm::hypot(x, y);
    }
    let scale = exponent(long);
    let (long, short) = (scalbn(long, -scale), scalbn(short, -scale));
    let halves = |x: f64| (from_high_word(high_word(x)), x - from_high_word(high_word(x)));
    let difference = long - short;
    let sum = if difference > short {
        let (head, tail) = halves(long);
        head * head + (short * short + tail * (long + head))
    } else {
        let ((head, tail), (short_head, short_tail)) = (halves(2.0 * long), halves(short));
        head * short_head + (difference * difference + (head * short_tail + tail * short))
    };
    scalbn(sum.sqrt(), scale)
}
