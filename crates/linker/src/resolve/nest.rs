//! Finding a class's nest host (JVMS §5.4.4). Classes with the same host may use each other's private members.

use std::sync::Arc;

use super::class::resolve_class;
use crate::class::{ClaimedHost, Class, Nest, NestFault};
use crate::error::{Failure, Result};
use crate::host::Host;
use crate::instruction::ClassUse;

/// The host of the nest that `class` is in. Fails only if the [`Host`] cannot tell, or has a fatal error.
pub fn nest_host<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<Arc<Class>, H::Error> {
    let nest = match class.nest.get() {
        Some(nest) => nest,
        None => {
            // The search runs loaders, which may ask for this nest host too. So it cannot run inside `get_or_init`.
            let nest = find_nest(host, class)?;
            class.nest.get_or_init(|| nest)
        }
    };
    Ok(match nest {
        Nest::Member(nest_host) => nest_host.clone(),
        Nest::Host | Nest::Invalid(_) => class.clone(),
    })
}

fn find_nest<H: Host>(host: &mut H, class: &Arc<Class>) -> Result<Nest, H::Error> {
    // A hidden class's `NestHost` attribute is ignored. It joins a nest only when it is defined.
    let declared = if class.is_hidden() { None } else { class.def().and_then(|def| def.nest_host()) };
    let Some(name) = declared else { return Ok(Nest::Host) };

    let error = match resolve_class(host, class, name, ClassUse::Constant) {
        Ok(claimed) => return Ok(validate(class, claimed)),
        Err(Failure::Link { error, .. }) => error.render(host).to_string(),
        Err(Failure::Host(error)) if !host.is_fatal(&error) => host.describe_error(&error),
        Err(failure) => return Err(failure),
    };
    Ok(Nest::Invalid(NestFault::Unresolved { name: name.into(), error }))
}

/// The host that `class` names must be in its run-time package, and must list it as a member.
fn validate(class: &Class, claimed: Arc<Class>) -> Nest {
    let describe = || ClaimedHost { java_name: claimed.java_name(), loader: claimed.loader };
    if !claimed.is_in_package_of(class) {
        Nest::Invalid(NestFault::OtherPackage(describe()))
    } else if claimed.is_array() {
        Nest::Invalid(NestFault::Array(describe()))
    } else if !claimed.def().is_some_and(|def| def.nest_members().contains(&class.name())) {
        Nest::Invalid(NestFault::NotListed(describe()))
    } else {
        Nest::Member(claimed)
    }
}
