//! What `--leaks` and `--report` say about a run.
//!
//! A [`RunReport`] is taken from the VM as it shuts down, and is plain data. So a contained worker can hand one to its
//! supervisor, which writes the user's files itself.

mod leaks;
mod loaders;
mod page;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clinit_container::{LEAK_REPORT_TITLE, Safe, write_whole_with};
use clinit_vm::{Result, Span, Thread};
use serde::{Deserialize, Serialize};

use self::leaks::Leak;
use self::loaders::{Duplicate, Loader};

/// A file to write when the run ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Output {
    /// Text, or JSON if the name ends in `.json`.
    Leaks(PathBuf),
    Page(PathBuf),
    /// The whole [`RunReport`], for a supervisor.
    Data(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub struct RunReport {
    loaders: Vec<Loader>,
    duplicates: Vec<Duplicate>,
    leaks: Vec<Leak>,
    events: Vec<Event>,
    /// How many events the trace had no room for.
    omitted_events: usize,
}

/// One class's loading, verification or initialisation.
#[derive(Serialize, Deserialize)]
struct Event {
    verb: String,
    class: String,
    loader: String,
    source: Option<String>,
    trigger: String,
    error: Option<String>,
    start_micros: u64,
    micros: u64,
}

impl Output {
    pub fn path(&self) -> &Path {
        let (Output::Leaks(path) | Output::Page(path) | Output::Data(path)) = self;
        path
    }

    pub fn needs_trace(&self) -> bool {
        !matches!(self, Output::Leaks(_))
    }
}

impl RunReport {
    pub fn take(t: &mut Thread) -> Result<RunReport> {
        let (spans, omitted_events) = t.spans_so_far();
        let events = spans.into_iter().map(Event::of).collect();
        let (leaks, duplicates) = (leaks::find(t)?, loaders::duplicates(t)?);
        Ok(RunReport { loaders: loaders::all(t)?, duplicates, leaks, events, omitted_events })
    }

    pub fn write(&self, output: &Output) -> clinit_container::Result<()> {
        let is_json = output.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        write_whole_with(output.path(), |file| {
            let mut out = BufWriter::new(file);
            match output {
                Output::Leaks(_) if is_json => {
                    writeln!(out, r#"{{"schema": 1, "loaders": {}}}"#, serde_json::to_string_pretty(&self.leaks)?)?;
                }
                Output::Leaks(_) => self.write_leaks_as_text(&mut out)?,
                Output::Page(_) => page::write(&mut out, self)?,
                Output::Data(_) => serde_json::to_writer(&mut out, self)?,
            }
            out.flush()
        })
    }

    fn write_leaks_as_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{LEAK_REPORT_TITLE}: {}", self.leaks.len())?;
        for leak in &self.leaks {
            writeln!(out, "\n{}", Safe(leak.heading()))?;
            for (position, step) in leak.path.iter().enumerate() {
                writeln!(out, "  {}{}", if position == 0 { "" } else { "-> " }, Safe(step))?;
            }
            writeln!(out, "  {}", Safe(&leak.help))?;
        }
        Ok(())
    }
}

impl Event {
    fn of(Span { phase, class, loader, source, trigger, error, start, end, .. }: Span) -> Event {
        let (start_micros, micros) = (start.as_micros() as u64, end.saturating_sub(start).as_micros() as u64);
        Event { verb: phase.verb().to_owned(), class, loader, source, trigger, error, start_micros, micros }
    }
}

fn count_of_classes(count: usize) -> String {
    format!("{count} {}", if count == 1 { "class" } else { "classes" })
}
