//! Making the first classes, on which the VM itself depends.
//!
//! Every class has a mirror, but a mirror is an instance of `java.lang.Class`, which has supertypes of its own. So the
//! first classes are made without mirrors, and get them once that class is there.

use std::sync::Arc;

use clinit_linker as linker;

use crate::tables::{ID_FIELD, Offsets, STATICS_BASE, StringLayout};
use crate::{ClassId, Kind, LoaderId, Result, StartError, Thread};

impl Thread {
    pub(crate) fn create_core_classes(&mut self) -> Result<(), StartError> {
        self.load_classes_without_mirrors()?;
        self.create_primitive_classes();

        let damaged = || StartError::CoreClass("java/lang/Class".into());
        let class = self.core_class("java/lang/Class")?;
        if self.class(class).layout.instance_size > STATICS_BASE {
            // Its own fields would run into the static fields that a mirror holds.
            return Err(damaged());
        }
        self.stop_others().well_known.class = class;
        self.complete_core_classes().map_err(|_| damaged())?;
        self.roots.locals.clear();
        Ok(())
    }

    fn load_classes_without_mirrors(&mut self) -> Result<(), StartError> {
        let object = self.core_class("java/lang/Object")?;
        let known = &mut self.stop_others().well_known;
        (known.object, known.types[Kind::Reference as usize]) = (object, object);
        self.stop_others().well_known.serializable = self.core_class("java/io/Serializable")?;
        self.stop_others().well_known.cloneable = self.core_class("java/lang/Cloneable")?;
        self.stop_others().well_known.string = self.core_class("java/lang/String")?;
        self.stop_others().well_known.offsets = self.find_offsets()?;
        Ok(())
    }

    /// `int.class` and its like, `void.class` too.
    fn create_primitive_classes(&mut self) {
        for kind in Kind::PRIMITIVES {
            let id = self.class_ledger.reserve();
            self.insert_class(Arc::new(linker::Class::primitive(id, kind.letter() as u8)));
            self.stop_others().well_known.types[kind as usize] = id;
        }
    }

    /// Once `java.lang.Class` is there: makes the mirrors and the basic array classes, and tells the runtime of all.
    fn complete_core_classes(&mut self) -> Result<()> {
        self.for_each_class(Thread::create_mirror)?;
        let elements = Kind::PRIMITIVES.into_iter().filter(|&kind| kind != Kind::Void).chain([Kind::Reference]);
        for element in elements {
            let array = self.array_class(self.well_known.primitive(element))?;
            self.stop_others().well_known.arrays[element as usize] = array;
        }
        self.stop_others().well_known.is_complete = true;
        self.for_each_class(|t, class| t.runtime().class_created(t, class))
    }

    fn for_each_class(&mut self, step: impl Fn(&mut Thread, ClassId) -> Result<()>) -> Result<()> {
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
        match self.find_class(LoaderId::BOOT, name) {
            linker::Lookup::Found(class) => Ok(class.id),
            _ => Err(StartError::CoreClass(name.into())),
        }
    }
}
