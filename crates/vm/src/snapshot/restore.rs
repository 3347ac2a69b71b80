//! Starting a VM from a snapshot.

use std::fs::File;
use std::rc::Rc;
use std::sync::Arc;

use bytes::Bytes;
use clinit_linker::{self as linker, Definition, LoaderConstraints, Modules};
use clinit_model::ClassDef;
use memmap2::MmapOptions;

use super::{CHECKED_FROM, HEADER_SIZE, MAGIC, Origin, Progress, SavedClass, SavedLoader, State};
use crate::tables::HashIndex;
use crate::{ClassId, ClassState, LoaderId, Natives, Options, Result, Runtime, StartError, Thread, Vm};

impl Vm {
    /// As [`Vm::start`], from what [`Thread::snapshot`] gave. The runtime hears of none of the classes.
    pub fn restore(
        options: Options,
        runtime: Rc<dyn Runtime>,
        natives: Natives,
        file: &File,
    ) -> Result<Thread, StartError> {
        // SAFETY: snapshots are replaced by renaming, never changed in place.
        #[allow(unsafe_code)]
        let bytes = Bytes::from_owner(unsafe { MmapOptions::new().populate().map_copy_read_only(file)? });
        let mut thread = Thread::first(Vm::empty(options, runtime, natives)?)?;
        thread.read_snapshot(file, &bytes).ok_or(StartError::Snapshot)?;
        Ok(thread)
    }

    fn restore_class(&mut self, saved: SavedClass, bytes: &Bytes, location: &mut Arc<str>) -> Option<()> {
        let SavedClass { id, origin, mirror, progress, retained, constants } = saved;
        let linked = |id: ClassId| self.class(id).linked().clone();
        let derived = match origin {
            Origin::Primitive(descriptor) => Arc::new(linker::Class::primitive(id, descriptor)),
            Origin::Array(component) => self.derive_array(id, component),
            Origin::Defined {
                bytes: range,
                loader,
                location: place,
                hidden_name,
                nest_host,
                superclass,
                interfaces,
            } => {
                if **location != *place {
                    *location = place.into();
                }
                let def = ClassDef::parse(bytes.slice(range)).ok()?;
                let (hidden_name, nest_host) = (hidden_name.map(Box::from), nest_host.map(linked));
                let definition =
                    Definition { id, loader, location: location.clone(), def: def.into(), hidden_name, nest_host };
                let interfaces = interfaces.into_iter().map(linked).collect();
                Arc::new(linker::Class::assemble(definition, superclass.map(linked), interfaces))
            }
        };
        self.insert_class(derived);
        self.reveal_later(id);
        let class = self.class(id);
        class.mirror.set(Some(mirror));
        class.set_state(match progress {
            Progress::Loaded => ClassState::Loaded,
            Progress::Linked => ClassState::Linked,
            Progress::Initialized => ClassState::Initialized,
            Progress::Erroneous(cause) => ClassState::Erroneous(cause),
        });
        if !retained.is_empty() || !constants.is_empty() {
            class.running().retained.replace(retained);
            class.running().constants.borrow_mut().extend(constants);
        }
        Some(())
    }

    fn restore_loader(&mut self, SavedLoader { id, object, classes }: SavedLoader) {
        if id != LoaderId::BOOT {
            self.insert_loader(id, object);
        }
        for class in classes {
            match self.classes.get(class).map(|class| class.linked().is_hidden()) {
                Some(true) => self.loaders.get_mut(id).strong_hidden.push(class),
                Some(false) => self.note_initiated(id, class),
                None => {}
            }
        }
    }
}

impl Thread {
    fn read_snapshot(&mut self, file: &File, bytes: &Bytes) -> Option<()> {
        let (header, _) = bytes.strip_prefix(MAGIC)?.split_first_chunk::<{ HEADER_SIZE - MAGIC.len() }>()?;
        let [checksum, state_length, heap_length] =
            [0, 1, 2].map(|field| u32::from_le_bytes(header.as_chunks().0[field]));
        if checksum != crc32fast::hash(&bytes[CHECKED_FROM..]) {
            return None;
        }
        let classes_start = HEADER_SIZE + state_length as usize;
        let state: State<Modules, LoaderConstraints> =
            postcard::from_bytes(bytes.get(HEADER_SIZE..classes_start)?).ok()?;
        let shared = self.stop_others();
        shared.heap.map_image(file, bytes.len().checked_sub(heap_length as usize)? as u64, heap_length).ok()?;
        shared.well_known = state.well_known;
        shared.strings = HashIndex::with_entries(state.strings);

        self.modules = state.modules;
        self.constraints = state.constraints;
        self.class_ledger.hidden_count = state.hidden_count;
        let (class_bytes, mut location) = (bytes.slice(classes_start..), Arc::default());
        state.classes.into_iter().try_for_each(|class| self.restore_class(class, &class_bytes, &mut location))?;
        state.loaders.into_iter().for_each(|loader| self.restore_loader(loader));
        self.collector.globals = state.globals;
        self.collector.pending = state.pending_references;
        state.main_thread.inspect(|&object| self.set_thread_object(object));
        state
            .queued_threads
            .into_iter()
            .try_for_each(|queued| self.start_thread(queued.object, queued.is_daemon, queued.stack_size).ok())
    }
}
