//! What the worker's processes use, by the kernel's accounts in `/proc`. A process that has ended counts as nothing.

use std::fs;

use rustix::process::Pid;

#[derive(Default)]
pub struct Usage {
    pub threads: u64,
    /// In bytes. Pages of files are left out, since the kernel can drop them.
    pub memory: u64,
    /// The bytes written to files, less those of files that were removed before they reached the disk.
    pub written: u64,
}

impl Usage {
    pub fn of_process(process: Pid) -> Usage {
        let status = status_of(process);
        let kilobytes = ["RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:"].map(|name| field(&status, name));
        let io = read(&format!("/proc/{}/io", process.as_raw_pid()));
        Usage {
            threads: field(&status, "Threads:"),
            memory: kilobytes.iter().sum::<u64>() << 10,
            written: field(&io, "write_bytes:").saturating_sub(field(&io, "cancelled_write_bytes:")),
        }
    }

    pub fn of_group(group: Pid) -> Usage {
        let mut total = Usage::default();
        for process in ids_in("/proc").filter(|&process| group_of(process) == Some(group)) {
            let usage = Usage::of_process(process);
            total.threads += usage.threads;
            total.memory += usage.memory;
            total.written += usage.written;
        }
        total
    }
}

/// `None` also for a thread of the kernel's, whose group is 0. `rustix` takes that for impossible.
fn group_of(process: Pid) -> Option<Pid> {
    let group = nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(process.as_raw_pid()))).ok()?;
    Pid::from_raw(group.as_raw())
}

/// Once the first thread of a process has ended, only the others show its memory.
fn status_of(process: Pid) -> String {
    let folder = format!("/proc/{}", process.as_raw_pid());
    let shows_memory = |status: &String| status.contains("\nRssAnon:");
    let first = read(&format!("{folder}/status"));
    if shows_memory(&first) {
        return first;
    }
    let threads = ids_in(&format!("{folder}/task"));
    let mut others = threads.map(|thread| read(&format!("{folder}/task/{}/status", thread.as_raw_pid())));
    others.find(shows_memory).unwrap_or(first)
}

fn ids_in(folder: &str) -> impl Iterator<Item = Pid> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

/// A process chooses its own name, which need not be UTF-8. The kernel escapes its line breaks.
fn read(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn field(text: &str, name: &str) -> u64 {
    let value = text.lines().find_map(|line| line.strip_prefix(name));
    value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}
