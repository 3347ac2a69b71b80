//! Unloading (JLS §12.7): a class goes when its mirror does, and a loader when its object does.

use clinit_heap::Marks;

use crate::{ClassId, LoaderId, Obj, Thread};

impl Thread {
    pub(super) fn unload_unmarked(&mut self, marks: &Marks) {
        // What has no object yet is in the middle of being made.
        let is_dead = |object: Option<Obj>| object.is_some_and(|object| !marks.contains(object));
        let classes: Vec<ClassId> =
            self.classes.iter().filter(|class| is_dead(class.mirror.get())).map(|class| class.id()).collect();
        let loaders: Vec<LoaderId> =
            self.loaders.iter().filter(|(_, loader)| is_dead(loader.object)).map(|(id, _)| id).collect();
        let runtime = self.runtime();
        if !classes.is_empty() {
            // These point into code that may be about to go.
            self.unlink_provisional_ops();
            classes.iter().for_each(|&class| runtime.class_unloading(self, class));
            classes.into_iter().for_each(|class| self.remove_class(class));
            self.subtypes.clear();
            self.forget_unloaded_receivers();
            self.forget_unloaded_in_compiler();
        }
        if !loaders.is_empty() {
            let is_dead = |loader| loaders.binary_search(&loader).is_ok();
            self.modules.forget(is_dead);
            self.constraints.forget(is_dead);
            for loader in loaders {
                runtime.loader_unloaded(self, loader);
                self.loaders.remove(loader);
                self.stop_others().initiated.remove(loader.0);
            }
        }
    }
}
