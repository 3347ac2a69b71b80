//! The table of this crate's natives.

use clinit_vm::{ClassNatives, Mutator, Natives, Thread};

use crate::mirror::{class_of, nest_host};
use crate::{annotations, array, call, constant_pool, frames, members};

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Class", members::class_natives)
        .class("java/lang/reflect/Executable", members::executable_natives)
        .class("java/lang/reflect/Array", array::natives)
        .class("jdk/internal/reflect/Reflection", reflection_natives)
        .class("sun/reflect/Reflection", reflection_natives)
        .class("java/io/ObjectStreamClass", |class| {
            class.nothing_to_do("initNative").add("hasStaticInitializer", |t: &mut Thread, mirror| {
                t.initialize(t.mirrored(mirror))?;
                Ok(class_of(t, mirror).method("<clinit>", "()V").is_some())
            });
        });
    annotations::register(natives);
    constant_pool::register(natives);
    call::register(natives);
}

fn reflection_natives(class: &mut ClassNatives) {
    class
        .add("getCallerClass", frames::caller_class)
        .with_walker(|t| {
            let is_android = t.platform.is_android();
            Ok(move |t: &mut Mutator| frames::caller_among(t, t.frames()?, is_android))
        })
        .add("getCallerClass", |t: &mut Thread, depth: i32| {
            Ok(frames::callers(t).nth(depth as usize).map(|class| t.mirror(class)))
        })
        .add("getClassAccessFlags", |t: &mut Thread, mirror| Ok(class_of(t, mirror).access().bits() as i32))
        .add("areNestMates", |t: &mut Thread, one, other| Ok(nest_host(t, one)? == nest_host(t, other)?));
}
