//! Runs each folder of `tests/scenarios` in every way that it allows. The README there describes the folders.

mod scenario;
mod stage;
mod way;

use std::process::ExitCode;
use std::sync::Arc;

use libtest_mimic::{Arguments, Trial};

use scenario::Scenario;
use way::Way;

fn main() -> ExitCode {
    let jdks = clinit_testkit::jdks();
    let mut trials = Vec::new();
    for scenario in Scenario::all().into_iter().map(Arc::new) {
        for way in Way::all(&scenario, &jdks) {
            let scenario = Arc::clone(&scenario);
            trials.push(Trial::test(format!("{}::{way}", scenario.name), move || way.test(&scenario)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
