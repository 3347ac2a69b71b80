//! Making a class from its loaded supertypes, within the host's limit on them.

use std::sync::Arc;

use crate::class::{Class, Definition, excess_supertypes};
use crate::error::{Failure, Result};
use crate::host::Host;

/// As [`Class::assemble`], if `host` has room for the class's lists of supertypes.
#[inline(never)] // Its locals would stay on the stack for each level of a hierarchy that is being loaded.
pub fn assemble<H: Host>(
    host: &mut H,
    definition: Definition,
    superclass: Option<Arc<Class>>,
    interfaces: Vec<Arc<Class>>,
) -> Result<Arc<Class>, H::Error> {
    let excess = excess_supertypes(superclass.as_deref(), &interfaces);
    if excess > 0 {
        host.admit_supertypes(definition.id, excess).map_err(Failure::Host)?;
    }
    Ok(Arc::new(Class::assemble(definition, superclass, interfaces)))
}
