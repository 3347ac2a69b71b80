//! Why `java` stops with "Error occurred during initialization of boot layer".

use super::FoundModule;

pub(super) const FIND: &str = "java/lang/module/FindException";
pub(super) const RESOLUTION: &str = "java/lang/module/ResolutionException";
pub(super) const INSTANTIATION: &str = "java/lang/LayerInstantiationException";

/// All the faults of one step. `java` throws for whichever it meets first, and that differs from run to run.
pub(super) type Checked<T = ()> = Result<T, Vec<BootFault>>;

#[derive(Clone, Debug)]
pub struct BootFault {
    /// The exception's class, in internal form.
    pub error: &'static str,
    pub message: String,
    /// The module that is missing or at fault. For one that has no name yet, its file's name.
    pub module: String,
    /// The module whose descriptor leads to the fault, and where that is.
    pub user: String,
    pub location: String,
    pub notes: Vec<String>,
    pub help: &'static str,
}

impl BootFault {
    pub(super) fn new(error: &'static str, message: String, module: &str, location: &str, help: &'static str) -> Self {
        let (module, user, location) = (module.to_owned(), module.to_owned(), location.to_owned());
        BootFault { error, message, module, user, location, notes: Vec::new(), help }
    }

    pub(super) fn of(module: &FoundModule, error: &'static str, message: String, help: &'static str) -> Self {
        BootFault::new(error, message, module.name(), &module.location, help)
    }

    pub(super) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn with_origin_of(self, module: &FoundModule) -> Self {
        self.with_note(format!("the module {} is {}", module.name(), module.location))
    }
}

pub(super) fn require_none(faults: Vec<BootFault>) -> Checked {
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}
