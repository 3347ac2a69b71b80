//! Thread ids, scoped values and virtual threads.
//!
//! The VM has no continuations. The JDK then binds each virtual thread to an OS thread of its own.

use clinit_vm::{Field, Mutator, Natives, Obj, Result, Thread};

const THREAD: &str = "java/lang/Thread";
const THREAD_IDS: &str = "java/lang/Thread$ThreadIdentifiers";
const SCOPED_VALUE_CACHE: Field<Option<Obj>> = Field::new(THREAD, "scopedValueCache");

/// The main thread's id is fixed, and lower.
const FIRST_THREAD_ID: i64 = 3;

pub fn register(natives: &mut Natives) {
    natives
        .class(THREAD, |class| {
            class
                .leaf("currentCarrierThread", |t: &mut Mutator| t.thread_object())
                .add("getThreads", platform_threads)
                .add("getNextThreadIdOffset", |_: &mut Thread| Ok(FIRST_THREAD_ID))
                .add("scopedValueCache", |t: &mut Thread| {
                    t.thread_object().map_or(Ok(None), |thread| t.get(thread, SCOPED_VALUE_CACHE))
                })
                .add("setScopedValueCache", |t: &mut Thread, cache| {
                    t.thread_object().map_or(Ok(()), |thread| t.set(thread, SCOPED_VALUE_CACHE, cache))
                })
                // HotSpot drops a thread's bindings when its stack overflows, and finds them again in its frames.
                // Here they are never dropped, so a thread that has none in its field has none at all.
                .nothing_to_do("findScopedValueBindings")
                .nothing_to_do("ensureMaterializedForStackWalk");
        })
        .class(THREAD_IDS, |class| {
            class.replace("next", "()J", next_thread_id);
        })
        .class("jdk/internal/vm/ContinuationSupport", |class| {
            class.add("isSupported0", |_: &mut Thread| Ok(false));
        });
}

fn platform_threads(t: &mut Thread) -> Result<Obj> {
    let (class, is_virtual) = (t.boot_class(THREAD)?, t.boot_class("java/lang/BaseVirtualThread")?);
    let mut threads = t.thread_objects();
    threads.retain(|&thread| !t.is_instance(thread, is_virtual));
    let threads: Vec<_> = threads.into_iter().map(|thread| t.root(thread)).collect();
    t.object_array_from(class, threads, |_, thread| Ok(thread))
}

/// HotSpot counts at an address outside the heap, which a snapshot would lose. The count is kept in its place.
fn next_thread_id(t: &mut Thread) -> Result<i64> {
    const NEXT: Field<i64> = Field::new(THREAD_IDS, "NEXT_TID_OFFSET");
    let id = t.get_static(NEXT)?;
    t.set_static(NEXT, id + 1).map(|()| id)
}
