//! Methods and fields, each held with the class that declares it.

use std::sync::Arc;

use clinit_model::{AccessFlags, ClassDef};

use super::{Class, FieldId, MethodId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Method {
    pub class: Arc<Class>,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub class: Arc<Class>,
    pub index: u32,
}

fn def_of(class: &Class) -> &ClassDef {
    class.def().expect("arrays and primitive types declare no members")
}

impl Method {
    pub fn id(&self) -> MethodId {
        MethodId { class: self.class.id, index: self.index }
    }

    pub fn name(&self) -> &str {
        def_of(&self.class).method(self.index).name()
    }

    pub fn descriptor(&self) -> &str {
        def_of(&self.class).method(self.index).descriptor()
    }

    pub fn access(&self) -> AccessFlags {
        def_of(&self.class).method(self.index).access()
    }

    pub fn is_constructor(&self) -> bool {
        self.name() == "<init>"
    }

    /// Whether the method takes part in overriding: it is not static, private or an initialiser.
    pub fn is_virtual(&self) -> bool {
        !self.access().intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) && !self.name().starts_with('<')
    }
}

impl Field {
    pub fn id(&self) -> FieldId {
        FieldId { class: self.class.id, index: self.index }
    }

    pub fn name(&self) -> &str {
        def_of(&self.class).field(self.index).name()
    }

    pub fn descriptor(&self) -> &str {
        def_of(&self.class).field(self.index).descriptor()
    }

    pub fn access(&self) -> AccessFlags {
        def_of(&self.class).field(self.index).access()
    }
}
