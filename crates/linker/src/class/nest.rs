//! What a class remembers of the search for its nest host (JVMS §5.4.4).

use std::sync::Arc;

use super::{Class, LoaderId};

pub(crate) enum Nest {
    /// The class names no host, and so is its own.
    Host,
    /// The class names this host, which lists it as a member.
    Member(Arc<Class>),
    /// The class names a host that is not valid, and so is its own. A later `IllegalAccessError` gives the reason.
    Invalid(NestFault),
}

/// Why the class that another names as its nest host is not valid.
pub(crate) enum NestFault {
    /// It could not be resolved. `error` is the exception as text.
    Unresolved {
        name: Box<str>,
        error: String,
    },
    OtherPackage(ClaimedHost),
    Array(ClaimedHost),
    NotListed(ClaimedHost),
}

/// What messages need of an invalid host. With an `Arc<Class>` here, two classes that name each other would never be
/// freed.
pub(crate) struct ClaimedHost {
    pub java_name: String,
    pub loader: LoaderId,
}
