//! Calling one method on a running VM, with arguments and a result in JSON.

mod arguments;
mod results;
mod tagged;
mod target;

use std::mem;
use std::path::PathBuf;

use clinit_android::{application_for_calls, prepare_main_looper};
use clinit_device::ClassPath;
use clinit_vm::{ClassId, Field, GlobalRef, Kind, MethodId, Obj, Thread, Thrown, Value};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

pub use self::results::Form;
use self::target::Spelling;
use crate::protocol::{CallError, Exception, Target};

/// One call to make.
pub struct Request {
    pub target: Target,
    /// One for each parameter that is not a `Context`. Text stands for a value of any type.
    pub arguments: Vec<Json>,
    pub form: Form,
}

/// What a method returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Returned {
    pub json: Json,
    /// `None` for `void`.
    pub text: Option<String>,
}

/// The app whose `Context` is supplied.
#[derive(Clone, Debug)]
pub struct Package {
    name: String,
    apks: Vec<PathBuf>,
    data_folder: PathBuf,
    /// Whether its own `Application` and providers start before the first call.
    starts: bool,
}

impl Package {
    /// That of the path's first APK, or one of our own for bare dex. Its data folder is not made.
    pub fn of(path: &ClassPath, starts: bool) -> Package {
        let name = path.app.as_ref().and_then(|app| app.package().ok()).unwrap_or("clinit.call");
        let data_folder = path.machine.store.folder.locate(&format!("data/data/{name}")).unwrap_or_default();
        Package { name: name.to_owned(), apks: path.apks.clone(), data_folder, starts }
    }
}

/// Makes calls on one VM, whose statics last from each to the next.
pub struct Caller {
    /// `None` on the JVM.
    package: Option<Package>,
    application: Option<GlobalRef>,
    has_looper: bool,
    /// By the method as it was spelt and the number of arguments. The system loader keeps the classes alive.
    targets: FxHashMap<(String, usize), (ClassId, MethodId)>,
}

enum Failure {
    Request(String),
    Java(Thrown),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Failure {
        Failure::Java(thrown)
    }
}

type Result<T> = std::result::Result<T, Failure>;

impl Caller {
    pub fn new(package: Option<Package>) -> Caller {
        Caller { package, application: None, has_looper: false, targets: FxHashMap::default() }
    }

    pub fn call(&mut self, t: &mut Thread, request: &Request) -> std::result::Result<Returned, CallError> {
        let mut outcome = Err(CallError::Exited(1));
        let _: clinit_vm::Result<()> = t.scope(|t| {
            outcome = self.try_call(t, request).map_err(|failure| match failure {
                Failure::Request(reason) => CallError::Refused(reason),
                Failure::Java(Thrown::Halt) => CallError::Exited(t.exit_status().unwrap_or(1)),
                Failure::Java(Thrown::Exception(exception)) => CallError::Threw(results::describe(t, exception)),
            });
            Ok(())
        });
        outcome
    }

    fn try_call(&mut self, t: &mut Thread, request: &Request) -> Result<Returned> {
        // Many an initialiser makes a Handler for the main thread.
        if self.package.is_some() && !mem::replace(&mut self.has_looper, true) {
            prepare_main_looper(t)?;
        }
        if self.package.as_ref().is_some_and(|package| package.starts) {
            self.application(t)?;
        }
        let key = (request.target.method.clone(), request.arguments.len());
        let (class, method) = match self.targets.get(&key) {
            Some(&target) => target,
            None => {
                let target = Spelling::parse(&request.target.method)?.find(t, key.1)?;
                *self.targets.entry(key).or_insert(target)
            }
        };
        let mut values = self.arguments_for(t, method, &request.arguments)?;
        if t.method(method).is_constructor() {
            let object = construct(t, method, values)?;
            return request.form.read(t, Kind::Reference, object.into());
        }
        t.initialize(method.class)?;
        if !t.method(method).access().is_static() {
            values.insert(0, self.receiver(t, class, request)?.into());
        }
        let (kind, result) = (t.signature(method).result, t.invoke(method, &values)?);
        request.form.read(t, kind, result)
    }

    /// The class's singleton if it has one and no arguments are given, and otherwise a new instance.
    fn receiver(&mut self, t: &mut Thread, class: ClassId, request: &Request) -> Result<Obj> {
        let arguments = &request.target.constructor_arguments;
        t.initialize(class)?;
        if let Some(singleton) = target::singleton(t, class)?.filter(|_| arguments.is_empty()) {
            return Ok(singleton);
        }
        let constructor = Spelling::parse(&request.target.method)?.constructor(t, class, arguments.len())?;
        let values = self.arguments_for(t, constructor, arguments)?;
        let object = construct(t, constructor, values)?;
        // An Application or an Activity is of no use without its base, and its own attachBaseContext may do anything.
        const WRAPPER: &str = "android/content/ContextWrapper";
        let base = Field::<Option<Obj>>::new(WRAPPER, "mBase");
        if t.superclasses(class).any(|class| class.name() == WRAPPER) && t.get(object, base)?.is_none() {
            let application = self.application(t)?;
            t.set(object, base, Some(application))?;
        }
        Ok(object)
    }

    fn application(&mut self, t: &mut Thread) -> Result<Obj> {
        if let Some(application) = self.application.and_then(|global| t.global(global)) {
            return Ok(application);
        }
        let Some(Package { name, apks, data_folder, starts }) = &self.package else {
            return Err(Failure::Request("only Android has a Context; convert the code with d8".into()));
        };
        let application = application_for_calls(t, name, apks, data_folder, *starts)?;
        self.application = Some(t.new_global(application));
        Ok(application)
    }
}

fn construct(t: &mut Thread, constructor: MethodId, mut values: Vec<Value>) -> Result<Obj> {
    let class = t.class(constructor.class);
    if class.linked().access().is_abstract() {
        return Err(Failure::Request(format!("{} is abstract; name a subclass of it", class.binary_name())));
    }
    let object = t.new_instance(constructor.class)?;
    values.insert(0, object.into());
    t.invoke(constructor, &values)?;
    Ok(object)
}
