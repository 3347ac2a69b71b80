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
    /// It runs with the classes of the app under test, among which it may be.
    Instrumentation,
    /// A component that the manifest switches off.
    Disabled,
    /// A string in a manifest or a resource, which may not be a class at all.
    Mention,
    /// An asset lists it, for a host that may call any of its methods. The line may not be a class at all.
    Hosted,
    /// It implements the service of this name.
    Provider(String),
    /// A text file lists it under this key: a class in internal form, or the file's own path.
    Listed(String),
    /// An earlier run has used it.
    Traced,
    /// A module's provider whose static method `provider` makes the service. It need not implement that itself.
    ProviderFactory,
}

impl Role {
    /// Whether naming such a class says that the loader is a program, not a library.
    pub fn starts_program(&self) -> bool {
        use Role::*;
        !matches!(self, Mention | Hosted | Provider(_) | ProviderFactory | Listed(_) | Traced)
    }
}
