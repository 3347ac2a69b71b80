//! Limiting the files that the worker can use, with Landlock. Each call adds a layer that can only take rights away.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{fs, io, thread};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, RestrictSelfAttr, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, Scope, make_bitflags, path_beneath_rules,
};

use crate::{Files, Policy};

/// The newest Landlock whose rights we have considered. What the first one lacks, the filter of system calls refuses.
const NEWEST: ABI = ABI::V6;

/// A link, a pipe or a device that was left in a folder would lead astray whoever reads or writes there later.
const NEVER_MADE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{MakeSym | MakeFifo | MakeSock | MakeChar | MakeBlock});

/// What the class library reads: random numbers, the number of processors, time zones and locales.
const ALWAYS_READ: &[&str] = &[
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/localtime",
    "/etc/timezone",
    "/sys/devices/system/cpu/online",
    "/usr/lib/locale",
    "/usr/share/zoneinfo",
];

/// What it takes to look up a host.
const READ_FOR_NETWORK: &[&str] = &[
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/proc/net/if_inet6",
    "/proc/sys/net/ipv4/ip_local_port_range",
];

const READ_FOR_NATIVE_CODE: &[&str] = &["/etc/ld.so.cache", "/lib", "/lib64", "/usr/lib", "/usr/lib64"];

const READ_FOR_PROCESSES: &[&str] = &["/bin", "/sbin", "/usr/bin", "/usr/libexec", "/usr/sbin"];

/// The threads that a layer binds, beside those that they start later.
#[derive(PartialEq, Eq)]
pub enum Reach {
    ThisThread,
    AllThreads,
}

/// Allows `files`, and the system's files that the policy's other powers need.
pub fn restrict(files: &Files, policy: &Policy) -> Result<Reach, RulesetError> {
    // Without the right to start processes, the filter allows no signal to another process.
    let signals = if policy.processes { CompatLevel::HardRequirement } else { CompatLevel::BestEffort };
    let (reading, writing) = (AccessFs::from_read(NEWEST), AccessFs::from_all(NEWEST) & !NEVER_MADE);
    let status = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        .set_compatibility(signals)
        .scope(Scope::Signal)?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(system_files(policy), reading))?
        .add_rules(path_beneath_rules(&files.read, reading))?
        .add_rules(path_beneath_rules(&files.write, writing))?
        .add_rules(path_beneath_rules(["/dev/null"], writing))?
        .all_threads(true)?
        .restrict_self()?;
    Ok(if status.all_threads { Reach::AllThreads } else { Reach::ThisThread })
}

/// What a kernel lacks if [`restrict`] fails.
pub fn requirement(policy: &Policy) -> &'static str {
    if policy.processes {
        "it takes the Landlock of Linux 6.12 or later to keep child processes from signalling others"
    } else {
        "it has no Landlock, which Linux has from 5.13 if it is enabled"
    }
}

fn system_files(policy: &Policy) -> Vec<&'static str> {
    let groups = [
        (true, ALWAYS_READ),
        (policy.network, READ_FOR_NETWORK),
        (policy.maps_code(), READ_FOR_NATIVE_CODE),
        (policy.processes, READ_FOR_PROCESSES),
    ];
    groups.into_iter().filter(|(applies, _)| *applies).flat_map(|(_, files)| files).copied().collect()
}

/// Fails if the process has more threads than `count`. One that has just finished its work gets a moment to end.
pub fn expect_threads(count: u64) -> io::Result<()> {
    for _ in 0..1000 {
        // The folder has a link from each thread's folder, one from itself and one from its parent.
        if fs::metadata("/proc/self/task")?.nlink() == count + 2 {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(1));
    }
    Err(io::Error::other("the program has threads that only Linux 7.0 or later can confine"))
}
