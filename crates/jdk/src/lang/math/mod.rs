//! `StrictMath`, which must give the very bits that fdlibm 5.3 does. From JDK 21 it is all in Java.
//!
//! The `libm` crate descends from fdlibm and serves where it still rounds the same way. The rest are here, where the
//! order of every operation matters. Like fdlibm, they choose their method by the high word of a number.

mod logarithm;
mod powers;
mod trigonometry;

use clinit_vm::{ClassNatives, Mutator, Natives};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 16] = [
    ("acos", libm::acos),
    ("asin", libm::asin),
    ("atan", libm::atan),
    ("cbrt", powers::cbrt),
    ("cos", trigonometry::cos),
    ("cosh", powers::cosh),
    ("exp", libm::exp),
    ("expm1", libm::expm1),
    ("log", logarithm::log),
    ("log10", logarithm::log10),
    ("log1p", logarithm::log1p),
    ("sin", trigonometry::sin),
    ("sinh", powers::sinh),
    ("sqrt", f64::sqrt),
    ("tan", libm::tan),
    ("tanh", powers::tanh),
];

const BINARY: [(&str, Binary); 4] = [
    ("IEEEremainder", libm::remainder),
    ("atan2", trigonometry::atan2),
    ("hypot", powers::hypot),
    ("pow", powers::pow),
];

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/StrictMath", strict_math);
}

fn strict_math(class: &mut ClassNatives) {
    for (name, function) in UNARY {
        class.leaf(name, move |_: &mut Mutator, x: f64| function(x));
    }
    for (name, function) in BINARY {
        class.leaf(name, move |_: &mut Mutator, x: f64, y: f64| function(x, y));
    }
}

/// The exponent and the first 20 bits of the fraction, without the sign.
fn high_word(x: f64) -> i32 {
    (x.abs().to_bits() >> 32) as i32
}

fn from_high_word(word: i32) -> f64 {
    f64::from_bits((word as u64) << 32)
}

fn exponent(x: f64) -> i32 {
    (high_word(x) >> 20) - 1023
}

/// By Horner's rule, with the constant term first.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| coefficient + x * sum)
}
