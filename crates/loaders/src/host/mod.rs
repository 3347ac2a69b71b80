//! The linker's host for a graph that does not run. It answers what the VM would answer by running loaders.
//!
//! A [`Probe`] asks at one API level, and notes at which other levels each answer would be the same. Few answers depend
//! on the level, so a range of levels costs little more than one.

mod derive;
mod explain;
mod find;
mod history;
mod not_found;
mod running;

use std::cell::Cell;
use std::sync::Arc;

use clinit_linker::limits::TOO_MANY_SUPERTYPES;
use clinit_linker::{
    ArraySupertypes, Class, ClassId, Host, LoaderDescription, LoaderId, Lookup, Modules, PlatformView, Rule, load,
};
use clinit_platform::{APP_LOADER, Levels, PLATFORM_LOADER};

pub use self::not_found::{Asker, CLASS_NOT_FOUND};
pub(crate) use self::running::RunningVm;
use crate::worlds::{Answer, World};
use crate::{Catalog, Cause, CopyId, Delegation, Fault, LoaderGraph, ReadClasses, class_symbol, limits};

/// One question to the linker, at one level.
pub struct Probe<'g, C = ReadClasses> {
    pub graph: &'g LoaderGraph<C>,
    level: u32,
    /// The levels at which all that the question has touched so far is as it is at this one.
    holds: Cell<Levels>,
    /// The same, for a question that depends only on superclasses and forgives a missing class.
    same_lineage: Cell<Levels>,
    /// Why the last class that was unknown, in whole or in part, was so.
    doubt: Option<Arc<Fault>>,
    world: &'g World,
    /// The copies that wait for their supertypes, outermost first.
    deriving: Vec<CopyId>,
    longest_chain: usize,
    /// What verification has taken so far.
    steps: usize,
    /// The VM whose loaders the graph describes, if there is one. What that has loaded already stands.
    running: Option<&'g RunningVm<'g>>,
}

impl<C: Catalog> LoaderGraph<C> {
    /// The calling thread needs a stack of [`limits::SUPERTYPE_CHAIN_STACK`].
    pub fn probe(&self, level: u32) -> Probe<'_, C> {
        Probe::new(self, level, self.worlds.whole(level))
    }

    /// Asks at the highest of `levels`, and again at the highest that no answer has covered yet, until none is left.
    /// Gives each answer with its levels.
    pub fn across<'g, T>(
        &'g self,
        mut levels: Levels,
        mut ask: impl FnMut(&mut Probe<'g, C>) -> T,
    ) -> impl Iterator<Item = (T, Levels)> {
        std::iter::from_fn(move || {
            let mut probe = self.probe(levels.highest()?);
            let answer = ask(&mut probe);
            Some((answer, probe.settle(&mut levels)))
        })
    }
}

impl<'g, C: Catalog> Probe<'g, C> {
    fn new(graph: &'g LoaderGraph<C>, level: u32, world: &'g World) -> Self {
        Probe {
            graph,
            level,
            holds: Cell::new(Levels::ALL),
            same_lineage: Cell::new(Levels::ALL),
            doubt: None,
            world,
            deriving: Vec::new(),
            longest_chain: limits::SUPERTYPE_CHAIN,
            steps: 0,
            running: None,
        }
    }

    /// The steps that verification has taken for this question, to be charged to a [`Budget`](crate::Budget).
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether the probe's level is one of `levels`. The answer to the question now depends on that.
    pub fn is_among(&self, levels: Levels) -> bool {
        self.narrow(levels.side_of(self.level));
        levels.contains(self.level)
    }

    /// The level as a number, which ties the answer to this level alone.
    pub fn exact_level(&self) -> u32 {
        self.narrow(Levels::only(self.level));
        self.level
    }

    /// Takes from `open` the levels that the answer covers, and gives them.
    pub fn settle(&self, open: &mut Levels) -> Levels {
        let covered = *open & (self.holds.get() | Levels::only(self.level));
        *open = *open - covered;
        covered
    }

