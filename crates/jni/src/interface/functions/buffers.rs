//! Direct buffers.

use std::ptr;

use clinit_os::new_direct_buffer;
use clinit_vm::{Field, Obj, Result, Thread};

use crate::interface::env::Jni;

const ADDRESS: Field<i64> = Field::new("java/nio/Buffer", "address");
const CAPACITY: Field<i32> = Field::new("java/nio/Buffer", "capacity");

pub fn new_direct_byte_buffer(t: &mut Jni, start: *const u8, capacity: i64) -> Result<Obj> {
    new_direct_buffer(t, start, capacity)
}

pub fn get_direct_buffer_address(t: &mut Jni, buffer: Option<Obj>) -> Result<*mut u8> {
    let address = direct(t, buffer)?.map_or(Ok(0), |buffer| t.get(buffer, ADDRESS))?;
    Ok(ptr::with_exposed_provenance_mut(address as usize))
}

pub fn get_direct_buffer_capacity(t: &mut Jni, buffer: Option<Obj>) -> Result<i64> {
    direct(t, buffer)?.map_or(Ok(-1), |buffer| t.get(buffer, CAPACITY)).map(i64::from)
}

fn direct(t: &mut Thread, buffer: Option<Obj>) -> Result<Option<Obj>> {
    let class = t.boot_class("sun/nio/ch/DirectBuffer")?;
    Ok(buffer.filter(|&buffer| t.is_instance(buffer, class)))
}
