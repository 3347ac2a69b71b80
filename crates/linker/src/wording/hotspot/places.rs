//! The parts of messages that say which module and loader a class is in.

use super::Wording;
use crate::class::{Class, LoaderId};
use crate::host::{Host, module_of};
use crate::modules::{Module, ModuleDeclaration};

impl<H: Host> Wording<'_, H> {
    pub(super) fn loader(&mut self, loader: LoaderId) -> String {
        self.host.describe_loader(loader).name_and_id
    }

    /// `module m@1.0 of loader 'app'`
    fn home(&mut self, class: &Class) -> String {
        let module = module_of(self.host, class);
        let loader = self.loader(class.loader);
        let Some(name) = &module.name else { return format!("unnamed module of loader {loader}") };
        let declaration = self.host.modules().and_then(|modules| modules.declaration(&module));
        match declaration.and_then(shown_version) {
            Some(version) => format!("module {name}@{version} of loader {loader}"),
            None => format!("module {name} of loader {loader}"),
        }
    }

    /// `a.B is in module m of loader 'app'`
    pub(super) fn place(&mut self, class: &Class) -> String {
        format!("{} is in {}", class.java_name(), self.home(class))
    }

    fn parent_clause(&mut self, class: &Class) -> String {
        let parent = self.host.describe_loader(class.loader).parent;
        parent.map(|parent| format!(", parent loader {}", self.loader(parent))).unwrap_or_default()
    }

    pub(super) fn place_with_parent(&mut self, class: &Class) -> String {
        self.place(class) + &self.parent_clause(class)
    }

    /// The places of two classes, which are given once if they are the same.
    pub(super) fn places(&mut self, first: &Class, second: &Class) -> String {
        if module_of(self.host, first) == module_of(self.host, second) {
            format!("{} and {} are in {}", first.java_name(), second.java_name(), self.home(second))
        } else {
            format!("{}; {}", self.place(first), self.place(second))
        }
    }

    pub(super) fn places_with_parents(&mut self, first: &Class, second: &Class) -> String {
        format!("{}; {}", self.place_with_parent(first), self.place_with_parent(second))
    }

    pub(super) fn module(&mut self, module: &Module) -> String {
        match &module.name {
            Some(name) => format!("module {name}"),
            None => format!("unnamed module @{:#x}", self.host.describe_loader(module.loader).unnamed_module_hash),
        }
    }
}

/// HotSpot leaves out the version of a module of the JDK itself.
fn shown_version(declaration: &ModuleDeclaration) -> Option<&str> {
    let location = declaration.location.as_deref().unwrap_or_default();
    let is_in_jdk = location.starts_with("jrt:/java.") || location.starts_with("jrt:/jdk.");
    if is_in_jdk { None } else { declaration.version.as_deref() }
}
