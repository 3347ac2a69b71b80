//! Making objects, and running out of memory.

use clinit_heap::{ARRAY_LENGTH, Scope, array_size};

use crate::tables::Tracing;
use crate::{ClassId, Obj, Result, Thread, ThreadId, Thrown, limits};

impl Thread {
    /// An instance with all fields zero, of a class that is not abstract. Initialises the class; runs no constructor.
    pub fn new_instance(&mut self, class: ClassId) -> Result<Obj> {
        self.initialize(class)?;
        let layout = &self.class(class).layout;
        let (size, has_finalizer) = (layout.instance_size, layout.has_finalizer);
        let object = self.allocate(class, size as usize)?;
        if has_finalizer && self.platform.is_android() {
            self.register_finalizer(object)?;
        }
        Ok(object)
    }

    /// `Object`'s constructor. Only an object that gets this far is finalized (JLS §12.6.1); ART does not wait for it.
    pub fn begin_life(&mut self, object: Obj) -> Result<()> {
        if self.class_of(object).layout.has_finalizer && !self.platform.is_android() {
            self.register_finalizer(object)?;
        }
        Ok(())
    }

    /// `class` is the array's class, not that of its elements.
    pub fn new_array(&mut self, class: ClassId, length: i32) -> Result<Obj> {
        let Ok(length) = u32::try_from(length) else {
            return Err(self.throw_bare_on_jdk8("java/lang/NegativeArraySizeException", length));
        };
        if length > i32::MAX as u32 - 2 {
            return Err(self.out_of_memory("Requested array size exceeds VM limit"));
        }
        let element = self.class(class).element_kind().expect("an array class");
        let array = self.allocate(class, array_size(element, length))?;
        self.heap.write(array, ARRAY_LENGTH, length as i32);
        Ok(array)
    }

    /// `Object.clone`, without the test for `Cloneable`.
    pub fn clone_object(&mut self, original: Obj) -> Result<Obj> {
        let (class, size) = (self.heap.class_of(original), self.size_of(original));
        let copy = self.allocate(class, size as usize)?;
        self.mutator().copy_contents(original, copy, size);
        if self.class(class).layout.tracing == Tracing::Loader {
            // The copy is a loader of its own, which may outlive the original.
            let offset = self.well_known.offsets.loader_id;
            self.heap.write(copy, offset, 0);
        }
        if self.class(class).layout.has_finalizer {
            self.register_finalizer(copy)?;
        }
        Ok(copy)
    }

    fn register_finalizer(&mut self, object: Obj) -> Result<()> {
        self.call_static("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", (object,))
    }

    #[inline]
    pub(crate) fn allocate(&mut self, class: ClassId, size: usize) -> Result<Obj> {
        if self.is_stress_due() {
            self.collect_as_due();
        }
        let object = match self.mutator().allocate(class, size) {
            Some(object) => object,
            None => self.collect_and_allocate(class, size)?,
        };
        Ok(self.root(object))
    }

    #[cold]
    fn collect_and_allocate(&mut self, class: ClassId, size: usize) -> Result<Obj> {
        // The class may be all that is left of its loader.
        self.roots.locals.extend(self.class(class).mirror.get());
        // The others would take the room that is made.
        self.stop_others();
        let overdraft = if self.is_out_of_memory { limits::HEAP_RESERVE } else { 0 };
        let attempt =
            |t: &mut Thread| t.heap.admit(size, overdraft).then(|| t.mutator().allocate(class, size)).flatten();
        if self.is_out_of_memory {
            // The heap has just been collected. Past the reserve, nothing can be thrown.
            return attempt(self).ok_or_else(|| self.give_up("java.lang.OutOfMemoryError: Java heap space"));
        }
        let scope = self.collect_as_due();
        if let Some(object) = attempt(self) {
            return Ok(object);
        }
        if scope == Scope::Young {
            self.collect_garbage();
            if let Some(object) = attempt(self) {
                return Ok(object);
            }
        }
        self.let_references_be_handled()?;
        self.collect_garbage_and_soft_references();
        attempt(self).ok_or_else(|| self.out_of_memory("Java heap space"))
    }

    /// The size of all the objects that a live thread has made. For another thread's, this stops the others.
    pub fn allocated_by(&self, thread: ThreadId) -> u64 {
        if thread == self.id {
            return self.buffer.allocated_bytes();
        }
        self.common.stop_others();
        self.threads[thread].roots.get().allocated_bytes
    }

    /// The same for all threads, those that have ended included.
    pub fn allocated_by_all(&self) -> u64 {
        self.threads.iter().map(|(id, _)| self.allocated_by(id)).sum::<u64>() + self.threads.allocated_by_ended
    }

    /// A program may keep every error that it catches, so once the reserve runs low the last one is thrown again.
    pub fn out_of_memory(&mut self, message: &str) -> Thrown {
        if let Some(halt) = self.runtime().before_out_of_memory(self, message) {
            return halt;
        }
        let is_reserve_low = self.heap.used() > self.heap.limit() + limits::HEAP_RESERVE / 2;
        if is_reserve_low && let Some(last) = self.collector.last_out_of_memory {
            return self.throw_object(last);
        }
        self.is_out_of_memory = true;
        let thrown = self.throw("java/lang/OutOfMemoryError", message);
        self.is_out_of_memory = false;
        self.collector.last_out_of_memory = thrown.exception();
        thrown
    }
}
