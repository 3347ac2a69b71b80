//! Generated programs, on which `run`, `check`, `which` and `java` must agree. `docs/check.md` gives the method.
//!
//! A class named `s17042.a.C2` is of the program with seed 17042. `CLINIT_TEST_SEEDS=FROM..TO` tries other seeds, as
//! `cargo xtask agree` does, and `CLINIT_TEST_JDKS` other JDKs. `CLINIT_TEST_RUN_OPTIONS` adds options to each `run`.
#![cfg(target_os = "linux")]

mod batch;
mod case;
mod definition;
mod generate;
mod lower;
mod property;
mod setup;
mod tally;
mod write;

use std::ops::Range;
use std::sync::Mutex;
use std::{env, iter, thread};

use clinit_testkit::jdks;

use batch::Batch;
use setup::{BATCH_SIZE, Setup};
use tally::Tally;

/// Enough batches to meet each API level twice and each JDK twice.
const USUAL_BATCHES: u64 = 64;
const USUAL_PROGRAMS_IN_BATCH: u64 = 120;
const USUAL_LARGE_PROGRAMS_IN_BATCH: u64 = 150;
/// Each is of a kind of program that is too rare for the usual batches to have.
const RARE_SEEDS: [u64; 11] = [1474, 3455, 8266, 8458, 15579, 20012, 22139, 23282, 120_715, 225_703, 604_352];

#[test]
fn the_commands_agree() {
    let (jdks, tally) = (jdks(), Tally::new("the_commands_agree"));
    let try_batch = |seeds: Range<u64>| {
        let batch = Batch::build(Setup::of(seeds.start, &jdks), seeds);
        let records = batch.run_on_clinit();
        let checked = batch.open(batch.setup.api.map(|api| api..=api));
        let report = checked.check();

        let mut disagreements = property::check_predicts_run(&batch, &records, &report);
        disagreements.extend(property::which_names_the_file(&batch, &records, &checked));
        disagreements.extend(match batch.setup.api {
            Some(api) => property::range_is_union_of_levels(&batch, api, &report),
            None => property::run_does_what_java_does(&batch, &records),
        });
        tally.add(batch, &records, disagreements);
    };

    let batches = Mutex::new(batches(USUAL_BATCHES, USUAL_PROGRAMS_IN_BATCH, &RARE_SEEDS).into_iter());
    let next_batch = || batches.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            scope.spawn(|| iter::from_fn(next_batch).for_each(try_batch));
        }
    });
    tally.conclude();
}

/// Larger programs, with steps whose errors `check` cannot word.
#[test]
fn run_does_what_java_does() {
    let tally = Tally::new("run_does_what_java_does");
    for jdk in jdks() {
        for seeds in batches(1, USUAL_LARGE_PROGRAMS_IN_BATCH, &[]) {
            let batch = Batch::build(Setup::beyond_check(seeds.start, &jdk), seeds);
            let records = batch.run_on_clinit();
            let disagreements = property::run_does_what_java_does(&batch, &records);
            tally.add(batch, &records, disagreements);
        }
    }
    tally.conclude();
}

/// The seeds of `CLINIT_TEST_SEEDS`, batch by batch, or else the first `size` seeds of the first `count` batches
/// and `more`.
fn batches(count: u64, size: u64, more: &[u64]) -> Vec<Range<u64>> {
    let Ok(range) = env::var("CLINIT_TEST_SEEDS") else {
        let usual = (0..count).map(|number| number * BATCH_SIZE).map(|first| first..first + size);
        return usual.chain(more.iter().map(|&seed| seed..seed + 1)).collect();
    };
    let (from, to) = range.split_once("..").expect("CLINIT_TEST_SEEDS is FROM..TO");
    let [from, to]: [u64; 2] = [from, to].map(|seed| seed.parse().expect("a seed is a number"));
    let starts = (from / BATCH_SIZE..to.div_ceil(BATCH_SIZE)).map(|number| number * BATCH_SIZE);
    starts.map(|start| from.max(start)..to.min(start + BATCH_SIZE)).collect()
}
