//! Finding and calling `main`, through the JDK's own `LauncherHelper` so that its checks and messages are `java`'s.

use clinit_vm::{ClassId, Field, Obj, Result, Thread, Value};

use crate::mirror;

const HELPER: &str = "sun/launcher/LauncherHelper";
const TAKES_ARGUMENTS: &str = "([Ljava/lang/String;)V";

/// From JDK 25, `main` may be an instance method and may take no arguments.
const IS_STATIC: Field<bool> = Field::new(HELPER, "isStaticMain");
const TAKES_NOTHING: Field<bool> = Field::new(HELPER, "noArgMain");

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
    let class = t.mirrored(class);
    if !t.has_field(IS_STATIC)? {
        return invoke_main(t, class, arguments);
    }
    t.initialize(class)?;
    let receiver = if t.get_static(IS_STATIC)? { None } else { Some(t.construct_class(class, "()V", ())?) };
    let arguments = if t.get_static(TAKES_NOTHING)? { None } else { Some(mirror::strings(t, arguments)?) };
    let main = t.require_method(class, "main", if arguments.is_some() { TAKES_ARGUMENTS } else { "()V" })?;
    let values: Vec<Value> = receiver.into_iter().chain(arguments).map(Value::from).collect();
    t.call(main, &values[..])
}

/// Initialises `class` and calls its static `main(String[])`.
pub fn invoke_main(t: &mut Thread, class: ClassId, arguments: &[String]) -> Result<()> {
    t.initialize(class)?;
    let main = t.require_method(class, "main", TAKES_ARGUMENTS)?;
    let arguments = mirror::strings(t, arguments)?;
    t.call(main, (arguments,))
}
