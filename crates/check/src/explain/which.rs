//! Which copy of a class a loader gives, by what walk, and why.
//!
//! The winner is that of the one search in `clinit-loaders`. The rest of this file only describes that search.

use std::sync::Arc;

use clinit_linker::{Class, Failure, LoaderId, load};
use clinit_loaders::{CopyId, Fault, LoaderGraph, Probe, readable, thrown_text};
use clinit_model::descriptor::{binary_name, class_name_of, internal_name};
use clinit_platform::{APP_LOADER, Levels, PLATFORM_LOADER, Provision};

use super::{Candidate, Outcome, Resolution, Step};
use crate::code::differ;
use crate::link::link_class;
use crate::read::{Codebase, Standing};
use crate::report::Adviser;
use crate::{Error, Result, limits};

impl Codebase {
    /// Says which copy of `class` the loader called `from` gives, on Android at the highest level.
    ///
    /// The name may have dots or slashes, or be a descriptor. By default the last loader that has a copy is asked,
    /// or else the last of all. It fails only if there is no such loader.
    pub fn which(&self, class: &str, from: Option<&str>) -> Result<Resolution> {
        let name = class.trim();
        let name = self.with_nesting(internal_name(class_name_of(name.strip_suffix(".class").unwrap_or(name))));
        let loader = match from {
            Some(from) => self.loader_named(from)?,
            None => self.default_loader_for(&name),
        };
        let resolution = self.pool.install(|| Question::new(self, &name, loader).answer());
        let Some(fault) = self.boot_faults().first() else { return Ok(resolution) };
        Ok(Resolution {
            loader: None,
            location: None,
            reason: "java does not start with these modules".to_owned(),
            throws: Some(thrown_text(&binary_name(fault.error), &fault.message)),
            notes: fault.notes.clone(),
            help: Some(fault.help.to_owned()),
            copies: Vec::new(),
            walk: branch(resolution.from.clone(), Vec::new()),
            ..resolution
        })
    }

    fn loader_named(&self, name: &str) -> Result<LoaderId> {
        let delegation = &self.loaders.delegation;
        delegation.named(name).ok_or_else(|| {
            let names: Vec<_> = delegation.ids().map(|loader| delegation.name_of(loader)).collect();
            Error::new(name, format_args!("no such loader; there are {}", names.join(", ")))
        })
    }

    fn default_loader_for(&self, class: &str) -> LoaderId {
        let loaders = &self.loaders;
        let last = loaders.delegation.ids().rfind(|&loader| self.described_loader(loader) == loader);
        let last = last.unwrap_or(APP_LOADER);
        if !loaders.probe(loaders.newest_level()).candidates(last, class).is_empty() {
            return last;
        }
        loaders.copies_of(class).last().map_or(last, |&copy| loaders.loader_of(copy))
    }

    /// Source code writes `Map.Entry` for the class `Map$Entry`.
    fn with_nesting(&self, name: String) -> String {
        let nest = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
        let mut spellings = std::iter::successors(Some(name.clone()), nest).take(limits::NESTED_NAMES);
        spellings.find(|name| self.has_class(name)).unwrap_or(name)
    }

    pub(super) fn has_class(&self, name: &str) -> bool {
        let loaders = &self.loaders;
        !loaders.copies_of(name).is_empty()
            || loaders.library().history(name).is_some()
            || platform_copy(loaders, name).is_some()
    }
}

/// The platform's class of some name.
struct PlatformCopy {
    loader: LoaderId,
    location: String,
    /// `None` for a class outside Android's API, of which nothing is known but that it is there.
    def: Option<clinit_model::ClassDef>,
}

fn platform_copy(loaders: &LoaderGraph, name: &str) -> Option<PlatformCopy> {
    match loaders.library().find(name, loaders.newest_level()).0 {
        Provision::Class(class) => {
            Some(PlatformCopy { loader: class.loader, location: class.location.to_string(), def: Some(class.def) })
        }
        Provision::Opaque(_) => {
            Some(PlatformCopy { loader: LoaderId::BOOT, location: clinit_framework::location(name).into(), def: None })
        }
        Provision::Absent | Provision::Doubtful(_) => None,
    }
}

struct Question<'a> {
    codebase: &'a Codebase,
    loaders: &'a LoaderGraph,
    probe: Probe<'a>,
    name: &'a str,
    loader: LoaderId,
    outcome: Result<Arc<Class>, Failure<Arc<Fault>>>,
    of_platform: Option<PlatformCopy>,
    winner: Option<CopyId>,
    /// The copies on the walk, in order.
    candidates: Vec<CopyId>,
    /// Those of them that the walk comes to before it ends.
    tried: Vec<CopyId>,
}

/// What is thrown for the class, and the fault at the root of that.
struct Trouble {
    thrown: Arc<Fault>,
    root: Arc<Fault>,
}

