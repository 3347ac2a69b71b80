//! The classes that have been derived so far at each API level. All threads share them.

use std::ops::Range;
use std::sync::{Arc, OnceLock, RwLock, RwLockReadGuard};

use clinit_linker::{Class, ClassId, Device, Lookup, Rule};
use clinit_platform::Levels;
use rustc_hash::FxHashMap;

use crate::{CopyId, Fault, limits};

const NOT_POISONED: &str = "no thread panics while it holds the lock";

/// A loader's answer at one level, and how far it can be relied on at others.
#[derive(Clone)]
pub(crate) struct Answer {
    pub lookup: Lookup<Arc<Fault>>,
    /// The levels at which the same class is found, or the same fault.
    pub holds: Levels,
    /// The levels at which a class that is found here has the same superclasses, or is missing.
    pub same_lineage: Levels,
    /// Why the class, or one of its supertypes, is unknown.
    pub doubt: Option<Arc<Fault>>,
}

impl Answer {
    pub fn new(lookup: Lookup<Arc<Fault>>, holds: Levels) -> Answer {
        Answer { lookup, holds, same_lineage: holds, doubt: None }
    }
}

/// What has come of one copy.
pub(crate) struct Derived {
    pub answer: Answer,
    /// Dalvik's verdict, and the levels at which it holds.
    pub is_preverified: OnceLock<(bool, Levels)>,
}

/// One level's classes.
pub(crate) struct World {
    /// The copies that exist here: all, or for Dalvik's dexopt those of one dex file.
    pub copies: Range<u32>,
    pub is_dexopt: bool,
    derived: Box<[OnceLock<Box<Derived>>]>,
    /// The id of the first of the shared classes.
    first_shared: u32,
    shared: RwLock<SharedClasses>,
}

/// The classes that come from no copy: the platform's, arrays and primitive types.
#[derive(Default)]
pub(crate) struct SharedClasses {
    pub of_platform: PlatformAnswers,
    pub arrays: FxHashMap<ClassId, Arc<Class>>,
    pub primitives: FxHashMap<u8, Arc<Class>>,
    /// What stands here for a class of a running VM, by that class's address. The class is kept so that no other gets it.
    pub stand_ins: FxHashMap<usize, (Arc<Class>, Arc<Class>)>,
    /// In the order of their ids.
    all: Vec<Arc<Class>>,
}

/// What the platform has said of each name.
#[derive(Default)]
pub(crate) struct PlatformAnswers {
    by_name: FxHashMap<Box<str>, Answer>,
    /// The memory of the answers that hold no class. There is no end to the names that a caller may ask for.
    bytes_of_misses: usize,
}

impl PlatformAnswers {
    pub fn get(&self, name: &str) -> Option<&Answer> {
        self.by_name.get(name)
    }

    /// Gives the answer that stands, which is another thread's if that came first.
    pub fn remember(&mut self, name: &str, answer: Answer) -> Answer {
        let is_found = |answer: &Answer| matches!(answer.lookup, Lookup::Found(_));
        if !is_found(&answer) {
            // A class must keep its identity, but a miss can be worked out again.
            if self.bytes_of_misses > limits::REMEMBERED_MISSES {
                self.by_name.retain(|_, answer| is_found(answer));
                self.bytes_of_misses = 0;
            }
            self.bytes_of_misses += name.len() + size_of::<(Box<str>, Answer)>();
        }
        self.by_name.entry(name.into()).or_insert(answer).clone()
    }
}

impl World {
    pub fn slot(&self, copy: CopyId) -> &OnceLock<Box<Derived>> {
        &self.derived[(copy.0 - self.copies.start) as usize]
    }

    pub fn shared(&self) -> RwLockReadGuard<'_, SharedClasses> {
        self.shared.read().expect(NOT_POISONED)
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut SharedClasses) -> T) -> T {
        change(&mut self.shared.write().expect(NOT_POISONED))
    }

    /// Makes a shared class, under a new id.
    pub fn add(&self, make: impl FnOnce(ClassId) -> Class) -> Arc<Class> {
        self.update(|shared| {
            let class = Arc::new(make(ClassId(self.first_shared + shared.all.len() as u32)));
            shared.all.push(class.clone());
            class
        })
    }

    pub fn class(&self, id: ClassId) -> Arc<Class> {
        if let Some(index) = id.0.checked_sub(self.first_shared) {
            return self.shared().all[index as usize].clone();
        }
        match self.slot(CopyId(id.0)).get().map(|derived| &derived.answer.lookup) {
            Some(Lookup::Found(class)) => class.clone(),
            _ => unreachable!("an id is given out only for a class that was found"),
        }
    }
}

const LEVEL_COUNT: usize = (Device::NEWEST_API - Device::OLDEST_API + 1) as usize;

type ByLevel = [OnceLock<Box<World>>; LEVEL_COUNT];

/// The worlds of one graph, each made when a question first needs it.
pub(crate) struct Worlds {
    copy_count: u32,
    whole: ByLevel,
    /// By path element.
    dexopt: Box<[OnceLock<Box<ByLevel>>]>,
    /// By rule: the levels that have it.
    rules: OnceLock<Box<[OnceLock<Levels>]>>,
}

impl Worlds {
    pub fn new(element_count: usize, copy_count: u32) -> Worlds {
        let dexopt = (0..element_count).map(|_| OnceLock::new()).collect();
        Worlds { copy_count, whole: Default::default(), dexopt, rules: OnceLock::new() }
    }

    pub fn whole(&self, level: u32) -> &World {
        self.at_level(&self.whole, level, 0..self.copy_count, false)
    }

    /// What Dalvik's dexopt sees as it optimises a path element that has these copies: them, and the platform.
    pub fn of_dexopt(&self, level: u32, element: usize, copies: Range<u32>) -> &World {
        self.at_level(self.dexopt[element].get_or_init(Box::default), level, copies, true)
    }

    fn at_level<'w>(&self, worlds: &'w ByLevel, level: u32, copies: Range<u32>, is_dexopt: bool) -> &'w World {
        worlds[(level - Device::OLDEST_API) as usize].get_or_init(|| {
            let derived = copies.clone().map(|_| OnceLock::new()).collect();
            Box::new(World { copies, is_dexopt, derived, first_shared: self.copy_count, shared: RwLock::default() })
        })
    }

    pub fn levels_with(&self, rule: Rule, compute: impl FnOnce() -> Levels) -> Levels {
        let rules = self.rules.get_or_init(|| (0..Rule::COUNT).map(|_| OnceLock::new()).collect());
        *rules[rule.index()].get_or_init(compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_are_forgotten_past_a_limit_and_classes_never() {
        let mut answers = PlatformAnswers::default();
        let int = Arc::new(Class::primitive(ClassId(0), b'I'));
        answers.remember("found", Answer::new(Lookup::Found(int), Levels::ALL));
        let long_name = |number: usize| format!("{number:01024}");
        let count = 2 * limits::REMEMBERED_MISSES / 1024;
        for number in 0..count {
            answers.remember(&long_name(number), Answer::new(Lookup::Missing(None), Levels::ALL));
        }
        assert!(answers.get(&long_name(0)).is_none());
        assert!(answers.get(&long_name(count - 1)).is_some());
        assert!(answers.get("found").is_some());
    }
}
