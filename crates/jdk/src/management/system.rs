//! The operating system's bean.

use std::fs;

use clinit_vm::{ClassNatives, Obj, Thread};
use nix::unistd::SysconfVar::{_NPROCESSORS_CONF, _NPROCESSORS_ONLN};
use nix::unistd::sysconf;
use rustix::process::{Resource, getrlimit};
use rustix::system::{Sysinfo, sysinfo};
use rustix::time::ClockId;

use crate::lang::system::nanoseconds;
use crate::misc::page_size;

type Measure = fn() -> i64;

pub fn natives(class: &mut ClassNatives) {
    class.nothing_to_do("initialize0");
    let sizes: [(&[&'static str], Measure); 8] = [
        (&["getTotalMemorySize0", "getTotalPhysicalMemorySize0"], || memory(|info| info.totalram)),
        (&["getFreeMemorySize0", "getFreePhysicalMemorySize0"], || memory(|info| info.freeram)),
        (&["getTotalSwapSpaceSize0"], || memory(|info| info.totalswap)),
        (&["getFreeSwapSpaceSize0"], || memory(|info| info.freeswap)),
        (&["getCommittedVirtualMemorySize0"], || virtual_memory().unwrap_or(-1)),
        (&["getProcessCpuTime0"], || nanoseconds(ClockId::ProcessCPUTime)),
        (&["getMaxFileDescriptorCount0"], || getrlimit(Resource::Nofile).current.map_or(-1, |limit| limit as i64)),
        (&["getOpenFileDescriptorCount0"], || fs::read_dir("/proc/self/fd").map_or(-1, |open| open.count() as i64 - 1)),
    ];
    for (names, size) in sizes {
        for name in names {
            class.add(name, move |_: &mut Thread, _: Obj| Ok(size()));
        }
    }
    for (name, count) in
        [("getHostConfiguredCpuCount0", _NPROCESSORS_CONF), ("getHostOnlineCpuCount0", _NPROCESSORS_ONLN)]
    {
        class.add(name, move |_: &mut Thread, _: Obj| {
            Ok(sysconf(count).ok().flatten().map_or(-1, |count| count as i32))
        });
    }
    // The bean's word for a load that is not available is a negative one.
    for name in ["getCpuLoad0", "getSystemCpuLoad0", "getProcessCpuLoad0"] {
        class.add(name, |_: &mut Thread, _: Obj| Ok(-1.0_f64));
    }
    class
        .add("getSingleCpuLoad0", |_: &mut Thread, _: Obj, _processor: i32| Ok(-1.0_f64))
        .add("getHostTotalCpuTicks0", |_: &mut Thread, _: Obj| Ok(-1_i64));
}

fn memory(units: fn(&Sysinfo) -> u64) -> i64 {
    let system = sysinfo();
    units(&system) as i64 * i64::from(system.mem_unit)
}

fn virtual_memory() -> Option<i64> {
    let pages: i64 = fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()?;
    Some(pages * i64::from(page_size()))
}
