//! The terminal, for `System.console`.

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use rustix::termios::{self, LocalModes, OptionalActions};

use crate::descriptor::Fd;
use crate::error::OrThrow;

pub fn console(class: &mut ClassNatives) {
    class
        // Only Windows gives the console a charset of its own.
        .constant("encoding", None::<Obj>)
        .add("istty", |_: &mut Thread| Ok(terminals() & 0b11 == 0b11))
        .add("ttyStatus", |_: &mut Thread| Ok(terminals()))
        .add("echo", echo);
}

/// A bit for each standard stream that is a terminal.
fn terminals() -> i32 {
    (0..3).map(|stream| i32::from(termios::isatty(Fd(stream))) << stream).sum()
}

/// Gives the setting that was replaced.
fn echo(t: &mut Thread, is_on: bool) -> Result<bool> {
    let mut settings = termios::tcgetattr(Fd(0)).or_io(t)?;
    let was_on = settings.local_modes.contains(LocalModes::ECHO);
    settings.local_modes.set(LocalModes::ECHO, is_on);
    termios::tcsetattr(Fd(0), OptionalActions::Now, &settings).or_io(t)?;
    Ok(was_on)
}
