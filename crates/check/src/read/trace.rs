//! The classes that an earlier run has used, from its trace or its log.

use std::path::Path;

use clinit_container::read_text;
use clinit_model::descriptor::internal_name;
use serde::Deserialize;

use crate::{Error, Result};

/// What `clinit run --trace` writes.
#[derive(Deserialize)]
struct Trace {
    #[serde(rename = "traceEvents")]
    events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    name: String,
}

/// The classes in internal form, in the order of the run. The file is a trace, or the output of `-verbose:class`.
pub(super) fn classes_of_run(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let classes: Vec<_> = if text.trim_start().starts_with('{') {
        let trace: Trace = serde_json::from_str(&text).map_err(|error| Error::new(path.display(), error))?;
        trace.events.iter().filter_map(|event| event.name.strip_prefix("initialize ")).map(internal_name).collect()
    } else {
        text.lines().filter_map(class_in_log_line).map(internal_name).collect()
    };
    if classes.is_empty() {
        let cause = "it names no class; give the file of `clinit run --trace`, or the output of `java -verbose:class`";
        return Err(Error::new(path.display(), cause));
    }
    Ok(classes)
}

/// `[0.1s][info][class,load] p.C source: ...`, or on JDK 8 `[Loaded p.C from ...]`.
fn class_in_log_line(line: &str) -> Option<&str> {
    match line.strip_prefix("[Loaded ") {
        Some(rest) => Some(rest.split_once(" from ")?.0),
        None => line.split_once(" source: ")?.0.rsplit(' ').next(),
    }
}
