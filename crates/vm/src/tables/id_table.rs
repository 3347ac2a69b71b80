//! A table by number, which threads read while one of them fills it.

use std::sync::OnceLock;

const FIRST_CAPACITY: usize = 256;

pub(crate) struct IdTable<T>(Vec<OnceLock<T>>);

impl<T> Default for IdTable<T> {
    fn default() -> IdTable<T> {
        IdTable(Vec::new())
    }
}

impl<T> IdTable<T> {
    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&T> {
        self.0.get(id as usize)?.get()
    }

    pub fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        self.0.get_mut(id as usize)?.get_mut()
    }

    pub fn has_room_for(&self, id: u32) -> bool {
        (id as usize) < self.0.len()
    }

    pub fn make_room_for(&mut self, id: u32) {
        let capacity = (id as usize + 1).next_power_of_two().max(FIRST_CAPACITY);
        self.0.resize_with(capacity.max(self.0.len()), OnceLock::new);
    }

    /// There must be room for the id, and nothing in its place.
    pub fn insert(&self, id: u32, value: T) {
        assert!(self.0[id as usize].set(value).is_ok(), "the id is in use");
    }

    pub fn remove(&mut self, id: u32) -> Option<T> {
        self.0.get_mut(id as usize)?.take()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().filter_map(OnceLock::get)
    }
}
