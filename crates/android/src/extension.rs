//! Where Android mode hooks into the JDK's runtime.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use clinit_jdk::Extension;
use clinit_linker::{Class, LinkError, Lookup};
use clinit_model::ClassDef;
use clinit_platform::MemberFilter;
use clinit_vm::{ClassId, LoaderId, Natives, Obj, Result, Thread, Thrown};

use crate::state::{State, running, state};
use crate::{app, assets, boot_classes, dex_files, libraries, listings, lookup, members, replaced, system, verify};

struct Android;

/// What to boot the JDK with.
pub fn new() -> Rc<dyn Extension> {
    Rc::new(Android)
}

impl Extension for Android {
    fn new_state(&self) -> Box<dyn Any> {
        Box::new(State::default())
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
            replaced::register,
            system::register,
        ];
        tables.iter().for_each(|register| register(natives));
    }

    fn find_boot_class(&self, t: &mut Thread, name: &str) -> Result<Option<(ClassDef, Arc<str>)>> {
        let Some(run) = running(t) else { return Ok(None) };
        let found =
            run.machine.boot.find_android(name).map_err(|error| t.throw("java/lang/ClassFormatError", error))?;
        if found.is_some() {
            run.provided.borrow_mut().insert(name.into());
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

    fn loader_unloaded(&self, t: &mut Thread, loader: LoaderId) {
        state(t).forget_loader(loader);
    }
}
