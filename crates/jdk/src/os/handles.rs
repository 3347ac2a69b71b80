//! Rust values that Java code holds by number, where the JDK's own natives would give it a pointer.

use clinit_vm::{Result, Thread};
use rustc_hash::FxHashMap;

struct Table<T> {
    values: FxHashMap<i64, T>,
    last: i64,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { values: FxHashMap::default(), last: 0 }
    }
}

/// The handle is never zero, and never used again.
pub fn insert<T: 'static>(t: &mut Thread, value: T) -> i64 {
    let table = t.state::<Table<T>>();
    table.last += 1;
    table.values.insert(table.last, value);
    table.last
}

pub fn get<T: 'static>(t: &mut Thread, handle: i64) -> Result<&mut T> {
    if !t.state::<Table<T>>().values.contains_key(&handle) {
        return Err(t.throw("java/lang/InternalError", format_args!("no open {}", std::any::type_name::<T>())));
    }
    Ok(t.state::<Table<T>>().values.get_mut(&handle).expect("it was just found"))
}

/// The native that frees a `T`.
pub fn free<T: 'static>(t: &mut Thread, handle: i64) -> Result<()> {
    t.state::<Table<T>>().values.remove(&handle);
    Ok(())
}
