//! The boot layer: the modules that `java` starts with, given its options (`java.lang.module`, and JEP 261).
//!
//! | Step | Module |
//! |---|---|
//! | Read what the options say | `options` |
//! | Find the modules of the JDK and of the paths | `image`, `path` |
//! | Read each one's descriptor, or derive one | `descriptor`, `automatic` |
//! | Pick the roots, and resolve them | `resolve` |
//! | Work out who reads whom | `readability` |
//! | Refuse a graph that `java` refuses | `consistency`, `hashes` |
//! | Define the modules for the linker | `layer` |
//!
//! Module names have dots. The names of packages and classes are in internal form.

mod automatic;
mod consistency;
mod content;
mod descriptor;
mod fault;
mod hashes;
mod image;
mod layer;
mod names;
mod options;
mod path;
mod readability;
mod resolve;

pub use self::content::{FoundModule, ModuleContent};
pub use self::descriptor::ModuleDescriptor;
pub use self::fault::BootFault;
pub use self::layer::BootLayer;
pub use self::options::{ALL_MODULE_PATH, ModuleOptions};
