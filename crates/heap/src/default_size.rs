//! The default of `-Xmx`.

use std::fs;
use std::path::Path;

use crate::limits;

const DEFAULT_PERCENTAGE: f64 = 25.0;
const LEAST_HEAP: usize = 8 << 20;

/// A quarter of the machine's memory or of the container's limit, as `java` has it.
pub fn default_max_heap() -> usize {
    share_of_memory(None, None)
}

/// The same with `-XX:MaxRAM` and `-XX:MaxRAMPercentage`.
pub fn share_of_memory(memory: Option<usize>, percentage: Option<f64>) -> usize {
    let memory = memory.or_else(|| [physical_memory(), container_limit(Path::new("/"))].into_iter().flatten().min());
    let share = |memory: usize| (memory as f64 * percentage.unwrap_or(DEFAULT_PERCENTAGE) / 100.0) as usize;
    memory.map_or(limits::MAX_HEAP, share).clamp(LEAST_HEAP, limits::MAX_HEAP)
}

#[allow(unsafe_code)]
fn physical_memory() -> Option<usize> {
    // SAFETY: these only read numbers.
    let (pages, page_size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    usize::try_from(pages).ok()?.checked_mul(usize::try_from(page_size).ok()?)
}

/// The lowest limit of this process's control group and of those above it, in either version of their files.
fn container_limit(root: &Path) -> Option<usize> {
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).ok()?;
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (folder, file) = match controllers {
            "" => ("sys/fs/cgroup", "memory.max"),
            "memory" => ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read =
            |group: &Path| fs::read_to_string(root.join(folder).join(group).join(file)).ok()?.trim().parse().ok();
        Path::new(group).ancestors().filter_map(read).min()
    };
    groups.lines().filter_map(limit_of).min()
}

#[cfg(all(test, not(miri)))]
mod tests {
    use super::*;

    #[test]
    fn a_group_is_held_to_the_limits_of_those_above_it() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("proc/self/cgroup", "0::/pod/app\n"),
            ("sys/fs/cgroup/pod/memory.max", "4096\n"),
            ("sys/fs/cgroup/pod/app/memory.max", "max\n"),
        ] {
            fs::create_dir_all(root.path().join(file).parent().unwrap()).unwrap();
            fs::write(root.path().join(file), text).unwrap();
        }
        assert_eq!(container_limit(root.path()), Some(4096));
    }
}
