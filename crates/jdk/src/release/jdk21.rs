//! JDK 21: virtual threads, and reflection built on method handles.

use clinit_vm::{Field, Natives, Obj, Result, Thread};

use super::jdk17::{self, CLASS_FIELDS, LOADER_FIELDS, MODULE_FIELDS, SINCE_MODULES, STATIC_PROPERTIES};
use super::{PrintStreamFactory, Release, ThreadFields};
use crate::start::redo::EVERY_JDK;

pub const RELEASE: Release = Release {
    number: 21,
    boot: jdk17::boot_phases,
    per_run: &[STATIC_PROPERTIES, EVERY_JDK, SINCE_MODULES],
    register,
    injected_fields: &[CLASS_FIELDS, LOADER_FIELDS, MODULE_FIELDS],
    thread: ThreadFields::of("java/lang/Thread$FieldHolder", Some(Field::new("java/lang/Thread", "holder"))),
    new_print_stream: PrintStreamFactory { property_prefix: "", ..jdk17::RELEASE.new_print_stream },
    ..jdk17::RELEASE
};

const THREAD_IDS: &str = "java/lang/Thread$ThreadIdentifiers";

pub fn register(natives: &mut Natives) {
    natives
        .class("java/lang/Thread", |class| {
            class
                .add("currentCarrierThread", |t: &mut Thread| Ok(t.thread_object()))
                .add("getNextThreadIdOffset", |_: &mut Thread| Ok(2_i64))
                .add("ensureMaterializedForStackWalk", |_: &mut Thread, _: Option<Obj>| Ok(()));
        })
        .class(THREAD_IDS, |class| {
            class.replace("next", "()J", next_thread_id);
        })
        .class("java/lang/ref/Finalizer", |class| {
            class.add("isFinalizationEnabled", |_: &mut Thread| Ok(true)).nothing_to_do("reportComplete");
        })
        .class("jdk/internal/vm/ContinuationSupport", |class| {
            class.add("isSupported0", |_: &mut Thread| Ok(false));
        })
        .class("jdk/internal/misc/PreviewFeatures", |class| {
            class.add("isPreviewEnabled", |_: &mut Thread| Ok(false));
        });
}

/// HotSpot counts at an address outside the heap, which a snapshot would lose. The count is kept in its place.
fn next_thread_id(t: &mut Thread) -> Result<i64> {
    const NEXT: Field<i64> = Field::new(THREAD_IDS, "NEXT_TID_OFFSET");
    let id = t.get_static(NEXT)?;
    t.set_static(NEXT, id + 1).map(|()| id)
}
