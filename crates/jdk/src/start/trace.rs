//! `--trace FILE`: the VM's trace as Chrome trace events, which Perfetto opens.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use clinit_container::write_whole_with;
use clinit_vm::{Result, Span, Thread, Trace};
use serde_json::{Value, json};

use crate::state::at_halt;

/// Traces from now on, and writes the file when the VM halts. An empty trace goes there first, so that a path that
/// cannot be written stops the program before it starts.
pub(super) fn start(t: &mut Thread, path: &Path) -> Result<()> {
    let written = write_whole_with(path, |file| write_events(file, std::iter::empty()));
    written.map_err(|error| t.throw("java/io/IOException", format_args!("cannot write the trace: {error}")))?;
    let path = path.to_owned();
    t.start_trace();
    at_halt(t, move |t, _| {
        let Some(trace) = t.take_trace() else { return };
        if let Err(error) = write_whole_with(&path, |file| write_events(file, events(&trace))) {
            eprintln!("clinit: cannot write the trace: {error}");
        } else if trace.omitted > 0 {
            eprintln!("clinit: the trace was full, and lacks the last {} spans", trace.omitted);
        }
    });
    Ok(())
}

fn write_events(file: impl Write, events: impl Iterator<Item = Value>) -> io::Result<()> {
    let mut out = BufWriter::new(file);
    write!(out, r#"{{"schema": 1, "traceEvents": ["#)?;
    for (position, event) in events.enumerate() {
        write!(out, "{}\n{event}", if position == 0 { "" } else { "," })?;
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

fn events(trace: &Trace) -> impl Iterator<Item = Value> {
    // The VM gives a new thread the id of one that has ended, so a track is for an id and a name.
    let mut tracks = HashMap::new();
    trace.spans.iter().flat_map(move |(thread, span)| {
        let new = tracks.len() + 1;
        let track = *tracks.entry((thread, &span.thread)).or_insert(new);
        let label = || json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": span.thread}});
        (track == new).then(label).into_iter().chain([event(span, track)])
    })
}

fn event(span: &Span, track: usize) -> Value {
    let details = [
        ("class", Some(&span.class)),
        ("loader", Some(&span.loader)),
        ("source", span.source.as_ref()),
        ("trigger", Some(&span.trigger)),
        ("error", span.error.as_ref()),
    ];
    let (start, end) = (span.start.as_micros() as u64, span.end.as_micros() as u64);
    json!({
        "ph": "X",
        "name": format!("{} {}", span.phase.verb(), span.class),
        "cat": span.phase.verb(),
        "pid": 1,
        "tid": track,
        "ts": start,
        "dur": end - start,
        "args": Value::from_iter(details.into_iter().filter_map(|(name, text)| Some((name, text?.as_str())))),
    })
}
