//! One way to run a scenario: a JDK, an input format and a manner of starting.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use clinit_device::Release;
use clinit_testkit::{Jdk, Outcome, Server, TESTED_PLATFORMS, android_all};
use libtest_mimic::Failed;
use tempfile::TempDir;

use crate::scenario::{Platform, Scenario};
use crate::{prediction, stage};

const LOCALE: &str = "C.UTF-8";
const NEWEST_API: u32 = 36;
const SOCKET: &str = "zygote.sock";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    Classes,
    Dex { api: Option<u32> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// The JDK's own `java`, which keeps the expected output honest.
    Java,
    /// `clinit run` as users start it, from the snapshot.
    Plain,
    Cold,
    Stress,
    /// With every method compiled at its first call, and these options.
    Compiled(&'static [&'static str]),
    /// In a fork of a zygote that has preloaded the JDK's classes that an earlier run needed.
    Zygote,
    /// On Android's real framework, in place of the built-in classes.
    Real,
    /// No start at all: `clinit check` must predict the errors in the expected output.
    Check,
}

pub struct Way {
    jdk: Jdk,
    input: Input,
    start: Start,
}

impl Way {
    /// Every manner of starting is tried on the first JDK that suits the scenario, and the usual ones on the others.
    pub fn all(scenario: &Scenario, jdks: &[Jdk]) -> Vec<Way> {
        let settings = &scenario.settings;
        let suits = |jdk: &&Jdk| {
            jdk.release >= scenario.release() && (settings.jdks.is_empty() || settings.jdks.contains(&jdk.release))
        };
        let (mut ways, compiles_all) = (Vec::new(), env::var_os("CLINIT_TEST_ALL_COMPILED").is_some());
        for (rank, jdk) in jdks.iter().filter(suits).enumerate() {
            for (position, input) in inputs(scenario).into_iter().enumerate() {
                let is_thorough = rank == 0 && (position == 0 || input == Input::Dex { api: None });
                let starts = [
                    (Start::Java, input == Input::Classes),
                    (Start::Plain, true),
                    (Start::Cold, is_thorough),
                    (Start::Stress, is_thorough && !settings.no_stress),
                    (Start::Compiled(&[]), is_thorough && compiles_all),
                    (Start::Compiled(&["--deopt-stress"]), is_thorough && (compiles_all || position == 0)),
                    (Start::Compiled(&["--gc-stress"]), is_thorough && compiles_all && !settings.no_stress),
                    (Start::Zygote, is_thorough),
                    (
                        Start::Real,
                        rank == 0 && settings.only.is_some() && !settings.no_platform && has_real_framework(input, jdk),
                    ),
                    (Start::Check, true),
                ];
                let starts = starts.into_iter().filter(|&(_, applies)| applies);
                ways.extend(starts.map(|(start, _)| Way { jdk: jdk.clone(), input, start }));
            }
        }
        ways
    }

    pub fn test(&self, scenario: &Scenario) -> Result<(), Failed> {
        if self.start == Start::Check { self.check(scenario) } else { self.run(scenario) }
    }

    fn check(&self, scenario: &Scenario) -> Result<(), Failed> {
        let (stage, settings) = (self.stage(scenario), &scenario.settings.check);
        let mut command = self.clinit("check");
        command.current_dir(&stage).args(["--format=json", "--entry", scenario.main_class()]);
        command.args(scenario.class_path().into_iter().map(|unit| self.file_of(unit)));
        command.args(options_for_check(&scenario.settings.options));
        let loaders = [
            ("--patch", &settings.patches),
            ("--plugin", &settings.plugins),
            ("--child-first-plugin", &settings.child_first_plugins),
        ];
        let extension = if self.input == Input::Classes { "jar" } else { "dex" };
        for (option, units) in loaders {
            command.args(units.iter().map(|unit| format!("{option}={unit}.{extension}")));
        }
        let outcome = clinit_testkit::run(&mut command);
        let report = serde_json::from_str(&outcome.stdout).map_err(|_| format!("{command:?}\n{}", outcome.stderr))?;

        let output = fs::read_to_string(self.expected_file(scenario))? + &scenario.settings.stderr.join("\n");
        let disagreements = prediction::disagreements(&report, &output, settings);
        if disagreements.is_empty() {
            return Ok(());
        }
        let _kept_for_the_user = stage.keep();
        Err(format!("{}\n--- to repeat\n{command:?}", disagreements.join("\n")).into())
    }

