//! Real classes with a byte or two changed.

use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

use clinit_classfile::ClassFile;
use clinit_container::Jar;
use clinit_testkit::{Javac, files_under};
use fastrand::Rng;

use super::oracle::{Case, compare};
use super::rounds;

const MAJOR_VERSION: usize = 7;

#[test]
fn any_byte_changed() {
    let whole = |file: &ClassFile| vec![0..file.bytes().len()];
    for (library, version) in [(modern(), None), (sample(), None), (sample(), Some(46))] {
        expect_variety(&damage(library, version, whole), &["ClassFormatError", "linked"]);
    }
}

#[test]
fn code_changed_under_type_checking() {
    expect_variety(&damage(sample(), None, code), &["Bad type on operand stack", "Inconsistent stackmap", "linked"]);
}

#[test]
fn code_changed_under_inference() {
    expect_variety(&damage(sample(), Some(49), code), &["Expecting to find", "Inconsistent stack height", "linked"]);
}

#[test]
fn code_changed_in_the_version_that_has_both() {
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
    let originals: Vec<bytes::Bytes> = if library.is_dir() {
        files_under(&library).iter().map(|file| fs::read(library.join(file)).unwrap().into()).collect()
    } else {
        Jar::open(&library, 8).unwrap().classes().map(|(_, entry)| entry.read().unwrap()).collect()
    };
    let originals: Vec<ClassFile> = originals.into_iter().map(|bytes| ClassFile::parse(bytes).unwrap()).collect();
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
        Case { name: file.name().into(), bytes }
    };
    compare(&(0..rounds(2_000)).map(damaged).collect::<Vec<_>>(), &library)
}
