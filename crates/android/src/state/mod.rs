//! What Android's natives keep from one call to the next. Each part of the crate has a field.

mod cookies;
mod run;

use std::rc::Rc;

use clinit_loaders::dexopt::SideVerifier;
use clinit_vm::{FieldId, LoaderId, MethodId, Native, Obj, Result, Thread, Vm};
use rustc_hash::FxHashMap;

pub(crate) use self::cookies::{Cookie, Cookies, opened_by};
pub(crate) use self::run::Run;

#[derive(Default)]
pub(crate) struct State {
    /// `None` while the JDK boots.
    pub run: Option<Rc<Run>>,
    pub cookies: Cookies,
    pub loaders: FxHashMap<LoaderId, LoaderState>,
    /// Why an app's code may load no library, if it may not.
    pub native_code_refusal: Option<&'static str>,
    /// What calls of the methods that Android adds to Java's classes are linked to.
    pub added_methods: Vec<Native>,
    /// Hears that the app has nothing left to do.
    pub when_idle: Option<IdleListener>,
    /// `None` unless an app runs that a device would make an image for.
    pub profiling: Option<Profiling>,
}

type IdleListener = Box<dyn FnOnce(&mut Thread) -> Result<()>>;

pub(crate) struct Profiling {
    /// The path of the app's base APK.
    pub apk: String,
    /// The classes that its first loader is still to be given.
    pub image: Vec<String>,
    /// Those that have been defined from it, each after its supertypes.
    pub loaded: Vec<String>,
}

/// What is kept for one loader until it is unloaded.
#[derive(Default)]
pub(crate) struct LoaderState {
    /// By name: the error of each class that failed to link. The loader keeps it alive.
    pub failures: FxHashMap<Box<str>, Obj>,
    /// The reflective objects that callers get copies of, which share an accessor. Each is kept alive by its class.
    pub reflected: FxHashMap<Member, Obj>,
    /// It holds until the loader's context changes.
    pub verifier: Option<Rc<SideVerifier>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Member {
    Field(FieldId),
    Method(MethodId),
}

impl State {
    pub fn of_loader(&mut self, loader: LoaderId) -> &mut LoaderState {
        self.loaders.entry(loader).or_default()
    }

    pub fn forget_loader(&mut self, loader: LoaderId) {
        self.loaders.remove(&loader);
        self.cookies.forget_loader(loader);
    }
}

pub(crate) fn state(vm: &mut Vm) -> &mut State {
    clinit_jdk::extension_state(vm).downcast_mut().expect("the JDK was booted with Android's extension")
}

/// `None` while the JDK boots.
pub(crate) fn running(vm: &mut Vm) -> Option<Rc<Run>> {
    state(vm).run.clone()
}

/// For code that only runs once Android has started.
pub(crate) fn current_run(vm: &mut Vm) -> Rc<Run> {
    running(vm).expect("Android has started")
}
