//! Saving a booted VM to a file, and mapping it back.
//!
//! The file is a header, the [`State`], the classes' bytes, and the heap on pages of its own. Classes are derived again
//! from their bytes under their old ids, and code is lowered and linked again as it runs. A snapshot fits only the
//! build of clinit that wrote it: the caller keys it.

mod restore;
mod save;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::machine::Symbol;
use crate::tables::Globals;
use crate::{ClassId, LoaderId, Obj, Result, Value, WellKnown};

/// Ends in the version of the format.
const MAGIC: &[u8; 8] = b"clinit\x00\x01";
/// The magic, a CRC-32 of all that follows it, and the lengths of the state and of the heap.
const HEADER_SIZE: usize = 20;
const CHECKED_FROM: usize = 12;
/// The largest page size of any supported system.
const HEAP_ALIGNMENT: usize = 64 << 10;

/// All of a VM that is outside its heap. `M` and `C` are the modules and loader constraints, owned or borrowed.
#[derive(Serialize, Deserialize)]
struct State<'a, M, C> {
    well_known: WellKnown,
    /// Each comes after the classes that it is derived from.
    #[serde(borrow)]
    classes: Vec<SavedClass<'a>>,
    hidden_count: u64,
    loaders: Vec<SavedLoader>,
    modules: M,
    constraints: C,
    strings: Vec<(u32, u32)>,
    globals: Globals,
    pending_references: Option<Obj>,
    main_thread: Option<Obj>,
    queued_threads: Vec<SavedThread>,
}

#[derive(Serialize, Deserialize)]
struct SavedClass<'a> {
    id: ClassId,
    #[serde(borrow)]
    origin: Origin<'a>,
    mirror: Obj,
    progress: Progress,
    retained: Vec<Obj>,
    constants: Vec<(Symbol, Result<Value, Obj>)>,
}

#[derive(Serialize, Deserialize)]
enum Origin<'a> {
    Primitive(u8),
    Array(ClassId),
    Defined {
        /// Counted from the end of the state.
        bytes: Range<usize>,
        loader: LoaderId,
        location: &'a str,
        hidden_name: Option<&'a str>,
        nest_host: Option<ClassId>,
        superclass: Option<ClassId>,
        interfaces: Vec<ClassId>,
    },
}

/// A [`ClassState`](crate::ClassState) in which no initialiser is running.
#[derive(Serialize, Deserialize)]
enum Progress {
    Loaded,
    Linked,
    Initialized,
    Erroneous(Option<Obj>),
}

#[derive(Serialize, Deserialize)]
struct SavedLoader {
    id: LoaderId,
    object: Option<Obj>,
    classes: Vec<ClassId>,
}

#[derive(Serialize, Deserialize)]
struct SavedThread {
    object: Obj,
    is_daemon: bool,
    stack_size: Option<usize>,
}
