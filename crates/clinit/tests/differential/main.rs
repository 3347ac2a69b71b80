//! Generated hierarchies, edited at random: `run` must do what `java` does, and `check` must predict it.
//!
//! A class named `s17/a/C2` is of the case with seed 17. `CLINIT_TEST_SEEDS=1000..3000` tries other seeds, and
//! `CLINIT_TEST_JDKS` other JDKs.

mod batch;
mod case;
mod emit;
mod generate;
mod prediction;

use batch::{Batch, Record, seeds};
use clinit_testkit::jdks;

/// What is thrown and in which words, which method runs, and the order of loading and of initialisation.
#[test]
fn run_does_what_java_does() {
    for jdk in jdks() {
        let batch = Batch::build(seeds(150), &jdk, None, true);
        let (expected, found) = (batch.run_on_java(), batch.run_on_clinit());
        assert_eq!(expected.len(), found.len());
        let mut differing: Vec<_> = expected.iter().zip(&found).filter(|(expected, found)| expected != found).collect();
        // Later probes of a case may differ only because an earlier one did.
        differing.dedup_by_key(|(record, _)| record.probe.split('.').next());
        let differences: Vec<_> = differing.iter().map(|(expected, found)| difference(expected, found)).collect();
        batch.conclude(&differences);
    }
}

fn difference(expected: &Record, found: &Record) -> String {
    let same = expected.lines.iter().zip(&found.lines).take_while(|(expected, found)| expected == found).count();
    let [java, clinit] =
        [expected, found].map(|record| record.lines.get(same).map_or("(nothing more)", String::as_str));
    format!("{}\n    java {java}\n  clinit {clinit}", expected.probe)
}
