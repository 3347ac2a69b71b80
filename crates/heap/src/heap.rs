//! The one mapping that holds every object.
#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::{self, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, ptr, slice};

use clinit_linker::ClassId;

use crate::allocator::{Allocator, Buffer, CARD_GRANULES, Stretch, bytes};
use crate::limits;
use crate::mapping::Mapping;
use crate::marks::Marks;
use crate::object::{ARRAY_LENGTH, CARD, GRANULE};
use crate::raw::{Place, RawHeap};
use crate::schedule::{Due, Scope};
use crate::value::{JavaType, Kind, Obj};

const CACHE_LINE: usize = 64;

/// Untyped access to objects. It is bounds-checked against the mapping, and roots nothing.
///
/// What takes `&self` is atomic, so any number of threads may do it at once. Nothing lends a slice of the heap.
pub struct Heap {
    memory: Mapping,
    allocator: Mutex<Allocator>,
    marks: Marks,
    /// Counts the times that the threads' buffers were taken back.
    epoch: u64,
}

/// Allocation.
impl Heap {
    pub fn new(limit: usize) -> io::Result<Heap> {
        let memory = Mapping::new(limits::HEAP_MAPPING, limits::REACH).or_else(|_| Mapping::half_of_what_is_left())?;
        let allocator = Mutex::new(Allocator::new((memory.len() / GRANULE as usize) as u32, 0));
        let heap = Heap { memory, allocator, marks: Marks::default(), epoch: 0 };
        heap.set_limit(limit);
        Ok(heap)
    }

    fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Zeroed room for an object of `size` bytes, or `None` if it is time to collect.
    #[inline]
    pub fn allocate(&self, buffer: &mut Buffer, class: ClassId, size: u32) -> Option<Obj> {
        let granules = size / GRANULE;
        let object = Obj::from_bits(buffer.bump(granules).or_else(|| self.refill(buffer, granules))?)?;
        // SAFETY: the place is checked.
        unsafe { self.raw().store(self.place(object, 0, Kind::Int), class.0) };
        Some(object)
    }

    /// Room for an object that the buffer lacks it for.
    #[cold]
    pub fn refill(&self, buffer: &mut Buffer, granules: u32) -> Option<u32> {
        let Stretch { range, is_zeroed, is_run, .. } =
            buffer.take_spare(granules).or_else(|| self.take(buffer, granules))?;
        let upcoming = buffer.upcoming().step_by(CACHE_LINE / GRANULE as usize);
        upcoming.for_each(|granule| self.raw().prefetch(Place::new(granule, 0)));
        if !is_zeroed {
            // SAFETY: the stretch is in the mapping, holds no live object, and is now this thread's alone.
            unsafe { self.raw().address(Place::new(range.start, 0)).write_bytes(0, bytes(range.len())) };
        }
        buffer.taken += range.len() as u64;
        if is_run {
            buffer.give_back_run();
            (buffer.run, buffer.epoch) = (range.start + granules..range.end, self.epoch);
        }
        Some(range.start)
    }

    fn take(&self, buffer: &mut Buffer, granules: u32) -> Option<Stretch> {
        let mut allocator = self.allocator();
        let stretch = allocator.take(granules, buffer)?;
        for gap in &stretch.idle {
            // SAFETY: a gap holds no object, and the lock keeps other threads from taking it.
            unsafe { self.memory.discard(bytes(gap.start as usize)..bytes(gap.end as usize)) };
        }
        Some(stretch)
    }

    /// Empties a buffer that a collection has taken back. Its thread must call this before it goes on.
    #[inline]
    pub fn revalidate(&self, buffer: &mut Buffer) {
        if buffer.epoch != self.epoch {
            buffer.give_back_run();
            buffer.spare.clear();
        }
    }

    /// Has every allocation take the slow path.
    pub fn allocate_one_at_a_time(&mut self) {
        self.allocator().one_at_a_time = true;
        self.epoch += 1;
    }

    /// Puts off the next collection until `size` more bytes are allocated, if the limit and `overdraft` allow.
    pub fn admit(&self, size: usize, overdraft: usize) -> bool {
        self.allocator().schedule.admit(size, overdraft)
    }

    /// Counts memory that an object holds outside the heap towards the next collection. Gives whether that is due.
    pub fn add_outside_memory(&self, size: usize) -> bool {
        let schedule = &mut self.allocator().schedule;
        schedule.add_outside(size);
        !schedule.has_room_for(0)
    }

