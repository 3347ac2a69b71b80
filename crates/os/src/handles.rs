//! Rust values that Java code holds by number, where the JDK's own natives would give it a pointer.

use std::cell::{Cell, RefCell};

use clinit_vm::{Heap, Result, Thread};
use rustc_hash::FxHashMap;

/// The open values of one type. The natives that use them share the table through `ClassNatives::add_with`.
pub struct Handles<T> {
    values: RefCell<FxHashMap<i64, T>>,
    last: Cell<i64>,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Handles { values: RefCell::default(), last: Cell::new(0) }
    }
}

impl<T> Handles<T> {
    /// The handle is never zero, and never used again.
    pub fn insert(&self, value: T) -> i64 {
        let handle = self.last.get() + 1;
        self.last.set(handle);
        self.values.borrow_mut().insert(handle, value);
        handle
    }

    /// Lends a value to `work`.
    pub fn with<R>(&self, t: &mut Thread, handle: i64, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.with_heap(t, handle, |value, _| work(value))
    }

    /// Lends a value and the heap to `work`. It gets no thread, since Java code might use this table again.
    pub fn with_heap<R>(&self, t: &mut Thread, handle: i64, work: impl FnOnce(&mut T, &mut Heap) -> R) -> Result<R> {
        let result = self.values.borrow_mut().get_mut(&handle).map(|value| work(value, &mut t.heap));
        result.ok_or_else(|| t.throw("java/lang/InternalError", format_args!("no open {}", std::any::type_name::<T>())))
    }

    /// The native that frees a value.
    pub fn free(&self, _: &mut Thread, handle: i64) -> Result<()> {
        self.values.borrow_mut().remove(&handle);
        Ok(())
    }
}