impl<'a> Question<'a> {
    fn new(codebase: &'a Codebase, name: &'a str, loader: LoaderId) -> Question<'a> {
        let loaders = &codebase.loaders;
        let mut probe = loaders.probe(loaders.newest_level());
        let (of_platform, outcome) = (platform_copy(loaders, name), load(&mut probe, loader, name));
        let winner = outcome.as_ref().ok().and_then(|class| loaders.copy_of(class));
        let candidates = probe.candidates(loader, name).into_vec();
        let mut tried: Vec<_> = candidates.iter().copied().filter(|&copy| probe.can_read(copy)).collect();
        match (winner, &outcome) {
            _ if of_platform.is_some() => tried.clear(),
            (Some(winner), _) => tried.truncate(tried.iter().position(|&copy| copy == winner).map_or(0, |at| at + 1)),
            (None, Err(Failure::Host(_))) => tried.truncate(1),
            (None, _) => {}
        }
        Question { codebase, loaders, probe, name, loader, outcome, of_platform, winner, candidates, tried }
    }

    fn answer(mut self) -> Resolution {
        let loaders = self.loaders;
        let trouble = self.trouble();
        let level = Levels::only(loaders.newest_level());
        let advice = trouble.as_ref().map(|trouble| Adviser::new(loaders).advise(&trouble.root, level, true));
        let advice = advice.unwrap_or_default();
        let source = match (&self.of_platform, &self.outcome, self.winner) {
            (Some(copy), ..) => Some((copy.loader, copy.location.clone())),
            (None, Ok(class), Some(winner)) => Some((class.loader, loaders.element(winner).location.to_string())),
            (None, Ok(array), None) => Some((array.loader, array.location.to_string())),
            (None, Err(_), _) => None,
        };
        let reason = match trouble.as_ref().filter(|_| source.is_none()) {
            Some(trouble) => self.why_none_loads(&trouble.root),
            None => self.why_it_won(),
        };
        let thrown = trouble.map(|trouble| trouble.thrown).filter(|thrown| !thrown.is_unjudged());
        Resolution {
            class: binary_name(self.name),
            from: self.name_of(self.loader),
            loader: source.as_ref().map(|&(loader, _)| self.name_of(loader)),
            location: source.map(|(_, location)| location),
            reason,
            throws: thrown.map(|thrown| thrown.thrown()),
            notes: advice.notes,
            help: advice.help,
            copies: self.copies(),
            walk: self.walk(self.loader, &mut Visited::default()),
        }
    }

    fn name_of(&self, loader: LoaderId) -> String {
        self.loaders.delegation.name_of(loader).to_owned()
    }

    /// Why the class does not load, or having loaded, does not link.
    fn trouble(&mut self) -> Option<Trouble> {
        if let Err(failure) = self.outcome.clone() {
            let thrown = self.probe.fault(failure, self.loader);
            // On Android the exception names the class that was asked for, not the one that is missing.
            let root = self.tried.first().and_then(|&copy| self.probe.define(copy).err());
            return Some(Trouble { root: root.unwrap_or_else(|| thrown.clone()), thrown });
        }
        let mut faults = link_class(&mut self.probe, self.winner?).into_iter().map(|(fault, _)| fault);
        let fault = faults.find(|fault| !fault.is_unjudged())?;
        Some(Trouble { thrown: fault.clone(), root: fault })
    }

    fn why_none_loads(&self, root: &Fault) -> String {
        if root.is_unjudged() {
            format!("it cannot be judged: {}", root.message)
        } else if self.tried.is_empty() {
            "no loader on the walk has it".to_owned()
        } else if root.is_missing_class() {
            format!("it is there, but needs {}, which is missing", readable(&root.symbol))
        } else {
            "it is there, but cannot be loaded".to_owned()
        }
    }

    fn why_it_won(&self) -> String {
        let runner_up = self.candidates.iter().copied().find(|copy| !self.tried.contains(copy));
        match (self.winner, runner_up) {
            (None, Some(_)) => "the platform's classes come before any loader's own".into(),
            (None, None) => "only the platform has it".into(),
            (Some(_), _) if self.tried.len() > 1 => "the copies before it cannot be loaded".into(),
            (Some(winner), None) => match self.versioned_entry(winner) {
                Some(entry) => {
                    format!("its jar is multi-release, and {entry} is the newest version that this JDK takes")
                }
                None => "it is the only copy on the walk".into(),
            },
            (Some(winner), Some(runner_up)) => self.why_it_beat(winner, runner_up),
        }
    }

    fn versioned_entry(&self, copy: CopyId) -> Option<&str> {
        self.codebase.jars[self.loaders.element_index(copy)].versioned.get(self.name).map(String::as_str)
    }

    fn why_it_beat(&self, winner: CopyId, runner_up: CopyId) -> String {
        let delegation = &self.loaders.delegation;
        let [own, other] =
            [winner, runner_up].map(|copy| delegation.definer(&self.probe, self.loaders.loader_of(copy)));
        let [own_name, other_name] = [own, other].map(|loader| delegation.name_of(loader));
        if self.codebase.standing(winner) == Standing::Patch {
            let patched = if self.loaders.element(winner).module.is_some() { "its module" } else { "the app" };
            format!("a patch goes in front of {patched}")
        } else if let Some(module) =
            self.loaders.element(winner).module.as_ref().filter(|_| !self.probe.can_read(runner_up))
        {
            format!("its package belongs to the module {module}, so the class path is not searched")
        } else if let Some(wildcard) = self.codebase.shared_wildcard(winner, runner_up) {
            format!("it comes first as {wildcard} is listed here; another machine may list it in another order")
        } else if own == other {
            format!("it comes first on the path of {own_name}")
        } else if delegation.order(&self.probe, own, self.name).contains(&other) {
            format!("{own_name} searches its own path before it asks {other_name}")
        } else {
            format!("{own_name} is asked before {other_name} searches its own path")
        }
    }

    fn outcome_of(&self, copy: CopyId) -> Outcome {
        if self.winner == Some(copy) {
            Outcome::Wins
        } else if self.tried.contains(&copy) {
            Outcome::Fails
        } else if self.candidates.contains(&copy) && (self.of_platform.is_some() || self.probe.can_read(copy)) {
            Outcome::Hidden
        } else {
            Outcome::Unseen
        }
    }

    fn copies(&self) -> Vec<Candidate> {
        let (loaders, copies) = (self.loaders, self.loaders.copies_of(self.name));
        let standard = match &self.of_platform {
            Some(copy) => copy.def.as_ref(),
            None => self.winner.or(copies.first().copied()).and_then(|copy| loaders.def(copy)),
        };
        let differs = |copy| match (loaders.def(copy), standard) {
            (Some(def), Some(standard)) => differ(def, standard),
            (def, standard) => def.is_some() != standard.is_some(),
        };
        let of_platform = self.of_platform.iter().map(|copy| Candidate {
            loader: self.name_of(copy.loader),
            location: copy.location.clone(),
            outcome: Outcome::Wins,
            differs: false,
        });
        let of_inputs = copies.iter().map(|&copy| Candidate {
            loader: self.name_of(loaders.delegation.definer(&self.probe, loaders.loader_of(copy))),
            location: loaders.element(copy).location.to_string(),
            outcome: self.outcome_of(copy),
            differs: differs(copy),
        });
        of_platform.chain(of_inputs).collect()
    }

    /// The tree of what `loader` asks and searches. Each loader and the platform appear where they are first asked.
    fn walk(&self, loader: LoaderId, visited: &mut Visited) -> Step {
        let delegation = &self.loaders.delegation;
        let loader = delegation.definer(&self.probe, loader);
        visited.loaders.push(loader);
        let (before, after) = delegation[loader].delegates_for(self.name);
        let before: Vec<_> = before.copied().collect();

        let mut steps = Vec::new();
        if before.is_empty() && !std::mem::replace(&mut visited.platform, true) {
            steps.push(self.platform_step());
        }
        self.add_walks(&before, visited, &mut steps);
        for element in self.loaders.elements() {
            if delegation.definer(&self.probe, element.loader) == loader && !element.copies().is_empty() {
                let copy = self.loaders.copies_of(self.name).iter().find(|copy| element.copies().contains(&copy.0));
                steps.push(leaf(&element.location, copy.map_or(Outcome::Absent, |&copy| self.outcome_of(copy))));
            }
        }
        self.add_walks(after, visited, &mut steps);
        branch(self.name_of(loader), steps)
    }

    fn add_walks(&self, asked: &[LoaderId], visited: &mut Visited, steps: &mut Vec<Step>) {
        for &loader in asked {
            if !visited.loaders.contains(&loader) {
                steps.push(self.walk(loader, visited));
            }
        }
    }

    fn platform_step(&self) -> Step {
        let winner = self.of_platform.as_ref().map(|copy| (copy.loader, leaf(&copy.location, Outcome::Wins)));
        let (in_boot, above_boot) = match winner {
            Some((LoaderId::BOOT, winner)) => (Some(winner), None),
            other => (None, other.map(|(_, winner)| winner)),
        };
        let boot = match in_boot {
            Some(winner) => branch(self.name_of(LoaderId::BOOT), vec![winner]),
            None => leaf(&self.name_of(LoaderId::BOOT), Outcome::Absent),
        };
        if self.loaders.is_android() {
            return boot;
        }
        branch(self.name_of(PLATFORM_LOADER), [boot].into_iter().chain(above_boot).collect())
    }
}

#[derive(Default)]
struct Visited {
    loaders: Vec<LoaderId>,
    platform: bool,
}

fn branch(name: String, steps: Vec<Step>) -> Step {
    Step { name, outcome: None, steps }
}

fn leaf(name: &str, outcome: Outcome) -> Step {
    Step { name: name.to_owned(), outcome: Some(outcome), steps: Vec::new() }
}
