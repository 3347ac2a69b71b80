//! The library's `Call`, from this program: it has many threads, and knows nothing of workers.

use std::thread;
use std::time::Duration;

use clinit::{Call, CallError};

use super::Stage;

fn call(stage: &Stage, method: &str) -> Call {
    Call::new([stage.path("probe.dex")], method)
}

#[test]
fn it_has_the_permissions_of_the_command() {
    let stage = Stage::new();
    let read = call(&stage, "Probe.read").arguments([stage.path("secret.txt").to_str().unwrap()]);
    assert!(matches!(read.run(), Err(CallError::Threw { class, .. }) if class.ends_with("AccessDeniedException")));
    assert_eq!(read.clone().allow_read(stage.path("secret.txt")).run(), Ok(Some("a secret".into())));
    assert_eq!(read.clone().no_sandbox().run(), Ok(Some("a secret".into())));
    assert!(matches!(read.allow_read(stage.path("absent")).run(), Err(CallError::Refused(_))));

    let variables = call(&stage, "Probe.variables");
    assert_eq!(variables.run(), Ok(Some("{}".into())));
    let path = std::env::var("PATH").unwrap();
    assert_eq!(variables.allow_env("PATH").run(), Ok(Some(format!("{{PATH={path}}}"))));
}

#[test]
fn a_call_that_hangs_or_crashes_harms_no_other() {
    let stage = Stage::new();
    thread::scope(|scope| {
        let timeout = Duration::from_millis(300);
        let spin = call(&stage, "Probe.spin").timeout(timeout);
        scope.spawn(move || assert_eq!(spin.run(), Err(CallError::TimedOut)));
        scope.spawn(|| assert!(matches!(call(&stage, "Probe.crash").run(), Err(CallError::Stopped(_)))));
        for length in 1..=4 {
            let repeat = call(&stage, "Probe.repeat").arguments([length.to_string()]);
            scope.spawn(move || assert_eq!(repeat.run(), Ok(Some("x".repeat(length)))));
        }
    });
}
