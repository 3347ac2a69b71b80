//! The boot snapshot, and the cache that holds it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clinit_testkit::{Outcome, files_under, javac};
use tempfile::TempDir;

use crate::command;

const FACTS: &str = r#"
import java.util.*;
public class Facts {
    static String pid() throws Exception {
        if (System.getProperty("java.version").startsWith("1.")) {
            return java.lang.management.ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
        }
        Class<?> handle = Class.forName("java.lang.ProcessHandle");
        return handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null)).toString();
    }

    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("who") + " " + System.getenv("WHO") + " " + TimeZone.getDefault().getID());
        System.out.println(Locale.getDefault() + " " + (Runtime.getRuntime().maxMemory() >> 20));
        System.out.println(java.nio.file.Paths.get("").toAbsolutePath().equals(new java.io.File(args[0]).toPath()));
        System.out.println(pid().equals(new java.io.File("/proc/self").getCanonicalFile().getName()));
        System.err.println(java.util.concurrent.ThreadLocalRandom.current().nextLong() + " " + Math.random());
    }
}"#;

/// A user with a cache of their own.
struct User(TempDir);

impl User {
    fn new() -> User {
        User(TempDir::new().unwrap())
    }

    fn clinit(&self, folder: &Path) -> Command {
        let mut command = command(folder);
        command.env("XDG_CACHE_HOME", self.0.path());
        command
    }

    fn facts(&self, who: &str, zone: &str, options: &[&str]) -> Outcome {
        let folder = TempDir::new().unwrap();
        let mut command = self.clinit(folder.path());
        command.env("WHO", who).env("TZ", zone).args(["run", &format!("-Dwho={who}")]).args(options);
        command.arg("-cp").arg(javac(&[("Facts.java", FACTS)])).arg("Facts").arg(folder.path().canonicalize().unwrap());
        let outcome = clinit_testkit::run(&mut command);
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        outcome
    }

    fn run(&self) -> String {
        self.facts("a", "UTC", &[]).stdout
    }

    fn shelf(&self) -> PathBuf {
        self.0.path().join("clinit/snapshots")
    }

    fn snapshots(&self) -> Vec<PathBuf> {
        files_under(&self.shelf()).iter().map(|file| self.shelf().join(file)).collect()
    }
}

#[test]
fn a_run_keeps_nothing_of_the_one_that_made_the_snapshot() {
    let user = User::new();
    let first = user.facts("first", "Asia/Tokyo", &["-Xmx64m", "-Duser.language=ja", "-Duser.country=JP"]);
    assert_eq!(first.stdout, "first first Asia/Tokyo\nja_JP 64\ntrue\ntrue\n");
    let options = ["-Xmx128m", "-Duser.language=fr", "-Duser.country=FR"];
    let [second, third] = [(); 2].map(|()| user.facts("second", "Europe/Paris", &options));
    assert_eq!(second.stdout, "second second Europe/Paris\nfr_FR 128\ntrue\ntrue\n");
    assert!(second.stderr.split_whitespace().zip(third.stderr.split_whitespace()).all(|(a, b)| a != b));
    assert_eq!(user.snapshots().len(), 1);
}

#[test]
fn a_damaged_snapshot_is_made_again() {
    let user = User::new();
    let expected = user.run();
    let [snapshot] = &user.snapshots()[..] else { panic!("there is one snapshot") };
    let whole = fs::read(snapshot).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    for damaged in [&[][..], &whole[..whole.len() / 2], &flipped] {
        fs::write(snapshot, damaged).unwrap();
        assert_eq!(user.run(), expected);
        assert_ne!(fs::read(snapshot).unwrap(), damaged);
    }
}

#[test]
fn a_cache_that_cannot_be_used_is_done_without() {
    let user = User::new();
    let expected = user.facts("a", "UTC", &["--no-cache"]).stdout;
    assert!(!user.shelf().exists());

    fs::create_dir_all(user.shelf()).unwrap();
    fs::set_permissions(user.shelf(), fs::Permissions::from_mode(0o777)).unwrap();
    assert_eq!(user.run(), expected);
    assert!(user.snapshots().is_empty(), "others could have replaced it");

    fs::remove_dir(user.shelf()).unwrap();
    fs::write(user.shelf(), "not a folder").unwrap();
    assert_eq!(user.run(), expected);
}

#[test]
fn the_cache_is_private_and_can_be_cleared() {
    let user = User::new();
    user.run();
    assert_eq!(fs::metadata(user.shelf()).unwrap().permissions().mode() & 0o777, 0o700);
    let count = |args: &[&str]| {
        let listing = clinit_testkit::run(user.clinit(user.0.path()).args(args)).stdout;
        listing.split("boot snapshots").nth(1).and_then(|rest| rest.split_whitespace().next()).map(String::from)
    };
    assert_eq!(count(&["cache"]).as_deref(), Some("1"));
    assert_eq!(count(&["cache", "clear"]).as_deref(), Some("0"));
    assert!(user.snapshots().is_empty());
}
