//! Writing to the user: results on standard output, all else on standard error, colour only on a terminal.

use std::fmt::Display;
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use anyhow::Context;
pub use clinit_container::Safe;
use clinit_container::steers_terminal;
use serde::Serialize;

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// The version of every JSON object that clinit prints.
const SCHEMA: u32 = 1;

/// Writes a command's result as it is, less its styles if standard output is no terminal.
///
/// A reader that has gone away, such as `head`, is no failure.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// A JSON object: `"schema"`, then the fields of `result`.
#[derive(Serialize)]
pub struct Versioned<T> {
    schema: u32,
    #[serde(flatten)]
    result: T,
}

impl<T> Versioned<T> {
    pub fn new(result: T) -> Versioned<T> {
        Versioned { schema: SCHEMA, result }
    }
}

/// Writes a command's result as one JSON object.
pub fn print_json(result: &impl Serialize) -> anyhow::Result<()> {
    print_json_text(&(serde_json::to_string_pretty(&Versioned::new(result))? + "\n"))
}

pub fn print_json_text(json: &str) -> anyhow::Result<()> {
    print(&escape_json(json))
}

/// The same JSON with nothing that steers a terminal but its line feeds. JSON lets a string hold DEL, the C1 controls
/// and the marks that reorder text, and takes a carriage return for white space.
pub fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars().filter(|&character| character != '\r') {
        if character >= '\x7f' && steers_terminal(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

pub fn error(message: impl Display) {
    report(ERROR, "error", &message);
}

pub fn warning(message: impl Display) {
    report(WARNING, "warning", &message);
}

pub fn note(message: impl Display) {
    report(NOTE, "note", &message);
}

/// Later lines are indented, so that a name with a line break in it cannot pose as a message of its own.
fn report(style: Style, label: &str, message: &dyn Display) {
    let lines: Vec<_> = message.to_string().lines().map(|line| Safe(line).to_string()).collect();
    // If standard error is closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n  "));
}
