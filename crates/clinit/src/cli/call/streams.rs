//! Keeping the called code away from the requests and the results.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use rustix::stdio::{dup2_stdin, dup2_stdout};
use serde::Serialize;

use crate::cli::terminal::{Safe, Versioned};

/// The process's real standard output.
pub struct Results(File);

impl Results {
    /// From now on, what the code prints goes to standard error.
    pub fn take() -> io::Result<Results> {
        let results = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(io::stderr())?;
        Ok(Results(results.into()))
    }

    /// A pipe gets the text as it is.
    pub fn text(&self, text: &str) -> io::Result<()> {
        let shown = if self.0.is_terminal() { without_controls(text) } else { text.to_owned() };
        (&self.0).write_all((shown + "\n").as_bytes())
    }

    pub fn json(&self, reply: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Versioned::new(reply))?;
        line.push(b'\n');
        (&self.0).write_all(&line)
    }
}

/// Keeps line breaks and tabs.
pub fn without_controls(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(|part| Safe(part).to_string()).collect::<Vec<_>>().join("\t");
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// The process's real standard input. From now on, the code's is empty.
pub fn take_requests() -> io::Result<File> {
    let requests = io::stdin().as_fd().try_clone_to_owned()?;
    dup2_stdin(File::open("/dev/null")?)?;
    Ok(requests.into())
}
