//! Links the same classes here and on `java`, and compares what is loaded and what is thrown.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use bytes::Bytes;
use clinit_container::Jar;
use clinit_linker::{LoaderId, Platform};
use clinit_model::ClassDef;
use clinit_testkit::{World, files_under, javac, jdk, run};
use clinit_verify::{Acceptance, read_class, verify};

use super::STRICT;

const LINKED: &str = "linked";

pub struct Case {
    pub name: String,
    pub bytes: Vec<u8>,
    pub may_break_several_methods: bool,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    requests: Vec<String>,
    verdict: String,
}

/// `library` has the classes that the cases refer to. Gives the verdicts.
pub fn compare(cases: &[Case], library: &Path) -> Vec<String> {
    let mut world = World::new(Platform::Jvm { release: jdk().release });
    let parent = world.add_loader("app", LoaderId::BOOT);
    for bytes in classes_in(library) {
        world.add_class(parent, "", ClassDef::parse(bytes).unwrap());
    }
    let (mut verdicts, mut differences) = (Vec::new(), Vec::new());
    for (case, theirs) in cases.iter().zip(ask_java(cases, library)) {
        let Some(ours) = link(&mut world, parent, case) else { continue };
        if !agree(case, &ours, &theirs) {
            let [ours, theirs] = [&ours, &theirs].map(|outcome| format!("{:?}\n{}", outcome.requests, outcome.verdict));
            differences.push(format!("=== {}\n--- clinit {ours}\n--- java {theirs}", case.name));
        }
        verdicts.push(theirs.verdict);
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
    verdicts
}

/// The class files in a folder or a jar.
pub fn classes_in(library: &Path) -> Vec<Bytes> {
    if library.is_dir() {
        files_under(library).iter().map(|file| fs::read(library.join(file)).unwrap().into()).collect()
    } else {
        Jar::open(library, 8).unwrap().classes().map(|(_, entry)| entry.read().unwrap()).collect()
    }
}

/// Refusals whose words are not compared.
const LOOSE: [&str; 3] = [
    // HotSpot gets further with the opcodes that it keeps for itself.
    ": <illegal>\n",
    // It prints more of a table that makes no sense.
    "StackMapTable error: bad offset",
    // Older updates don't say this.
    "Illegal target of jump or branch (",
];

fn agree(case: &Case, ours: &Outcome, theirs: &Outcome) -> bool {
    let is_refused = theirs.verdict != LINKED;
    if ours.requests.is_empty() {
        // The format check is over before anything is loaded, while HotSpot loads interfaces as it reads their names.
        let is_about_interface = ["NoClassDefFound", "IncompatibleClassChange", "ClassCircularity"];
        return ours.verdict == theirs.verdict || is_about_interface.iter().any(|text| theirs.verdict.contains(text));
    }
    // JDK 25 no longer looks for bytes after the last frame.
    if jdk().release >= 25 && ours.verdict.contains("StackMapTable format error") {
        return true;
    }
    if LOOSE.iter().any(|words| ours.verdict.contains(words)) {
        return is_refused;
    }
    if ClassDef::parse(case.bytes.clone().into()).unwrap().methods().len() <= 1 {
        return ours == theirs;
    }
    // HotSpot's order of methods depends on where their names happen to lie in its memory.
    let loaded = |outcome: &Outcome| outcome.requests.iter().cloned().collect::<BTreeSet<_>>();
    match ours.verdict.as_str() {
        LINKED => !is_refused && loaded(ours) == loaded(theirs),
        _ if case.may_break_several_methods => is_refused,
        verdict => verdict == theirs.verdict,
    }
}

/// `None` if the case is not about the format or the code, as when its supertypes are wrong.
fn link(world: &mut World, parent: LoaderId, case: &Case) -> Option<Outcome> {
    let def = match read_class(
        case.bytes.clone().into(),
        Some(&case.name),
        Acceptance { release: jdk().release, ..STRICT },
    ) {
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
    let verdict = world.worded(verdict).err().unwrap_or_else(|| LINKED.into());
    Some(Outcome { requests: world.requests(loader)[1..].to_vec(), verdict })
}

fn ask_java(cases: &[Case], library: &Path) -> Vec<Outcome> {
    let oracle = javac(&[("Oracle.java", include_str!("Oracle.java"))]);
    let record = |Case { name, bytes, .. }: &Case| {
        [&(name.len() as u16).to_be_bytes(), name.as_bytes(), &(bytes.len() as u32).to_be_bytes(), bytes].concat()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    clinit_testkit::write(&file, cases.iter().flat_map(record).collect::<Vec<u8>>());

    let mut java = Command::new(jdk().tool("java"));
    java.args((jdk().release > 8).then_some("--add-opens=java.base/java.lang=ALL-UNNAMED"));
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
