//! The processes that contained code starts.

use std::fs;
use std::process::Command;

use clinit_testkit::wait_until;

use super::Stage;

/// Starts a child that outlives its parent and tries to leave its process group, and notes the child's id.
const START_SLEEPER: &str = "(sh -c 'echo $$ >out/new && mv out/new out/id; setsid sleep 1000; exec sleep 1000' &); \
    until test -e out/id; do sleep 0.01; done";

const OPTIONS: [&str; 2] = ["--allow-processes", "--allow-write=out"];

fn wait_for_sleeper_to_end(stage: &Stage) {
    let status = format!("/proc/{}/status", fs::read_to_string(stage.path("out/id")).unwrap().trim());
    wait_until("the child is killed", || fs::read_to_string(&status).map_or(true, |text| text.contains("zombie")));
}

#[test]
fn children_end_with_the_call() {
    let stage = Stage::new();
    assert_eq!(stage.result(&[&OPTIONS[..], &["Probe.shell", START_SLEEPER]].concat()), "0");
    wait_for_sleeper_to_end(&stage);
}

#[test]
fn a_timeout_kills_the_children() {
    let (stage, script) = (Stage::new(), format!("{START_SLEEPER}; sleep 1000"));
    stage.fails(&[&OPTIONS[..], &["--timeout=4", "Probe.shell", &script]].concat(), 124, "timed out");
    wait_for_sleeper_to_end(&stage);
}

#[test]
fn children_end_even_if_the_supervisor_is_killed() {
    let (stage, script) = (Stage::new(), format!("{START_SLEEPER}; sleep 1000"));
    let mut supervisor = stage.command(&OPTIONS).args(["Probe.shell", &script]).spawn().unwrap();
    wait_until("the child starts", || stage.path("out/id").exists());
    supervisor.kill().and_then(|()| supervisor.wait()).unwrap();
    wait_for_sleeper_to_end(&stage);
}

#[test]
fn signals_reach_only_the_codes_own_children() {
    let stage = Stage::new();
    let mut bystander = Command::new("sleep").arg("100").spawn().unwrap();
    let status = stage.result(&["--allow-processes", "Probe.shell", &format!("kill {}", bystander.id())]);
    let is_alive = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert!(status != "0" && is_alive);
    assert_eq!(stage.result(&["--allow-processes", "Probe.destroy"]), (128 + libc::SIGTERM).to_string());
}

#[test]
fn children_stay_in_the_sandbox() {
    let stage = Stage::new();
    let succeeds = |script| stage.result(&[&OPTIONS[..], &["Probe.shell", script]].concat()) == "0";
    assert!(succeeds("cd out && touch file && chmod 600 file && cat file"));
    for script in ["cat secret.txt", "chmod 600 secret.txt", "setsid true", "ulimit -S -d unlimited", "mkfifo out/pipe"]
    {
        assert!(!succeeds(script), "{script}");
    }
}
