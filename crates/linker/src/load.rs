//! Asking a loader for a class (JVMS §5.3.2), and making an array class from its element (§5.3.3).

use std::sync::Arc;

use crate::class::{Class, LoaderId};
use crate::error::{Failure, LinkError, Result};
use crate::host::{Host, Lookup};
use crate::limits::MAX_ARRAY_DIMENSIONS;

/// The class or array class that `loader` gives for `name`, with no access check.
pub fn load<H: Host>(host: &mut H, loader: LoaderId, name: &str) -> Result<Arc<Class>, H::Error> {
    let element_descriptor = name.trim_start_matches('[');
    let dimensions = name.len() - element_descriptor.len();
    let lookup = match dimensions {
        0 => host.find_class(loader, name),
        1..=MAX_ARRAY_DIMENSIONS => find_element(host, loader, element_descriptor),
        _ => Lookup::Missing(None),
    };
    let mut class = match lookup {
        Lookup::Found(class) => class,
        Lookup::Missing(cause) => {
            return Err(Failure::Link { error: Box::new(LinkError::NoClassDef { name: name.into() }), cause });
        }
        Lookup::Failed(error) => return Err(Failure::Host(error)),
        Lookup::Unknown => return Err(Failure::Unknown(name.into())),
    };
    for _ in 0..dimensions {
        class = host.array_of(&class).map_err(Failure::Host)?;
    }
    Ok(class)
}

/// The element type of an array, given what follows the brackets in the array's name.
fn find_element<H: Host>(host: &mut H, loader: LoaderId, descriptor: &str) -> Lookup<H::Error> {
    match descriptor.as_bytes() {
        [letter] if b"ZBCSIJFD".contains(letter) => Lookup::Found(host.primitive(*letter)),
        [b'L', first, .., b';'] if *first != b'[' => host.find_class(loader, &descriptor[1..descriptor.len() - 1]),
        _ => Lookup::Missing(None),
    }
}

/// The class that `name` means to the code of `from`, with no access check.
pub fn load_for<H: Host>(host: &mut H, from: &Arc<Class>, name: &str) -> Result<Arc<Class>, H::Error> {
    // No loader knows a hidden class, but its own code can still name it.
    if from.def().is_some_and(|def| def.name() == name) {
        return Ok(from.clone());
    }
    match load(host, from.loader, name) {
        // On Android a class file in an app's loader is a proxy or the like that the JDK has generated. It may name
        // classes of the JDK that the loader keeps from the app.
        Err(failure @ Failure::Link { .. }) if host.is_android() && !from.is_dex() && from.loader != LoaderId::BOOT => {
            load(host, LoaderId::BOOT, name).or(Err(failure))
        }
        outcome => outcome,
    }
}
