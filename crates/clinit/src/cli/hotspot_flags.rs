//! HotSpot's `-XX:` flags. Most only tune its collectors and compilers, and have no bearing here.

use anyhow::{Context, bail};

/// What becomes of a flag.
#[derive(Clone, Copy)]
enum Fate {
    /// It is this option, to which its value is added.
    Obeyed(&'static str),
    /// A program would behave otherwise without it.
    Refused,
    /// It asks for a file or a log that clinit does not write, or is unknown.
    Noted,
    /// It tunes a part of HotSpot, or asks for what clinit does anyway.
    Ignored,
}

use Fate::{Ignored, Noted, Obeyed, Refused};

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
    ("+AllowParallelDefineClass", Refused),
    ("+AlwaysLockClassLoader", Refused),
    ("+CrashOnOutOfMemoryError", Refused),
    ("Flags=", Refused),
    ("hashCode=", Refused),
    ("MaxJavaStackTraceDepth=", Refused),
    ("MaxRAMFraction=", Refused),
    ("OnOutOfMemoryError=", Refused),
    ("+RelaxAccessControlCheck", Refused),
    ("-ShowCodeDetailsInExceptionMessages", Refused),
    ("-StackTraceInThrowable", Refused),
    ("-UseContainerSupport", Refused),
    ("MaxMetaspaceSize=", Noted),
    ("+EnableDynamicAgentLoading", Ignored),
    ("+BytecodeVerificationRemote", Ignored),
    ("+ClassUnloading", Ignored),
    ("-HeapDumpOnOutOfMemoryError", Ignored),
    ("+ShowCodeDetailsInExceptionMessages", Ignored),
    ("+StackTraceInThrowable", Ignored),
    ("+UseContainerSupport", Ignored),
];

/// A flag whose name has one of these asks for output, or for an action.
const OUTPUT: &[&str] = &["Dump", "Log", "Print", "Trace", "Verify"];

/// Any other whose name has one of these tunes a collector, a compiler, or the layout of memory.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "Adaptive", "AutoCreateShared", "BiasedLocking", "CMS", "CodeCache", "Compil", "Compressed", "Deduplication", "Escape",
    "G1", "GC", "HeapFree", "HeapOccupancy", "IgnoreUnrecognized", "InitialHeap", "InitialRAM", "Inline", "Intrinsic",
    "LargePage", "Metaspace", "MinHeap", "NewRatio", "NewSize", "NUMA", "Parallel", "Perf", "PermSize", "PreTouch",
    "Shared", "Shenandoah", "StringTable", "Survivor", "Tenur", "Tier", "TLAB", "TransparentHuge", "Unlock", "ZGenerational",
];

/// The option that stands for `-XX:flag`, or nothing for one that can be left out.
pub fn respell(flag: &str) -> anyhow::Result<String> {
    let (name, value) = flag.split_at(flag.find('=').map_or(flag.len(), |sign| sign + 1));
    if name == "ThreadStackSize=" {
        let kilobytes: u64 = value.parse().with_context(|| format!("-XX:{flag}: expected a number of kilobytes"))?;
        return Ok(if kilobytes == 0 { String::new() } else { format!("--stack-size={kilobytes}k") });
    }
    Ok(match fate_of(name) {
        Obeyed(option) => format!("{option}{value}"),
        Refused => bail!("-XX:{flag}: clinit cannot obey this flag; leave it out"),
        Noted => format!("--unheeded=-XX:{flag}"),
        Ignored => String::new(),
    })
}

fn fate_of(name: &str) -> Fate {
    let has_any = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match FLAGS.iter().find(|(known, _)| *known == name) {
        Some(&(_, fate)) => fate,
        None if has_any(OUTPUT) && name.starts_with('-') => Ignored,
        None if has_any(TUNING) && !has_any(OUTPUT) => Ignored,
        None => Noted,
    }
}
