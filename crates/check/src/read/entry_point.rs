//! The classes that an input names as being used from outside.

use clinit_linker::LoaderId;

#[derive(Clone, Debug)]
pub(crate) struct EntryPoint {
    /// In internal form.
    pub class: String,
    pub role: Role,
    /// The file that names it.
    pub location: String,
    /// The loader that is asked for it.
    pub loader: LoaderId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Main,
    /// The user says that any of its methods may be called.
    Named,
    Application,
    ComponentFactory,
    /// The system binds a service only at the levels that know its kind.
    Service,
    Component,
    /// A component that the manifest switches off.
    Disabled,
    /// A string in a manifest or a resource, which may not be a class at all.
    Mention,
    /// It implements the service of this name.
    Provider(String),
}

impl Role {
    /// Whether naming such a class says that the loader is a program, not a library.
    pub fn starts_program(&self) -> bool {
        !matches!(self, Role::Mention | Role::Provider(_))
    }
}