    /// For a run that has turned out long. Until then, zeroing huge pages would cost more than they save.
    pub fn prefer_huge_pages(&self) {
        self.memory.prefer_huge_pages();
    }

    /// Sets the most that live objects may take.
    pub fn set_limit(&self, bytes: usize) {
        self.allocator().schedule.set_limit(bytes.min(limits::MAX_HEAP).min(self.memory.len()));
    }

    pub fn limit(&self) -> usize {
        self.allocator().schedule.limit
    }

    /// The bytes that survived the last collection, or have been handed to a thread since.
    pub fn used(&self) -> usize {
        self.allocator().schedule.used
    }

    /// What may be in use before the next collection: `Runtime.totalMemory`.
    pub fn capacity(&self) -> usize {
        self.allocator().schedule.capacity()
    }

    /// The bytes from the heap's start that have ever been handed out.
    pub fn extent(&self) -> usize {
        bytes(self.allocator().frontier as usize)
    }
}

/// Access.
impl Heap {
    #[inline]
    pub fn raw(&self) -> RawHeap {
        RawHeap(self.memory.start())
    }

    /// The address of offset zero, for compiled code. It never changes.
    #[inline]
    pub fn base(&self) -> *mut u8 {
        self.memory.start()
    }

    /// The place of a value of this kind, which is in the heap and is aligned.
    #[inline(always)]
    pub fn place(&self, object: Obj, offset: u32, kind: Kind) -> Place {
        let size = kind.size().max(1);
        debug_assert!(offset.is_multiple_of(size));
        self.span(object, (offset & !(size - 1)) as usize, size as usize)
    }

    #[inline(always)]
    fn span(&self, object: Obj, offset: usize, length: usize) -> Place {
        let start = object.offset().saturating_add(offset);
        assert!(start.saturating_add(length) <= self.memory.len(), "outside the heap");
        Place(start)
    }

    #[inline]
    pub fn class_of(&self, object: Obj) -> ClassId {
        ClassId(self.read_bits(object, 0, Kind::Int) as u32)
    }

    #[inline]
    pub fn array_length(&self, array: Obj) -> usize {
        self.read_bits(array, ARRAY_LENGTH, Kind::Int) as usize
    }

    /// The field or element at `offset`, not yet sign-extended.
    #[inline(always)]
    pub fn read_bits(&self, object: Obj, offset: u32, kind: Kind) -> u64 {
        self.read_ordered(object, offset, kind, Relaxed)
    }

    #[inline(always)]
    pub fn read_ordered(&self, object: Obj, offset: u32, kind: Kind, order: Ordering) -> u64 {
        assert!(kind != Kind::Void);
        // SAFETY: the place is checked.
        unsafe { self.raw().load_bits(self.place(object, offset, kind), kind, order) }
    }

    #[inline(always)]
    pub fn write_bits(&self, object: Obj, offset: u32, kind: Kind, bits: u64) {
        self.write_ordered(object, offset, kind, bits, Release);
    }

    /// A reference needs release order or more.
    #[inline(always)]
    pub fn write_ordered(&self, object: Obj, offset: u32, kind: Kind, bits: u64, order: Ordering) {
        assert!(kind != Kind::Void);
        // SAFETY: the place is checked.
        unsafe { self.raw().store_bits(self.place(object, offset, kind), kind, bits, order) }
    }

    /// Stores `bits` if `expected` is there, and gives what was there.
    #[inline(always)]
    pub fn exchange(&self, object: Obj, offset: u32, kind: Kind, expected: u64, bits: u64) -> u64 {
        assert!(kind != Kind::Void);
        // SAFETY: the place is checked.
        unsafe { self.raw().exchange_bits(self.place(object, offset, kind), kind, expected, bits) }
    }

