//! Why class loaders are alive: the shortest chain of strong references to each, and the memory that it keeps.
//!
//! This is the collector's walk with names on its edges. A soft reference holds nothing here, since it never causes an
//! `OutOfMemoryError`.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tables::Tracing;
use crate::{ClassId, FieldId, Kind, LoaderId, MethodId, Obj, Thread, ThreadId};

/// One link of the chain from a root to an object.
#[derive(Clone, Copy, Debug)]
pub enum Hold {
    /// The root that is a live thread's own object.
    Thread(ThreadId),
    /// The root that is a variable of a running method.
    Variable(ThreadId, MethodId),
    /// The root that is a reference of native code.
    Native,
    /// The root that is a class of a loader which lives for ever.
    LastingClass,
    Static(FieldId),
    Field(FieldId),
    Element(usize),
    /// From an object to its class, or from a class to a supertype.
    Class(ClassId),
    /// From a class to its defining loader.
    Loader,
    /// From a loader to a class that it has given.
    Loaded(ClassId),
    /// What the VM keeps for a class or a loader, such as a resolved constant.
    Runtime,
}

pub struct HeldLoader {
    pub id: LoaderId,
    /// From a root to the loader's object.
    pub chain: Vec<Hold>,
    /// The loader, its classes, their instances, and what only those refer to. What two loaders share counts once.
    pub retained_bytes: u64,
}

impl Thread {
    /// Every loader that has loaded a class and has not been collected, but for the boot loader.
    pub fn loader_ids(&self) -> Vec<LoaderId> {
        self.loaders.iter().map(|(id, _)| id).filter(|&id| id != LoaderId::BOOT).collect()
    }

    /// Those of the `suspects` that are reachable. The classes of the `lasting` loaders count as roots.
    pub fn held_loaders(&self, suspects: &[LoaderId], lasting: &[LoaderId]) -> Vec<HeldLoader> {
        if suspects.is_empty() {
            return Vec::new();
        }
        self.common.stop_others();
        let roots = self.named_roots(lasting);
        let (holders, retained) = (self.nearest_holders(&roots), self.retained_bytes(&roots, suspects));
        let held = |&id: &LoaderId| {
            let last = holders.get(&self.loader_object(id)?)?;
            let links = std::iter::successors(Some(last), |(holder, _)| holders.get(holder.as_ref()?));
            let mut chain: Vec<_> = links.map(|&(_, hold)| hold).collect();
            chain.reverse();
            Some(HeldLoader { id, chain, retained_bytes: retained[&id] })
        };
        suspects.iter().filter_map(held).collect()
    }

    fn named_roots(&self, lasting: &[LoaderId]) -> Vec<(Obj, Hold)> {
        let mut roots = Vec::new();
        for &loader in lasting.iter().chain([&LoaderId::BOOT]) {
            let defined = self.classes_of(loader).filter(|&class| self.class(class).loader() == loader);
            roots.extend(defined.map(|class| (self.mirror(class), Hold::LastingClass)));
        }
        for (id, thread) in self.threads.iter() {
            roots.extend(thread.object.map(|object| (object, Hold::Thread(id))));
            let top = if id == self.id { self.roots.top_frame } else { thread.roots.get().top_frame };
            for frame in self.activations(top) {
                let hold = Hold::Variable(id, frame.method());
                roots.push((self.mirror(frame.method().class), hold));
                frame.for_each_reference(self, |object| roots.push((object, hold)));
            }
        }
        roots.extend(self.collector.globals.strong().map(|object| (object, Hold::Native)));
        roots
    }

    /// For each reachable object, the last link of a shortest chain to it, and the object at which that link starts.
    fn nearest_holders(&self, roots: &[(Obj, Hold)]) -> FxHashMap<Obj, (Option<Obj>, Hold)> {
        let (mut holders, mut queue) = (FxHashMap::default(), VecDeque::new());
        let mut reach = |queue: &mut VecDeque<Obj>, object, link| {
            if let Entry::Vacant(entry) = holders.entry(object) {
                entry.insert(link);
                queue.push_back(object);
            }
        };
        roots.iter().for_each(|&(root, hold)| reach(&mut queue, root, (None, hold)));
        while let Some(holder) = queue.pop_front() {
            self.for_each_held(holder, &mut |object, hold| reach(&mut queue, object, (Some(holder), hold)));
        }
        holders
    }

