//! Programs for the targets that execute code. The fuzzer's bytes are read as a series of choices, which generate a class
//! or take a compiled sample, and then edit its instructions. So nearly every input gets as far as a verifier, and no
//! input can name a method of the JDK that the generator and the sample do not.
//!
//! The class is always `Subject`. It uses the classes of `library.rs`, which a parent loader has.

mod choices;
mod class_edits;
mod class_file;
mod dex;
mod dex_edits;
mod generate;
mod library;
mod statement;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use clinit_dex::DexFile;
use clinit_patch::tree::{Detail, Pool, TreeReader};
use clinit_testkit::{D8, Javac};

use self::choices::Choices;
use self::generate::{Features, generate};
pub use self::library::{library_classes, library_dex};

/// One input in so many starts from the sample.
const SAMPLE_ODDS: usize = 4;

pub fn class_file(data: &[u8]) -> Vec<u8> {
    static SAMPLE: LazyLock<Vec<u8>> = LazyLock::new(|| fs::read(sample()).unwrap());
    let mut choices = Choices::new(data);
    // Version 49 has its types inferred, 52 has them checked against frames, and 50 falls back from one to the other.
    let version = choices.pick(&[52, 49, 52, 49, 50]);
    let (mut bytes, edits) = if choices.one_in(SAMPLE_ODDS) {
        (SAMPLE.clone(), 1 + choices.below(3))
    } else {
        let features = Features { subroutines: version == 49, operand_stack: true, narrowing: false };
        (class_file::write(&generate(&mut choices, features)), choices.pick(&[0, 0, 0, 1, 2]))
    };
    class_edits::apply(&mut bytes, edits, &mut choices);
    class_edits::set_version(&mut bytes, version);
    bytes
}

/// `None` if the edits have made something that the writer cannot express, or that no device would open.
pub fn dex_file(data: &[u8]) -> Option<Vec<u8>> {
    static SAMPLE: LazyLock<DexFile> = LazyLock::new(|| {
        let dex = D8::new(26).option("--release").class_path(library_classes()).input(sample()).convert();
        DexFile::parse(fs::read(dex.join("classes.dex")).unwrap().into()).unwrap()
    });
    let (mut choices, mut pool) = (Choices::new(data), Pool::default());
    let (mut class, edits) = if choices.one_in(SAMPLE_ODDS) {
        let class = TreeReader::new(&SAMPLE, &mut pool).unwrap().class(SAMPLE.classes().next()?, Detail::Behaviour);
        (class.unwrap(), 1 + choices.below(3))
    } else {
        let features = Features { subroutines: false, operand_stack: false, narrowing: true };
        (dex::class(&generate(&mut choices, features), &mut pool), choices.pick(&[0, 0, 0, 1, 2]))
    };
    dex_edits::apply(&mut class, edits, &mut choices);
    clinit_patch::write::write(&pool, &[class], 38).ok().map(|dex| dex.bytes().to_vec())
}

fn sample() -> PathBuf {
    let javac = Javac::new(8).option("-g:none").class_path(library::with_missing_class());
    javac.source("Subject.java", include_str!("Subject.java")).compile().join("Subject.class")
}
