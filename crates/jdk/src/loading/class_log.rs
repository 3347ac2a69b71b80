//! `-verbose:class`, in the words of the JDK's own VM.

use std::io::{self, Write};

use clinit_container::Safe;
use clinit_vm::{ClassId, Thread};

use crate::state::state;

/// Turning it on first lists the classes that are loaded already, since booting may have been another run's work.
pub fn begin_run(t: &mut Thread, is_verbose: bool) {
    state(t).class_log.is_verbose = is_verbose;
    if is_verbose {
        let classes: Vec<_> = t.all_classes().map(|class| class.id()).collect();
        classes.into_iter().for_each(|class| loaded(t, class));
    }
}

pub fn loaded(t: &mut Thread, class: ClassId) {
    if state(t).class_log.is_verbose && t.class(class).def().is_some() {
        let (name, source) = (t.class(class).binary_name(), t.class(class).linked().location.clone());
        print(t, "load", &format!("{name} source: {source}"), &format!("Loaded {name} from {source}"));
    }
}

pub fn unloading(t: &mut Thread, class: ClassId) {
    if t.class(class).def().is_none() {
        return;
    }
    state(t).class_log.unloaded += 1;
    if state(t).class_log.is_verbose {
        let name = format!("{} {:#018x}", t.class(class).binary_name(), class.0);
        print(t, "unload", &format!("unloading class {name}"), &format!("Unloading class {name}"));
    }
}

fn print(t: &mut Thread, tag: &str, unified: &str, classic: &str) {
    let (unified, classic) = (Safe(unified), Safe(classic));
    let line = if t.jdk_has_modules() {
        format!("[{:.3}s][info][class,{tag}] {unified}\n", state(t).start_time.instant.elapsed().as_secs_f64())
    } else {
        format!("[{classic}]\n")
    };
    // A log that cannot be written is no reason to stop the program.
    let _ = io::stdout().write_all(line.as_bytes());
}
