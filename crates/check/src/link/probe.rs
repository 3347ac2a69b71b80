//! Asking the linker a question at one level, while noting at which other levels the answer would be the same.
//!
//! Few answers depend on the level, so a range of levels costs little more than one.

use std::sync::{Arc, RwLockReadGuard};

use clinit_linker::{
    ArraySupertypes, Class, ClassId, Host, LoaderDescription, LoaderId, Lookup, Modules, PlatformView, Rule, load,
};

use super::Fault;
use super::world::{Shared, World};
use crate::Levels;
use crate::api::ApiClass;
use crate::program::{CopyId, PLATFORM_LOADER, Program, loader_id, loader_position};

const NOT_POISONED: &str = "no thread panics while it holds the lock";

pub(crate) struct Probe<'p> {
    pub program: &'p Program,
    pub level: u32,
    /// The levels at which all that the question has touched so far is as it is at this one.
    pub holds: Levels,
    /// The same, for a question that depends only on superclasses and forgives a missing class.
    pub same_lineage: Levels,
    /// Why the last class that was unknown, in whole or in part, was so.
    pub(super) doubt: Option<Arc<Fault>>,
    pub(super) world: &'p World,
    /// The copies that wait for their supertypes, outermost first.
    pub(super) deriving: Vec<CopyId>,
}

impl Program {
    pub(crate) fn probe(&self, level: u32) -> Probe<'_> {
        Probe::new(self, level, self.world(level))
    }

    /// Asks at the highest of `levels`, and again at the highest that no answer has covered yet, until none is left.
    /// Gives each answer with its levels.
    pub(crate) fn across<'p, T>(
        &'p self,
        mut levels: Levels,
        mut ask: impl FnMut(&mut Probe<'p>) -> T,
    ) -> impl Iterator<Item = (T, Levels)> {
        std::iter::from_fn(move || {
            let mut probe = self.probe(levels.highest()?);
            let answer = ask(&mut probe);
            Some((answer, probe.settle(&mut levels)))
        })
    }

    /// The copy that a class was derived from, if it is one of the inputs'.
    pub(crate) fn copy_of(&self, class: &Class) -> Option<CopyId> {
        Some(CopyId(class.id.0)).filter(|copy| copy.index() < self.copies.len())
    }
}

impl<'p> Probe<'p> {
    pub(super) fn new(program: &'p Program, level: u32, world: &'p World) -> Probe<'p> {
        let holds = program.worlds.dalvik.side_of(level);
        Probe { program, level, holds, same_lineage: holds, doubt: None, world, deriving: Vec::new() }
    }

    /// Takes from `open` the levels that the answer covers, and gives them.
    pub fn settle(&self, open: &mut Levels) -> Levels {
        let covered = *open & (self.holds | Levels::only(self.level));
        *open = *open - covered;
        covered
    }

    /// Notes that the answer depends on whether the level is one of `levels`.
    pub fn depends_on(&mut self, levels: Levels) {
        self.holds &= levels.side_of(self.level);
    }

    /// Notes that the answer depends on a search of `class` and its supertypes for a member.
    pub fn depends_on_member(&mut self, class: &Arc<Class>, name: &str, descriptor: &str) {
        if self.program.levels == Levels::only(self.level) {
            return;
        }
        for (api, header) in class.lineage().filter_map(|class| self.history(class)).collect::<Vec<_>>() {
            if self.depends_on_rows(api, name, descriptor) {
                return;
            }
            self.holds &= api.levels_where(|other| other.superclass == header.superclass);
        }
        for class in class.lineage().chain(class.all_interfaces()) {
            if let Some((api, header)) = self.history(class) {
                self.holds &= header.levels;
                self.depends_on_rows(api, name, descriptor);
            }
        }
    }

    /// Gives whether the class declares the member at this level.
    fn depends_on_rows(&mut self, api: &ApiClass, name: &str, descriptor: &str) -> bool {
        if let Some(row) = api.rows(name, descriptor).find(|row| row.levels.contains(self.level)) {
            self.holds &= row.levels;
            return true;
        }
        self.holds = self.holds - api.rows(name, descriptor).map(|row| row.levels).collect();
        self.depends_on(api.non_sdk_levels(name, descriptor));
        false
    }

    /// What the table says of `class`, if that is where it came from, and its header at this level.
    pub fn history(&self, class: &Class) -> Option<(&'p ApiClass, &'p crate::api::Header)> {
        let api = (class.loader == LoaderId::BOOT).then(|| self.program.library.history(class.name()))??;
        Some((api, api.header(self.level)?))
    }

    pub(super) fn shared(&self) -> RwLockReadGuard<'p, Shared> {
        self.world.shared.read().expect(NOT_POISONED)
    }

    /// Changes the shared classes. `change` is given the id for a new one.
    pub(super) fn share<T>(&self, change: impl FnOnce(&mut Shared, ClassId) -> T) -> T {
        let mut shared = self.world.shared.write().expect(NOT_POISONED);
        let id = ClassId((self.program.copies.len() + shared.classes.len()) as u32);
        change(&mut shared, id)
    }
}

