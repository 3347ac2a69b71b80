//! Android's real framework: installing it, and running and checking on it.

mod app;
mod install;

use std::fs;
use std::path::Path;
use std::process::Command;

use clinit_device::Release;
use clinit_testkit::{D8, Javac, Outcome, android_all, jdk, maven_jar, write};
use tempfile::TempDir;

/// A folder to work in, which is also the user's home, with this level's platform installed. `None` if the JDK is too old.
fn home_with(level: u32) -> Option<TempDir> {
    let release = Release::installable(level).unwrap();
    if clinit_testkit::skips_before_jdk(release.oldest_jdk().into()) {
        return None;
    }
    let home = tempfile::tempdir().unwrap();
    let platforms = home.path().join("data/clinit/platforms");
    fs::create_dir_all(&platforms).unwrap();
    std::os::unix::fs::symlink(android_all(level), platforms.join(release.file_name())).unwrap();
    Some(home)
}

fn command(home: &Path) -> Command {
    let mut command = crate::command(home);
    command.env("HOME", home).env("XDG_DATA_HOME", home.join("data")).env("XDG_CACHE_HOME", home.join("cache"));
    command
}

fn clinit(home: &Path, line: &str) -> Outcome {
    clinit_testkit::run(command(home).args(line.split(' ')))
}

fn dex_for(level: u32, name: &str, source: &str) -> Vec<u8> {
    let classes = Javac::new(8).class_path(android_all(level)).source(name, source).compile();
    fs::read(D8::new(19).input(classes).convert().join("classes.dex")).unwrap()
}

#[test]
fn the_providers_give_what_bouncy_castle_gives() {
    const BOUNCY_CASTLE: (&str, &str) =
        ("org.bouncycastle:bcprov-jdk18on:1.80.2", "b33227f07dce264daf1aac2e798ef109a4901f31abedac53635746dd93679d3b");
    let home = tempfile::tempdir().unwrap();
    let classes = Javac::new(8).source("Crypto.java", include_str!("Crypto.java")).compile();
    let path = std::env::join_paths([classes.clone(), maven_jar(BOUNCY_CASTLE.0, BOUNCY_CASTLE.1)]).unwrap();
    let expected =
        clinit_testkit::run(Command::new(jdk().tool("java")).current_dir(&home).arg("-cp").arg(path).arg("Crypto"));
    assert_eq!(expected.stdout.lines().count(), 10, "{}", expected.stderr);

    fs::copy(D8::new(26).input(classes).convert().join("classes.dex"), home.path().join("main.dex")).unwrap();
    let outcome = clinit(home.path(), "run --api 34 -cp main.dex Crypto");
    assert_eq!(outcome.stdout, expected.stdout, "{}", outcome.stderr);
}

#[test]
fn check_judges_hidden_members_as_run_does() {
    // `currentOpPackageName` came with API 23.
    const SOURCE: &str = r#"public class Main {
        public static void main(String[] args) throws Exception {
            android.os.SystemProperties.get("a");
            Class.forName("android.app.ActivityThread").getDeclaredMethod("getProcessName");
            if (args.length == 0) Class.forName("android.app.ActivityThread").getDeclaredField("mAbsent");
            else android.app.ActivityThread.currentOpPackageName();
        }
    }"#;
    let Some(home) = home_with(19) else { return };
    write(home.path().join("main.dex"), dex_for(28, "Main.java", SOURCE));
    let without = clinit(home.path(), "check --api 19 --no-platform --entry Main main.dex");
    assert_eq!(without.status, Some(0), "{}", without.stdout);

    let report = clinit(home.path(), "check --api 19 --entry Main --format json main.dex").stdout;
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["unchecked"], serde_json::json!([]));
    let thrown =
        ["", " link"].map(|argument| clinit(home.path(), &format!("run --api 19 -cp main.dex Main{argument}")).stderr);
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 2, "{findings:#?}");
    for finding in findings {
        let predicted = format!("{}: {}\n", finding["error"].as_str().unwrap(), finding["message"].as_str().unwrap());
        assert!(thrown.iter().any(|trace| trace.contains(&predicted)), "{predicted} is not in {thrown:?}");
    }
}
