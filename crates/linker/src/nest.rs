//! Nest hosts, found when a private access first needs one (JVMS §5.4.4).

use std::sync::Arc;

use crate::{Class, ClassUse, Failure, Host, LoaderId, Result, resolve_class};

/// The outcome of looking for a class's nest host.
pub(crate) enum Nest {
    Host,
    Member(Arc<Class>),
    /// The class named a host in vain, and so is its own. A later `IllegalAccessError` says why.
    Outcast(NestFault),
}

pub(crate) enum NestFault {
    Unresolved { name: Box<str>, error: String },
    OtherPackage(ClaimedHost),
    Array(ClaimedHost),
    NotListed(ClaimedHost),
}

/// Not an `Arc<Class>`, since two classes that claim each other would never be freed.
pub(crate) struct ClaimedHost {
    pub java_name: String,
    pub loader: LoaderId,
}

/// The host of the nest that `class` is in. Fails only if the [`Host`] cannot tell, or has a fatal error.
pub fn nest_host<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<Arc<Class>, H::Error> {
    let nest = match class.nest.get() {
        Some(nest) => nest,
        None => {
            // Loaders may come back here, so the cell is not held while they run.
            let nest = find_nest(host, class)?;
            class.nest.get_or_init(|| nest)
        }
    };
    Ok(match nest {
        Nest::Member(nest_host) => nest_host.clone(),
        Nest::Host | Nest::Outcast(_) => class.clone(),
    })
}

fn find_nest<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<Nest, H::Error> {
    let declared = class.def().and_then(|def| def.nest_host()).filter(|_| !class.is_hidden());
    let Some(name) = declared else { return Ok(Nest::Host) };
    let unresolved = |error| Ok(Nest::Outcast(NestFault::Unresolved { name: name.into(), error }));
    let claimed = match resolve_class(host, class, name, ClassUse::Constant) {
        Ok(claimed) => claimed,
        Err(Failure::Link { error, .. }) => return unresolved(error.render(host).to_string()),
        Err(Failure::Host(error)) if !host.is_fatal(&error) => return unresolved(host.describe_error(&error)),
        Err(failure) => return Err(failure),
    };
    let describe = || ClaimedHost { java_name: claimed.java_name(), loader: claimed.loader };
    Ok(if !claimed.is_in_package_of(class) {
        Nest::Outcast(NestFault::OtherPackage(describe()))
    } else if claimed.is_array() {
        Nest::Outcast(NestFault::Array(describe()))
    } else if !claimed.def().is_some_and(|def| def.nest_members().contains(&class.name())) {
        Nest::Outcast(NestFault::NotListed(describe()))
    } else {
        Nest::Member(claimed)
    })
}
