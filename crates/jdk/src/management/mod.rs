//! `java.lang.management`. What the VM does not measure, the beans say that they do not support.

mod locks;
mod memory;
mod system;
mod threads;

use std::time::SystemTime;

use clinit_vm::{ClassNatives, Field, Natives, Obj, Thread};

use crate::lang::system::processors;
use crate::misc::vm_arguments;
use crate::state::state;

const VM_MANAGEMENT: &str = "sun/management/VMManagementImpl";
const SUPPORTED: [&str; 5] = [
    "threadAllocatedMemorySupport",
    "currentThreadCpuTimeSupport",
    "otherThreadCpuTimeSupport",
    "objectMonitorUsageSupport",
    "synchronizerUsageSupport",
];

pub fn register(natives: &mut Natives) {
    natives
        .class(VM_MANAGEMENT, vm_natives)
        .class(VM_MANAGEMENT, threads::count_natives)
        .class("sun/management/ThreadImpl", threads::natives)
        .class("sun/management/ClassLoadingImpl", |class| {
            class.add("setVerboseClass", |t: &mut Thread, is_verbose| {
                state(t).class_log.is_verbose = is_verbose;
                Ok(())
            });
        });
    for name in ["sun/management/OperatingSystemImpl", "com/sun/management/internal/OperatingSystemImpl"] {
        natives.class(name, system::natives);
    }
    for name in ["sun/management/Flag", "com/sun/management/internal/Flag"] {
        // There are no `-XX` flags, so each of these finds none.
        natives.class(name, |class| {
            class.nothing_to_do("initialize").nothing_to_do("getInternalFlagCount").nothing_to_do("getFlags");
        });
    }
    memory::register(natives);
}

fn vm_natives(class: &mut ClassNatives) {
    class
        .add("getVersion0", |t: &mut Thread| {
            let version = if t.jdk_has_modules() { "4.0" } else { "1.2" };
            t.new_string(version)
        })
        .add("initOptionalSupportFields", |t: &mut Thread| {
            SUPPORTED.into_iter().try_for_each(|name| t.set_static(Field::new(VM_MANAGEMENT, name), true))
        })
        .add("isThreadCpuTimeEnabled", |_: &mut Thread, _: Obj| Ok(true))
        .add("isThreadAllocatedMemoryEnabled", |_: &mut Thread, _: Obj| Ok(true))
        .add("getProcessId", |_: &mut Thread, _: Obj| Ok(std::process::id() as i32))
        .add("getAvailableProcessors", |t: &mut Thread, _: Obj| Ok(processors(t)))
        .add("getVmArguments0", |t: &mut Thread, _: Obj| vm_arguments(t))
        .add("getUptime0", |t: &mut Thread, _: Obj| Ok(state(t).start_time.instant.elapsed().as_millis() as i64))
        .add("getStartupTime", |t: &mut Thread, _: Obj| {
            Ok(state(t).start_time.time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
        })
        .add("getVerboseClass", |t: &mut Thread, _: Obj| Ok(state(t).class_log.is_verbose))
        .add("getUnloadedClassCount", |t: &mut Thread, _: Obj| Ok(state(t).class_log.unloaded))
        .add("getTotalClassCount", |t: &mut Thread, _: Obj| {
            let loaded = t.all_classes().filter(|class| class.def().is_some()).count();
            Ok(loaded as i64 + state(t).class_log.unloaded)
        });
    for name in ["getVerboseGC", "isThreadContentionMonitoringEnabled"] {
        class.add(name, |_: &mut Thread, _: Obj| Ok(false));
    }
}
