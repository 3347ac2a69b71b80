//! Stacks as text, made without running Java code.

use std::fmt::Write;

use clinit_container::Safe;
use clinit_reflect::frames::is_hidden;
use clinit_vm::{Result, StackFrame, Thread};

use super::thread;
use crate::stack::throwable::MAX_DEPTH;

/// A line of a stack trace, with the line break before it.
pub fn frame_line(t: &Thread, frame: StackFrame) -> String {
    let (class, method) = (t.class(frame.method.class), t.method(frame.method));
    let file = class.def().and_then(|def| def.source_file()).unwrap_or("Unknown Source");
    let file = if method.access().is_native() { "Native Method" } else { file };
    let line = frame.pc.and_then(|pc| method.line_of(pc)).map(|line| format!(":{line}")).unwrap_or_default();
    format!("\n\tat {}.{}({}{line})", Safe(class.binary_name()), Safe(method.name()), Safe(file))
}

/// What each thread is doing, as `SIGQUIT` asks.
pub fn of_all_threads(t: &mut Thread) -> Result<String> {
    let mut text = String::from("Full thread dump:\n");
    for object in t.thread_objects() {
        let Some(id) = t.thread_of(object) else { continue };
        let daemon = if thread::is_daemon(t, object)? { " daemon" } else { "" };
        let _ = write!(text, "\n{:?}{daemon}", t.thread_name(id));
        if let Some(monitor) = t.awaited_monitor(id) {
            let holder = t.monitor_owner(monitor).map(|holder| t.thread_name(holder)).unwrap_or_default();
            let _ = write!(text, " waiting to lock a {} held by {holder:?}", Safe(t.class_of(monitor).binary_name()));
        }
        let frames = t.frames_of(id).filter(|frame| !is_hidden(t, frame.method)).take(MAX_DEPTH);
        text.extend(frames.map(|frame| frame_line(t, frame)));
        text.push('\n');
    }
    Ok(text)
}
