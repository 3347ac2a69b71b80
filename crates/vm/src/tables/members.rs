//! Where the fields are that natives name.

use rustc_hash::FxHashMap;

use crate::Obj;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The mirror that holds a static field.
    pub(crate) holder: Option<Obj>,
    pub(crate) offset: u32,
}

/// Where the `Field`s that have been used are, keyed by the addresses of their names so that no text is hashed.
#[derive(Default)]
pub(crate) struct MemberCache(pub FxHashMap<(*const str, *const str), Place>);
