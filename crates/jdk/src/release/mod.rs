//! What differs from one JDK to another. A JDK's file says only how it differs from the one before, except that
//! JDK 8, which has no modules, stands alone.
//!
//! A native that merely exists in some JDKs and not in others is with the rest of its class, since it is bound by name.

mod jdk17;
mod jdk21;
mod jdk25;
mod jdk8;

use clinit_container::Jdk;
use clinit_vm::{ClassId, Field, InjectedField, Kind, Natives, Obj, Result, Thread};

use crate::start::launcher::MainShape;
use crate::start::properties::Property;
use crate::start::redo::Redo;
use crate::{BootError, JdkRuntime};

pub struct Release {
    pub number: u16,
    /// Does what HotSpot does between making its first classes and handing over to the launcher.
    pub boot: fn(&mut Thread) -> Result<()>,
    /// The system properties that not every JDK gets from its VM.
    pub properties: fn(&JdkRuntime) -> Vec<Property>,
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
    pub constant_pool_class: &'static str,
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
    const fn of(class: &'static str, holder: Option<Field<Option<Obj>>>) -> ThreadFields {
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

const fn reference(name: &'static str) -> InjectedField {
    InjectedField { name, kind: Kind::Reference }
}

impl Release {
    pub fn of(jdk: &Jdk) -> Result<&'static Release, BootError> {
        let all = [&jdk8::RELEASE, &jdk17::RELEASE, &jdk21::RELEASE, &jdk25::RELEASE];
        let release = all.into_iter().find(|release| release.number == jdk.release());
        release.ok_or_else(|| BootError::Unsupported { home: jdk.home().to_owned(), release: jdk.release() })
    }

    pub fn has_modules(&self) -> bool {
        self.number > 8
    }
}

/// The JDK that this VM runs on.
pub fn release(t: &mut Thread) -> &'static Release {
    t.shared::<JdkRuntime>().release
}