    /// Walks first all that is alive without any suspect, and then from each suspect's objects what is left.
    fn retained_bytes(&self, roots: &[(Obj, Hold)], suspects: &[LoaderId]) -> FxHashMap<LoaderId, u64> {
        let mut bytes: FxHashMap<_, _> = suspects.iter().map(|&loader| (loader, 0)).collect();
        let (mut seen, mut put_off) = (FxHashSet::default(), Vec::new());
        let (mut pending, mut owner): (Vec<_>, _) = (roots.iter().map(|&(root, _)| root).collect(), None);
        loop {
            while let Some(object) = pending.pop() {
                let loader = self.loader_behind(object);
                if Some(loader) != owner && bytes.contains_key(&loader) {
                    put_off.push((object, loader));
                } else if seen.insert(object) {
                    if let Some(sum) = owner.and_then(|owner| bytes.get_mut(&owner)) {
                        *sum += u64::from(self.size_of(object));
                    }
                    self.for_each_held(object, &mut |held, _| pending.extend((!seen.contains(&held)).then_some(held)));
                }
            }
            let Some((object, loader)) = put_off.pop() else { return bytes };
            (pending, owner) = (vec![object], Some(loader));
        }
    }

    /// The loader that an object is, or that has defined it or its class.
    fn loader_behind(&self, object: Obj) -> LoaderId {
        let class = self.class_of(object);
        let special = match class.layout.tracing {
            Tracing::Loader => self.known_loader_id(object),
            Tracing::Mirror => self.classes.get(self.mirrored(object)).map(|mirrored| mirrored.loader()),
            _ => None,
        };
        special.unwrap_or(class.loader())
    }

    fn for_each_held(&self, object: Obj, visit: &mut dyn FnMut(Obj, Hold)) {
        let class = self.class_of(object);
        for declarer in self.superclasses(class.id()) {
            let is_strong = |offset| class.layout.references.contains(&offset);
            for (field, offset) in self.reference_fields(declarer.id(), false).filter(|&(_, offset)| is_strong(offset))
            {
                self.heap.read::<Option<Obj>>(object, offset).inspect(|&held| visit(held, Hold::Field(field)));
            }
        }
        match class.layout.tracing {
            Tracing::Array(Kind::Reference) => {
                for (index, element) in self.heap.elements::<Option<Obj>>(object).iter().enumerate() {
                    element.inspect(|&held| visit(held, Hold::Element(index)));
                }
            }
            Tracing::Mirror if self.classes.get(self.mirrored(object)).is_some() => {
                self.for_each_held_by_class(self.mirrored(object), visit);
            }
            Tracing::Loader => {
                if let Some(loader) = self.known_loader_id(object) {
                    self.classes_of(loader).for_each(|class| visit(self.mirror(class), Hold::Loaded(class)));
                    self.loaders.get(loader).retained.iter().for_each(|&held| visit(held, Hold::Runtime));
                }
            }
            _ => {}
        }
        visit(class.mirror(), Hold::Class(class.id()));
    }

    fn for_each_held_by_class(&self, id: ClassId, visit: &mut dyn FnMut(Obj, Hold)) {
        let class = self.class(id);
        self.loader_object(class.loader()).inspect(|&loader| visit(loader, Hold::Loader));
        for (field, offset) in self.reference_fields(id, true) {
            self.heap.read::<Option<Obj>>(class.mirror(), offset).inspect(|&held| visit(held, Hold::Static(field)));
        }
        let linked = class.linked();
        for related in linked.superclass().into_iter().chain(linked.interfaces()).chain(linked.component()) {
            visit(self.mirror(related.id), Hold::Class(related.id));
        }
        if let Some(running) = class.running_if_used() {
            running.retained.borrow().iter().for_each(|&held| visit(held, Hold::Runtime));
        }
    }

    /// The class's own fields of references, static or not, with their offsets.
    fn reference_fields(&self, class: ClassId, are_static: bool) -> impl Iterator<Item = (FieldId, u32)> {
        let declared = self.class(class).def().map_or(0, |def| def.fields().len());
        let slots = self.class(class).layout.slots[..declared].iter().zip(0..);
        let references = slots.filter(move |(slot, _)| slot.kind == Kind::Reference && slot.is_static == are_static);
        references.map(move |(slot, index)| (FieldId { class, index }, slot.offset))
    }
}