    fn run(&self, scenario: &Scenario) -> Result<(), Failed> {
        let stage = self.stage(scenario);
        let zygote = (self.start == Start::Zygote).then(|| self.start_zygote(scenario));
        let mut command = match self.start {
            Start::Java => Command::new(self.jdk.tool("java")),
            _ => self.clinit("run"),
        };
        match self.start {
            Start::Cold => command.arg("--no-cache"),
            Start::Real => command.arg("--boot").arg(android_all(self.input.level().unwrap())),
            Start::Stress => command.arg("--gc-stress"),
            Start::Compiled(options) => command.arg("-Xcomp").args(options),
            _ => command.args(zygote.iter().flat_map(|(_, folder)| ["--zygote".into(), folder.path().join(SOCKET)])),
        };
        self.add_program(&mut command, scenario, stage.path());
        let outcome = clinit_testkit::run(&mut command);

        let expected = self.expected_file(scenario);
        if self.start == Start::Java && env::var_os("CLINIT_TEST_RECORD").is_some() {
            fs::write(&expected, &outcome.stdout)?;
        }
        let expected = fs::read_to_string(&expected).map_err(|error| format!("{}: {error}", expected.display()))?;
        let Some(fault) = first_fault(scenario, self.start, &expected, &outcome) else { return Ok(()) };
        let _kept_for_the_user = stage.keep();
        Err(format!("{fault}\n--- to repeat\n{command:?}\n--- standard error\n{}", outcome.stderr).into())
    }

    fn stage(&self, scenario: &Scenario) -> TempDir {
        let stage = TempDir::new().unwrap();
        let platform = if self.input == Input::Classes { Platform::Jvm } else { Platform::Android };
        stage::build(scenario, platform, stage.path());
        stage
    }

    /// The rehearsal has a folder of its own, so nothing that the zygote knows of it holds for the real run.
    fn start_zygote(&self, scenario: &Scenario) -> (Server, TempDir) {
        let folder = self.stage(scenario);
        let mut rehearsal = self.clinit("run");
        self.add_program(rehearsal.args(["--write-preload", "preload.txt"]), scenario, folder.path());
        clinit_testkit::run(&mut rehearsal);

        let mut zygote = self.clinit("zygote");
        zygote.current_dir(&folder).env("LC_ALL", LOCALE).args(["--socket", SOCKET, "--preload", "preload.txt"]);
        if self.input == (Input::Dex { api: None }) {
            zygote.arg(format!("--api={NEWEST_API}"));
        }
        let log = fs::File::create(folder.path().join("zygote.log")).unwrap();
        (Server::start(zygote.stderr(log), &folder.path().join(SOCKET)), folder)
    }

    fn add_program(&self, command: &mut Command, scenario: &Scenario, stage: &Path) {
        let settings = &scenario.settings;
        let class_path: Vec<_> = scenario.class_path().into_iter().map(|unit| self.file_of(unit)).collect();
        command.current_dir(stage).env("LC_ALL", LOCALE).args(&settings.options);
        command.args(["-cp", &class_path.join(":"), scenario.main_class()]).args(&settings.args);
    }

    fn file_of(&self, unit: &str) -> String {
        format!("{unit}.{}", if self.input == Input::Classes { "jar" } else { "dex.zip" })
    }

