//! `Object`, `String`, the bits of floating-point numbers, and references.

use std::time::Duration;

use clinit_vm::{ClassNatives, Field, Mutator, Natives, Obj, Result, Thread};

use super::thread::{self, Status};

const REFERENT: Field<Option<Obj>> = Field::new("java/lang/ref/Reference", "referent");

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Object", |class| {
            class
                .nothing_to_do("registerNatives")
                .replace("<init>", "()V", Thread::begin_life)
                .leaf("getClass", |t: &mut Mutator, this| t.mirror(t.class_of(this)))
                .leaf("hashCode", |_: &mut Mutator, this: Obj| this.identity_hash())
                .add("clone", clone)
                .add("notify", Thread::notify)
                .add("notifyAll", Thread::notify_all)
                .add("wait", wait)
                .add("wait0", wait);
        })
        .class("java/lang/String", |class| {
            class.add("intern", |t: &mut Thread, this| Ok(t.intern(this)));
        })
        .class("java/lang/StringUTF16", |class| {
            class.add("isBigEndian", |_: &mut Thread| Ok(false));
        })
        .class("java/lang/Float", |class| {
            class
                .leaf("floatToRawIntBits", |_: &mut Mutator, value: f32| value.to_bits() as i32)
                .leaf("intBitsToFloat", |_: &mut Mutator, bits: i32| f32::from_bits(bits as u32));
        })
        .class("java/lang/Double", |class| {
            class
                .leaf("doubleToRawLongBits", |_: &mut Mutator, value: f64| value.to_bits() as i64)
                .leaf("longBitsToDouble", |_: &mut Mutator, bits: i64| f64::from_bits(bits as u64));
        })
        .class("java/lang/ref/Reference", reference_natives)
        .class("java/lang/ref/PhantomReference", reference_natives);
}

fn reference_natives(class: &mut ClassNatives) {
    class
        .add("refersTo0", |t: &mut Thread, this, object: Option<Obj>| Ok(t.get(this, REFERENT)? == object))
        .add("clear0", |t: &mut Thread, this| t.set(this, REFERENT, None))
        .add("hasReferencePendingList", |t: &mut Thread| Ok(t.has_pending_references()))
        .add("getAndClearReferencePendingList", |t: &mut Thread| Ok(t.take_pending_references()))
        .add("waitForReferencePendingList", Thread::wait_for_pending_references);
}

fn clone(t: &mut Thread, this: Obj) -> Result<Obj> {
    if t.is_instance(this, t.well_known.cloneable) {
        return t.clone_object(this);
    }
    let name = t.class_of(this).binary_name();
    let message = if t.platform.is_android() { format!("Class {name} doesn't implement Cloneable") } else { name };
    Err(t.throw("java/lang/CloneNotSupportedException", message))
}

fn wait(t: &mut Thread, this: Obj, milliseconds: i64) -> Result<()> {
    let timeout = Some(thread::timeout(t, milliseconds, Duration::from_millis)?).filter(|timeout| !timeout.is_zero());
    let status = if timeout.is_some() { Status::WaitingWithTimeout } else { Status::Waiting };
    thread::with_status(t, status, |t| t.wait(this, timeout))
}
