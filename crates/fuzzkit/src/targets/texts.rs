//! The text that people give `check`, `which` and `run`, applied to one small program with faults.

use std::fs;
use std::sync::LazyLock;

use clinit_check::{Baseline, Codebase, Crash, Dependencies, GraphSpec, IgnoreRule, Levels, Mapping, Report, readable};
use clinit_container::read_text;
use clinit_model::{FieldType, MethodDescriptor, descriptor, mutf8};

use super::{code, in_file, touch};
use crate::seeds;

static PROGRAM: LazyLock<Codebase> = LazyLock::new(|| code::open(fs::read(seeds::faulty_dex()).unwrap()).unwrap());
static REPORT: LazyLock<Report> = LazyLock::new(|| PROGRAM.check().unwrap());

/// A mapping renames findings, and loses none.
pub fn mapping(data: &[u8]) -> bool {
    let Ok(mapping) = in_file(data, Mapping::read) else { return false };
    let mut report = REPORT.clone();
    mapping.apply(&mut report);
    assert_eq!(report.errors().count(), REPORT.errors().count());
    touch(mapping.restore_text(&String::from_utf8_lossy(data)));
    true
}

pub fn crash_log(data: &[u8]) -> bool {
    Crash::find(&String::from_utf8_lossy(data)).is_some_and(|crash| PROGRAM.diagnose(&crash, None, None).is_ok())
}

/// Loader files, baselines, ignore rules and lists of dependencies.
pub fn settings(data: &[u8]) -> bool {
    in_file(data, |path| {
        let mut report = REPORT.clone();
        touch(GraphSpec::default().add_file(path));
        Baseline::read(path).iter().for_each(|baseline| baseline.apply(&mut report));
        IgnoreRule::read_all(path).iter().for_each(|rules| touch(report.ignore(rules)));
        Dependencies::read(path).iter().for_each(|dependencies| dependencies.apply(&mut report));
        read_text(path).is_ok()
    })
}

/// Modified UTF-8 and descriptors survive a round trip, and any name can be shown and looked up.
pub fn names(data: &[u8]) -> bool {
    touch(mutf8::to_str(data));
    let Ok(text) = str::from_utf8(data) else { return false };
    let encoded = mutf8::encode(text.encode_utf16());
    assert_eq!(mutf8::to_str(&encoded), text);
    assert!(FieldType::parse(text).is_none_or(|ty| ty.descriptor() == text));
    touch(MethodDescriptor::parse(text).map(|method| (method.parameter_slots(), method.result())));
    touch((descriptor::java_type(text), descriptor::java_method("A", "m", text), readable(text)));
    touch((text.parse::<Levels>(), PROGRAM.which(text, None)));
    true
}
