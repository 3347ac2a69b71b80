//! The programs that are timed.

use std::path::{Path, PathBuf};

use clinit_testkit::{Javac, jar, maven_jar, r8_jar};

const RHINO: &str = "org.mozilla:rhino:1.7.14";
const RHINO_SHA256: &str = "c9290b0d801bf0dbbbc44338e0f769b7650a0c5d04e6bb1aeb85775c0211b003";

pub struct Workload {
    pub name: String,
    /// Jars only, since AppCDS archives nothing from a folder.
    pub class_path: Vec<PathBuf>,
    /// The main class and its arguments.
    pub words: Vec<String>,
    pub rounds: usize,
}

pub fn all() -> Vec<Workload> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/beside_java/programs");
    let (programs, rhino) = (jar(Javac::new(8).folder(&folder).compile()), maven_jar(RHINO, RHINO_SHA256));
    let workload = |name: &str, rounds, class_path: &[&Path], words: &[&str]| Workload {
        name: name.into(),
        class_path: class_path.iter().map(PathBuf::from).collect(),
        words: words.iter().map(ToString::to_string).collect(),
        rounds,
    };
    let script = |limit: u32| {
        let file = folder.join("primes.js");
        let words =
            ["org.mozilla.javascript.tools.shell.Main", "-opt", "-1", &file.to_string_lossy(), &limit.to_string()];
        workload(&format!("Rhino, primes below {limit}"), 5, &[&rhino], &words)
    };
    let mut all = vec![
        workload("Hello", 21, &[&programs], &["Hello"]),
        workload("Link R8's classes", 3, &[&programs, r8_jar()], &["LinkJar", &r8_jar().to_string_lossy()]),
    ];
    all.extend([100, 3000, 10_000, 20_000].map(script));
    all
}
