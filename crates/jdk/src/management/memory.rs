//! The memory beans: one pool, which is the heap, and its one collector.

use clinit_vm::{Natives, Obj, Result, Thread};

const MEMORY: &str = "sun/management/MemoryImpl";
const POOL: &str = "sun/management/MemoryPoolImpl";
/// A threshold of -1 is one that is not supported.
const UNDEFINED: i64 = -1;

pub fn register(natives: &mut Natives) {
    natives
        .class(MEMORY, |class| {
            // There is no log of collections to turn on.
            class.nothing_to_do("setVerboseGC");
            class.add("getMemoryPools0", new_pools).add("getMemoryManagers0", new_managers).add(
                "getMemoryUsage0",
                |t: &mut Thread, _: Obj, is_heap: bool| if is_heap { heap_usage(t) } else { usage(t, 0, 0, UNDEFINED) },
            );
        })
        .class(POOL, |class| {
            class
                // The peak is given as the heap's present capacity.
                .nothing_to_do("resetPeakUsage0")
                .nothing_to_do("setPoolUsageSensor")
                .nothing_to_do("setPoolCollectionSensor")
                .add("getCollectionUsage0", |_: &mut Thread, _: Obj| Ok(None::<Obj>))
                .add("getUsage0", |t: &mut Thread, _: Obj| heap_usage(t))
                .add("getPeakUsage0", |t: &mut Thread, _: Obj| {
                    let capacity = t.heap.capacity() as i64;
                    usage(t, capacity, capacity, t.heap.limit() as i64)
                })
                .add("getMemoryManagers0", |t: &mut Thread, _: Obj| {
                    let descriptor = "()[Ljava/lang/management/MemoryManagerMXBean;";
                    t.call_static::<Obj>(MEMORY, "getMemoryManagers", descriptor, ())
                });
        })
        .class("sun/management/MemoryManagerImpl", |class| {
            class.add("getMemoryPools0", |t: &mut Thread, _: Obj| {
                t.call_static::<Obj>(MEMORY, "getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;", ())
            });
        })
        .class("sun/management/GarbageCollectorImpl", |class| {
            class
                .add("getCollectionCount", |t: &mut Thread, _: Obj| Ok(t.collections() as i64))
                .add("getCollectionTime", |_: &mut Thread, _: Obj| Ok(UNDEFINED));
        });
    for name in ["sun/management/GcInfoBuilder", "com/sun/management/internal/GcInfoBuilder"] {
        // No record of the last collection is kept, for which the bean's word is null.
        natives.class(name, |class| {
            class.nothing_to_do("getNumGcExtAttributes").nothing_to_do("fillGcAttributeInfo");
            class.nothing_to_do("getLastGcInfo0");
        });
    }
    for name in ["sun/management/GarbageCollectorImpl", "com/sun/management/internal/GarbageCollectorExtImpl"] {
        // Listeners may be added, but no collection tells them of itself.
        natives.class(name, |class| {
            class.nothing_to_do("setNotificationEnabled");
        });
    }
}

fn new_pools(t: &mut Thread) -> Result<Obj> {
    let (class, name) = (t.boot_class("java/lang/management/MemoryPoolMXBean")?, t.new_string("Heap")?);
    t.object_array_from(class, [name], |t, name| {
        t.construct(POOL, "(Ljava/lang/String;ZJJ)V", (name, true, UNDEFINED, UNDEFINED))
    })
}

fn new_managers(t: &mut Thread) -> Result<Obj> {
    let (class, name) = (t.boot_class("java/lang/management/MemoryManagerMXBean")?, t.new_string("MarkSweep")?);
    t.object_array_from(class, [name], |t, name| {
        t.construct("sun/management/GarbageCollectorImpl", "(Ljava/lang/String;)V", (name,))
    })
}

fn heap_usage(t: &mut Thread) -> Result<Obj> {
    let (used, capacity, limit) = (t.heap.used(), t.heap.capacity(), t.heap.limit());
    usage(t, used.min(capacity) as i64, capacity as i64, limit.max(capacity) as i64)
}

fn usage(t: &mut Thread, used: i64, committed: i64, max: i64) -> Result<Obj> {
    t.construct("java/lang/management/MemoryUsage", "(JJJJ)V", (0_i64, used, committed, max))
}
