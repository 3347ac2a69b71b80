//! Finding and calling `main`, through the JDK's own `LauncherHelper` so that its checks and messages are `java`'s.

use clinit_reflect::mirror;
use clinit_vm::{ClassId, Obj, Result, Thread, Value};

use crate::loading::agent;
use crate::state::{MainShape, release};

pub const HELPER: &str = "sun/launcher/LauncherHelper";
const TAKES_ARGUMENTS: &str = "([Ljava/lang/String;)V";

/// Where a program starts.
#[derive(Clone, Debug)]
pub enum Main {
    Class(String),
    /// The `Main-Class` of this jar, which must be the class path.
    Jar(String),
    /// `MODULE` or `MODULE/CLASS`.
    Module(String),
    /// A source file, which the JDK compiles in memory.
    Source(String),
}

/// Loads the main class and runs it. If there is none, prints why and exits as `java` does.
pub fn launch(t: &mut Thread, main: &Main, arguments: &[String]) -> Result<()> {
    agent::start_all(t)?;
    let (mode, name, source) = match main {
        Main::Class(name) => (1, name.as_str(), None),
        Main::Jar(path) => (2, path.as_str(), None),
        Main::Module(name) => (3, name.as_str(), None),
        Main::Source(path) => (4, release(t).source_launcher, Some(path)),
    };
    let arguments: Vec<_> = source.into_iter().chain(arguments).cloned().collect();
    let name = t.new_string(name)?;
    let class: Obj =
        t.call_static(HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;", (true, mode, name))?;
    let shape = (release(t).main_shape)(t)?;
    call_main(t, t.mirrored(class), shape, &arguments)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

/// Prints what `java --version` or `java -version` does. JDK 8 has only the second.
pub fn print_version(t: &mut Thread, stream: Stream) -> Result<()> {
    if t.jdk_has_modules() {
        t.call_static("java/lang/VersionProps", "print", "(Z)V", (stream == Stream::Error,))
    } else {
        t.call_static("sun/misc/Version", "print", "()V", ())
    }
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