impl Shared {
    pub(super) fn keep(&mut self, class: Class) -> Arc<Class> {
        let class = Arc::new(class);
        self.classes.push(class.clone());
        class
    }
}

impl PlatformView for Probe<'_> {
    fn has(&self, rule: Rule) -> bool {
        self.program.platform(self.level).has(rule)
    }

    fn jvm_release(&self) -> Option<u32> {
        self.program.platform(self.level).jvm_release()
    }
}

impl Host for Probe<'_> {
    type Error = Arc<Fault>;

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Arc<Fault>> {
        self.search(loader, name)
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        load(self, loader, name).ok().map(|class| class.id)
    }

    fn class(&self, id: ClassId) -> Arc<Class> {
        match (id.0 as usize).checked_sub(self.program.copies.len()) {
            Some(index) => self.shared().classes[index].clone(),
            None => match self.world.slot(CopyId(id.0)).get().map(|derived| &derived.answer.lookup) {
                Some(Lookup::Found(class)) => class.clone(),
                _ => unreachable!("an id is given out only for a class that was found"),
            },
        }
    }

    fn array_of(&mut self, component: &Arc<Class>) -> Result<Arc<Class>, Arc<Fault>> {
        if let Some(array) = self.shared().arrays.get(&component.id) {
            return Ok(array.clone());
        }
        let mut core = |name| load(self, LoaderId::BOOT, name).map_err(|failure| self.fault(failure, LoaderId::BOOT));
        let (object, cloneable) = (core("java/lang/Object")?, core("java/lang/Cloneable")?);
        let supertypes = ArraySupertypes { object, cloneable, serializable: core("java/io/Serializable")? };
        Ok(self.share(|shared, id| {
            let array = shared.keep(Class::array(id, component, &supertypes));
            shared.arrays.entry(component.id).or_insert(array).clone()
        }))
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<Class> {
        if let Some(class) = self.shared().primitives.get(&descriptor) {
            return class.clone();
        }
        self.share(|shared, id| {
            let class = shared.keep(Class::primitive(id, descriptor));
            shared.primitives.entry(descriptor).or_insert(class).clone()
        })
    }

    /// The graph's first loader is the JDK's application loader. Each other is taken for a `URLClassLoader`, whose
    /// identity hash no one can foretell.
    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription {
        let built_in = |name: &str, class: &str| (format!("'{name}'"), class.to_owned(), None);
        let (name_and_id, class_name, parent) = match loader_position(loader) {
            None if loader == LoaderId::BOOT => built_in("bootstrap", ""),
            None => built_in("platform", "sun/misc/Launcher$ExtClassLoader"),
            Some(0) => built_in("app", "sun/misc/Launcher$AppClassLoader"),
            Some(position) => {
                let parent = self.program.graph.parents(position).first().copied().map_or(PLATFORM_LOADER, loader_id);
                (format!("java.net.URLClassLoader @{position:x}"), "java/net/URLClassLoader".into(), Some(parent))
            }
        };
        LoaderDescription { name_and_id, class_name, parent, unnamed_module_hash: loader.0 }
    }

    fn describe_error(&mut self, fault: &Arc<Fault>) -> String {
        crate::report::thrown(&clinit_model::descriptor::binary_name(fault.error), &fault.message)
    }

    fn modules(&self) -> Option<&Modules> {
        self.program.library.jdk()?.modules.as_ref()
    }

    fn is_preverified(&mut self, class: &Arc<Class>) -> bool {
        let Some(copy) = self.program.copy_of(class).filter(|_| !self.world.is_dexopt) else { return false };
        let Some(derived) = self.world.slot(copy).get() else { return false };
        let is_preverified = *derived.is_preverified.get_or_init(|| {
            let mut dexopt = Probe::new(self.program, self.level, self.program.dexopt_world(self.level, copy));
            dexopt.class_of(copy).is_some_and(|class| clinit_verify::dex::is_preverified(&mut dexopt, &class))
        });
        // What an older level lacks can only take the flag away.
        if is_preverified {
            self.holds = Levels::NONE;
        }
        is_preverified
    }
}
