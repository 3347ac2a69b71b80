//! This process, and others.

mod container;
mod handle;
mod spawn;

use std::env;
use std::os::unix::ffi::OsStrExt;

use clinit_vm::{Field, Kind, Natives, Obj, Result, Thread};
use nix::unistd::{self, User};

use super::error::OrThrow;

pub fn register(natives: &mut Natives) {
    natives
        .class("com/sun/security/auth/module/UnixSystem", |class| {
            class.add("getUnixInfo", describe_user);
        })
        .class("java/lang/ProcessEnvironment", |class| {
            class.add("environ", environment);
        })
        .class("java/lang/ProcessHandleImpl", handle::handle)
        .class("java/lang/ProcessHandleImpl$Info", handle::info)
        .class("java/lang/ProcessImpl", spawn::process)
        .class("java/lang/UNIXProcess", spawn::process)
        .class("java/lang/UNIXProcess", handle::jdk8_process)
        .class("java/util/logging/FileHandler", |class| {
            class.add("isSetUID", |_: &mut Thread| {
                Ok(unistd::getuid() != unistd::geteuid() || unistd::getgid() != unistd::getegid())
            });
        })
        .class("jdk/internal/misc/VM", |class| {
            class
                .add("getuid", |_: &mut Thread| Ok(i64::from(unistd::getuid().as_raw())))
                .add("geteuid", |_: &mut Thread| Ok(i64::from(unistd::geteuid().as_raw())))
                .add("getgid", |_: &mut Thread| Ok(i64::from(unistd::getgid().as_raw())))
                .add("getegid", |_: &mut Thread| Ok(i64::from(unistd::getegid().as_raw())));
        })
        .class("jdk/internal/platform/CgroupMetrics", container::metrics);
}

/// Names and values, in turn.
fn environment(t: &mut Thread) -> Result<Obj> {
    let parts: Vec<_> = env::vars_os().flat_map(<[_; 2]>::from).collect();
    t.object_array_from(t.well_known.array_of(Kind::Byte), parts, |t, part| t.byte_array_from(part.as_bytes()))
}

fn describe_user(t: &mut Thread, this: Obj) -> Result<()> {
    const CLASS: &str = "com/sun/security/auth/module/UnixSystem";
    let groups = rustix::process::getgroups().or_io(t)?;
    let groups = t.array_from(&groups.iter().map(|group| i64::from(group.as_raw())).collect::<Vec<_>>())?;
    let user = User::from_uid(unistd::getuid()).ok().flatten();
    let name = user.as_ref().map(|user| t.new_string(&user.name)).transpose()?;
    t.set(this, Field::new(CLASS, "groups"), groups)?;
    t.set(this, Field::new(CLASS, "username"), name)?;
    t.set(this, Field::new(CLASS, "uid"), i64::from(unistd::getuid().as_raw()))?;
    t.set(this, Field::new(CLASS, "gid"), i64::from(user.map_or_else(unistd::getgid, |user| user.gid).as_raw()))
}
