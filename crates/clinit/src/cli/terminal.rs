//! Writing to the user: results on standard output, all else on standard error, colour only on a terminal.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use serde::Serialize;

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const NOTE: Style = AnsiColor::Cyan.on_default().bold();

/// The version of every JSON object that clinit prints.
const SCHEMA: u32 = 1;

/// Displays text that came from input with its control characters escaped, so that it cannot drive the terminal.
pub struct Safe<T>(pub T);

impl<T: Display> Display for Safe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut escaped = String::new();
        for c in self.0.to_string().chars() {
            let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if c.is_control() || reorders_text {
                write!(escaped, "{}", c.escape_default())?;
            } else {
                escaped.push(c);
            }
        }
        f.pad(&escaped)
    }
}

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
    print(&(serde_json::to_string_pretty(&Versioned::new(result))? + "\n"))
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

#[cfg(test)]
mod tests {
    use super::Safe;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(Safe("a\x1b[2J\n\u{202e}é").to_string(), r"a\u{1b}[2J\n\u{202e}é");
    }
}
