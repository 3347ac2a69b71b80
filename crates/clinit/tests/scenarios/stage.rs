//! Builds a scenario into the folder where it will run.

use std::fs;
use std::path::Path;

use clinit_testkit::{D8, Javac, copy_folder, files_under, jar, native_library, workspace_root, write};

use crate::scenario::{Platform, Scenario, name_of};

/// Fills `stage` with `UNIT.classes/` and `UNIT.jar` for each unit, and on Android `UNIT.dex` and `UNIT.dex.zip`.
pub fn build(scenario: &Scenario, platform: Platform, stage: &Path) {
    let units = scenario.units();
    for unit in &units {
        let classes = stage.join(format!("{}.classes", name_of(unit)));
        compile(scenario, unit, &classes);
        if name_of(unit) == "src" {
            stage_mismatches(scenario, &classes);
        }
        fs::copy(jar(&classes), classes.with_extension("jar")).unwrap();
        if platform == Platform::Android {
            convert(scenario, &classes);
        }
    }
    let native = scenario.folder.join("native.rs");
    if native.exists() {
        fs::copy(native_library(native), stage.join("libnative.so")).unwrap();
    }
    let files = scenario.folder.join("files");
    if files.exists() {
        copy_folder(&files, stage);
    }
}

fn compile(scenario: &Scenario, unit: &Path, classes: &Path) {
    let options = &scenario.settings.javac_options;
    // javac refuses to open the JDK's internals under --release.
    let sees_internals = options.iter().any(|option| option == "-source" || option.starts_with("--add-exports"));
    let mut javac = if sees_internals { Javac::default() } else { Javac::new(scenario.release()) };
    javac = options.iter().fold(javac.folder(unit), Javac::option);
    javac = scenario.units().into_iter().fold(javac, Javac::source_path);
    if scenario.settings.only == Some(Platform::Android) {
        javac = javac.source_path(workspace_root().join("java/built-in"));
    }
    copy_folder(&javac.compile(), classes);
    copy_resources(unit, classes, "java");
}

fn stage_mismatches(scenario: &Scenario, classes: &Path) {
    let second = scenario.folder.join("src2");
    if second.exists() {
        compile(scenario, &second, classes);
    }
    for name in &scenario.settings.remove {
        fs::remove_file(classes.join(format!("{name}.class"))).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

fn convert(scenario: &Scenario, classes: &Path) {
    let min_api = scenario.settings.apis.iter().copied().fold(26, u32::min);
    let d8 = scenario.settings.d8_options.iter().fold(D8::new(min_api).input(classes), D8::option);
    let archive = tempfile::tempdir().unwrap();
    copy_folder(&d8.convert(), archive.path());
    fs::copy(archive.path().join("classes.dex"), classes.with_extension("dex")).unwrap();
    copy_resources(classes, archive.path(), "class");
    fs::copy(jar(archive.path()), classes.with_extension("dex.zip")).unwrap();
}

fn copy_resources(from: &Path, to: &Path, code_extension: &str) {
    for file in files_under(from) {
        if file.extension().is_none_or(|extension| extension != code_extension) {
            write(to.join(&file), fs::read(from.join(&file)).unwrap());
        }
    }
}
