//! Rust values that Java code holds by number, where the JDK's own natives would give it a pointer.

use std::cell::{Cell, RefCell};

use clinit_vm::{Result, Thread, Thrown};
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

    /// Lends a value to `work`. It gets no thread, since Java code might use this table again.
    pub fn with<R>(&self, t: &mut Thread, handle: i64, work: impl FnOnce(&mut T) -> R) -> Result<R> {
        let result = self.values.borrow_mut().get_mut(&handle).map(work);
        result.ok_or_else(|| Self::refuse(t))
    }

    /// As [`with`](Self::with), for long work, which is done without the VM lock. The handle is closed meanwhile.
    pub fn with_unlocked<R>(&self, t: &mut Thread, handle: i64, work: impl FnOnce(&mut T) -> R + Send) -> Result<R>
    where
        T: Send,
    {
        let taken = self.values.borrow_mut().remove(&handle);
        let mut value = taken.ok_or_else(|| Self::refuse(t))?;
        let result = t.blocking(|| work(&mut value));
        self.values.borrow_mut().insert(handle, value);
        Ok(result)
    }

    fn refuse(t: &mut Thread) -> Thrown {
        t.throw("java/lang/InternalError", format_args!("no open {}", std::any::type_name::<T>()))
    }

    /// The native that frees a value.
    pub fn free(&self, _: &mut Thread, handle: i64) -> Result<()> {
        self.values.borrow_mut().remove(&handle);
        Ok(())
    }
}
