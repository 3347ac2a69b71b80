//! What the targets that execute code rest on: the audit sees misuse, and the verifier decides as `java`'s does.
#![cfg(all(target_os = "linux", debug_assertions))]

use std::process::Command;

use clinit_fuzzkit::{Format, Runner, Verdict, programs, random_choices, rounds};
use clinit_testkit::{jdk, run};

/// Unverified, a generated program does all that a verifier is there to stop. The VM survives only if the audit is
/// complete, and each kind of violation shows that a verifier which let it through would be found out.
#[test]
fn the_audit_stops_unverified_programs() {
    let kinds = ["is no root", "is used as a Small", "another kind of array", "has no field of"];
    for format in [Format::ClassFile, Format::Dex] {
        let (runner, mut violations) = (Runner::start(format, false), Vec::new());
        for choices in random_choices(600) {
            let program = match format {
                Format::ClassFile => Some(programs::class_file(&choices)),
                Format::Dex => programs::dex_file(&choices),
            };
            if let Some(Verdict::Violation(violation)) = program.map(|program| runner.run(program)) {
                violations.push(violation);
            }
        }
        for kind in kinds {
            assert!(violations.iter().any(|violation| violation.contains(kind)), "no violation has `{kind}`");
        }
    }
}

#[test]
fn java_links_the_same_class_files() {
    let classes = Vec::from_iter(random_choices(rounds(2000)).iter().map(|choices| programs::class_file(choices)));
    let (runner, mut differences, mut linked) = (Runner::start(Format::ClassFile, true), Vec::new(), 0);
    for (number, (class, theirs)) in classes.iter().zip(verdicts_of_java(&classes)).enumerate() {
        let ours = runner.run(class.clone());
        linked += usize::from(ours == Verdict::Ran);
        if ours != theirs {
            let path = format!("{}/differs-{number}/Subject.class", env!("CARGO_TARGET_TMPDIR"));
            clinit_testkit::write(&path, class);
            differences.push(format!("{path}: clinit {ours:?}, java {theirs:?}"));
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    assert!((classes.len() / 5..classes.len() * 4 / 5).contains(&linked), "{linked} of {} link", classes.len());
}

fn verdicts_of_java(classes: &[Vec<u8>]) -> Vec<Verdict> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let with_length = |class: &Vec<u8>| [&(class.len() as u32).to_be_bytes()[..], class].concat();
    clinit_testkit::write(&file, Vec::from_iter(classes.iter().flat_map(with_length)));

    let mut java = Command::new(jdk().tool("java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(programs::library_classes());
    let outcome = run(java.arg("ClassFileLinker").arg(file.path()));
    assert_eq!((outcome.status, outcome.stdout.lines().count()), (Some(0), classes.len()), "{}", outcome.stderr);
    let verdict = |line: &str| if line == "linked" { Verdict::Ran } else { Verdict::Refused(line.to_owned()) };
    outcome.stdout.lines().map(verdict).collect()
}
