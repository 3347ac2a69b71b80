//! When the files of `--leaks` and `--report` are written: as the VM begins to shut down.

use clinit_container::write_whole_with;
use clinit_report::{Output, RunReport};
use clinit_vm::{Natives, Result, Thread};

use crate::state::{at_halt, state};

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/ApplicationShutdownHooks", |class| {
        // This forgets the hooks, and one of them may be what holds a loader.
        class.replace("runHooks", "()V", |t: &mut Thread| {
            write_all(t);
            t.invoke_bytecode(()).map(drop)
        });
    });
}

/// An empty file goes to each path first, so that one that cannot be written stops the program before it starts.
pub(super) fn start(t: &mut Thread, outputs: &[Output]) -> Result<()> {
    for output in outputs {
        let written = write_whole_with(output.path(), |_| Ok(()));
        written.map_err(|error| t.throw("java/io/IOException", format_args!("cannot write the report: {error}")))?;
    }
    if outputs.iter().any(Output::needs_trace) {
        t.start_trace();
    }
    state(t).unwritten_reports = outputs.to_vec();
    at_halt(t, |t, _| write_all(t));
    Ok(())
}

fn write_all(t: &mut Thread) {
    let outputs = std::mem::take(&mut state(t).unwritten_reports);
    if outputs.is_empty() {
        return;
    }
    let Ok(report) = RunReport::take(t) else { return eprintln!("clinit: cannot read the loaders for the report") };
    for error in outputs.iter().filter_map(|output| report.write(output).err()) {
        eprintln!("clinit: cannot write the report: {error}");
    }
}
