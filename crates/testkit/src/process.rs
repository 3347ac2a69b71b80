//! Running a program to its end, and waiting for an event, under a time limit.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(5);

/// What a program printed and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if a signal ended it, as one does at the time limit.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Panics if `event` has not happened within the time limit.
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < TIME_LIMIT, "waited in vain until {event}");
        thread::sleep(PAUSE);
    }
}

/// Runs `command` with empty input.
pub fn run(command: &mut Command) -> Outcome {
    let streams = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdin(Stdio::null()).stdout(streams[0].try_clone().unwrap()).stderr(streams[1].try_clone().unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > TIME_LIMIT {
            child.kill().unwrap();
        }
        thread::sleep(PAUSE);
    }
    let [stdout, stderr] = streams.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Outcome { status: child.wait().unwrap().code(), stdout, stderr }
}
