//! The report for modules that `java` would not start with. No class would load, so none is checked.

use clinit_loaders::class_symbol;
use clinit_model::descriptor::{binary_name, internal_name};
use clinit_platform::BootFault;

use super::{Finding, Report, Unchecked, Use};
use crate::Severity;
use crate::read::Codebase;

pub(super) fn report(codebase: &Codebase) -> Report {
    let mut faults: Vec<_> = codebase.boot_faults().iter().collect();
    faults.sort_by_key(|fault| (&fault.module, &fault.user));
    Report {
        classes: 0,
        api: None,
        jdk: codebase.loaders.library().jdk_release(),
        main_classes: Vec::new(),
        unchecked: vec![Unchecked::new("the code", "no class loads until the modules can be resolved")],
        findings: faults.chunk_by(|first, second| first.module == second.module).map(finding).collect(),
        suppressed: 0,
    }
}

/// A module is known by its descriptor, as if that were in the package of the module's name.
fn module_symbol(module: &str) -> String {
    class_symbol(&format!("{}/module-info", internal_name(module)))
}

/// `faults` are all of one module.
fn finding(faults: &[&BootFault]) -> Finding {
    let (first, error) = (faults[0], binary_name(faults[0].error));
    let use_of = |fault: &&BootFault| Use {
        method: module_symbol(&fault.user),
        location: fault.location.clone(),
        line: None,
        file: None,
        severity: Severity::Error,
        excuse: None,
        throws: (fault.message != first.message).then(|| format!("{error}: {}", fault.message)),
        positions: Vec::new(),
    };
    Finding {
        severity: Severity::Error,
        symbol: module_symbol(&first.module),
        message: first.message.clone(),
        api: None,
        conflict: None,
        uses: faults.iter().map(use_of).collect(),
        path: Vec::new(),
        notes: first.notes.clone(),
        help: Some(first.help.to_owned()),
        error,
    }
}