    /// Widens the answer so far, which must be that a class passed Android's verifier. That verifier looks only at
    /// superclasses, and lets a missing class pass, so it gives the same answer where only members differ.
    pub fn depends_only_on_lineage(&self) {
        self.holds.set(self.same_lineage.get());
    }

    fn narrow(&self, levels: Levels) {
        self.holds.set(self.holds.get() & levels);
        self.same_lineage.set(self.same_lineage.get() & levels);
    }

    /// Makes the question depend on all that `answer` did.
    fn rely_on(&mut self, answer: Answer) -> Lookup<Arc<Fault>> {
        self.holds.set(self.holds.get() & answer.holds);
        self.same_lineage.set(self.same_lineage.get() & answer.same_lineage);
        if answer.doubt.is_some() {
            self.doubt = answer.doubt;
        }
        answer.lookup
    }

    /// Runs `work` as a question of its own, whose answer says what it depended on.
    fn apart(&mut self, work: impl FnOnce(&mut Self) -> Lookup<Arc<Fault>>) -> Answer {
        let outer_holds = self.holds.replace(Levels::ALL);
        let outer_lineage = self.same_lineage.replace(Levels::ALL);
        let outer_doubt = self.doubt.take();
        let lookup = work(self);
        let holds = self.holds.replace(outer_holds);
        let same_lineage = self.same_lineage.replace(outer_lineage);
        let doubt = std::mem::replace(&mut self.doubt, outer_doubt);
        let same_lineage = if matches!(lookup, Lookup::Found(_)) { same_lineage } else { holds };
        Answer { lookup, holds, same_lineage, doubt }
    }

    fn spans_levels(&self) -> bool {
        self.graph.levels() != Levels::only(self.level)
    }

    fn core_class(&mut self, name: &str) -> Result<Arc<Class>, Arc<Fault>> {
        load(self, LoaderId::BOOT, name).map_err(|failure| self.fault(failure, LoaderId::BOOT))
    }

    /// Runs Dalvik's pre-verification in a world that has only the platform and the copy's own dex file.
    fn preverify(&self, copy: CopyId) -> (bool, Levels) {
        let graph = self.graph;
        let world = graph.worlds.of_dexopt(self.level, graph.element_index(copy), graph.element(copy).copies());
        let mut dexopt = Probe { longest_chain: self.longest_chain, ..Probe::new(graph, self.level, world) };
        let class = dexopt.define(copy);
        let is_preverified = class.is_ok_and(|class| clinit_verify::dex::is_preverified(&mut dexopt, &class));
        (is_preverified, dexopt.holds.get())
    }

    /// Whether Dalvik's dexopt marks the class of this copy as pre-verified.
    pub fn is_copy_preverified(&mut self, copy: CopyId) -> bool {
        let (is_preverified, holds) = match self.world.slot(copy).get() {
            Some(derived) => *derived.is_preverified.get_or_init(|| self.preverify(copy)),
            None => self.preverify(copy),
        };
        self.narrow(holds);
        is_preverified
    }
}

/// Each answer is recorded, so a range of levels is split at exactly the rules and members that were asked about.
impl<C: Catalog> PlatformView for Probe<'_, C> {
    #[inline]
    fn has(&self, rule: Rule) -> bool {
        let has_at = |level| self.graph.platform(level).has(rule);
        if !self.spans_levels() {
            return has_at(self.level);
        }
        self.is_among(self.graph.worlds.levels_with(rule, || Levels::such_that(has_at)))
    }

    fn jvm_release(&self) -> Option<u32> {
        self.graph.library().jdk_release().map(u32::from)
    }

    /// The platform's classes have just the members of their level here, so there is nothing to hide.
    fn hides_member(&self, _user: &Class, searched: &Arc<Class>, name: &str, descriptor: &str) -> bool {
        self.depends_on_member(searched, name, descriptor);
        false
    }
}

