//! The wall time and peak memory of a process.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, io, mem};

#[derive(Clone, Copy)]
pub struct Figures {
    pub time: Duration,
    pub megabytes: Option<i64>,
}

impl Figures {
    pub fn summary(mut samples: Vec<Figures>) -> Figures {
        samples.sort_by_key(|sample| sample.time);
        Figures {
            time: samples[samples.len() / 2].time,
            megabytes: samples.iter().filter_map(|sample| sample.megabytes).max(),
        }
    }
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let milliseconds = self.time.as_secs_f64() * 1000.0;
        write!(f, "{milliseconds:.*} ms", usize::from(milliseconds < 20.0))?;
        self.megabytes.iter().try_for_each(|megabytes| write!(f, ", {megabytes} MB"))
    }
}

/// Runs a command, which must succeed, and gives its standard output.
#[allow(unsafe_code, clippy::zombie_processes, reason = "only wait4 gives one child's peak memory")]
pub fn measure(command: &mut Command) -> (String, Figures) {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let output = io::read_to_string(child.stdout.take().unwrap()).unwrap();
    let mut status = 0;
    // SAFETY: zeroes make an `rusage`, and both pointers are to locals.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        assert!(libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) > 0);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    (output, Figures { time: start.elapsed(), megabytes: Some(usage.ru_maxrss >> 10) })
}
