//! A host for the linker that knows only the classes that have been loaded, and leaves no trace.

use std::sync::Arc;

use clinit_linker::{self as linker, Failure, Host, LoaderDescription, Lookup, Modules, PlatformView, Rule};
use clinit_model::descriptor::class_name_of;

use crate::{ClassId, LoaderId, Shared, Thread};

pub(super) struct Quiet<'t> {
    pub t: &'t mut Thread,
    /// Ahead of time there is no program to notice.
    pub may_load: bool,
}

type Resolution = linker::Result<Arc<linker::Class>, ()>;

impl Quiet<'_> {
    /// Whether the use of a member needs no loader constraint (JVMS §5.3.4), so that none is put in place before its time.
    pub fn needs_no_constraint(&self, user: &linker::Class, declarer: &linker::Class, descriptor: &str) -> bool {
        let mut names =
            descriptor.split_inclusive(';').filter_map(|part| Some(class_name_of(&part[part.find('L')?..])));
        let is_settled = |name: &str| {
            let [ours, theirs] = [user, declarer].map(|class| Shared::loaded_class(self.t, class.loader, name));
            // On the JVM no loader of the program's may define a class in `java`.
            name.starts_with("java/") && !user.is_dex() || ours.is_some() && ours == theirs
        };
        self.may_load || user.loader == declarer.loader || names.all(is_settled)
    }
}

impl PlatformView for Quiet<'_> {
    fn has(&self, rule: Rule) -> bool {
        self.t.has(rule)
    }

    fn jvm_release(&self) -> Option<u32> {
        self.t.jvm_release()
    }

    fn hides_member(&self, user: &linker::Class, searched: &Arc<linker::Class>, name: &str, descriptor: &str) -> bool {
        self.t.hides_member(user, searched, name, descriptor)
    }
}

impl Host for Quiet<'_> {
    /// There is no telling yet.
    type Error = ();

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<()> {
        match Shared::loaded_class(self.t, loader, name) {
            Some(class) => Lookup::Found(Host::class(self, class)),
            None if self.may_load
                && let Lookup::Found(class) = self.t.find_class(loader, name) =>
            {
                Lookup::Found(class)
            }
            None => Lookup::Failed(()),
        }
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        Host::loaded_class(self.t, loader, name)
    }

    fn class(&self, id: ClassId) -> Arc<linker::Class> {
        Host::class(self.t, id)
    }

    fn array_of(&mut self, component: &Arc<linker::Class>) -> Result<Arc<linker::Class>, ()> {
        let array = Shared::class(self.t, component.id)
            .array()
            .or_else(|| self.may_load.then(|| self.t.array_class(component.id).ok())?);
        Ok(Host::class(self, array.ok_or(())?))
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<linker::Class> {
        self.t.primitive(descriptor)
    }

    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription {
        self.t.describe_loader(loader)
    }

    fn modules(&self) -> Option<&Modules> {
        Host::modules(self.t)
    }

    fn resolve_once(
        &mut self,
        from: &linker::Class,
        name: &str,
        resolve: impl FnOnce(&mut Self) -> Resolution,
    ) -> Resolution {
        let running = Shared::class(self.t, from.id).running_if_used();
        if running.is_some_and(|running| running.failed_classes.borrow().contains_key(name)) {
            return Err(Failure::Host(()));
        }
        resolve(self)
    }

    /// So that a nest host that is not there yet is not taken to be missing.
    fn is_fatal(&mut self, (): &()) -> bool {
        true
    }

    fn initialize(&mut self, class: &linker::Class) -> Result<(), ()> {
        if self.may_load || Shared::class(self.t, class.id).is_initialized() { Ok(()) } else { Err(()) }
    }

    fn is_preverified(&mut self, class: &Arc<linker::Class>) -> bool {
        self.t.is_preverified(class)
    }
}
