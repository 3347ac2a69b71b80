//! Giving a class its mirror: the `java.lang.Class` that stands for it, and holds its static fields.

use crate::{ClassId, Obj, Result, Thread};

impl Thread {
    /// Does nothing while `java.lang.Class` itself is not there. The classes before it get their mirrors afterwards.
    pub(super) fn create_mirror(&mut self, id: ClassId) -> Result<()> {
        if self.well_known.has_mirrors() {
            let mirror = self.allocate(self.well_known.class, self.class(id).layout.mirror_size as usize)?;
            self.attach_mirror(id, mirror);
        }
        Ok(())
    }

    /// Makes a class and a new `java.lang.Class` refer to each other, and sets the fields that every JDK's has.
    pub(super) fn attach_mirror(&mut self, id: ClassId, mirror: Obj) {
        let (class, offsets) = (self.class(id).clone(), self.well_known.offsets);
        class.mirror.set(Some(mirror));
        self.heap.write(mirror, offsets.mirrored_class, id.0 as i32);
        let loader = self.loader_object(class.loader());
        self.heap.write(mirror, offsets.mirror_loader, loader);
        if let Some((offset, component)) = offsets.mirror_component.zip(class.component_id()) {
            let component = self.mirror(component);
            self.heap.write(mirror, offset, component);
        }
        self.show_class_to_compiler(id);
        self.reveal_later(id);
    }

    /// Tells the runtime that a class is there. The core classes are announced together, once all of them are.
    pub(super) fn announce(&mut self, id: ClassId) -> Result<()> {
        if self.well_known.is_complete() { self.runtime().class_created(self, id) } else { Ok(()) }
    }
}
