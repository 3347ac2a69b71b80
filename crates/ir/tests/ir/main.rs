//! What lowering makes of code. What that code computes is for the scenarios, which run it.

mod damaged_code;
mod real_code;
mod shapes;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use clinit_dex::DexFile;
use clinit_model::ClassDef;
use clinit_testkit::{D8, Javac};

fn sample_classes() -> PathBuf {
    Javac::new(8).source("Sample.java", include_str!("Sample.java")).compile()
}

fn sample_class_file() -> Vec<u8> {
    fs::read(sample_classes().join("Sample.class")).unwrap()
}

fn sample_dex() -> Vec<u8> {
    fs::read(D8::new(26).option("--release").input(sample_classes()).convert().join("classes.dex")).unwrap()
}

fn from_class_file(bytes: Vec<u8>) -> Option<ClassDef> {
    ClassDef::parse(bytes.into()).ok()
}

fn from_dex(bytes: Vec<u8>) -> Option<ClassDef> {
    let dex = Arc::new(DexFile::parse(bytes.into()).ok()?);
    ClassDef::from_dex(dex.clone(), dex.classes().next()?).ok()
}
