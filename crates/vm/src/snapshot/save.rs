//! Writing a snapshot.

use std::sync::Arc;

use clinit_linker as linker;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CHECKED_FROM, HEAP_ALIGNMENT, MAGIC, Origin, Progress, SavedClass, SavedLoader, SavedThread, State};
use crate::{Class, ClassId, ClassState, Thread, Vm};

impl Thread {
    /// The VM as a snapshot. `None` unless it has one thread, that runs no Java code, and only classes from class files.
    pub fn snapshot(&mut self) -> Option<Vec<u8>> {
        if self.os_thread_count() > 1 || self.roots.top_frame.is_some() {
            return None;
        }
        self.collect_garbage();
        let hidden: Vec<_> =
            self.all_classes().map(|class| class.linked().clone()).filter(|class| class.is_hidden()).collect();
        let nest_host = |class: &Arc<linker::Class>| Some((class.id, linker::nest_host(self, class).ok()?.id));
        let nest_hosts = hidden.iter().map(nest_host).collect::<Option<_>>()?;

        let mut classes =
            Classes { vm: self, nest_hosts, seen: FxHashSet::default(), saved: Vec::new(), bytes: Vec::new() };
        self.all_classes().try_for_each(|class| classes.save(class.id()))?;
        let (state, class_bytes) = (postcard::to_stdvec(&self.saved_state(classes.saved)?).ok()?, classes.bytes);
        let heap = self.stop_others().heap.image();

        let lengths = [state.len(), heap.len()].map(|length| (length as u32).to_le_bytes());
        let mut file = [MAGIC.as_slice(), &[0; 4], lengths.as_flattened(), &state, &class_bytes].concat();
        file.resize(file.len().next_multiple_of(HEAP_ALIGNMENT), 0);
        file.extend_from_slice(heap);
        let checksum = crc32fast::hash(&file[CHECKED_FROM..]);
        file[MAGIC.len()..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
        Some(file)
    }

    fn saved_state<'a>(&'a self, classes: Vec<SavedClass<'a>>) -> Option<impl serde::Serialize> {
        let loaders = self.loaders.iter().map(|(id, loader)| SavedLoader {
            id,
            object: loader.object,
            classes: self.classes_of(id).collect(),
        });
        let queued_threads = self.threads.queued.iter().flatten().map(|start| {
            let thread = &self.threads[start.id];
            Some(SavedThread { object: thread.object?, is_daemon: thread.is_daemon, stack_size: start.stack_size })
        });
        Some(State {
            well_known: self.well_known.clone(),
            classes,
            hidden_count: self.class_ledger.hidden_count,
            loaders: loaders.collect(),
            modules: &self.modules,
            constraints: &self.constraints,
            strings: self.strings.entries().collect(),
            globals: self.collector.globals.clone(),
            pending_references: self.collector.pending,
            main_thread: self.thread_object(),
            queued_threads: queued_threads.collect::<Option<_>>()?,
        })
    }
}

struct Classes<'a> {
    vm: &'a Vm,
    nest_hosts: FxHashMap<ClassId, ClassId>,
    seen: FxHashSet<ClassId>,
    saved: Vec<SavedClass<'a>>,
    bytes: Vec<u8>,
}

impl<'a> Classes<'a> {
    fn save(&mut self, id: ClassId) -> Option<()> {
        if !self.seen.insert(id) {
            return Some(());
        }
        let class = self.vm.class(id);
        let linked = class.linked();
        let nest_host = self.nest_hosts.get(&id).copied().filter(|&host| host != id);
        let related = linked.superclass().into_iter().chain(linked.interfaces()).chain(linked.component());
        related.map(|related| related.id).chain(nest_host).try_for_each(|related| self.save(related))?;

        let progress = match class.state() {
            ClassState::Loaded => Progress::Loaded,
            ClassState::Linked => Progress::Linked,
            ClassState::Initializing(_) => return None,
            ClassState::Initialized => Progress::Initialized,
            ClassState::Erroneous(cause) => Progress::Erroneous(cause),
        };
        let running = class.running_if_used();
        let mut retained = running.map(|running| running.retained.borrow().clone()).unwrap_or_default();
        retained.sort_unstable();
        retained.dedup();
        let constants =
            running.map(|running| running.constants.borrow().clone().into_iter().collect()).unwrap_or_default();
        let origin = self.origin(class, nest_host)?;
        self.saved.push(SavedClass { id, origin, mirror: class.mirror(), progress, retained, constants });
        Some(())
    }

    fn origin(&mut self, class: &'a Class, nest_host: Option<ClassId>) -> Option<Origin<'a>> {
        let linked = class.linked();
        let Some(def) = class.def() else {
            return class.component_id().map(Origin::Array).or(linked.primitive_descriptor().map(Origin::Primitive));
        };
        let start = self.bytes.len();
        self.bytes.extend_from_slice(def.class_file()?.bytes());
        Some(Origin::Defined {
            bytes: start..self.bytes.len(),
            loader: linked.loader,
            location: &linked.location,
            hidden_name: linked.is_hidden().then(|| linked.name()),
            nest_host,
            superclass: linked.superclass().map(|superclass| superclass.id),
            interfaces: linked.interfaces().iter().map(|interface| interface.id).collect(),
        })
    }
}
