//! What the linker asks of the VM or the checker that it works for.

use std::sync::Arc;

use crate::class::{Class, ClassId, LoaderId};
use crate::constraint_table::LoaderConstraints;
use crate::error::Result;
use crate::modules::{Module, Modules};
use crate::view::PlatformView;

/// A loader's answer to a class name.
#[derive(Clone, Debug)]
pub enum Lookup<E> {
    Found(Arc<Class>),
    /// There is no such class. Holds the loader's `ClassNotFoundException`, if it threw one.
    Missing(Option<E>),
    /// The loader failed in some other way, as when the class is there but cannot be derived.
    Failed(E),
    /// The host cannot tell. A VM never says this.
    Unknown,
}

/// How HotSpot's messages refer to a loader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoaderDescription {
    /// `'bootstrap'`, or the loader's `nameAndId` field: `'app'`, `java.net.URLClassLoader @1b6d3586`.
    pub name_and_id: String,
    /// The loader's own class, in internal form; JDK 8 gives only this. Empty for the boot loader.
    pub class_name: String,
    /// `None` for the JDK's built-in loaders, whose parents go unmentioned.
    pub parent: Option<LoaderId>,
    /// The identity hash of the loader's unnamed module.
    pub unnamed_module_hash: u32,
}

/// The world that classes are linked in. The linker holds no borrow of it across a call, so a host may run loaders,
/// which may in turn call the linker.
pub trait Host: PlatformView + Sized {
    /// The host's own failure: a thrown exception in the VM.
    type Error;

    /// Asks `loader` for a class or interface, never an array. It is the host that detects circularity.
    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Self::Error>;

    /// The class that `loader` is already known to give for `name`. Runs no loader. A host that predicts rather than
    /// runs should answer with the class that the loader would give.
    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId>;

    /// The class with this id, which is alive.
    fn class(&self, id: ClassId) -> Arc<Class>;

    /// The one array class of `component`, made with [`Class::array`].
    fn array_of(&mut self, component: &Arc<Class>) -> std::result::Result<Arc<Class>, Self::Error>;

    /// The one class of the primitive type with this descriptor, made with [`Class::primitive`].
    fn primitive(&mut self, descriptor: u8) -> Arc<Class>;

    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription;

    /// Without a table, every class is in an unnamed module. Android's access checks never read it.
    fn modules(&self) -> Option<&Modules> {
        None
    }

    /// Without a table, a constraint is checked against [`Host::loaded_class`] and then forgotten.
    fn constraints(&mut self) -> Option<&mut LoaderConstraints> {
        None
    }

    /// Asked before a class is made that has [more supertypes than is ordinary](Class::excess_supertypes). A host of
    /// untrusted classes keeps their sum within [`MAX_EXCESS_SUPERTYPES`](crate::limits::MAX_EXCESS_SUPERTYPES).
    fn admit_supertypes(&mut self, _class: ClassId, _excess: usize) -> std::result::Result<(), Self::Error> {
        Ok(())
    }

    /// A verifier has taken this many steps over one class.
    fn count_steps(&mut self, _steps: usize) {}

    /// On Android, tells the host that instances of another loader's class of the same name may now reach code that was
    /// verified for `class`.
    fn distrust(&mut self, _class: &Class) {}

    /// Wraps each resolution of `name` in the constant pool of `from`, so that a VM can make one that failed fail again
    /// in the same way (JVMS §5.4.3). Not called for dex code, where every attempt is a new one.
    fn resolve_once(
        &mut self,
        _from: &Class,
        _name: &str,
        resolve: impl FnOnce(&mut Self) -> Result<Arc<Class>, Self::Error>,
    ) -> Result<Arc<Class>, Self::Error> {
        resolve(self)
    }

    /// HotSpot initialises the class of a static field before it imposes the field's loader constraints.
    fn initialize(&mut self, _class: &Class) -> std::result::Result<(), Self::Error> {
        Ok(())
    }

    /// `error` as `Throwable.toString` gives it, for a message that quotes it.
    fn describe_error(&mut self, _error: &Self::Error) -> String {
        String::new()
    }

    /// Whether `error` is a `VirtualMachineError`, which passes through where other failures are swallowed.
    fn is_fatal(&mut self, _error: &Self::Error) -> bool {
        false
    }

    /// Whether dexopt marked `class` as pre-verified. Asked only on Dalvik, and only when the answer matters.
    fn is_preverified(&mut self, _class: &Arc<Class>) -> bool {
        false
    }
}

/// The run-time module that `class` is in.
pub(crate) fn module_of(host: &impl Host, class: &Class) -> Module {
    host.modules().map_or(Module::unnamed(class.loader), |modules| modules.module_of(class))
}
