//! The pending exception.

use clinit_vm::{ClassId, Obj, Result, Thrown};
use jni_sys::JNI_OK;

use crate::interface::env::{self, Env, Jni};

pub fn throw(t: &mut Jni, exception: Obj) -> Result<i32> {
    t.env.set_pending(t, Thrown::Exception(exception));
    Ok(JNI_OK)
}

pub fn throw_new(t: &mut Jni, class: ClassId, message: Option<String>) -> Result<i32> {
    let exception = match message.map(|message| t.new_string(&message)).transpose()? {
        Some(message) => t.construct_class(class, "(Ljava/lang/String;)V", (message,))?,
        None => t.construct_class(class, "()V", ())?,
    };
    throw(t, exception)
}

pub fn exception_occurred(t: &mut Jni) -> Result<Option<Obj>> {
    let pending = t.env.take_pending(t);
    Ok(pending.inspect(|&thrown| t.env.set_pending(t, thrown)).and_then(Thrown::exception))
}

/// Called after almost every other function, so it does without the VM lock.
pub extern "C" fn exception_check(env: &Env) -> u8 {
    env.has_pending().into()
}

pub fn exception_clear(t: &mut Jni) -> Result<()> {
    take_exception(t).map(drop)
}

pub fn exception_describe(t: &mut Jni) -> Result<()> {
    let (Some(exception), Some(thread)) = (take_exception(t)?, t.thread_object()) else { return Ok(()) };
    let name = t.call_virtual(thread, "getName", "()Ljava/lang/String;", ())?;
    eprint!("Exception in thread \"{}\" ", t.chars(name));
    t.call_virtual(exception, "printStackTrace", "()V", ())
}

/// A halt cannot be cleared.
fn take_exception(t: &mut Jni) -> Result<Option<Obj>> {
    t.env.take_pending(t).map(|thrown| thrown.exception().ok_or(thrown)).transpose()
}

pub fn fatal_error(_: &mut Jni, message: Option<String>) -> Result<()> {
    env::fatal_error(&message.unwrap_or_default())
}
