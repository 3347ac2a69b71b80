//! `java.io.File`'s view of the file system, where a failure is mostly just `false` or zero.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};
use rustix::fs::{self, Access, AtFlags, Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

use crate::error::OrThrow;
use crate::text::{platform_path, platform_string};

const PATH: Field<Obj> = Field::new("java/io/File", "path");

pub fn file_system(class: &mut ClassNatives) {
    class
        .nothing_to_do("initIDs")
        .add("canonicalize0", canonicalize)
        .add("delete0", delete)
        .add("getBooleanAttributes0", attributes)
        .add("getNameMax0", name_max)
        .add("rename0", rename)
        .add_as(&["checkAccess", "checkAccess0"], check_access)
        .add_as(&["createDirectory", "createDirectory0"], create_folder)
        .add_as(&["createFileExclusively", "createFileExclusively0"], create_file)
        .add_as(&["getLastModifiedTime", "getLastModifiedTime0"], modified_time)
        .add_as(&["getLength", "getLength0"], length)
        .add_as(&["getSpace", "getSpace0"], space)
        .add_as(&["list", "list0"], list)
        .add_as(&["setLastModifiedTime", "setLastModifiedTime0"], set_modified_time)
        .add_as(&["setPermission", "setPermission0"], set_permission)
        .add_as(&["setReadOnly", "setReadOnly0"], set_read_only);
}

fn path_of(t: &mut Thread, file: Obj) -> Result<PathBuf> {
    let path = t.get(file, PATH)?;
    platform_path(t, path)
}

fn canonicalize(t: &mut Thread, _: Obj, path: Obj) -> Result<Obj> {
    let canonical = resolve_existing_part(&platform_path(t, path)?).or_io(t)?;
    platform_string(t, canonical.as_os_str().as_bytes())
}

/// Resolves links as far as the path exists, and `..` in the rest by its spelling.
fn resolve_existing_part(path: &Path) -> io::Result<PathBuf> {
    let parts: Vec<_> = path.components().collect();
    for existing in (1..=parts.len()).rev() {
        let mut resolved = match parts[..existing].iter().collect::<PathBuf>().canonicalize() {
            Ok(resolved) => resolved,
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => continue,
                // The JDK takes any failure of the whole path, such as a link that leads to itself, for an absence.
                _ if existing == parts.len() => continue,
                _ => return Err(error),
            },
        };
        for part in &parts[existing..] {
            match part {
                Component::ParentDir => drop(resolved.pop()),
                name => resolved.push(name),
            }
        }
        return Ok(resolved);
    }
    Ok(path.to_owned())
}

fn attributes(t: &mut Thread, _: Obj, file: Obj) -> Result<i32> {
    // `BA_EXISTS`, `BA_REGULAR` and `BA_DIRECTORY`.
    Ok(path_of(t, file)?
        .metadata()
        .map_or(0, |stat| 1 | i32::from(stat.is_file()) << 1 | i32::from(stat.is_dir()) << 2))
}

/// The class's `ACCESS_*` constants are those of `access`.
fn check_access(t: &mut Thread, _: Obj, file: Obj, access: i32) -> Result<bool> {
    Ok(fs::access(path_of(t, file)?, Access::from_bits_retain(access as _)).is_ok())
}

fn modified_time(t: &mut Thread, _: Obj, file: Obj) -> Result<i64> {
    Ok(path_of(t, file)?.metadata().map_or(0, |stat| stat.mtime().wrapping_mul(1000) + stat.mtime_nsec() / 1_000_000))
}

fn set_modified_time(t: &mut Thread, _: Obj, file: Obj, millis: i64) -> Result<bool> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: fs::UTIME_OMIT },
        last_modification: Timespec { tv_sec: millis / 1000, tv_nsec: millis % 1000 * 1_000_000 },
    };
    Ok(fs::utimensat(fs::CWD, path_of(t, file)?, &times, AtFlags::empty()).is_ok())
}

fn length(t: &mut Thread, _: Obj, file: Obj) -> Result<i64> {
    Ok(path_of(t, file)?.metadata().map_or(0, |stat| stat.len() as i64))
}

fn set_permission(t: &mut Thread, _: Obj, file: Obj, access: i32, enable: bool, owner_only: bool) -> Result<bool> {
    let bits = access as u32 * if owner_only { 0o100 } else { 0o111 };
    change_mode(t, file, |mode| if enable { mode | bits } else { mode & !bits })
}

fn set_read_only(t: &mut Thread, _: Obj, file: Obj) -> Result<bool> {
    change_mode(t, file, |mode| mode & !0o222)
}

fn change_mode(t: &mut Thread, file: Obj, change: impl FnOnce(u32) -> u32) -> Result<bool> {
    let path = path_of(t, file)?;
    Ok(fs::stat(&path).and_then(|stat| fs::chmod(&path, Mode::from_raw_mode(change(stat.st_mode)))).is_ok())
}

fn create_file(t: &mut Thread, _: Obj, path: Obj) -> Result<bool> {
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    match fs::open(platform_path(t, path)?, flags, Mode::from_raw_mode(0o666)) {
        Err(Errno::EXIST) => Ok(false),
        other => other.map(|_| true).or_io(t),
    }
}

fn create_folder(t: &mut Thread, _: Obj, file: Obj) -> Result<bool> {
    Ok(std::fs::create_dir(path_of(t, file)?).is_ok())
}

fn delete(t: &mut Thread, _: Obj, file: Obj) -> Result<bool> {
    let path = path_of(t, file)?;
    Ok(fs::unlink(&path).or_else(|_| fs::rmdir(&path)).is_ok())
}

fn rename(t: &mut Thread, _: Obj, from: Obj, to: Obj) -> Result<bool> {
    Ok(fs::rename(path_of(t, from)?, path_of(t, to)?).is_ok())
}

fn list(t: &mut Thread, _: Obj, folder: Obj) -> Result<Option<Obj>> {
    let Ok(entries) = path_of(t, folder)?.read_dir() else { return Ok(None) };
    let names: Vec<_> = entries.map_while(|entry| Some(entry.ok()?.file_name())).collect();
    t.object_array_from(t.well_known.string, names, |t, name| platform_string(t, name.as_bytes())).map(Some)
}

fn space(t: &mut Thread, _: Obj, file: Obj, which: i32) -> Result<i64> {
    const USABLE: Field<i32> = Field::new("java/io/FileSystem", "SPACE_USABLE");
    let Ok(store) = fs::statvfs(path_of(t, file)?) else { return Ok(0) };
    // The JDKs agree that the total is 0, but not on the order of the other two.
    let blocks = match which {
        0 => store.f_blocks,
        _ if which == t.get_static(USABLE)? => store.f_bavail,
        _ => store.f_bfree,
    };
    Ok(blocks.saturating_mul(store.f_frsize).try_into().unwrap_or(i64::MAX))
}

fn name_max(t: &mut Thread, _: Obj, folder: Option<Obj>) -> Result<i64> {
    let folder = folder.map(|folder| platform_path(t, folder)).transpose()?;
    Ok(folder.and_then(|folder| fs::statvfs(folder).ok()).map_or(255, |store| store.f_namemax as i64))
}
