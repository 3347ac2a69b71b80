//! Runs one of `clinit-fuzzkit`'s targets under libFuzzer. Start it with `fuzz/run`.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{env, fs, process, thread};

use clinit_fuzzkit::{TARGETS, Target};
use rustix::time::{ClockId, clock_gettime};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("CLINIT_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().copied().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("usage: fuzz/run TARGET [LIBFUZZER_OPTION... | INPUT...]\n\nTargets:");
        TARGETS.iter().for_each(|target| println!("  {}", target.name));
        process::exit(2)
    })
});

static EXECUTIONS: AtomicU64 = AtomicU64::new(0);
static ACCEPTED: AtomicU64 = AtomicU64::new(0);

fn prepare() {
    let folder = format!("{}/corpus/{}", env!("CARGO_MANIFEST_DIR"), TARGET.name);
    fs::create_dir_all(&folder).unwrap();
    let seeds = (TARGET.seeds)();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(format!("{folder}/seed-{number}"), seed).unwrap();
    }
    // The first run may compile classes and boot a VM, which libFuzzer would take for a hang.
    (TARGET.run)(&seeds[0]);
    if let Ok(seconds) = env::var("CLINIT_FUZZ_CPU_SECONDS") {
        thread::spawn(move || stop_after(seconds.parse().expect("CLINIT_FUZZ_CPU_SECONDS is a number")));
    }
}

/// Prints the executions, and how many of them were accepted, once the process has used this much CPU time. libFuzzer's
/// own limit is on wall time, which says little on a busy machine.
fn stop_after(seconds: i64) {
    while clock_gettime(ClockId::ProcessCPUTime).tv_sec < seconds {
        thread::sleep(Duration::from_millis(200));
    }
    println!("{} {}", EXECUTIONS.load(Relaxed), ACCEPTED.load(Relaxed));
    // A plain exit would run libFuzzer's hook, which reports it as a crash.
    signal_hook::low_level::exit(0);
}

libfuzzer_sys::fuzz_target!(init: prepare(), |data: &[u8]| {
    ACCEPTED.fetch_add((TARGET.run)(data).into(), Relaxed);
    EXECUTIONS.fetch_add(1, Relaxed);
});
