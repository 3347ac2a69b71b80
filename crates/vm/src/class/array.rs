//! Array classes (JVMS §5.3.3). The VM makes them, and each belongs to the loader of its elements.

use std::sync::Arc;

use clinit_linker::{self as linker, ArraySupertypes};

use crate::tables::STATICS_BASE;
use crate::{ClassId, Kind, Result, Thread, Vm};

/// JVMS §4.4.1.
const MAX_DIMENSIONS: usize = 255;

impl Thread {
    /// The class of arrays of `component`.
    #[inline]
    pub fn array_class(&mut self, component: ClassId) -> Result<ClassId> {
        match self.class(component).array() {
            Some(array) => Ok(array),
            None => self.define_array_class(component),
        }
    }

    fn define_array_class(&mut self, component: ClassId) -> Result<ClassId> {
        let class = self.class(component);
        let dimensions = class.name().bytes().take_while(|&byte| byte == b'[').count();
        if class.kind() == Kind::Void || dimensions == MAX_DIMENSIONS {
            return Err(self.throw_with("java/lang/IllegalArgumentException", None, None));
        }
        // The mirror is allocated first, because allocating may fail, or let another thread make this very class.
        let mirror = self.allocate(self.well_known.class, STATICS_BASE as usize)?;
        if let Some(made_meanwhile) = self.class(component).array() {
            return Ok(made_meanwhile);
        }
        let id = self.class_ledger.reserve();
        let linked = self.derive_array(id, component);
        self.insert_class(linked);
        self.attach_mirror(id, mirror);
        self.announce(id)?;
        Ok(id)
    }
}

impl Vm {
    /// Every array class extends `Object`, and implements `Cloneable` and `Serializable` (JLS §10.8).
    pub(crate) fn derive_array(&self, id: ClassId, component: ClassId) -> Arc<linker::Class> {
        let linked = |id| self.class(id).linked().clone();
        let known = &self.well_known;
        let supertypes = ArraySupertypes {
            object: linked(known.object),
            cloneable: linked(known.cloneable),
            serializable: linked(known.serializable),
        };
        Arc::new(linker::Class::array(id, self.class(component).linked(), &supertypes))
    }
}
