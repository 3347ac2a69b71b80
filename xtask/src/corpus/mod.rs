//! `cargo xtask corpus`: holds `check` against the real class paths and apps that `corpus/cases.toml` lists.

mod apks;
mod cases;
mod java;
mod maven;
mod merge;
mod score;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use self::cases::{Cases, Healthy};
use self::java::ClassPath;
use self::maven::Module;
use self::score::Report;

/// The share of the broken class paths that `check` has to get right.
const BROKEN_GOAL_PERCENT: usize = 90;

#[derive(clap::Args)]
pub struct Args {
    /// The executable to score
    #[arg(long, default_value = "target/release/clinit")]
    clinit: PathBuf,
    /// Only these healthy class paths, with their broken variants, and these APKs
    names: Vec<String>,
}

/// A healthy case with the modules that resolve its class paths.
struct Project<'a> {
    case: &'a Healthy,
    healthy: Module,
    processors: Option<Module>,
    broken: Vec<Module>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    total: usize,
}

#[derive(Default)]
struct Scores {
    jars: Tally,
    merged: Tally,
    broken: Tally,
    apks: Tally,
    /// Cases that could not be built, or that do not do under `java` what the corpus says.
    unconfirmed: usize,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (corpus, work) = (crate::workspace_root().join("corpus"), crate::workspace_root().join("target/corpus"));
    let cases = Cases::read(&corpus.join("cases.toml"))?;
    let is_chosen = |name: &String| args.names.is_empty() || args.names.contains(name);
    let chosen = cases.healthy.iter().filter(|case| is_chosen(&case.name));
    let projects = chosen.map(|case| Project::prepare(case, &work)).collect::<anyhow::Result<Vec<_>>>()?;
    maven::resolve(&work, projects.iter().flat_map(Project::modules))?;

    let mut scores = Scores::default();
    for project in &projects {
        let outcome = project.score(&corpus, &args.clinit, &mut scores);
        scores.confirmed(&project.case.name, outcome);
    }
    for apk in cases.apk.iter().filter(|apk| is_chosen(&apk.name)) {
        if let Some(file) = scores.confirmed(&apk.name, apks::fetch(apk, &work)) {
            let arguments: Vec<_> = apk.options.iter().map(OsString::from).chain([file.into()]).collect();
            let report = Report::of(&args.clinit, &arguments);
            scores.apks.add(&apk.name, report.and_then(|report| report.judge_healthy(&apk.errors)));
        }
    }
    scores.conclude()
}

impl<'a> Project<'a> {
    fn prepare(case: &'a Healthy, work: &Path) -> anyhow::Result<Project<'a>> {
        let module = |name: &str, coordinates: &[String]| Module::prepare(work, name, case.bom.as_deref(), coordinates);
        let mut project =
            Project { case, healthy: module(&case.name, &case.dependencies)?, processors: None, broken: Vec::new() };
        if !case.processors.is_empty() {
            project.processors = Some(module(&format!("{}-processors", case.name), &case.processors)?);
        }
        for broken in &case.broken {
            project.broken.push(module(&case.name_of(broken), &[&broken.with[..], &case.dependencies].concat())?);
        }
        Ok(project)
    }

    fn modules(&self) -> impl Iterator<Item = &Module> {
        [&self.healthy].into_iter().chain(&self.processors).chain(&self.broken)
    }

    fn score(&self, corpus: &Path, clinit: &Path, scores: &mut Scores) -> anyhow::Result<()> {
        let (case, folder) = (self.case, &self.healthy.folder);
        let processors = self.processors.as_ref().map_or(Ok(Vec::new()), |module| module.jars(&[]))?;
        let path = java::build(case, &corpus.join("programs").join(&case.program), &self.healthy, &processors)?;
        java::confirm_works(case, &path, &folder.join("java.log"))?;
        scores.jars.add(&case.name, Report::of_class_path(clinit, &path)?.judge_healthy(&[]));

        let (name, merged) = (format!("{}, merged", case.name), merge::merge(&path, &folder.join("merged.jar"))?);
        if scores.confirmed(&name, java::confirm_works(case, &merged, &folder.join("merged.log"))).is_some() {
            scores.merged.add(&name, Report::of_class_path(clinit, &merged)?.judge_healthy(&[]));
        }

        for (broken, module) in case.broken.iter().zip(&self.broken) {
            let path = ClassPath { main: path.main.clone(), jars: module.jars(&broken.without)? };
            let (name, log) = (case.name_of(broken), module.folder.join("java.log"));
            if scores.confirmed(&name, java::confirm_throws(case, &path, &log, &broken.throws)).is_some() {
                scores.broken.add(&name, Report::of_class_path(clinit, &path)?.judge_broken(&broken.symbol));
            }
        }
        Ok(())
    }
}

impl Tally {
    fn add(&mut self, name: &str, verdict: anyhow::Result<String>) {
        self.total += 1;
        self.passed += usize::from(verdict.is_ok());
        match verdict {
            Ok(details) => println!("ok    {name}: {details}"),
            Err(cause) => println!("FAIL  {name}: {cause:#}"),
        }
    }
}

impl Scores {
    fn confirmed<T>(&mut self, name: &str, outcome: anyhow::Result<T>) -> Option<T> {
        self.unconfirmed += usize::from(outcome.is_err());
        outcome.inspect_err(|cause| println!("BAD   {name}: {cause:#}")).ok()
    }

    fn conclude(&self) -> anyhow::Result<()> {
        let Scores { jars, merged, broken, apks, unconfirmed } = self;
        println!();
        for (name, tally) in [("healthy as jars", jars), ("healthy merged", merged), ("broken", broken), ("APKs", apks)]
        {
            println!("{name}: {} of {}", tally.passed, tally.total);
        }
        ensure!(*unconfirmed == 0, "{unconfirmed} cases are not what the corpus says");
        ensure!(jars.total + apks.total > 0, "no case has such a name");
        let are_all_right = [jars, merged, apks].iter().all(|tally| tally.passed == tally.total);
        ensure!(are_all_right && 100 * broken.passed >= BROKEN_GOAL_PERCENT * broken.total, "a goal is missed");
        Ok(())
    }
}
