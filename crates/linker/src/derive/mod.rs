//! Deriving a class from its definition (JVMS §5.3.5).
//!
//! Steps 1 and 2, which check that the name is free and parse the bytes, are the host's. This module does step 3, for
//! the superclass, and step 4, for the interfaces. Neither HotSpot nor Android keeps to that order, and the order decides
//! which error is thrown when several things are wrong. So each has a file of its own.

mod android;
mod assemble;
mod checks;
mod hotspot;

use std::sync::Arc;

pub use self::assemble::assemble;
use crate::class::{Class, Definition, LoaderId};
use crate::error::{Check, LinkError, Result};
use crate::host::Host;
use crate::limits::MAX_HIERARCHY_DEPTH;

/// The loaders in which the JDK defines the classes that it generates for reflection.
const ACCESSOR_LOADERS: [&str; 2] = ["jdk/internal/reflect/DelegatingClassLoader", "sun/reflect/DelegatingClassLoader"];

/// Loads the supertypes of a definition and checks that it may extend them.
pub fn derive<H: Host>(host: &mut H, definition: Definition) -> Result<Arc<Class>, H::Error> {
    let is_boot_class = definition.loader == LoaderId::BOOT;
    let class = if host.is_android() && !is_boot_class {
        android::derive(host, definition)?
    } else {
        hotspot::derive(host, definition)?
    };
    if class.depth > MAX_HIERARCHY_DEPTH {
        return Err(LinkError::HierarchyTooDeep { name: class.name().into() }.into());
    }
    if !is_boot_class {
        require_no_false_accessor(host, &class)?;
    }
    Ok(class)
}

/// A subclass of `MagicAccessorImpl` is not verified and may access anything, so only the JDK may define one.
fn require_no_false_accessor(host: &mut impl Host, class: &Arc<Class>) -> Check {
    if class.is_magic_accessor && !ACCESSOR_LOADERS.contains(&&*host.describe_loader(class.loader).class_name) {
        return Err(LinkError::FalseAccessor { class: class.clone() });
    }
    Ok(())
}
