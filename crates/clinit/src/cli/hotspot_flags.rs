//! HotSpot's `-XX:` flags. Most only tune its collectors and compilers, and have no bearing here.

use anyhow::bail;

/// What becomes of a flag.
enum Fate {
    /// It is this option, to which its value is added.
    Obeyed(&'static str),
    /// A program would behave otherwise without it.
    Refused,
    /// It asks for a file or a log that clinit does not write.
    Noted,
}

use Fate::{Noted, Obeyed, Refused};

/// By what follows `-XX:`, up to and with any `=`.
const FLAGS: &[(&str, Fate)] = &[
    ("ActiveProcessorCount=", Obeyed("--processors=")),
    ("AutoBoxCacheMax=", Obeyed("-Djava.lang.Integer.IntegerCache.high=")),
    ("-BytecodeVerificationRemote", Obeyed("--no-verify")),
    ("+DisableAttachMechanism", Obeyed("--attach=false")),
    ("-DisableAttachMechanism", Obeyed("--attach=true")),
    ("+DisableExplicitGC", Obeyed("--explicit-gc=false")),
    ("-DisableExplicitGC", Obeyed("--explicit-gc=true")),
    ("+DumpPerfMapAtExit", Obeyed("--perf-map")),
    ("-EnableDynamicAgentLoading", Obeyed("--attach=false")),
    ("+ExitOnOutOfMemoryError", Obeyed("--exit-on-out-of-memory=true")),
    ("-ExitOnOutOfMemoryError", Obeyed("--exit-on-out-of-memory=false")),
    ("MaxDirectMemorySize=", Obeyed("--max-direct-memory=")),
    ("MaxHeapSize=", Obeyed("--max-heap=")),
    ("MaxRAM=", Obeyed("--max-ram=")),
    ("MaxRAMPercentage=", Obeyed("--max-ram-percentage=")),
    ("+PrintCompilation", Obeyed("--verbose-compiler")),
    ("+TraceClassLoading", Obeyed("--verbose-class")),
    ("+AllowRedefinitionToAddDeleteMethods", Refused),
    ("-ClassUnloading", Refused),
    ("+CrashOnOutOfMemoryError", Refused),
    ("Flags=", Refused),
    ("hashCode=", Refused),
    ("MaxJavaStackTraceDepth=", Refused),
    ("MaxRAMFraction=", Refused),
    ("OnOutOfMemoryError=", Refused),
    ("-ShowCodeDetailsInExceptionMessages", Refused),
    ("-StackTraceInThrowable", Refused),
    ("-UseContainerSupport", Refused),
    ("ArchiveClassesAtExit=", Noted),
    ("DumpLoadedClassList=", Noted),
    ("+HeapDumpOnOutOfMemoryError", Noted),
    ("MaxMetaspaceSize=", Noted),
    ("OnError=", Noted),
    ("+PrintFlagsFinal", Noted),
    ("StartFlightRecording", Noted),
    ("StartFlightRecording=", Noted),
];

/// The option that stands for `-XX:flag`, or nothing for one that can be left out.
pub fn respell(flag: &str) -> anyhow::Result<String> {
    let (name, value) = flag.split_at(flag.find('=').map_or(flag.len(), |sign| sign + 1));
    Ok(match FLAGS.iter().find(|(known, _)| *known == name).map(|(_, fate)| fate) {
        Some(Obeyed(option)) => format!("{option}{value}"),
        Some(Refused) => bail!("-XX:{flag}: clinit cannot obey this flag; leave it out"),
        Some(Noted) => format!("--unheeded=-XX:{flag}"),
        // It counts kilobytes.
        None if name == "ThreadStackSize=" && value.bytes().all(|byte| byte.is_ascii_digit()) => {
            if value == "0" {
                String::new()
            } else {
                format!("--stack-size={value}k")
            }
        }
        None if name == "ThreadStackSize=" => bail!("-XX:{flag}: expected a number of kilobytes"),
        None => String::new(),
    })
}
