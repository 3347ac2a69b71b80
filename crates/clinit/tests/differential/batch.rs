//! Many cases in one pair of archives, so that one process runs them all.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use clinit_testkit::{D8, Javac, Jdk, jar};
use regex_lite::Regex;
use tempfile::TempDir;

use crate::case::Features;
use crate::{emit, generate};

static HASH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@[0-9a-f]+\b|0x[0-9a-f]+\b").unwrap());

pub struct Batch {
    folder: TempDir,
    jdk: Jdk,
    /// `None` on the JVM.
    api: Option<u32>,
}

/// What one probe printed, or the attempt to load or to make a class.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    pub probe: String,
    pub lines: Vec<String>,
}

/// The seeds that `CLINIT_TEST_SEEDS` gives as `FROM..TO`, or else the first `count`.
pub fn seeds(count: u64) -> Range<u64> {
    let Ok(range) = env::var("CLINIT_TEST_SEEDS") else { return 0..count };
    let (from, to) = range.split_once("..").expect("CLINIT_TEST_SEEDS is FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

impl Batch {
    pub fn build(seeds: Range<u64>, jdk: &Jdk, api: Option<u32>, beyond_check: bool) -> Batch {
        let release = api.map_or(jdk.release, |api| if api < 24 { 7 } else { 8 });
        let features = Features { release, beyond_dex: api.is_none(), beyond_check };
        let batch = Batch { folder: tempfile::tempdir().unwrap(), jdk: jdk.clone(), api };
        let mut script = String::new();
        for case in seeds.map(|seed| generate::generate(seed, features)) {
            emit::emit(&case, features, batch.folder.path());
            script += &case.script(features);
        }
        fs::write(batch.path("script"), script).unwrap();
        let driver = Javac::new(8).source("Driver.java", include_str!("Driver.java")).compile();
        for (unit, classes) in [("driver", driver), ("host", batch.path("host")), ("plugin", batch.path("plugin"))] {
            let packed = match api {
                None => jar(classes),
                Some(api) => {
                    D8::new(api.min(26)).option("--no-desugaring").input(classes).convert().join("classes.dex")
                }
            };
            fs::copy(packed, batch.path(&batch.archive(unit))).unwrap();
        }
        batch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn archive(&self, unit: &str) -> String {
        format!("{unit}.{}", if self.api.is_some() { "dex" } else { "jar" })
    }

    /// Android has had a child-first loader since API 27.
    fn is_child_first(&self) -> bool {
        self.api.is_none_or(|api| api >= 27)
    }

    fn clinit(&self, command: &str) -> Command {
        let mut clinit = Command::new(env!("CARGO_BIN_EXE_clinit"));
        clinit.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args([command, "--jdk"]).arg(&self.jdk.home);
        clinit.args(self.api.map(|api| format!("--api={api}")));
        clinit
    }

    pub fn run_on_java(&self) -> Vec<Record> {
        let mut java = Command::new(self.jdk.tool("java"));
        // Compiled code words some errors otherwise.
        java.arg("-Xint");
        self.drive(java)
    }

    pub fn run_on_clinit(&self) -> Vec<Record> {
        let mut clinit = self.clinit("run");
        clinit.args(self.api.map(|_| "--device=device"));
        self.drive(clinit)
    }

    fn drive(&self, mut command: Command) -> Vec<Record> {
        let loader = match self.api {
            None => "ChildFirst",
            Some(_) if self.is_child_first() => "DelegateLastClassLoader",
            Some(_) => "PathClassLoader",
        };
        let class_path = format!("{}:{}", self.archive("driver"), self.archive("host"));
        command.args(["-cp", &class_path, "Driver", "script", &self.archive("plugin"), loader]);
        let outcome = clinit_testkit::run(command.current_dir(&self.folder));
        assert_eq!(outcome.status, Some(0), "{command:?}\n{}", outcome.stderr);
        let output = self.without_accidents(&outcome.stdout);
        let records = output.split("probe ").skip(1).map(|text| {
            let mut lines = text.lines().map(String::from);
            Record { probe: lines.next().unwrap(), lines: lines.collect() }
        });
        records.collect()
    }

    /// The report of `check`.
    pub fn check(&self) -> serde_json::Value {
        let mut check = self.clinit("check");
        check.args(["--format=json", &self.archive("driver"), &self.archive("host")]);
        check.args([if self.is_child_first() { "--child-first-plugin" } else { "--plugin" }, &self.archive("plugin")]);
        let outcome = clinit_testkit::run(check.current_dir(&self.folder));
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{check:?}: {error}\n{}", outcome.stderr))
    }

    /// Takes out what differs between any two runs: identity hashes and the folder.
    pub fn without_accidents(&self, text: &str) -> String {
        let text = text.replace(&format!("{}/", self.folder.path().display()), "");
        HASH.replace_all(&text, "@").into_owned()
    }

    /// Fails if there are differences, and then keeps the files.
    pub fn conclude(self, differences: &[String]) {
        if !differences.is_empty() {
            let folder = self.folder.keep();
            panic!(
                "{}\n{} differences; the files are in {}",
                differences.join("\n"),
                differences.len(),
                folder.display()
            );
        }
    }
}
