//! Where Android mode hooks into the JDK's runtime.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use clinit_device::{Machine, RealFramework};
use clinit_framework::is_of_framework;
use clinit_jdk::Extension;
use clinit_linker::{Class, LinkError, Lookup};
use clinit_model::{ClassDef, MethodRef};
use clinit_platform::MemberFilter;
use clinit_vm::{ClassId, LoaderId, MethodId, Native, Natives, Obj, Result, Thread, Thrown};

use crate::state::{State, running, state};
use crate::{
    app, assets, boot_classes, dex_files, libraries, listings, lookup, members, real, replaced, security, start,
    system, verify,
};

/// Classes that keep something of one process as soon as they are used: its environment, an address, an open file or a seed.
const TIED_TO_A_PROCESS: [&str; 6] = [
    "android/os/Environment",
    "java/lang/ProcessEnvironment",
    "java/lang/Math$RandomNumberGeneratorHolder",
    "java/security/Security",
    "java/util/zip/Inflater",
    "jdk/internal/jimage/BasicImageReader",
];

struct Android {
    machine: Machine,
}

/// What to boot the JDK with, for a process of this device.
pub fn new(machine: Machine) -> Rc<dyn Extension> {
    Rc::new(Android { machine })
}

impl Extension for Android {
    fn new_state(&self) -> Box<dyn Any> {
        Box::new(State::default())
    }

    fn preload_key(&self) -> Option<String> {
        self.machine.boot.real.as_ref().map(RealFramework::identity)
    }

    fn preload(&self, t: &mut Thread) -> Result<()> {
        if self.machine.boot.real.is_none() {
            return Ok(());
        }
        start::take_on(t, self.machine.clone())?;
        t.call_static("clinit/system/app/Zygote", "preload", "()V", ())
    }

    fn is_fit_for_snapshot(&self, t: &Thread) -> bool {
        let is_tied =
            |class: &Rc<clinit_vm::Class>| class.is_initialized() && TIED_TO_A_PROCESS.contains(&class.name());
        self.machine.boot.real.is_none() || !t.all_classes().any(is_tied)
    }

    fn register(&self, natives: &mut Natives) {
        let tables = [
            app::register,
            assets::register,
            dex_files::register,
            libraries::register,
            listings::register,
            lookup::register,
            members::register,
            real::register,
            replaced::register,
            security::register,
            system::register,
        ];
        tables.iter().for_each(|register| register(natives));
    }

    fn find_boot_class(&self, t: &mut Thread, name: &str) -> Result<Option<(ClassDef, Arc<str>)>> {
        let Some(run) = running(t) else { return Ok(None) };
        let found =
            run.machine.boot.find_android(name).map_err(|error| t.throw("java/lang/ClassFormatError", error))?;
        if found.as_ref().is_some_and(|(_, location)| !is_of_framework(location)) {
            run.added.borrow_mut().insert(name.into());
        }
        Ok(found)
    }

    fn load_class(&self, t: &mut Thread, loader: Obj, name: &str) -> Option<Lookup<Thrown>> {
        lookup::load_class(t, loader, name).unwrap_or_else(|thrown| Some(Lookup::Failed(thrown)))
    }

    fn verify(&self, t: &mut Thread, class: ClassId) -> Option<Result<()>> {
        t.class(class).linked().is_dex().then(|| verify::verify(t, class))
    }

    fn is_preverified(&self, t: &mut Thread, class: &Arc<Class>) -> bool {
        verify::is_preverified(t, class)
    }

    fn hides_member(&self, t: &Thread, searched: &Arc<Class>, name: &str, descriptor: &str) -> bool {
        MemberFilter::at(system::device(t).api).hides(searched, name, descriptor)
    }

    fn explain_gap(&self, t: &mut Thread, error: &LinkError) -> Option<String> {
        boot_classes::explain_missing_member(t, error)
    }

    fn replacement(&self, t: &mut Thread, method: MethodId) -> Result<Option<Native>> {
        real::replacement(t, method)
    }

    fn added_method(&self, t: &mut Thread, from: ClassId, call: MethodRef, is_static: bool) -> Option<Native> {
        real::added_method(t, from, call, is_static)
    }

    fn loader_unloaded(&self, t: &mut Thread, loader: LoaderId) {
        state(t).forget_loader(loader);
    }
}
