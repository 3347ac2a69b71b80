//! Many programs in one set of files, so that one process runs them all and one check judges them all.

use std::fmt::Write;
use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use clinit::{Graph, Loader};
use clinit_testkit::{D8, Javac, jar};
use tempfile::TempDir;

use crate::case::{Case, Request, Step};
use crate::definition::Definition;
use crate::setup::{FileRef, LoaderRef, Setup};
use crate::{generate, lower, write};

static DRIVER: LazyLock<PathBuf> =
    LazyLock::new(|| Javac::new(8).source("Driver.java", include_str!("Driver.java")).compile());
static DRIVER_JAR: LazyLock<PathBuf> = LazyLock::new(|| jar(&*DRIVER));
static DRIVER_DEX: LazyLock<PathBuf> = LazyLock::new(|| D8::new(14).input(&*DRIVER).convert().join("classes.dex"));

pub struct Batch {
    pub setup: Setup,
    /// One for each seed, in order.
    pub cases: Vec<Case>,
    folder: TempDir,
}

/// What the driver printed in one step.
#[derive(PartialEq, Eq)]
pub struct Record(pub String);

/// By program, and then by step.
pub type Records = [Vec<Record>];

impl Record {
    /// What the first attempt threw, as `Throwable.toString` gives it.
    pub fn thrown(&self) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix("throws "))
    }

    /// The file that a class was loaded from.
    pub fn origin(&self, setup: &Setup) -> Option<FileRef> {
        let (loader, marker) = self.0.lines().find_map(|line| line.strip_prefix("from "))?.split_once(' ')?;
        let marker = marker.replace('.', "/");
        let (index, _) = setup.files_of(loader.parse().unwrap()).find(|(_, file)| file.marker == marker).unwrap();
        Some(index)
    }
}

impl Batch {
    pub fn build(setup: Setup, seeds: Range<u64>) -> Batch {
        let cases = seeds.map(|seed| generate::generate(seed, &setup)).collect();
        let batch = Batch { setup, cases, folder: tempfile::tempdir().unwrap() };
        batch.write_classes();
        batch.write_script();
        batch
    }

    fn write_classes(&self) {
        let mut contents: Vec<_> =
            (0..self.setup.files.len()).map(|file| vec![Definition::new(anchor(file))]).collect();
        for (file, definition) in self.cases.iter().flat_map(|case| lower::definitions(case, &self.setup)) {
            contents[file].push(definition);
        }
        for (file, definitions) in contents.iter().enumerate() {
            fs::write(self.path_of(file), write::file(definitions, &self.setup)).unwrap();
        }
        fs::copy(if self.setup.is_jvm() { &*DRIVER_JAR } else { &*DRIVER_DEX }, self.driver()).unwrap();
    }

    fn write_script(&self) {
        let mut script = String::new();
        for case in &self.cases {
            for &step in &case.steps {
                writeln!(script, "{}", self.words_of(case, step, |loader| loader)).unwrap();
            }
        }
        fs::write(self.folder.path().join("script"), script).unwrap();
    }

    /// A step as the driver reads it, with each loader as `label` gives it.
    fn words_of<L: std::fmt::Display>(&self, case: &Case, step: Step, label: impl Fn(LoaderRef) -> L) -> String {
        let class = |request: Request| format!("{} {}", label(request.loader), case.name(request.class));
        let words = match step {
            Step::Load(request) => format!("load {}", class(request)),
            Step::Make(request) => format!("make {}", class(request)),
            Step::Run { probe, receiver } => {
                let loader = label(self.setup.files[case.probes[probe].file].loader);
                let receiver = receiver.map(|request| format!(" {}", class(request))).unwrap_or_default();
                format!("run {loader} {}{receiver}", case.probe_name(probe))
            }
        };
        words.replace('/', ".")
    }

    pub fn describe(&self, case: &Case, step: Step) -> String {
        self.words_of(case, step, |loader| format!("[{}]", self.setup.loaders[loader].name))
    }

    pub fn case(&self, seed: u64) -> &Case {
        &self.cases[(seed - self.cases[0].seed) as usize]
    }

    pub fn path_of(&self, file: FileRef) -> PathBuf {
        self.folder.path().join(&self.setup.files[file].name)
    }

    fn driver(&self) -> PathBuf {
        self.folder.path().join("driver").with_extension(self.setup.extension())
    }

    /// The loader's files in order. The driver comes last on the application's path.
    fn search_path(&self, loader: LoaderRef) -> Vec<PathBuf> {
        let files = self.setup.files_of(loader).map(|(file, _)| self.path_of(file));
        files.chain((loader == 0).then(|| self.driver())).collect()
    }

