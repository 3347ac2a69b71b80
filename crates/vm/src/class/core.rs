//! The classes that the VM itself depends on.

use std::sync::Arc;

use clinit_linker as linker;
use serde::{Deserialize, Serialize};

use super::layout::STATICS_BASE;
use crate::object::StringLayout;
use crate::{ClassId, Kind, StartError, Thread};

/// The field, injected into `Class` and `ClassLoader`, that holds the VM's id for each.
pub(super) const ID_FIELD: &str = "vmId";

const NONE: ClassId = ClassId(0);

#[derive(Clone, Serialize, Deserialize)]
pub struct WellKnown {
    pub object: ClassId,
    pub class: ClassId,
    pub string: ClassId,
    pub cloneable: ClassId,
    pub serializable: ClassId,
    /// By kind. That of references is `Object`.
    types: [ClassId; 10],
    arrays: [ClassId; 10],
    pub(crate) offsets: Offsets,
    is_complete: bool,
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

impl Thread {
    pub(crate) fn create_core_classes(&mut self) -> Result<(), StartError> {
        let object = self.core_class("java/lang/Object")?;
        self.well_known.object = object;
        self.well_known.types[Kind::Reference as usize] = object;
        self.well_known.serializable = self.core_class("java/io/Serializable")?;
        self.well_known.cloneable = self.core_class("java/lang/Cloneable")?;
        self.well_known.string = self.core_class("java/lang/String")?;
        self.well_known.offsets = self.find_offsets()?;
        for kind in Kind::PRIMITIVES {
            let id = self.classes.reserve();
            self.insert_class(Arc::new(linker::Class::primitive(id, kind.letter() as u8)));
            self.well_known.types[kind as usize] = id;
        }

        let class = self.core_class("java/lang/Class")?;
        let damaged = || StartError::CoreClass("java/lang/Class".into());
        if self.class(class).layout.instance_size > STATICS_BASE {
            return Err(damaged());
        }
        self.well_known.class = class;
        self.for_each_class(Thread::create_mirror).map_err(|_| damaged())?;
        for kind in Kind::PRIMITIVES.into_iter().skip(1).chain([Kind::Reference]) {
            let array = self.array_class(self.well_known.primitive(kind)).map_err(|_| damaged())?;
            self.well_known.arrays[kind as usize] = array;
        }
        self.well_known.is_complete = true;
        self.for_each_class(|t, class| t.runtime().class_created(t, class)).map_err(|_| damaged())?;
        self.roots.locals.clear();
        Ok(())
    }

    fn for_each_class(&mut self, step: impl Fn(&mut Thread, ClassId) -> crate::Result<()>) -> crate::Result<()> {
        let classes: Vec<ClassId> = self.classes.iter().map(|class| class.id()).collect();
        classes.into_iter().try_for_each(|class| step(self, class))
    }

    fn find_offsets(&mut self) -> Result<Offsets, StartError> {
        const REFERENCE: &str = "java/lang/ref/Reference";
        let mut offset = |class: &str, name| {
            let id = self.core_class(class)?;
            self.class(id).slot_named(name).map(|slot| slot.offset).ok_or_else(|| StartError::CoreClass(class.into()))
        };
        Ok(Offsets {
            mirrored_class: offset("java/lang/Class", ID_FIELD)?,
            mirror_loader: offset("java/lang/Class", "classLoader")?,
            mirror_component: offset("java/lang/Class", "componentType").ok(),
            loader_id: offset("java/lang/ClassLoader", ID_FIELD)?,
            referent: offset(REFERENCE, "referent")?,
            next_reference: offset(REFERENCE, "next")?,
            discovered_reference: offset(REFERENCE, "discovered")?,
            string: StringLayout {
                value: offset("java/lang/String", "value")?,
                coder: offset("java/lang/String", "coder").ok(),
            },
        })
    }

    fn core_class(&mut self, name: &str) -> Result<ClassId, StartError> {
        match self.find_class(crate::LoaderId::BOOT, name) {
            linker::Lookup::Found(class) => Ok(class.id),
            _ => Err(StartError::CoreClass(name.into())),
        }
    }
}
