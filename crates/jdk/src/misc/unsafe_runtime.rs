//! `Unsafe`: layouts, classes, and parking.

use std::time::Duration;

use clinit_reflect::field_of;
use clinit_reflect::mirror::class_of;
use clinit_vm::{ARRAY_BASE, ClassNatives, FieldId, Kind, Obj, Result, Thread, Thrown};

use super::page_size;
use crate::lang::system::since_epoch;
use crate::lang::thread::{self, Status};
use crate::loading::define;

pub fn natives(class: &mut ClassNatives) {
    // JDK 8 has these without the digit.
    for name in ["objectFieldOffset0", "objectFieldOffset", "staticFieldOffset0", "staticFieldOffset"] {
        class.add(name, |t: &mut Thread, _: Obj, field| {
            let field = field_of(t, field)?;
            t.expect_writes(field);
            Ok(offset_of(t, field))
        });
    }
    for name in ["staticFieldBase0", "staticFieldBase"] {
        class.add(name, |t: &mut Thread, _: Obj, field| field_of(t, field).map(|field| t.mirror(field.class)));
    }
    for name in ["arrayBaseOffset0", "arrayBaseOffset"] {
        class.add(name, |t: &mut Thread, _: Obj, mirror| element_kind(t, mirror).map(|_| ARRAY_BASE as i32));
    }
    for name in ["arrayIndexScale0", "arrayIndexScale"] {
        class.add(name, |t: &mut Thread, _: Obj, mirror| element_kind(t, mirror).map(|kind| kind.size() as i32));
    }
    for name in ["ensureClassInitialized0", "ensureClassInitialized"] {
        class.add(name, |t: &mut Thread, _: Obj, mirror| t.initialize(t.mirrored(mirror)));
    }
    for name in ["shouldBeInitialized0", "shouldBeInitialized"] {
        class.add(name, |t: &mut Thread, _: Obj, mirror| Ok(!t.class(t.mirrored(mirror)).is_initialized()));
    }
    for name in ["defineClass0", "defineClass"] {
        class.add(name, |t: &mut Thread, _: Obj, name, bytes, offset, length, loader, domain| {
            define::from_array(t, loader, name, bytes, offset, length, domain, None)
        });
    }
    for name in ["getLoadAverage0", "getLoadAverage"] {
        class.add(name, load_average);
    }
    class
        .nothing_to_do("registerNatives")
        .add("objectFieldOffset1", offset_by_name)
        .add("addressSize", |_: &mut Thread, _: Obj| Ok(size_of::<usize>() as i32))
        .add("pageSize", |_: &mut Thread, _: Obj| Ok(page_size()))
        .add("allocateInstance", allocate_instance)
        .add("throwException", |_: &mut Thread, _: Obj, exception| Err::<(), _>(Thrown::Exception(exception)))
        .add("monitorEnter", |t: &mut Thread, _: Obj, object| t.enter_monitor(object))
        .add("monitorExit", |t: &mut Thread, _: Obj, object| t.exit_monitor(object))
        .add("park", park)
        .add("unpark", |t: &mut Thread, _: Obj, thread| thread::unpark(t, thread));
}

fn offset_of(t: &Thread, field: FieldId) -> i64 {
    t.field_slot(field).0.into()
}

fn offset_by_name(t: &mut Thread, _: Obj, mirror: Obj, name: Obj) -> Result<i64> {
    let (class, name) = (class_of(t, mirror), t.string(name));
    let index = class.def().and_then(|def| def.fields_named(&name).next()).map(|field| field.index());
    let index = index.ok_or_else(|| t.throw("java/lang/InternalError", &name))?;
    Ok(offset_of(t, FieldId { class: class.id, index }))
}

fn element_kind(t: &mut Thread, mirror: Obj) -> Result<Kind> {
    t.class(t.mirrored(mirror))
        .element_kind()
        .ok_or_else(|| t.throw_with("java/lang/IllegalArgumentException", None, None))
}

fn allocate_instance(t: &mut Thread, _: Obj, mirror: Obj) -> Result<Obj> {
    let class = class_of(t, mirror);
    if class.id == t.well_known.class {
        return Err(t.throw("java/lang/IllegalAccessException", class.java_name()));
    }
    if class.access().is_abstract() {
        return Err(t.throw("java/lang/InstantiationException", class.java_name()));
    }
    t.new_instance(class.id)
}

/// An absolute time is in milliseconds since the epoch. A relative one is in nanoseconds, and zero is for ever.
fn park(t: &mut Thread, _: Obj, is_absolute: bool, time: i64) -> Result<()> {
    let amount = time.max(0) as u64;
    let timeout = match is_absolute {
        true => Some(Duration::from_millis(amount).saturating_sub(since_epoch())),
        false => (time != 0).then(|| Duration::from_nanos(amount)),
    };
    thread::with_status(t, timeout.map_or(Status::Parked, |_| Status::ParkedWithTimeout), |t| t.park(timeout))
}

fn load_average(t: &mut Thread, _: Obj, averages: Obj, count: i32) -> Result<i32> {
    const SCALE: f64 = 65536.0;
    let loads = rustix::system::sysinfo().loads.map(|load| load as f64 / SCALE);
    let count = (count as usize).min(loads.len()).min(t.heap.array_length(averages));
    t.heap.set_elements(averages, 0, &loads[..count]);
    Ok(count as i32)
}
