//! The sandbox of `call`, `app` and the library's `Call`: a test for each guard, and for the option that lifts it.

mod app;
mod caps;
mod files;
mod library;
mod output;
mod processes;

use std::path::PathBuf;
use std::process::Command;

use clinit_testkit::{Outcome, write};
use tempfile::TempDir;

use crate::android::dex_of;

/// A folder with `probe.dex`, `secret.txt` and an empty `out`.
struct Stage(TempDir);

impl Stage {
    fn new() -> Stage {
        let stage = Stage(tempfile::tempdir().unwrap());
        write(stage.path("probe.dex"), dex_of(&[("Probe.java", include_str!("Probe.java"))]));
        write(stage.path("secret.txt"), "a secret");
        std::fs::create_dir(stage.path("out")).unwrap();
        stage
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = crate::command(self.0.path());
        command.args(["call", "-cp", "probe.dex"]).args(args);
        command
    }

    /// Runs `script` in a shell, where `call` is the command with its class path.
    fn shell(&self, script: &str) -> Outcome {
        let script = format!("call() {{ \"$0\" call -cp probe.dex \"$@\"; }}; {script}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_clinit")]).current_dir(self.0.path());
        clinit_testkit::run(shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")))
    }

    fn call(&self, args: &[&str]) -> Outcome {
        clinit_testkit::run(&mut self.command(args))
    }

    #[track_caller]
    fn result(&self, args: &[&str]) -> String {
        let outcome = self.call(args);
        assert_eq!(outcome.status, Some(0), "{args:?}: {outcome:?}");
        outcome.stdout.trim_end().to_owned()
    }

    #[track_caller]
    fn fails(&self, args: &[&str], status: i32, message: &str) {
        let Outcome { status: actual, stdout, stderr, .. } = self.call(args);
        let end = &stderr[stderr.len().saturating_sub(2000)..];
        assert!(
            actual == Some(status) && stdout.is_empty() && stderr.contains(message),
            "{args:?}: {actual:?} {stdout} {end}"
        );
    }
}
