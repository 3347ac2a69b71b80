//! A platform's answer to a class name.

use std::sync::Arc;

use clinit_linker::LoaderId;
use clinit_model::ClassDef;

/// The JDK's platform loader, or on JDK 8 its extension loader.
pub const PLATFORM_LOADER: LoaderId = LoaderId(1);
/// The loader of the class path and the module path. It defines the modules of the JDK's tools too.
pub const APP_LOADER: LoaderId = LoaderId(2);

pub enum Provision {
    Class(Box<PlatformClass>),
    Absent,
    /// The platform has the class, so it hides an app's copy. Its members are unknown, for this reason.
    Opaque(&'static str),
    /// The platform may have the class, for this reason. An app's own copy is taken to win.
    Doubtful(&'static str),
}

pub struct PlatformClass {
    pub def: ClassDef,
    /// The boot loader, or on the JVM another of the JDK's built-in loaders.
    pub loader: LoaderId,
    pub location: Arc<str>,
}

impl Provision {
    pub(crate) fn class(def: ClassDef, loader: LoaderId, location: impl Into<Arc<str>>) -> Provision {
        Provision::Class(Box::new(PlatformClass { def, loader, location: location.into() }))
    }
}
