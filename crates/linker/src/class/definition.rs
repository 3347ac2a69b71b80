//! What a loader hands over to have a class made.

use std::sync::Arc;

use clinit_model::ClassDef;

use super::{Class, ClassId, LoaderId};

/// A class that is about to be derived.
pub struct Definition {
    pub id: ClassId,
    pub loader: LoaderId,
    pub location: Arc<str>,
    /// Shared, since a check derives one definition at several API levels.
    pub def: Arc<ClassDef>,
    /// Makes the class hidden, under this name: the one in its bytes, a `+` and a unique suffix.
    pub hidden_name: Option<Box<str>>,
    /// The host of the nest that a hidden class joins.
    pub nest_host: Option<Arc<Class>>,
}

impl Definition {
    pub fn new(id: ClassId, loader: LoaderId, location: Arc<str>, def: impl Into<Arc<ClassDef>>) -> Definition {
        Definition { id, loader, location, def: def.into(), hidden_name: None, nest_host: None }
    }
}
