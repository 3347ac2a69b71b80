//! Links the same classes here and on each JDK's `java`, and compares what is loaded and what is thrown.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::process::Command;

use clinit_container::Jar;
use clinit_linker::{LoaderId, Platform};
use clinit_model::ClassDef;
use clinit_testkit::{Javac, Jdk, World, jdks, run};
use clinit_verify::{Acceptance, read_class, verify};

use super::STRICT;

pub struct Case {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    requests: Vec<String>,
    verdict: String,
}

/// `library` has the classes that the cases refer to. Gives the verdicts.
pub fn compare(cases: &[Case], library: &Path) -> Vec<String> {
    let (mut verdicts, mut differences) = (Vec::new(), Vec::new());
    for jdk in jdks() {
        let mut world = World::new(Platform::Jvm { release: jdk.release });
        let parent = world.add_loader("app", LoaderId::BOOT);
        if library.is_dir() {
            world.add_folder(parent, library);
        } else {
            for (_, entry) in Jar::open(library, 8).unwrap().classes() {
                world.add_class(parent, "", ClassDef::parse(entry.read().unwrap()).unwrap());
            }
        }
        for (case, theirs) in cases.iter().zip(ask_java(&jdk, cases, library)) {
            let Some(ours) = link(&mut world, parent, case, jdk.release) else { continue };
            if !agree(case, &ours, &theirs) {
                let [ours, theirs] = [&ours, &theirs].map(|it| format!("{:?}\n{}", it.requests, it.verdict));
                differences.push(format!("=== {} on JDK {}\n--- clinit {ours}\n--- java {theirs}", case.name, jdk.release));
            }
            verdicts.push(theirs.verdict);
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    verdicts
}

fn agree(case: &Case, ours: &Outcome, theirs: &Outcome) -> bool {
    // HotSpot gets further with the opcodes that it keeps for itself, and prints more of a table that makes no sense.
    if ours.verdict.contains(": <illegal>\n") || ours.verdict.contains("StackMapTable error: bad offset") {
        return theirs.verdict.starts_with("java.lang.VerifyError")
            || theirs.verdict.starts_with("java.lang.ClassFormatError");
    }
    if !ours.requests.is_empty() {
        // With several methods, HotSpot's order depends on where their names happen to lie in its memory.
        let sorted = |outcome: &Outcome| outcome.requests.iter().cloned().collect::<BTreeSet<_>>();
        return match ClassDef::parse(case.bytes.clone().into()).unwrap().methods().len() {
            ..=1 => ours == theirs,
            _ => ours.verdict == theirs.verdict && (ours.verdict != "linked" || sorted(ours) == sorted(theirs)),
        };
    }
    // The format check is over before anything is loaded here, while HotSpot loads interfaces as it reads their names.
    let is_about_supertypes = ["NoClassDefFoundError", "IncompatibleClassChangeError", "ClassCircularityError"];
    ours.verdict == theirs.verdict || is_about_supertypes.iter().any(|error| theirs.verdict.contains(error))
}

/// `None` if the case is not about the format or the code, as when its supertypes are wrong.
fn link(world: &mut World, parent: LoaderId, case: &Case, release: u32) -> Option<Outcome> {
    let def = match read_class(case.bytes.clone().into(), Some(&case.name), Acceptance { release, ..STRICT }) {
        Ok(def) => def,
        Err(thrown) => return Some(Outcome { requests: Vec::new(), verdict: thrown.to_string() }),
    };
    let has_public_object = def.fields().any(|field| field.access().is_public() && field.descriptor().len() > 1);
    if def.name() != case.name || has_public_object {
        return None;
    }
    let loader = world.add_loader("case", parent);
    world.add_class(loader, "", def);
    let class = world.load(loader, &case.name).ok()?;
    let verdict = verify(world, &class);
    let verdict = world.worded(verdict).err().unwrap_or_else(|| "linked".into());
    Some(Outcome { requests: world.requests(loader)[1..].to_vec(), verdict })
}

fn ask_java(jdk: &Jdk, cases: &[Case], library: &Path) -> Vec<Outcome> {
    let oracle = Javac::new(8).source("Oracle.java", include_str!("Oracle.java")).compile();
    let record = |Case { name, bytes }: &Case| {
        [&(name.len() as u16).to_be_bytes(), name.as_bytes(), &(bytes.len() as u32).to_be_bytes(), bytes].concat()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    clinit_testkit::write(&file, cases.iter().flat_map(record).collect::<Vec<u8>>());

    let mut java = Command::new(jdk.tool("java"));
    java.args((jdk.release > 8).then_some("--add-opens=java.base/java.lang=ALL-UNNAMED"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(env::join_paths([&oracle, library]).unwrap());
    let output = run(java.arg("Oracle").arg(file.path()));
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    let outcome = |record: &str| {
        let (requests, verdict) = record.split_once("\0\0").unwrap();
        Outcome { requests: requests.split_terminator(' ').map(String::from).collect(), verdict: verdict.into() }
    };
    let outcomes: Vec<_> = output.stdout.split_terminator("\0\0\0\n").map(outcome).collect();
    assert_eq!(outcomes.len(), cases.len());
    outcomes
}
