//! Runs each folder of `tests/scenarios` in every way that it allows. The README there describes the folders.

mod prediction;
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
        let ways = Way::all(&scenario, &jdks);
        if ways.is_empty() {
            let needed = format!("{}::needs_jdk{}", scenario.name, scenario.oldest_jdk());
            trials.push(Trial::test(needed, || Err("there is no such JDK".into())).with_ignored_flag(true));
        }
        for way in ways {
            let scenario = Arc::clone(&scenario);
            trials.push(Trial::test(format!("{}::{way}", scenario.name), move || way.test(&scenario)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
