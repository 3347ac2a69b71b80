//! Runs one of `clinit-fuzzkit`'s targets under libFuzzer. Start it with `fuzz/run`.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, process};

use clinit_fuzzkit::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = env::var("CLINIT_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().copied().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("usage: fuzz/run TARGET [LIBFUZZER_OPTION... | INPUT...]\n\nTargets:");
        TARGETS.iter().for_each(|target| eprintln!("  {}", target.name));
        process::exit(2)
    })
});

fn plant_seeds() {
    let folder = format!("{}/corpus/{}", env!("CARGO_MANIFEST_DIR"), TARGET.name);
    fs::create_dir_all(&folder).unwrap();
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("{folder}/seed-{number}"), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |data: &[u8]| {
    (TARGET.run)(data);
});
