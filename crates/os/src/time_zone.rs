//! The system's time zone.
#![allow(unsafe_code)]

use std::path::Path;
use std::{env, fs, mem};

use clinit_vm::{Natives, Obj, Result, Thread};
use walkdir::WalkDir;

const LOCAL_ZONE: &str = "/etc/localtime";
const ZONES: &str = "/usr/share/zoneinfo";

pub fn register(natives: &mut Natives) {
    natives.class("java/util/TimeZone", |class| {
        class.add("getSystemTimeZoneID", zone_id).add("getSystemGMTOffsetID", offset_id);
    });
}

fn zone_id(t: &mut Thread, _java_home: Option<Obj>) -> Result<Option<Obj>> {
    let Some(name) = env::var("TZ").ok().filter(|name| !name.is_empty()).or_else(configured_zone) else {
        return Ok(None);
    };
    let name = name.strip_prefix(':').unwrap_or(&name);
    t.new_string(name.strip_prefix("posix/").unwrap_or(name)).map(Some)
}

fn configured_zone() -> Option<String> {
    let stated = fs::read_to_string("/etc/timezone").ok().and_then(|text| Some(text.lines().next()?.to_owned()));
    let linked = || Some(fs::read_link(LOCAL_ZONE).ok()?.to_str()?.split_once("zoneinfo/")?.1.to_owned());
    stated.filter(|name| !name.is_empty()).or_else(linked).or_else(zone_with_same_rules)
}

/// For a system whose local zone is a copy, not a link.
fn zone_with_same_rules() -> Option<String> {
    let rules = fs::read(LOCAL_ZONE).ok()?;
    let is_copy = |path: &Path| path.metadata().is_ok_and(|file| file.len() == rules.len() as u64 && file.is_file());
    let all = WalkDir::new(ZONES).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
    let mut candidates = [Path::new(ZONES).join("UTC")].into_iter().chain(all).filter(|path| is_copy(path));
    let found = candidates.find(|path| fs::read(path).is_ok_and(|other| other == rules))?;
    Some(found.strip_prefix(ZONES).ok()?.to_str()?.to_owned())
}

/// For a zone that Java has no name for.
fn offset_id(t: &mut Thread) -> Result<Obj> {
    // SAFETY: all zeros are a `tm`, and neither call keeps a pointer.
    let seconds = unsafe {
        let mut local: libc::tm = mem::zeroed();
        libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut local);
        local.tm_gmtoff
    };
    let (sign, minutes) = (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
    t.new_string(&if minutes == 0 { "GMT".into() } else { format!("GMT{sign}{:02}:{:02}", minutes / 60, minutes % 60) })
}
