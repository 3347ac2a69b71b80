//! What the JDK's reader of control groups asks of the VM.

use clinit_vm::{ClassNatives, Thread};
use rustix::system::sysinfo;

pub fn metrics(class: &mut ClassNatives) {
    let in_bytes = |units: u64| (units * u64::from(sysinfo().mem_unit)) as i64;
    class
        // The heap is sized without a look at control groups, as under `-XX:-UseContainerSupport`.
        .constant("isUseContainerSupport", false)
        .constant("isContainerized0", false)
        .add("getTotalMemorySize0", move |_: &mut Thread| Ok(in_bytes(sysinfo().totalram)))
        .add("getTotalSwapSize0", move |_: &mut Thread| Ok(in_bytes(sysinfo().totalswap)));
}