    pub fn run_on_java(&self) -> Vec<Vec<Record>> {
        let mut java = Command::new(self.setup.jdk.tool("java"));
        // Compiled code words some errors otherwise.
        java.args(["-Xint", "-XX:+UseSerialGC"]);
        self.drive(java)
    }

    pub fn run_on_clinit(&self) -> Vec<Vec<Record>> {
        let mut clinit = Command::new(env!("CARGO_BIN_EXE_clinit"));
        clinit.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args(["run", "--jdk"]).arg(&self.setup.jdk.home);
        if let Some(api) = self.setup.api {
            // The cache would gain an optimised copy of each batch.
            clinit.args([&format!("--api={api}"), "--device=device", "--no-cache", "--no-platform"]);
        }
        clinit.args(std::env::var("CLINIT_TEST_RUN_OPTIONS").unwrap_or_default().split_whitespace());
        self.drive(clinit)
    }

    fn drive(&self, mut command: Command) -> Vec<Vec<Record>> {
        let joined = |loader| std::env::join_paths(self.search_path(loader)).unwrap();
        // A second attempt shows whether a failure repeats.
        let attempts = if self.setup.beyond_check { "2" } else { "1" };
        command.current_dir(&self.folder).arg("-cp").arg(joined(0)).args(["Driver", "script", attempts]);
        for (index, loader) in self.setup.loaders.iter().enumerate() {
            let Some(parent) = loader.parent else { continue };
            let kind = match (self.setup.is_jvm(), loader.is_child_first) {
                (true, true) => "ChildFirst",
                (true, false) => "URLClassLoader",
                (false, true) => "dalvik.system.DelegateLastClassLoader",
                (false, false) => "dalvik.system.PathClassLoader",
            };
            command.args([kind, &parent.to_string()]).arg(joined(index));
        }
        let outcome = clinit_testkit::run(&mut command);
        assert_eq!(outcome.status, Some(0), "seeds from {}: {command:?}\n{}", self.cases[0].seed, outcome.stderr);
        let output = self.without_accidents(&outcome.stdout);
        let mut records = output.split_terminator("end of step\n").map(|text| Record(text.into()));
        let of_case = |case: &Case| case.steps.iter().map(|_| records.next().expect("a record of each step")).collect();
        self.cases.iter().map(of_case).collect()
    }

    /// The same loaders for `check` and `which`, with the probes as their entry points.
    pub fn open(&self, levels: Option<RangeInclusive<u32>>) -> clinit::Program {
        let mut graph = Graph::new().jdk(&self.setup.jdk.home);
        for index in 0..self.setup.loaders.len() {
            graph = graph.loader(self.loader(index));
        }
        if let Some(levels) = levels {
            graph = graph.api_levels(levels);
        }
        graph.open().unwrap()
    }

    fn loader(&self, index: LoaderRef) -> Loader {
        let (setup, description) = (&self.setup, &self.setup.loaders[index]);
        let (first, file) = setup.files_of(index).next().unwrap();
        let mut path = self.search_path(index);
        let patch = file.is_patch.then(|| path.remove(0));
        let mut loader = Loader::new(description.name, path).entry_point(anchor(first));
        if let Some(patch) = patch {
            loader = loader.patch(patch);
        }
        if let Some(parent) = description.parent {
            loader = loader.parent(setup.loaders[parent].name);
        }
        if description.is_child_first {
            loader = loader.child_first();
        }
        for case in &self.cases {
            for probe in (0..case.probes.len()).filter(|&probe| setup.files[case.probes[probe].file].loader == index) {
                loader = loader.entry_point(case.probe_name(probe));
            }
        }
        loader
    }

    /// Takes out what differs between any two runs: the folder, and the digits of an identity hash or an address.
    pub fn without_accidents(&self, text: &str) -> String {
        let text = text.replace(&format!("{}/", self.folder.path().display()), "").replace("0x", "@");
        let mut pieces = text.split('@');
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            plain.extend((!plain.ends_with('@')).then_some('@'));
            plain.push_str(piece.trim_start_matches(|letter| matches!(letter, '0'..='9' | 'a'..='f')));
        }
        plain
    }

    /// Leaves the files on disk, and gives their folder.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }
}

/// An empty class in each file. With it no file is empty, and each loader has an entry point and so is no library.
fn anchor(file: FileRef) -> String {
    format!("Anchor{file}")
}
