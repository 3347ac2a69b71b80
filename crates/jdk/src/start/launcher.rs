//! Finding and calling `main`, through the JDK's own `LauncherHelper` so that its checks and messages are `java`'s.

use clinit_vm::{ClassId, Obj, Result, Thread, Value};

use crate::mirror;

pub const HELPER: &str = "sun/launcher/LauncherHelper";
const TAKES_ARGUMENTS: &str = "([Ljava/lang/String;)V";

/// Which `main` the launcher's helper chose.
pub struct MainShape {
    pub is_static: bool,
    pub takes_arguments: bool,
}

impl MainShape {
    pub const CLASSIC: MainShape = MainShape { is_static: true, takes_arguments: true };
}

/// Where a program starts.
#[derive(Clone, Debug)]
pub enum Main {
    Class(String),
    /// The `Main-Class` of this jar, which must be the class path.
    Jar(String),
    /// `MODULE` or `MODULE/CLASS`.
    Module(String),
}

/// Loads the main class and runs it. If there is none, prints why and exits as `java` does.
pub fn launch(t: &mut Thread, main: &Main, arguments: &[String]) -> Result<()> {
    let (mode, name) = match main {
        Main::Class(name) => (1, name),
        Main::Jar(path) => (2, path),
        Main::Module(name) => (3, name),
    };
    let name = t.new_string(name)?;
    let class: Obj =
        t.call_static(HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;", (true, mode, name))?;
    let shape = (crate::release(t).main_shape)(t)?;
    call_main(t, t.mirrored(class), shape, arguments)
}

/// Initialises `class` and calls its static `main(String[])`.
pub fn invoke_main(t: &mut Thread, class: ClassId, arguments: &[String]) -> Result<()> {
    call_main(t, class, MainShape::CLASSIC, arguments)
}

fn call_main(t: &mut Thread, class: ClassId, shape: MainShape, arguments: &[String]) -> Result<()> {
    t.initialize(class)?;
    let receiver = (!shape.is_static).then(|| t.construct_class(class, "()V", ())).transpose()?;
    let arguments = shape.takes_arguments.then(|| mirror::strings(t, arguments)).transpose()?;
    let main = t.require_method(class, "main", if shape.takes_arguments { TAKES_ARGUMENTS } else { "()V" })?;
    let values: Vec<Value> = receiver.into_iter().chain(arguments).map(Value::from).collect();
    t.call(main, &values[..])
}