    fn clinit(&self, subcommand: &str) -> Command {
        let executable = env::var_os("CLINIT_TEST_EXECUTABLE").unwrap_or_else(|| env!("CARGO_BIN_EXE_clinit").into());
        let mut command = Command::new(executable);
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).args([subcommand, "--jdk"]).arg(&self.jdk.home);
        command.env("XDG_DATA_HOME", env!("CARGO_TARGET_TMPDIR"));
        if let Input::Dex { api } = self.input {
            command.args((self.start != Start::Check).then_some("--device=device"));
            command.args(api.map(|api| format!("--api={api}")));
        }
        command
    }

    /// The most specific file that exists: that of the nearest level or release at or below this one, and so on.
    fn expected_file(&self, scenario: &Scenario) -> PathBuf {
        let mut names = Vec::new();
        if let Input::Dex { api } = self.input {
            names.extend((14..=api.unwrap_or(NEWEST_API)).rev().map(|level| format!("expected.api{level}")));
            names.push("expected.android".to_owned());
        }
        if self.jdk.release < 17 {
            names.push(format!("expected.jdk{}", self.jdk.release));
        }
        names.extend((17..=self.jdk.release).rev().map(|release| format!("expected.jdk{release}")));
        let mut paths = names.iter().map(|name| scenario.folder.join(name));
        paths.find(|path| path.exists()).unwrap_or_else(|| scenario.folder.join("expected"))
    }
}

impl Input {
    fn level(self) -> Option<u32> {
        match self {
            Input::Classes => None,
            Input::Dex { api } => Some(api.unwrap_or(NEWEST_API)),
        }
    }
}

fn has_real_framework(input: Input, jdk: &Jdk) -> bool {
    let is_tested =
        |level: &u32| TESTED_PLATFORMS.contains(level) || env::var_os("CLINIT_TEST_ALL_PLATFORMS").is_some();
    let release = input.level().filter(is_tested).and_then(Release::installable);
    release.is_some_and(|release| u32::from(release.oldest_jdk()) <= jdk.release)
}

fn inputs(scenario: &Scenario) -> Vec<Input> {
    let mut inputs = Vec::new();
    if scenario.runs_on(Platform::Jvm) {
        inputs.push(Input::Classes);
    }
    if scenario.runs_on(Platform::Android) {
        let apis = &scenario.settings.apis;
        inputs.extend(apis.iter().map(|&api| Input::Dex { api: Some(api) }));
        inputs.extend(apis.is_empty().then_some(Input::Dex { api: None }));
    }
    inputs
}

/// Those of a run's options that `check` takes too.
fn options_for_check(options: &[String]) -> impl Iterator<Item = &String> {
    options.iter().filter(|option| option.starts_with("--add-exports=") || option.starts_with("--target-sdk="))
}

fn first_fault(scenario: &Scenario, start: Start, expected: &str, outcome: &Outcome) -> Option<String> {
    if outcome.stdout != expected {
        let (wanted, found) = (expected.split_inclusive('\n'), outcome.stdout.split_inclusive('\n'));
        let line = wanted.clone().zip(found.clone()).take_while(|(wanted, found)| wanted == found).count();
        let [wanted, found] = [wanted, found].map(|mut lines| lines.nth(line).unwrap_or("(the end)"));
        return Some(format!("line {} of the output\nexpected {wanted:?}\n   found {found:?}", line + 1));
    }
    if outcome.status != Some(scenario.settings.status) {
        return Some(format!("expected exit status {}, found {:?}", scenario.settings.status, outcome.status));
    }
    if scenario.settings.options.is_empty() && outcome.stderr.contains("starts a VM of its own") {
        return Some("the zygote's VM was not used".to_owned());
    }
    let own = scenario.settings.clinit_stderr.iter().filter(|_| start != Start::Java);
    let missing = scenario.settings.stderr.iter().chain(own).find(|text| !outcome.stderr.contains(*text))?;
    Some(format!("standard error lacks {missing:?}"))
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "jdk{}::", self.jdk.release)?;
        match self.input {
            Input::Classes => f.write_str("classes")?,
            Input::Dex { api: None } => f.write_str("dex")?,
            Input::Dex { api: Some(api) } => write!(f, "dex{api}")?,
        }
        f.write_str(match self.start {
            Start::Java => "::java",
            Start::Plain => "::plain",
            Start::Cold => "::cold",
            Start::Stress => "::stress",
            Start::Compiled(["--deopt-stress"]) => "::compiled-deopt",
            Start::Compiled(["--gc-stress"]) => "::compiled-stress",
            Start::Compiled(_) => "::compiled",
            Start::Zygote => "::zygote",
            Start::Real => "::real",
            Start::Check => "::check",
        })
    }
}
