//! What running threads read while another holds the VM lock.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::ops::Deref;

use super::lock::VmLock;
use super::{Classes, Outlook, UnitMap};
use crate::tables::{HashIndex, IdTable, SubtypeCache};
use crate::{Heap, WellKnown};

/// The part of the VM that needs no lock to read.
///
/// The holder of the lock adds to it through `&self`, and publishes each addition with a release store. To take anything away,
/// or to move a table, it needs `&mut self`, which [`Vm::stop_others`](super::Vm::stop_others) gives.
pub struct Shared {
    pub heap: Heap,
    pub well_known: WellKnown,
    pub(crate) classes: Classes,
    /// By loader: the classes that it is an initiating loader of (JVMS §5.3), under the hashes of their names.
    pub(crate) initiated: IdTable<HashIndex>,
    /// The interned strings. It keeps none alive.
    pub(crate) strings: HashIndex,
    pub(crate) subtypes: SubtypeCache,
    pub(crate) unit_map: UnitMap,
    pub(crate) outlook: Outlook,
    /// In stress mode, the allocations from one collection to the next.
    pub(crate) stress_interval: Option<u32>,
}

/// The shared part, and the lock that says when it may be changed.
pub(crate) struct Common {
    shared: UnsafeCell<Shared>,
    lock: VmLock,
}

// SAFETY: what running threads read of it is atomic, or does not change while they run. Only the holder of the lock clones
// its `Rc`s and uses the cells of its classes.
unsafe impl Send for Common {}
// SAFETY: as above.
unsafe impl Sync for Common {}

impl Deref for Common {
    type Target = VmLock;

    #[inline(always)]
    fn deref(&self) -> &VmLock {
        &self.lock
    }
}

impl Common {
    /// The calling thread holds the lock.
    pub fn new(max_heap: usize) -> io::Result<Common> {
        let shared = Shared {
            heap: Heap::new(max_heap)?,
            well_known: WellKnown::default(),
            classes: Classes::default(),
            initiated: IdTable::default(),
            strings: HashIndex::default(),
            subtypes: SubtypeCache::default(),
            unit_map: UnitMap::default(),
            outlook: Outlook::default(),
            stress_interval: None,
        };
        Ok(Common { shared: UnsafeCell::new(shared), lock: VmLock::new(available_processors()) })
    }

    /// Only the holder of the lock may write through it, and only while it is alone.
    #[inline(always)]
    pub fn shared(&self) -> *mut Shared {
        self.shared.get()
    }
}

/// Those that the process may run on. A container's quota does not count, since it costs more to read than it would save.
fn available_processors() -> usize {
    #[cfg(target_os = "linux")]
    return rustix::thread::sched_getaffinity(None).map_or(1, |processors| processors.count() as usize);
    #[cfg(not(target_os = "linux"))]
    1
}
