//! Waiting for processes, ending them, and what `/proc` knows of them.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::io::Errno;
use rustix::param::clock_ticks_per_second;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use crate::error::{OrThrow, uninterrupted};
use crate::fs::user_name;
use crate::text::platform_string;

pub fn handle(class: &mut ClassNatives) {
    class
        .nothing_to_do("initNative")
        .add("getCurrentPid0", |_: &mut Thread| Ok(i64::from(std::process::id())))
        .add("isAlive0", |_: &mut Thread, id: i64| Ok(Status::of(id).map_or(-1, |status| status.start)))
        .add("parent0", |_: &mut Thread, id: i64, start: i64| {
            Ok(Status::of_same(id, start).map_or(-1, |status| status.parent))
        })
        .add("destroy0", |_: &mut Thread, id: i64, start: i64, forcibly: bool| {
            // Where `/proc` cannot be read, as in the sandbox, every process has a start of -1.
            let is_same = start == 0 || Status::of(id).map_or(-1, |status| status.start) == start;
            Ok(is_same && end(id, forcibly))
        })
        .add("waitForProcessExit0", wait)
        .add("getProcessPids0", list);
}

pub fn info(class: &mut ClassNatives) {
    class.nothing_to_do("initIDs").add("info0", fill_info);
}

pub fn jdk8_process(class: &mut ClassNatives) {
    class.add("waitForProcessExit", |t: &mut Thread, _: Obj, id: i32| Ok(wait(t, id.into(), true)?.max(0))).add(
        "destroyProcess",
        |_: &mut Thread, id: i32, forcibly: bool| {
            end(id.into(), forcibly);
            Ok(())
        },
    );
}

/// What we need of `/proc/ID/stat`.
struct Status {
    parent: i64,
    /// In milliseconds since 1970.
    start: i64,
    cpu_nanos: i64,
}

impl Status {
    fn of(id: i64) -> Option<Status> {
        let text = String::from_utf8_lossy(&fs::read(format!("/proc/{id}/stat")).ok()?).into_owned();
        // The second field is the command's name, which may hold anything.
        let fields: Vec<_> = text.rsplit_once(") ")?.1.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<i64>().ok();
        let ticks = clock_ticks_per_second() as i64;
        let start = boot_seconds()? * 1000 + field(22)? * 1000 / ticks;
        Some(Status { parent: field(4)?, start, cpu_nanos: (field(14)? + field(15)?) * (1_000_000_000 / ticks) })
    }

    /// `None` if the id has passed to another process. A start of zero is unknown.
    fn of_same(id: i64, start: i64) -> Option<Status> {
        Status::of(id).filter(|status| start == 0 || status.start == start)
    }
}

fn boot_seconds() -> Option<i64> {
    fs::read_to_string("/proc/stat").ok()?.lines().find_map(|line| line.strip_prefix("btime "))?.parse().ok()
}

fn pid(id: i64) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok().filter(|&id| id > 0)?)
}

fn end(id: i64, forcibly: bool) -> bool {
    pid(id).is_some_and(|pid| kill_process(pid, if forcibly { Signal::KILL } else { Signal::TERM }).is_ok())
}

/// Gives the status as a shell would.
fn wait(t: &mut Thread, id: i64, reaps: bool) -> Result<i32> {
    const NOT_A_CHILD: i32 = -2;
    let Some(pid) = pid(id) else { return Ok(NOT_A_CHILD) };
    let options = if reaps { WaitIdOptions::EXITED } else { WaitIdOptions::EXITED | WaitIdOptions::NOWAIT };
    let ended = uninterrupted(t, || {
        let status = waitid(WaitId::Pid(pid), options)?;
        Ok(status.and_then(|status| status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal))))
    });
    match ended {
        Ok(Some(status)) => Ok(status),
        Err(Errno::CHILD) => Ok(NOT_A_CHILD),
        _ => Ok(-1),
    }
}

/// Lists the children of `parent`, or for zero all processes. Gives their number, even if the arrays are too short.
fn list(t: &mut Thread, parent: i64, ids: Obj, parents: Option<Obj>, starts: Option<Obj>) -> Result<i32> {
    let all = fs::read_dir("/proc").or_io(t)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let all = all.filter_map(|id| Some((id, Status::of(id)?)));
    let found: Vec<_> = all.filter(|(_, status)| parent == 0 || status.parent == parent).collect();
    for (index, (id, status)) in found.iter().enumerate() {
        for (array, value) in [(Some(ids), *id), (parents, status.parent), (starts, status.start)] {
            if let Some(array) = array.filter(|&array| index < t.heap.array_length(array)) {
                t.heap.set_element::<i64>(array, index, value);
            }
        }
    }
    Ok(found.len() as i32)
}

fn fill_info(t: &mut Thread, this: Obj, id: i64) -> Result<()> {
    const fn field<T>(name: &'static str) -> Field<T> {
        Field::new("java/lang/ProcessHandleImpl$Info", name)
    }
    let Some(status) = Status::of(id) else { return Ok(()) };
    t.set(this, field("startTime"), status.start)?;
    t.set(this, field("totalTime"), status.cpu_nanos)?;

    let line = fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
    let mut words: Vec<&[u8]> = line.strip_suffix(b"\0").unwrap_or(&line).split(|&byte| byte == 0).collect();
    let executable = fs::read_link(format!("/proc/{id}/exe")).ok();
    if let Some(executable) = &executable {
        words[0] = executable.as_os_str().as_bytes();
    }
    let user = fs::metadata(format!("/proc/{id}")).ok().and_then(|folder| user_name(folder.uid()));
    let texts = [
        ("command", words[0]),
        ("commandLine", &words.join(&b' ')),
        ("user", user.as_deref().unwrap_or("").as_bytes()),
    ];
    for (name, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        let text = platform_string(t, text)?;
        t.set(this, field(name), text)?;
    }
    if words.len() > 1 {
        let arguments = t.object_array_from(t.well_known.string, words[1..].iter().copied(), platform_string)?;
        t.set(this, field("arguments"), arguments)?;
    }
    Ok(())
}
