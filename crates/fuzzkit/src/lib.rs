//! The fuzz targets and their seeds. `fuzz/` runs them under libFuzzer, and this crate's tests on seeded mutations.

pub mod programs;
mod seeds;
mod targets;

pub use self::seeds::random_choices;
#[cfg(all(target_os = "linux", debug_assertions))]
pub use self::targets::execution::{self, Format, Runner, Verdict};
use self::targets::{archives, code, dex, texts};

/// A property that must hold for any bytes.
#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    /// Panics if the property fails. Gives whether the bytes were accepted, so that a test can tell that it got far.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from, of which `run` accepts at least some.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    #[cfg(all(target_os = "linux", debug_assertions))]
    Target { name: "class_file_execution", run: execution::class_file, seeds: || random_choices(256) },
    #[cfg(all(target_os = "linux", debug_assertions))]
    Target { name: "dex_execution", run: execution::dex, seeds: || random_choices(256) },
    Target { name: "class_file", run: code::class_file, seeds: seeds::class_files },
    Target { name: "class_file_verifier", run: code::class_file_verifier, seeds: seeds::class_files },
    Target { name: "dex", run: dex::reader, seeds: seeds::dex_files },
    Target { name: "dex_verifier", run: code::dex_verifier, seeds: seeds::dex_files },
    Target { name: "dex_writer", run: dex::writer, seeds: seeds::dex_files },
    Target { name: "optimised_dex", run: dex::optimised, seeds: seeds::optimised_dex },
    Target { name: "lowering", run: code::lowering, seeds: seeds::code },
    Target { name: "check", run: code::check, seeds: seeds::code },
    Target { name: "zip", run: archives::zip, seeds: seeds::archives },
    Target { name: "jimage", run: archives::jimage, seeds: seeds::jimages },
    Target { name: "jar_manifest", run: archives::jar_manifest, seeds: seeds::jar_manifests },
    Target { name: "binary_xml", run: archives::binary_xml, seeds: seeds::binary_manifests },
    Target { name: "proto_manifest", run: archives::proto_manifest, seeds: seeds::proto_manifests },
    Target { name: "text_manifest", run: archives::text_manifest, seeds: seeds::text_manifests },
    Target { name: "mapping", run: texts::mapping, seeds: seeds::mappings },
    Target { name: "crash_log", run: texts::crash_log, seeds: seeds::crash_logs },
    Target { name: "settings", run: texts::settings, seeds: seeds::settings },
    Target { name: "names", run: texts::names, seeds: seeds::names },
];

/// How many inputs a test tries: `usual`, unless `CLINIT_TEST_ROUNDS` says otherwise.
pub fn rounds(usual: usize) -> usize {
    std::env::var("CLINIT_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().expect("CLINIT_TEST_ROUNDS is a number"))
}
