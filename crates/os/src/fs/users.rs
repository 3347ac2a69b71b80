//! The names of users and groups.

use clinit_vm::{ClassNatives, Obj, Result, Thread};
use nix::unistd::{Group, User};
use rustix::io::Errno;

use crate::error::OrThrow;
use crate::memory::Name;

pub fn users(class: &mut ClassNatives) {
    class
        .add("getpwuid", |t: &mut Thread, id: i32| name_bytes(t, user_name(id as u32)))
        .add("getgrgid", |t: &mut Thread, id: i32| {
            name_bytes(t, Group::from_gid((id as u32).into()).ok().flatten().map(|group| group.name))
        })
        .add("getpwnam0", |_: &mut Thread, name: Name| {
            let user = User::from_name(&name.c_str().to_string_lossy()).ok().flatten();
            Ok(user.map_or(-1, |user| user.uid.as_raw() as i32))
        })
        .add("getgrnam0", |_: &mut Thread, name: Name| {
            let group = Group::from_name(&name.c_str().to_string_lossy()).ok().flatten();
            Ok(group.map_or(-1, |group| group.gid.as_raw() as i32))
        });
}

pub fn user_name(id: u32) -> Option<String> {
    Some(User::from_uid(id.into()).ok()??.name)
}

fn name_bytes(t: &mut Thread, name: Option<String>) -> Result<Obj> {
    let name = name.ok_or(Errno::NOENT).or_unix(t)?;
    t.byte_array_from(name.as_bytes())
}
