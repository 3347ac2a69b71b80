//! The classes and fields that the VM itself depends on.

use serde::{Deserialize, Serialize};

use crate::{ClassId, Kind};

/// The field, injected into `Class` and `ClassLoader`, that holds the VM's id for each.
pub(crate) const ID_FIELD: &str = "vmId";

const NONE: ClassId = ClassId(0);

#[derive(Clone, Serialize, Deserialize)]
pub struct WellKnown {
    pub object: ClassId,
    pub class: ClassId,
    pub string: ClassId,
    pub cloneable: ClassId,
    pub serializable: ClassId,
    /// By kind. That of references is `Object`.
    pub(crate) types: [ClassId; 10],
    pub(crate) arrays: [ClassId; 10],
    pub(crate) offsets: Offsets,
    pub(crate) is_complete: bool,
}

/// The fields that the VM reads and writes where it can look nothing up.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Offsets {
    pub mirrored_class: u32,
    pub mirror_loader: u32,
    /// JDK 8 has no such field.
    pub mirror_component: Option<u32>,
    pub loader_id: u32,
    pub referent: u32,
    pub next_reference: u32,
    pub discovered_reference: u32,
    pub string: StringLayout,
}

/// Where `java.lang.String` keeps its characters.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct StringLayout {
    pub value: u32,
    /// Before JDK 9 there is none, and `value` is a `char[]`.
    pub coder: Option<u32>,
}

impl Default for WellKnown {
    fn default() -> WellKnown {
        WellKnown {
            object: NONE,
            class: NONE,
            string: NONE,
            cloneable: NONE,
            serializable: NONE,
            types: [NONE; 10],
            arrays: [NONE; 10],
            offsets: Offsets::default(),
            is_complete: false,
        }
    }
}

impl WellKnown {
    /// `int.class` and its like. For references, `Object`.
    #[inline]
    pub fn primitive(&self, kind: Kind) -> ClassId {
        self.types[kind as usize]
    }

    /// `int[]` and its like. For references, `Object[]`.
    #[inline]
    pub fn array_of(&self, element: Kind) -> ClassId {
        self.arrays[element as usize]
    }

    pub(crate) fn has_mirrors(&self) -> bool {
        self.class != NONE
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete
    }
}