impl<C: Catalog> Host for Probe<'_, C> {
    type Error = Arc<Fault>;

    fn find_class(&mut self, loader: LoaderId, name: &str) -> Lookup<Arc<Fault>> {
        match self.already_loaded(loader, name) {
            Some(class) => Lookup::Found(class),
            None => self.search(loader, name),
        }
    }

    fn loaded_class(&mut self, loader: LoaderId, name: &str) -> Option<ClassId> {
        load(self, loader, name).ok().map(|class| class.id)
    }

    fn class(&self, id: ClassId) -> Arc<Class> {
        self.world.class(id)
    }

    fn array_of(&mut self, component: &Arc<Class>) -> Result<Arc<Class>, Arc<Fault>> {
        if let Some(array) = self.world.shared().arrays.get(&component.id) {
            return Ok(array.clone());
        }
        let supertypes = ArraySupertypes {
            object: self.core_class("java/lang/Object")?,
            cloneable: self.core_class("java/lang/Cloneable")?,
            serializable: self.core_class("java/io/Serializable")?,
        };
        let array = self.world.add(|id| Class::array(id, component, &supertypes));
        Ok(self.world.update(|shared| shared.arrays.entry(component.id).or_insert(array).clone()))
    }

    fn primitive(&mut self, descriptor: u8) -> Arc<Class> {
        if let Some(class) = self.world.shared().primitives.get(&descriptor) {
            return class.clone();
        }
        let class = self.world.add(|id| Class::primitive(id, descriptor));
        self.world.update(|shared| shared.primitives.entry(descriptor).or_insert(class).clone())
    }

    /// The graph's first loader is the JDK's application loader. Each other is taken for a `URLClassLoader`, whose
    /// identity hash no one can foretell.
    fn describe_loader(&mut self, loader: LoaderId) -> LoaderDescription {
        let built_in = |name: &str, class: &str| (format!("'{name}'"), class.to_owned(), None);
        let (name_and_id, class_name, parent) = match loader {
            LoaderId::BOOT => built_in("bootstrap", ""),
            PLATFORM_LOADER => built_in("platform", "sun/misc/Launcher$ExtClassLoader"),
            APP_LOADER => built_in("app", "sun/misc/Launcher$AppClassLoader"),
            _ => {
                let position = Delegation::position_of(loader).unwrap_or_default();
                let parent = self.graph.delegation.get(loader).and_then(|loader| loader.parent());
                let name_and_id = format!("java.net.URLClassLoader @{position:x}");
                (name_and_id, "java/net/URLClassLoader".into(), parent.or(Some(PLATFORM_LOADER)))
            }
        };
        LoaderDescription { name_and_id, class_name, parent, unnamed_module_hash: loader.0 }
    }

    fn admit_supertypes(&mut self, class: ClassId, excess: usize) -> Result<(), Arc<Fault>> {
        // Only the classes of copies are derived. The others are assembled.
        let copy = CopyId(class.0);
        if self.graph.supertype_budget().spend(copy, excess) {
            return Ok(());
        }
        Err(Arc::new(Fault {
            symbol: class_symbol(self.graph.name(copy)),
            error: "java/lang/OutOfMemoryError",
            message: TOO_MANY_SUPERTYPES.into(),
            cause: Cause::TooManySupertypes,
        }))
    }

    fn count_steps(&mut self, steps: usize) {
        self.steps += steps;
    }

    fn describe_error(&mut self, fault: &Arc<Fault>) -> String {
        fault.thrown()
    }

    fn modules(&self) -> Option<&Modules> {
        self.graph.library().modules()
    }

    fn is_preverified(&mut self, class: &Arc<Class>) -> bool {
        !self.world.is_dexopt && self.graph.copy_of(class).is_some_and(|copy| self.is_copy_preverified(copy))
    }
}
