//! Real classes with a byte or two changed.

use std::env;
use std::ops::Range;
use std::path::PathBuf;

use clinit_classfile::ClassFile;
use clinit_testkit::Javac;
use fastrand::Rng;

use super::oracle::{Case, classes_in, compare};
use super::rounds;

const MAJOR_VERSION: usize = 7;

#[test]
fn any_byte_changed() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    for version in [None, Some(46)] {
        expect_variety(&damage(sample(), version, whole), &["ClassFormatError", "linked"]);
    }
}

#[test]
fn any_byte_of_a_modern_class_changed() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    expect_variety(&damage(modern(), None, whole), &["ClassFormatError", "linked"]);
}

#[test]
fn code_changed_under_type_checking() {
    expect_variety(&damage(sample(), None, code), &["Bad type on operand stack", "Inconsistent stackmap", "linked"]);
}

#[test]
fn code_changed_under_inference() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    expect_variety(&damage(sample(), Some(49), code), &["Expecting to find", "Inconsistent stack height", "linked"]);
}

#[test]
fn code_changed_in_the_version_that_has_both() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    expect_variety(&damage(sample(), Some(50), code), &["VerifyError", "linked"]);
}

fn expect_variety(verdicts: &[String], expected: &[&str]) {
    for text in expected {
        assert!(verdicts.iter().any(|verdict| verdict.contains(text)), "no verdict has {text}");
    }
}

fn sample() -> PathBuf {
    let compile = || Javac::new(8).option("-g").source("Sample.java", include_str!("Sample.java")).compile();
    env::var_os("CLINIT_TEST_JAR").map_or_else(compile, Into::into)
}

fn modern() -> PathBuf {
    Javac::new(17).option("-parameters").source("Modern.java", include_str!("Modern.java")).compile()
}

fn whole(file: &ClassFile) -> Vec<Range<usize>> {
    Vec::from_iter(std::iter::once(0..file.bytes().len()))
}

/// Where each method's instructions are, with its sizes, its handlers and its stack map.
fn code(file: &ClassFile) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for method in file.methods() {
        let Some(code) = method.code().unwrap() else { continue };
        let start = method.attributes().get("Code").unwrap().reader().offset();
        ranges.push(start..start + 10 + code.bytecode.len() + 8 * code.handlers.len());
        let map = code.attributes.get("StackMapTable");
        ranges.extend(map.map(|map| map.reader().offset()..map.reader().offset() + map.data().len()));
    }
    ranges
}

fn damage(library: PathBuf, version: Option<u8>, targets: fn(&ClassFile) -> Vec<Range<usize>>) -> Vec<String> {
    let originals: Vec<ClassFile> =
        classes_in(&library).into_iter().map(|bytes| ClassFile::parse(bytes).unwrap()).collect();
    let places =
        originals.iter().flat_map(|file| targets(file).into_iter().flatten().map(move |offset| (file, offset)));
    let places: Vec<(&ClassFile, usize)> = places.collect();

    let mut random = Rng::with_seed(version.unwrap_or(1).into());
    let damaged = |_| {
        let (file, offset) = places[random.usize(..places.len())];
        let mut bytes = file.bytes().to_vec();
        bytes[MAJOR_VERSION] = version.unwrap_or(bytes[MAJOR_VERSION]);
        bytes[offset] = match random.u8(..5) {
            0 => bytes[offset] ^ 1 << random.u8(..8),
            1 => bytes[offset].wrapping_add_signed(random.i8(-4..=4)),
            2 => random.u8(..9),
            3 => bytes[offset.saturating_sub(random.usize(1..16))],
            _ => random.u8(..),
        };
        let is_in_code = code(file).iter().any(|range| range.contains(&offset));
        let may_break_several_methods = !is_in_code || version.is_some_and(|version| version < 49);
        Case { name: file.name().into(), bytes, may_break_several_methods }
    };
    compare(&(0..rounds(2_000)).map(damaged).collect::<Vec<_>>(), &library)
}
