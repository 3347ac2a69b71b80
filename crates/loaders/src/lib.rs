//! Class loaders as a graph: who asks whom, what is on each path, and which class a loader therefore gives.
//!
//! There is one search, [`search`]. The VM runs it over loaders that it reads from their Java objects. Everyone else
//! asks a [`Probe`], the linker's host for a [`LoaderGraph`] that does not run: `check`, `which`, `patch` and the dex
//! verifier.
//!
//! | Part | Module |
//! |---|---|
//! | The order in which loaders are asked | `delegation` |
//! | The search along that order | `search` |
//! | The paths, and the copies of classes on them | `graph`, `catalog` |
//! | Deriving classes, at one API level or over a range | `host`, `worlds` |
//! | What all the classes may cost together | `budget` |
//! | What goes wrong, as something to report | `fault`, `symbol` |
//! | Verifying dex on the side, as dexopt does | `dexopt` |

mod budget;
mod catalog;
mod delegation;
pub mod dexopt;
mod fault;
mod graph;
mod host;
pub mod limits;
mod search;
mod symbol;
mod worlds;

pub use budget::Budget;
pub use catalog::{Catalog, CopyId, DexClasses, ReadClass, ReadClasses};
pub use delegation::{Delegation, Loader, Supplied, SuppliedNames};
pub use fault::{Cause, Fault};
pub use graph::{DexElement, LoaderGraph, PathElement, Target};
pub use host::{Asker, CLASS_NOT_FOUND, Probe};
pub use search::{Places, search};
pub use symbol::{Smali, class_symbol, declaration, member_symbol, readable, thrown_text};
