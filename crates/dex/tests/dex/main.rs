//! The reader against what D8 makes of `Sample.java`, and against damaged copies of that.

mod damage;
mod reading;

use std::fs;

use clinit_dex::{ClassDefItem, CodeItem, DexFile, EncodedMethod};
use clinit_testkit::{D8, Javac};

fn sample_bytes() -> Vec<u8> {
    let classes = Javac::new(8).option("-g").source("p/Sample.java", include_str!("Sample.java")).compile();
    fs::read(D8::new(26).option("--no-desugaring").input(classes).convert().join("classes.dex")).unwrap()
}

fn sample() -> DexFile {
    DexFile::parse(sample_bytes().into()).unwrap()
}

fn class(dex: &DexFile) -> ClassDefItem {
    dex.class_def(dex.find_class("p/Sample").unwrap()).unwrap()
}

fn method(dex: &DexFile, name: &str) -> EncodedMethod {
    let mut methods = dex.class_data(&class(dex)).unwrap().methods.into_iter();
    methods.find(|method| dex.string(dex.method_id(method.method).unwrap().name) == Ok(name)).unwrap()
}

fn code<'a>(dex: &'a DexFile, name: &str) -> CodeItem<'a> {
    dex.code_item(method(dex, name).code_offset).unwrap().unwrap()
}
