//! The VM as the linker's host: it answers by running loaders.

use std::sync::Arc;

use clinit_linker::{
    self as linker, Failure, Host, LoaderConstraints, LoaderDescription, Lookup, Modules, PlatformView, Rule,
};

use crate::{ClassId, Kind, LoaderId, Result, Shared, Thread, Thrown, Vm};

type Resolution = linker::Result<Arc<linker::Class>, Thrown>;

impl PlatformView for Thread {
    fn has(&self, rule: Rule) -> bool {
        self.platform.has(rule)
    }

    fn jvm_release(&self) -> Option<u32> {
        self.platform.jvm_release()
    }

    fn hides_member(&self, user: &linker::Class, searched: &Arc<linker::Class>, name: &str, descriptor: &str) -> bool {
        user.is_dex() && self.runtime.hides_member(self, searched, name, descriptor)
    }
}

impl Host for Thread {
    type Error = Thrown;

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Thrown> {
        Thread::find_class(self, loader, name)
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        Shared::loaded_class(self, loader, name)
    }

    fn class(&self, id: ClassId) -> Arc<linker::Class> {
        Shared::class(self, id).linked().clone()
    }

    fn array_of(&mut self, component: &Arc<linker::Class>) -> Result<Arc<linker::Class>> {
        let array = self.array_class(component.id)?;
        Ok(Host::class(self, array))
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<linker::Class> {
        Host::class(self, self.well_known.primitive(Kind::of_letter(descriptor)))
    }

    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription {
        self.runtime().describe_loader(self, loader)
    }

    fn modules(&self) -> Option<&Modules> {
        Some(&self.modules)
    }

    fn constraints(&mut self) -> Option<&mut LoaderConstraints> {
        Some(&mut self.constraints)
    }

    /// HotSpot too throws `OutOfMemoryError` when its classes fill their space and none can be unloaded.
    fn admit_supertypes(&mut self, _class: ClassId, excess: usize) -> Result<()> {
        if !self.class_ledger.has_room_for_supertypes(excess) {
            self.collect_garbage_and_soft_references();
        }
        if !self.class_ledger.has_room_for_supertypes(excess) {
            return Err(self.out_of_memory(linker::limits::TOO_MANY_SUPERTYPES));
        }
        Ok(())
    }

    fn distrust(&mut self, class: &linker::Class) {
        self.guard_fields_of(class.id);
    }

    /// JVMS §5.4.3: once a class has failed to resolve a name with a `LinkageError`, it always fails in that way.
    fn resolve_once(
        &mut self,
        from: &linker::Class,
        name: &str,
        resolve: impl FnOnce(&mut Self) -> Resolution,
    ) -> Resolution {
        let earlier = |vm: &Vm| vm.class(from.id).running_if_used()?.failed_classes.borrow().get(name).cloned();
        match earlier(self) {
            Some(Failure::Host(Thrown::Exception(error))) => {
                return Err(Failure::Host(self.repeat_error(error, Some(name))));
            }
            Some(Failure::Link { error, .. }) if !self.platform.has(Rule::RepeatedErrorKeepsCause) => {
                return Err(Failure::Link { error, cause: None });
            }
            Some(failure) => return Err(failure),
            None => {}
        }
        resolve(self).inspect_err(|failure| {
            let exception = match *failure {
                Failure::Link { cause, .. } => cause.and_then(Thrown::exception),
                Failure::Host(thrown) if self.is_linkage_error(thrown) => thrown.exception(),
                _ => return,
            };
            let class = Shared::class(self, from.id);
            exception.inspect(|&exception| class.retain(exception));
            class.running().failed_classes.borrow_mut().insert(name.into(), failure.clone());
        })
    }

    fn initialize(&mut self, class: &linker::Class) -> Result<()> {
        Thread::initialize(self, class.id)
    }

    fn describe_error(&mut self, error: &Thrown) -> String {
        let Some(exception) = error.exception() else { return String::new() };
        let message = self.message_of(exception).ok().flatten().map(|message| format!(": {message}"));
        self.class_of(exception).binary_name() + &message.unwrap_or_default()
    }

    fn is_fatal(&mut self, error: &Thrown) -> bool {
        *error == Thrown::Halt || self.is_exception(*error, "java/lang/VirtualMachineError")
    }

    fn is_preverified(&mut self, class: &Arc<linker::Class>) -> bool {
        self.runtime().is_preverified(self, class)
    }
}
