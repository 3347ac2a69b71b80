//! Local and global references, and monitors.

use clinit_vm::{Obj, Result};
use jni_sys::JNI_OK;

use crate::interface::convert::{Lifetime, Reference};
use crate::interface::env::Jni;

pub fn push_local_frame(t: &mut Jni, capacity: i32) -> Result<i32> {
    let status = ensure_local_capacity(t, capacity)?;
    t.env.frames.borrow_mut().extend((status == JNI_OK).then(|| t.root_count()));
    Ok(status)
}

pub fn pop_local_frame(t: &mut Jni, result: Option<Obj>) -> Result<Option<Obj>> {
    if let Some(start) = t.env.frames.borrow_mut().pop() {
        t.release_roots(start);
    }
    Ok(result)
}

/// There is always room.
pub fn ensure_local_capacity(_: &mut Jni, capacity: i32) -> Result<i32> {
    Ok(if capacity < 0 { -1 } else { JNI_OK })
}

pub fn new_local_ref(_: &mut Jni, object: Option<Obj>) -> Result<Option<Obj>> {
    Ok(object)
}

pub fn delete_local_ref(t: &mut Jni, reference: Reference) -> Result<()> {
    let start = t.env.frames.borrow().last().copied().unwrap_or(0);
    if let Some(object) = (reference.lifetime() == Lifetime::Local).then(|| reference.object(t)).flatten() {
        t.release_root(start, object);
    }
    Ok(())
}

pub fn new_global_ref(t: &mut Jni, object: Option<Obj>) -> Result<Reference> {
    Ok(object.map_or(Reference::NULL, |object| Reference::lasting(t.new_global(object), Lifetime::Global)))
}

pub fn new_weak_global_ref(t: &mut Jni, object: Option<Obj>) -> Result<Reference> {
    Ok(object.map_or(Reference::NULL, |object| Reference::lasting(t.new_weak_global(object), Lifetime::Weak)))
}

pub fn delete_global_ref(t: &mut Jni, reference: Reference) -> Result<()> {
    reference.global().inspect(|&global| t.delete_global(global));
    Ok(())
}

pub fn get_object_ref_type(_: &mut Jni, reference: Reference) -> Result<i32> {
    Ok(if reference == Reference::NULL { 0 } else { reference.lifetime() as i32 })
}

pub fn is_same_object(_: &mut Jni, one: Option<Obj>, other: Option<Obj>) -> Result<bool> {
    Ok(one == other)
}

pub fn monitor_enter(t: &mut Jni, object: Obj) -> Result<i32> {
    t.enter_monitor(object).map(|()| JNI_OK)
}

pub fn monitor_exit(t: &mut Jni, object: Obj) -> Result<i32> {
    t.exit_monitor(object).map(|()| JNI_OK)
}
