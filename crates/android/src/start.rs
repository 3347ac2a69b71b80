//! Turning a booted JDK into a device's process, and running a main class there.

use std::cell::Cell;
use std::env;
use std::rc::Rc;

use clinit_device::Machine;
use clinit_jdk::{RunOptions, at_halt, invoke_main};
use clinit_linker::Rule;
use clinit_model::descriptor::binary_name;
use clinit_platform::Emulation;
use clinit_vm::{Field, LoaderId, Obj, Result, Thread};

use crate::callers::{CLASS_LOADER, PARENT};
use crate::dex_files;
use crate::state::{Run, running, state};

const SYSTEM_LOADER: Field<Obj> = Field::new(CLASS_LOADER, "scl");

/// The loader of the class path, or if only an isolated split has a class of this internal name, the split's.
pub fn loader_for(t: &mut Thread, class: &str) -> Result<LoaderId> {
    let loader = if t.platform.is_android() {
        let name = t.new_string(&binary_name(class))?;
        t.call_static("clinit/Launcher", "loaderFor", "(Ljava/lang/String;)Ljava/lang/ClassLoader;", (name,))?
    } else {
        t.get_static(SYSTEM_LOADER)?
    };
    Ok(t.loader_id(Some(loader)))
}

/// Puts a device's system properties under the user's own, and keeps the class path from the JDK's loader.
pub fn add_properties(machine: &Machine, jdk_release: u16, options: &mut RunOptions) {
    let system_libraries = machine.store.folder.locate("system/lib64").ok().map(|path| path.display().to_string());
    let library_path: Vec<_> = env::var("LD_LIBRARY_PATH").into_iter().chain(system_libraries).collect();
    let class_path = options.class_path.take().unwrap_or_else(|| ".".into());
    let files = class_path.split(':').flat_map(|entry| machine.files_of(entry.as_ref()));
    let class_path: Vec<_> = files.map(|file| file.display().to_string()).collect();
    let properties = [
        ("file.encoding", "UTF-8"),
        ("java.class.path", &class_path.join(":")),
        ("java.library.path", &library_path.join(":")),
        ("java.runtime.name", "Android Runtime"),
        ("java.vendor", "The Android Project"),
        ("java.vm.name", "Dalvik"),
        ("java.vm.specification.name", "Dalvik Virtual Machine Specification"),
        ("java.vm.vendor", "The Android Project"),
        ("java.vm.version", if machine.device().has(Rule::Dalvik) { "1.6.0" } else { "2.1.0" }),
        ("stderr.encoding", "UTF-8"),
        ("stdout.encoding", "UTF-8"),
    ];
    options.properties.splice(..0, properties.map(|(name, value)| (name.to_owned(), value.to_owned())));
    if jdk_release == 11 {
        // It would warn of Android code's reflection. Later JDKs have this setting built in.
        options.properties.push(("jdk.module.illegalAccess".into(), "deny".into()));
    }
}

/// Follows `prepare_run`. Makes the boot loader, and the system loader over the class path.
pub fn start(t: &mut Thread, machine: Machine) -> Result<()> {
    let library_path = machine.library_path.clone();
    at_halt(t, |t, _| dex_files::save_all(t));
    t.scope(|t| {
        take_on(t, machine)?;
        let libraries = library_path.map(|path| t.new_string(&path)).transpose()?;
        let descriptor = "(Ljava/lang/String;)Ljava/lang/ClassLoader;";
        let system = t.call_static("clinit/Launcher", "makeSystemLoader", descriptor, (libraries,))?;
        t.set_static(SYSTEM_LOADER, system)
    })
}

/// Gives the VM the device's boot classes and boot loader. A zygote's child does so again, with its own device.
pub(crate) fn take_on(t: &mut Thread, machine: Machine) -> Result<()> {
    let earlier = running(t);
    let platform_loader = match &earlier {
        Some(run) => run.platform_loader,
        None => {
            let app_loader = t.get_static(SYSTEM_LOADER)?;
            t.get(app_loader, PARENT)?.map(|loader| t.new_global(loader))
        }
    };
    let added = earlier.map(|run| run.added.clone()).unwrap_or_default();
    let emulation = Emulation::new(machine.boot.clone());
    let run = Rc::new(Run { machine, emulation, platform_loader, boot_loader: Cell::default(), added });
    state(t).run = Some(run.clone());
    let boot: Obj = t.call_static("java/lang/BootClassLoader", "getInstance", "()Ljava/lang/BootClassLoader;", ())?;
    run.boot_loader.set(Some(t.new_global(boot)));
    Ok(())
}

/// Loads a class with the system loader and runs its `main`. If there is none, prints why and exits.
pub fn run_main(t: &mut Thread, name: &str, arguments: &[String]) -> Result<()> {
    let text = t.new_string(name)?;
    let class = t.call_static("clinit/Launcher", "loadMain", "(Ljava/lang/String;)Ljava/lang/Class;", (text,))?;
    let class = t.mirrored(class);
    let main = t.find_method(class, "main", "([Ljava/lang/String;)V").map(|main| t.method(main).access());
    if !main.is_some_and(|access| access.is_public() && access.is_static()) {
        return t.call_static("clinit/Launcher", "refuseMain", "(Ljava/lang/String;)V", (text,));
    }
    invoke_main(t, class, arguments)
}
