//! The life of the main thread, and the end of the VM.

use clinit_vm::{Result, Thread, Thrown};

use crate::lang::{thread, thread_dump};
use crate::misc::signal;
use crate::stack::throwable;
use crate::state::halt;

/// Runs `main` as the body of the main thread, waits for the other threads, shuts down, and gives the exit status.
pub fn run_to_exit(t: &mut Thread, main: impl FnOnce(&mut Thread) -> Result<()>) -> i32 {
    let begun =
        thread::note_os_thread(t).and_then(|()| t.run_queued_threads()).and_then(|()| signal::start_listening(t));
    let outcome = begun.and_then(|()| t.scope(main));
    // Whatever stops the shutdown short has halted the VM with a status of its own, or leaves the status as it is.
    let _ = shut_down(t, outcome);
    let status = t.exit_status().unwrap_or(outcome.is_err().into());
    halt(t, status);
    status
}

fn shut_down(t: &mut Thread, outcome: Result<()>) -> Result<()> {
    let group = t.call_static("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", ())?;
    let group = t.call_virtual(group, "getThreadGroup", "()Ljava/lang/ThreadGroup;", ())?;
    thread::end(t, outcome)?;
    let name = t.new_string("DestroyJavaVM")?;
    thread::adopt(t, group, name)?;
    t.wait_for_other_threads()?;
    t.call_static("java/lang/Shutdown", "shutdown", "()V", ())
}

/// An exception with its frames and causes, without running Java code: for when that cannot be relied on.
pub fn describe(t: &mut Thread, thrown: Thrown) -> String {
    const MAX_CAUSES: usize = 8;
    let mut text = String::new();
    let mut next = thrown.exception();
    for label in std::iter::once("").chain(["\nCaused by: "; MAX_CAUSES]) {
        let Some(exception) = next else { break };
        text = text + label + &t.class_of(exception).binary_name();
        if let Ok(Some(message)) = t.message_of(exception) {
            text = text + ": " + &message;
        }
        let frames = throwable::frames_of(t, exception).map(Vec::from_iter).unwrap_or_default();
        text.extend(frames.into_iter().map(|frame| thread_dump::frame_line(t, frame)));
        next = t.cause_of(exception).ok().flatten();
    }
    text
}
