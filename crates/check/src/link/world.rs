//! The classes that have been derived at each level, shared by all threads.

use std::ops::Range;
use std::sync::{Arc, OnceLock, RwLock};

use clinit_linker::{Class, ClassId, Device, Lookup, Rule};
use rustc_hash::FxHashMap;

use super::Fault;
use crate::Levels;
use crate::program::{CopyId, Program};

/// A loader's answer at one level, and how far it can be relied on at others.
#[derive(Clone)]
pub(super) struct Answer {
    pub lookup: Lookup<Arc<Fault>>,
    /// The levels at which the same class is found, or the same fault.
    pub holds: Levels,
    /// The levels at which the class has the same superclasses, or is missing.
    pub same_lineage: Levels,
    /// Why the class, or one of its supertypes, is unknown.
    pub doubt: Option<Arc<Fault>>,
}

impl Answer {
    pub fn new(lookup: Lookup<Arc<Fault>>, holds: Levels) -> Answer {
        Answer { lookup, holds, same_lineage: Levels::ALL, doubt: None }
    }
}

pub(super) struct Derived {
    pub answer: Answer,
    pub is_preverified: OnceLock<bool>,
}

/// One level's classes.
pub(super) struct World {
    /// The copies that exist here: all, or for dexopt those of one dex file.
    pub copies: Range<u32>,
    pub is_dexopt: bool,
    derived: Box<[OnceLock<Box<Derived>>]>,
    pub shared: RwLock<Shared>,
}

/// The classes that come from no input: the platform's, arrays and primitive types.
#[derive(Default)]
pub(super) struct Shared {
    pub by_name: FxHashMap<Box<str>, Answer>,
    pub arrays: FxHashMap<ClassId, Arc<Class>>,
    pub primitives: FxHashMap<u8, Arc<Class>>,
    /// By id, counted from just past the last copy's.
    pub classes: Vec<Arc<Class>>,
}

impl World {
    fn new(copies: Range<u32>, is_dexopt: bool) -> World {
        let derived = copies.clone().map(|_| OnceLock::new()).collect();
        World { copies, is_dexopt, derived, shared: RwLock::default() }
    }

    pub fn slot(&self, copy: CopyId) -> &OnceLock<Box<Derived>> {
        &self.derived[(copy.0 - self.copies.start) as usize]
    }
}

const LEVELS: usize = (Device::NEWEST_API - Device::OLDEST_API + 1) as usize;

type ByLevel = [OnceLock<Box<World>>; LEVELS];

/// The worlds, each made when a question first needs it.
pub(crate) struct Worlds {
    whole: ByLevel,
    /// By source.
    dexopt: Box<[OnceLock<Box<ByLevel>>]>,
    /// Dalvik's levels. An answer from one runtime says nothing of the other.
    pub dalvik: Levels,
    /// The levels that have each rule by which a class that fails is worded.
    pub(super) wording: [Levels; 3],
}

impl Worlds {
    pub fn new(sources: usize) -> Worlds {
        let wording =
            [Rule::FinalSuperclassFailsVerification, Rule::ExtendsItselfMessage, Rule::DescriptiveVerifyError];
        Worlds {
            whole: Default::default(),
            dexopt: (0..sources).map(|_| OnceLock::new()).collect(),
            dalvik: Levels::with(Rule::Dalvik),
            wording: wording.map(Levels::with),
        }
    }
}

impl Program {
    pub(super) fn world(&self, level: u32) -> &World {
        let slot = &self.worlds.whole[(level - Device::OLDEST_API) as usize];
        slot.get_or_init(|| Box::new(World::new(0..self.copies.len() as u32, false)))
    }

    /// What dexopt sees as it optimises the dex file that holds `copy`: that file, and the platform.
    pub(super) fn dexopt_world(&self, level: u32, copy: CopyId) -> &World {
        let worlds = self.worlds.dexopt[self.copy(copy).source as usize].get_or_init(Box::default);
        let slot = &worlds[(level - Device::OLDEST_API) as usize];
        slot.get_or_init(|| Box::new(World::new(self.source(copy).copies.clone(), true)))
    }
}
