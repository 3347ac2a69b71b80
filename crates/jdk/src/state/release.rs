//! The ways in which one JDK may differ from another. `release/` fills them in for each.

use clinit_vm::{ClassId, Field, InjectedField, Natives, Obj, Result, Thread};

use super::OpenJdk;

pub struct Release {
    pub number: u16,
    /// Does what HotSpot does between making its first classes and handing over to the launcher.
    pub boot: fn(&mut Thread) -> Result<()>,
    /// The system properties that not every JDK gets from its VM.
    pub properties: fn(&OpenJdk) -> Vec<Property>,
    /// The statics to redo for each run, in order.
    pub per_run: &'static [&'static [Redo]],
    /// Adds the natives that work in a way of their own.
    pub register: fn(&mut Natives),
    pub injected_fields: &'static [(&'static str, &'static [InjectedField])],
    /// Sets the fields of a new `java.lang.Class` that not every JDK has.
    pub complete_mirror: fn(&mut Thread, ClassId) -> Result<()>,
    pub main_shape: fn(&mut Thread) -> Result<MainShape>,
    /// The module and class that run a source file.
    pub source_launcher: &'static str,
    pub thread: ThreadFields,
    pub new_print_stream: PrintStreamFactory,
    pub default_file_system: fn(&mut Thread) -> Result<Obj>,
}

/// Where a `java.lang.Thread` keeps what the VM reads and writes.
pub struct ThreadFields {
    /// The object that has the other fields, if that is not the thread itself.
    pub holder: Option<Field<Option<Obj>>>,
    pub status: Field<i32>,
    pub is_daemon: Field<bool>,
    pub stack_size: Field<i64>,
    pub priority: Field<i32>,
    pub group: Field<Obj>,
}

impl ThreadFields {
    pub const fn of(class: &'static str, holder: Option<Field<Option<Obj>>>) -> ThreadFields {
        ThreadFields {
            holder,
            status: Field::new(class, "threadStatus"),
            is_daemon: Field::new(class, "daemon"),
            stack_size: Field::new(class, "stackSize"),
            priority: Field::new(class, "priority"),
            group: Field::new(class, "group"),
        }
    }
}

/// How `System.out` and `System.err` are made.
#[derive(Clone, Copy)]
pub struct PrintStreamFactory {
    /// That of `System.newPrintStream`.
    pub descriptor: &'static str,
    /// What stands before `stdout.encoding`.
    pub property_prefix: &'static str,
}

/// A system property's name and value.
pub type Property = (String, String);

/// Which `main` the launcher's helper chose.
pub struct MainShape {
    pub is_static: bool,
    pub takes_arguments: bool,
}

impl MainShape {
    pub const CLASSIC: MainShape = MainShape { is_static: true, takes_arguments: true };
}

/// A way to refresh a class that froze something about the process when it was initialised.
pub enum Redo {
    /// Runs the class's initialiser again.
    Initializer(&'static str),
    /// Sets a static that is filled on demand back to null.
    Forget(&'static str, &'static str),
    Step(&'static str, fn(&mut Thread) -> Result<()>),
}

impl Release {
    pub fn has_modules(&self) -> bool {
        self.number > 8
    }
}
