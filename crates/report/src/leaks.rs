//! The class loaders that the program has made and still holds, and what holds them.

use std::cmp::Reverse;

use clinit_vm::{Field, FieldId, HeldLoader, Hold, LoaderId, Obj, Result, Thread};
use serde::{Deserialize, Serialize};

use crate::count_of_classes;
use crate::loaders::{CLASS_LOADER, class_count, name_of, parent_of};

const SYSTEM_LOADER: Field<Option<Obj>> = Field::new(CLASS_LOADER, "scl");
const LOADED_APK: &str = "android/app/LoadedApk";
const LOADER_OF_APK: Field<Option<Obj>> = Field::new(LOADED_APK, "mClassLoader");

/// Text that a step of a path may start with, and what to do then. The first row that fits any step stands.
const USUAL_CAUSES: [(&str, &str); 8] = [
    ("static java.lang.ApplicationShutdownHooks.hooks", "A shutdown hook holds it. Call Runtime.removeShutdownHook."),
    ("static java.sql.DriverManager.registeredDrivers", "A JDBC driver holds it. Call DriverManager.deregisterDriver."),
    ("java.lang.Thread.threadLocals", "A ThreadLocal holds it. Call remove() on each thread that has set a value."),
    (
        "java.lang.Thread.inheritableThreadLocals",
        "An InheritableThreadLocal holds it, in a thread that inherited the value.",
    ),
    ("java.lang.Thread.contextClassLoader", "It is a thread's context loader. Set another, or stop the thread."),
    ("thread \"", "A thread that still runs holds it. Stop the thread before you drop the loader."),
    ("static ", "A static field of a longer-lived class holds it. Remove the entry, or hold it by a weak reference."),
    ("native code", "Native code holds it. Call DeleteGlobalRef."),
];

const OTHER_CAUSE: &str = "A cache in a longer-lived class holds it. Remove the entry, or hold it by a weak reference.";

#[derive(Serialize, Deserialize)]
pub struct Leak {
    name: String,
    classes: usize,
    retained_bytes: u64,
    pub path: Vec<String>,
    pub help: String,
}

impl Leak {
    pub fn heading(&self) -> String {
        format!("{}: {}, {} bytes", self.name, count_of_classes(self.classes), self.retained_bytes)
    }
}

/// The largest comes first.
pub fn find(t: &mut Thread) -> Result<Vec<Leak>> {
    let lasting = lasting_loaders(t)?;
    // The JDK makes loaders of its own, for reflection among other things.
    let is_of_jdk = |object| ["jdk/internal/", "sun/"].iter().any(|start| t.class_of(object).name().starts_with(start));
    let mut suspects = t.loader_ids();
    suspects.retain(|&id| !lasting.contains(&id) && !t.loader_object(id).is_some_and(is_of_jdk));

    let held = t.held_loaders(&suspects, &lasting);
    let mut leaks = held.iter().map(|loader| describe(t, loader)).collect::<Result<Vec<_>>>()?;
    leaks.sort_by_key(|leak| Reverse(leak.retained_bytes));
    Ok(leaks)
}

/// The loaders that the platform has made for the program, and their ancestors.
fn lasting_loaders(t: &mut Thread) -> Result<Vec<LoaderId>> {
    let mut pending = Vec::from_iter(t.get_static(SYSTEM_LOADER)?);
    if t.platform.is_android() {
        let is_of_framework = |class: &clinit_vm::Class| class.name() == LOADED_APK && class.loader() == LoaderId::BOOT;
        for apk in t.reachable_objects(|vm, object| is_of_framework(vm.class_of(object))) {
            pending.extend(t.get(apk, LOADER_OF_APK)?);
        }
    }
    let mut lasting = Vec::new();
    while let Some(loader) = pending.pop() {
        let id = t.loader_id(Some(loader));
        if !lasting.contains(&id) {
            lasting.push(id);
            pending.extend(parent_of(t, loader)?);
        }
    }
    Ok(lasting)
}

fn describe(t: &mut Thread, loader: &HeldLoader) -> Result<Leak> {
    let path: Vec<_> = loader.chain.iter().filter_map(|&hold| describe_hold(t, hold)).collect();
    let is_in_path = |text: &str| path.iter().any(|step| step.starts_with(text));
    let help = USUAL_CAUSES.iter().find(|(text, _)| is_in_path(text)).map_or(OTHER_CAUSE, |&(_, help)| help).to_owned();
    let (name, classes) = (name_of(t, loader.id)?, class_count(t, loader.id));
    Ok(Leak { name, classes, retained_bytes: loader.retained_bytes, path, help })
}

fn describe_hold(t: &mut Thread, hold: Hold) -> Option<String> {
    let field_name = |t: &Thread, id: FieldId| format!("{}.{}", t.class(id.class).binary_name(), t.field(id).name());
    Some(match hold {
        // The static field that follows says all.
        Hold::LastingClass => return None,
        Hold::Thread(thread) => format!("thread \"{}\"", t.thread_name(thread)),
        Hold::Variable(thread, method) => {
            let (thread, class) = (t.thread_name(thread), t.class(method.class).binary_name());
            format!("thread \"{thread}\", in {class}.{}", t.method(method).name())
        }
        Hold::Native => "native code".to_owned(),
        Hold::Static(field) => format!("static {}", field_name(t, field)),
        Hold::Field(field) => field_name(t, field),
        Hold::Element(index) => format!("[{index}]"),
        Hold::Class(class) => format!("its class {}", t.class(class).source_name()),
        Hold::Loader => "its loader".to_owned(),
        Hold::Loaded(class) => format!("the loaded class {}", t.class(class).source_name()),
        Hold::Runtime => "a resolved constant or call site".to_owned(),
    })
}
