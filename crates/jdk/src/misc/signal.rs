//! Signals, which reach Java's handlers through a thread of ours.
//!
//! Until a run begins they are only noted, since a snapshot or a zygote can have no second thread.
#![allow(unsafe_code)]

use std::io::Write;
use std::{io, mem, ptr};

use clinit_os::OrThrow;
use clinit_vm::{ClassNatives, Natives, Obj, Result, Thread, limits};
use nix::sys::signal::{SigSet, Signal};
use signal_hook::consts::{FORBIDDEN, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use crate::lang::{thread, thread_dump};
use crate::loading::agent::attach;
use crate::state::state;

/// What `handle0` takes and gives.
const REFUSED: i64 = -1;
const DEFAULT: i64 = 0;
const IGNORE: i64 = 1;
const DISPATCH: i64 = 2;

pub fn register(natives: &mut Natives) {
    natives.class("jdk/internal/misc/Signal", signal).class("sun/misc/Signal", signal);
}

fn signal(class: &mut ClassNatives) {
    class
        .add_as(&["findSignal", "findSignal0"], |t: &mut Thread, name: Obj| {
            Ok(format!("SIG{}", t.chars(name)).parse::<Signal>().map_or(-1, |signal| signal as i32))
        })
        .add("handle0", set_disposition)
        .add("raise0", |t: &mut Thread, signal: i32| low_level::raise(signal).or_io(t));
}

/// Starts to deliver the signals that Java code has asked for, and those that it asks for later.
pub fn start_listening(t: &mut Thread) -> Result<()> {
    if state(t).signals.listener.is_some() {
        return Ok(());
    }
    let wanted: Vec<_> = state(t).signals.wanted.keys().copied().collect();
    let wanted = wanted.into_iter().filter(|&signal| !is_left_ignored(signal));
    let mut signals = Signals::new(wanted.chain([SIGQUIT])).or_io(t)?;
    state(t).signals.listener = Some(signals.handle());
    let vm = t.handle();
    let listen = move || -> io::Result<()> {
        // A process that HotSpot starts, as Maven does its tests, inherits a mask that blocks `SIGQUIT`.
        SigSet::from_iter([Signal::SIGQUIT, Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]).thread_unblock()?;
        for signal in &mut signals {
            // A handler that can't be started has no caller to tell.
            let _ = deliver(&mut vm.attach()?, signal);
        }
        Ok(())
    };
    std::thread::Builder::new().stack_size(limits::NATIVE_STACK).spawn(listen).map(drop).or_io(t)
}

fn deliver(t: &mut Thread, signal: i32) -> Result<()> {
    match state(t).signals.wanted.get(&signal).copied() {
        _ if signal == SIGQUIT && attach::is_requested(t) => attach::listen(t),
        _ if signal == SIGQUIT => io::stdout().write_all(thread_dump::of_all_threads(t)?.as_bytes()).or_io(t),
        Some(IGNORE) => Ok(()),
        Some(DISPATCH) => {
            let class = if t.jdk_has_modules() { "jdk/internal/misc/Signal" } else { "sun/misc/Signal" };
            thread::attach(t, "Signal Dispatcher", None, true)?;
            let outcome = t.call_static(class, "dispatch", "(I)V", (signal,));
            thread::end(t, outcome)
        }
        _ => low_level::emulate_default_handler(signal).or_io(t),
    }
}

/// Gives the disposition that was replaced.
fn set_disposition(t: &mut Thread, signal: i32, disposition: i64) -> Result<i64> {
    // `SIGQUIT` is kept for thread dumps.
    if FORBIDDEN.contains(&signal) || signal == SIGQUIT {
        return Ok(REFUSED);
    }
    let state = &mut state(t).signals;
    if let Some(listener) = &state.listener {
        if is_left_ignored(signal) {
            return Ok(IGNORE);
        }
        if listener.add_signal(signal).is_err() {
            return Ok(REFUSED);
        }
    }
    Ok(state.wanted.insert(signal, disposition).unwrap_or(DEFAULT))
}

/// Whether the parent chose, as `nohup` does, that this signal shall not end the program.
fn is_left_ignored(signal: i32) -> bool {
    [SIGHUP, SIGINT, SIGTERM].contains(&signal) && is_ignored(signal)
}

pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
