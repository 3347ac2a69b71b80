//! Counts what the batches did, and shows each program on which the commands disagree.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Mutex;

use crate::batch::{Batch, Record, Records};
use crate::lower;
use crate::property::{Disagreement, is_linkage_error};

/// Of the programs of one batch that fail, so many are shown in full.
const SHOWN_IN_BATCH: usize = 3;
const PROGRESS_STEP: usize = 20_000;
/// From so many programs on, chance does not explain a lopsided mix.
const ENOUGH_TO_JUDGE_MIX: usize = 100;

pub struct Tally {
    test: &'static str,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    programs: usize,
    on_jvm: usize,
    /// The programs in which some step threw a linkage error.
    throwing: usize,
    failed_seeds: BTreeSet<u64>,
}

impl Tally {
    pub fn new(test: &'static str) -> Tally {
        Tally { test, counts: Mutex::default() }
    }

    pub fn add(&self, batch: Batch, records: &Records, mut disagreements: Vec<Disagreement>) {
        let throws = |steps: &&Vec<Record>| steps.iter().filter_map(Record::thrown).any(is_linkage_error);
        let mut counts = self.counts.lock().unwrap();
        counts.programs += records.len();
        counts.on_jvm += if batch.setup.is_jvm() { records.len() } else { 0 };
        counts.throwing += records.iter().filter(throws).count();
        counts.failed_seeds.extend(disagreements.iter().map(|disagreement| disagreement.seed));
        if counts.programs % PROGRESS_STEP < records.len() {
            println!("{counts}");
        }
        if !disagreements.is_empty() {
            // The smallest programs are the easiest to understand.
            disagreements.sort_by_key(|Disagreement { seed, .. }| (batch.case(*seed).steps.len(), *seed));
            for disagreement in disagreements.iter().take(SHOWN_IN_BATCH) {
                println!("{}", self.show(&batch, records, disagreement));
            }
            println!("The batch's files are in {}\n", batch.keep().display());
        }
    }

    fn show(&self, batch: &Batch, records: &Records, Disagreement { seed, what }: &Disagreement) -> String {
        let (case, setup) = (batch.case(*seed), &batch.setup);
        let mut text =
            format!("=== Seed {seed}: {}\n--- The program, {setup}", batch.without_accidents(what).trim_end());
        for (file, definition) in lower::definitions(case, setup) {
            writeln!(text, "{}: {definition}", setup.files[file].name).unwrap();
        }
        writeln!(text, "--- Its run on clinit").unwrap();
        for (&step, record) in case.steps.iter().zip(&records[(seed - batch.cases[0].seed) as usize]) {
            writeln!(text, "{}", batch.describe(case, step)).unwrap();
            record.0.lines().for_each(|line| writeln!(text, "    {line}").unwrap());
        }
        // Every class is in a package that is named for the seed, which only makes the listing harder to read.
        let text = text.replace(&format!("s{seed}/"), "").replace(&format!("s{seed}."), "");
        let (home, next, test) = (setup.jdk.home.display(), seed + 1, self.test);
        let variables = format!("JAVA_HOME='{home}' CLINIT_TEST_JDKS= CLINIT_TEST_SEEDS={seed}..{next}");
        format!("{text}--- To run it alone\n{variables} cargo test --test differential {test}\n")
    }

    pub fn conclude(self) {
        let counts = self.counts.into_inner().unwrap();
        println!("{counts}");
        assert!(counts.failed_seeds.is_empty(), "the commands disagree on the seeds {:?}", counts.failed_seeds);
        let is_mixed = (counts.programs / 4..counts.programs).contains(&counts.throwing);
        assert!(is_mixed || counts.programs < ENOUGH_TO_JUDGE_MIX, "the edits must break many programs, but not all");
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (Counts { programs, on_jvm, throwing, .. }, failed) = (self, self.failed_seeds.len());
        write!(f, "{programs} programs, {on_jvm} on the JVM; {throwing} threw a linkage error; {failed} disagreed")
    }
}