    #[inline(always)]
    pub fn read<T: JavaType + Default>(&self, object: Obj, offset: u32) -> T {
        T::from_bits(self.read_bits(object, offset, T::KIND)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn write<T: JavaType>(&self, object: Obj, offset: u32, value: T) {
        self.write_bits(object, offset, T::KIND, value.into_bits());
    }

    /// The address of `length` bytes of an object. Other threads may be using them.
    #[inline]
    pub fn address(&self, object: Obj, offset: usize, length: usize) -> *mut u8 {
        self.raw().address(self.span(object, offset, length))
    }

    /// The write barrier, for bytes that may be given references.
    #[inline]
    pub fn dirty(&self, object: Obj, offset: usize, length: usize) {
        let Place(start) = self.span(object, offset, length);
        for card in start / CARD..(start + length).div_ceil(CARD) {
            // SAFETY: the card starts within the heap.
            unsafe { self.raw().dirty(Place(card * CARD)) };
        }
    }
}

/// Collection. No thread runs meanwhile.
impl Heap {
    pub fn due(&self) -> Due {
        self.allocator().schedule.due()
    }

    /// Has the next collection come soon, for a gradual marking that has `marked` so many bytes.
    pub fn hasten_collection(&self, marked: usize) {
        self.allocator().schedule.hasten(marked);
    }

    /// Gives marks that are not the heap's own room for all that has been allocated.
    pub fn extend_marks(&self, marks: &mut Marks) {
        marks.reach(self.allocator().frontier);
    }

    /// The marks of the old objects, or none for a whole collection. They go back in [`Heap::sweep`].
    pub fn take_marks(&mut self, scope: Scope) -> Marks {
        let mut marks = std::mem::take(&mut self.marks);
        if scope == Scope::Whole {
            marks.clear();
        }
        self.extend_marks(&mut marks);
        marks
    }

    /// Visits each marked object that may have been given a reference since the last collection, with the bytes of the
    /// heap in which that would be. It comes once for each such card, in address order.
    pub fn for_each_written(&self, marks: &Marks, mut visit: impl FnMut(Obj, Range<usize>)) {
        // The last object that starts before the granule `searched`.
        let (mut last, mut searched) = (None, 0);
        for card in self.dirty_cards() {
            let (bytes, first) = (card * CARD..(card + 1) * CARD, card as u32 * CARD_GRANULES);
            if marks.is_entered(first) {
                (last, searched) = (marks.last_in(searched..first).or(last), first);
                last.into_iter().for_each(|object| visit(object, bytes.clone()));
            }
            marks.starting_in(first, CARD_GRANULES).for_each(|object| visit(object, bytes.clone()));
        }
    }

    fn dirty_cards(&self) -> impl Iterator<Item = usize> {
        /// Most cards are clean, so so many are tested at once.
        const GROUP: usize = 64;
        let (cards, extent) = (self.cards(self.extent().div_ceil(CARD).next_multiple_of(GROUP)), self.extent());
        // SAFETY: nothing writes to a card during a collection.
        let groups = unsafe { &*cards }.as_chunks::<GROUP>().0.iter().rev().enumerate();
        let dirty = groups.filter(|(_, group)| **group != [0; GROUP]).flat_map(|(number, group)| {
            (number * GROUP..).zip(group.iter().rev()).filter(|&(_, &card)| card != 0).map(|(index, _)| index)
        });
        dirty.take_while(move |card| card * CARD < extent)
    }

    /// The first `count` cards, the last of them first.
    fn cards(&self, count: usize) -> *mut [u8] {
        ptr::slice_from_raw_parts_mut(self.memory.start().wrapping_sub(count), count)
    }

    /// Frees all that is not marked, and takes the threads' buffers back. `marked` is the bytes that are newly so.
    pub fn sweep(&mut self, scope: Scope, marks: Marks, marked: usize) {
        let mut allocator = self.allocator();
        allocator.sweep(scope, &marks);
        allocator.schedule.note_collection(scope, marked);
        drop(allocator);
        // SAFETY: the heap has these cards, and the borrow of it is exclusive.
        unsafe { &mut *self.cards(self.extent().div_ceil(CARD)) }.fill(0);
        self.marks = marks;
        self.epoch += 1;
    }
}

/// Snapshots and forks.
impl Heap {
    /// Everything that has been allocated.
    pub fn image(&mut self) -> &[u8] {
        // SAFETY: the range is in the mapping, and the borrow of the heap is exclusive.
        unsafe { slice::from_raw_parts(self.memory.start(), self.extent()) }
    }

    /// Puts an [`image`](Self::image), found at a page-aligned `offset` of `file`, copy-on-write into an empty heap.
    pub fn map_image(&mut self, file: &File, offset: u64, length: u32) -> io::Result<()> {
        if length as usize > self.memory.len() || offset + u64::from(length) > file.metadata()?.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_FIXED);
        // SAFETY: this replaces the start of a mapping that we own and that nothing borrows. Snapshot files are
        // replaced by renaming, never changed in place.
        let mapped = unsafe {
            libc::mmap(self.base().cast(), length as usize, protection, flags, file.as_raw_fd(), offset as libc::off_t)
        };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        self.allocator().adopt(length / GRANULE);
        Ok(())
    }

    /// Leaves the gaps between today's objects unused until the next collection, so that a fork keeps them shared.
    pub fn seal(&mut self) {
        let mut allocator = self.allocator();
        let frontier = allocator.frontier;
        allocator.adopt(frontier);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ARRAY_BASE, array_size};

    fn ints(heap: &Heap, values: &[i32]) -> Obj {
        let array = heap
            .allocate(&mut Buffer::default(), ClassId(1), array_size(Kind::Int, values.len() as u32) as u32)
            .unwrap();
        heap.write(array, ARRAY_LENGTH, values.len() as i32);
        heap.set_elements(array, 0, values);
        array
    }

    #[test]
    fn an_old_array_is_visited_for_each_card_that_was_written() {
        let mut heap = Heap::new(1 << 20).unwrap();
        let (array, young) = (ints(&heap, &[0; 1000]), ints(&heap, &[0]));
        let marks = heap.take_marks(Scope::Whole);
        marks.insert(array, array_size(Kind::Int, 1000) as u32, false);
        heap.sweep(Scope::Whole, marks, 0);
        [300, 900].into_iter().for_each(|index| heap.set_element(array, index, Some(young)));

        let (marks, mut visits) = (heap.take_marks(Scope::Young), Vec::new());
        heap.for_each_written(&marks, |object, bytes| visits.push((object, bytes.start / CARD)));
        let card_of = |index: usize| (array.offset() + ARRAY_BASE as usize + 4 * index) / CARD;
        assert_eq!(visits, [(array, card_of(300)), (array, card_of(900))]);
    }

    /// Under Miri, this also shows that the race is none for Rust.
    #[test]
    fn an_object_that_is_published_by_a_race_is_whole() {
        let heap = &Heap::new(1 << 20).unwrap();
        let holder = ints(heap, &[0]);
        let publish_and_look = |class: u32| {
            let (mut buffer, slot) = (Buffer::default(), heap.place(holder, ARRAY_BASE, Kind::Reference));
            for _ in 0..50 {
                let own = heap.allocate(&mut buffer, ClassId(class), 16).unwrap();
                // SAFETY: the place is checked.
                let seen = unsafe {
                    heap.raw().store_reference(slot, own.bits());
                    heap.raw().load_bits(slot, Kind::Reference, std::sync::atomic::Ordering::Acquire)
                };
                assert!(matches!(heap.class_of(Obj::from_bits(seen as u32).unwrap()), ClassId(7 | 8)));
            }
        };
        std::thread::scope(|scope| [7, 8].map(|class| drop(scope.spawn(move || publish_and_look(class)))));
    }

    #[test]
    fn a_run_of_elements_is_read_while_another_thread_writes_it() {
        let heap = &Heap::new(1 << 20).unwrap();
        let array = ints(heap, &[0; 8]);
        std::thread::scope(|scope| {
            scope.spawn(|| heap.set_elements(array, 2, &[-1; 4]));
            assert!(heap.elements::<i32>(array).iter().all(|element| matches!(element, 0 | -1)));
        });
        assert_eq!(heap.elements_in::<i32>(array, 1..7), [0, -1, -1, -1, -1, 0]);
    }

    #[test]
    #[should_panic = "outside the heap"]
    fn a_made_up_reference_cannot_read_outside_the_heap() {
        Heap::new(1 << 20).unwrap().class_of(Obj::from_bits(u32::MAX).unwrap());
    }

    #[test]
    #[cfg(all(target_os = "linux", not(miri)))]
    fn the_guard_covers_the_last_element_that_any_reference_could_name() {
        let heap = Heap::new(1 << 20).unwrap();
        let end = heap.base().addr() + limits::HEAP_MAPPING;
        let farthest =
            heap.base().addr() + Obj::from_bits(u32::MAX).unwrap().offset() + array_size(Kind::Long, u32::MAX);

        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let guard = maps.lines().find_map(|line| line.strip_prefix(&format!("{end:x}-"))).unwrap();
        let (guards_end, rights) = guard.split_once(' ').unwrap();
        assert!(rights.starts_with("---") && usize::from_str_radix(guards_end, 16).unwrap() >= farthest, "{guard}");
    }
}
