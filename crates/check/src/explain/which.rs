//! Which copy of a class a loader gives, by what walk, and why.

use std::sync::Arc;

use clinit_linker::{Class, Failure, LoaderId, load};
use clinit_model::descriptor::{binary_name, class_name_of, internal_name};
use serde::Serialize;

use super::Adviser;
use crate::code::differ;
use crate::input::Standing;
use crate::link::Probe;
use crate::program::{CopyId, PLATFORM_LOADER, Program, loader_id};
use crate::{Error, Levels, Result, limits};

/// The answer to the question which copy of a class wins.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Resolution {
    /// The class's name, with dots.
    pub class: String,
    /// The loader that was asked.
    pub from: String,
    /// The loader that defines the class: `boot`, `platform` or one of the graph's. `None` if no copy loads.
    pub loader: Option<String>,
    /// Where the winner is.
    pub location: Option<String>,
    /// Why the winner won, or why there is none.
    pub reason: String,
    /// The exception, with its text, if the class fails to load or to link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Every copy, whether or not the walk comes to it.
    pub copies: Vec<Candidate>,
    pub walk: Step,
}

/// One copy of a class.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    pub loader: String,
    pub location: String,
    pub outcome: Outcome,
    /// Whether its members or its code differ from the winner's, or without a winner, from the first copy's.
    pub differs: bool,
}

/// A loader, with what it asks and searches in order; or a place that is searched, with its outcome.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// There is no copy here.
    Absent,
    Wins,
    /// The walk ends before this copy.
    Hidden,
    /// The walk comes to this copy, but it cannot be loaded.
    Fails,
    /// The loader that was asked never looks here.
    Unseen,
}

impl Program {
    /// Says which copy of `class` the loader called `from` gives, on Android at the highest level.
    ///
    /// The name may have dots or slashes, or be a descriptor. By default the last loader that has a copy is asked,
    /// or else the last of all. It fails only if there is no such loader.
    pub fn which(&self, class: &str, from: Option<&str>) -> Result<Resolution> {
        let name = class.trim();
        let name = self.with_nesting(internal_name(class_name_of(name.strip_suffix(".class").unwrap_or(name))));
        let unknown = |from| {
            Error::new(
                from,
                format_args!("no such loader; there are {}", self.graph.names().collect::<Vec<_>>().join(", ")),
            )
        };
        let last = self.graph.loaders.len() - 1;
        let loader = match from {
            Some(from) => self.graph.position(from).ok_or_else(|| unknown(from))?,
            None if self.first_copy(last, &name).is_some() => last,
            None => self.copies_of(&name).last().map_or(last, |&copy| self.source(copy).loader),
        };
        Ok(self.pool.install(|| Question::new(self, &name, loader).answer()))
    }

    /// Source code writes `Map.Entry` for the class `Map$Entry`.
    fn with_nesting(&self, name: String) -> String {
        let nest = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
        let mut spellings = std::iter::successors(Some(name.clone()), nest).take(limits::NESTED_NAMES);
        spellings.find(|name| self.has_class(name)).unwrap_or(name)
    }

    pub(super) fn has_class(&self, name: &str) -> bool {
        let is_provided = || load(&mut self.probe(self.newest_level()), LoaderId::BOOT, name).is_ok();
        !self.copies_of(name).is_empty() || self.library.history(name).is_some() || is_provided()
    }
}

struct Question<'a> {
    program: &'a Program,
    probe: Probe<'a>,
    name: &'a str,
    loader: usize,
    outcome: Result<Arc<Class>, Failure<Arc<crate::link::Fault>>>,
    /// The platform's class of this name.
    provided: Option<Arc<Class>>,
}

impl<'a> Question<'a> {
    fn new(program: &'a Program, name: &'a str, loader: usize) -> Question<'a> {
        let mut probe = program.probe(program.newest_level());
        let provided = load(&mut probe, LoaderId::BOOT, name).ok();
        let outcome = load(&mut probe, loader_id(loader), name);
        Question { program, probe, name, loader, outcome, provided }
    }

    fn winner(&self) -> Option<CopyId> {
        self.program.copy_of(self.outcome.as_ref().ok()?)
    }

    fn answer(mut self) -> Resolution {
        let (program, class) = (self.program, self.outcome.clone().ok());
        let (thrown, root) = match (self.outcome.clone(), self.winner()) {
            (Err(failure), _) => {
                let thrown = self.probe.fault(failure, loader_id(self.loader));
                // On Android the exception names the class that was asked for, not the one that is missing.
                let root = self.tried().first().and_then(|&copy| self.probe.define(copy).err());
                (Some(thrown.clone()), root.or(Some(thrown)))
            }
            (Ok(_), Some(winner)) => {
                let fault =
                    crate::scan::link(&mut self.probe, winner).into_iter().map(|it| it.0).find(|it| !it.is_unjudged());
                (fault.clone(), fault)
            }
            (Ok(_), None) => (None, None),
        };
        let advice = root.as_ref().map(|root| Adviser::new(program).advise(root, Levels::only(self.probe.level), true));
        let advice = advice.unwrap_or_default();
        let reason = match root.filter(|_| class.is_none()) {
            Some(root) if root.is_unjudged() => format!("it cannot be judged: {}", root.message),
            Some(_) if self.tried().is_empty() => "no loader on the walk has it".to_owned(),
            Some(root) if root.is_missing_class() => {
                format!("it is there, but needs {}, which is missing", super::readable(&root.symbol))
            }
            Some(_) => "it is there, but cannot be loaded".to_owned(),
            None => self.why_it_won(),
        };
        Resolution {
            class: binary_name(self.name),
            from: program.graph.loaders[self.loader].name.clone(),
            loader: class.as_ref().map(|class| self.definer(class).to_owned()),
            location: class
                .as_ref()
                .map(|class| self.winner().map_or(&class.location, |it| &program.source(it).location).to_string()),
            reason,
            throws: thrown
                .filter(|it| !it.is_unjudged())
                .map(|it| crate::report::thrown(&binary_name(it.error), &it.message)),
            notes: advice.notes,
            help: advice.help,
            copies: self.copies(),
            walk: self.walk(self.loader, &mut Vec::new()),
        }
    }

    fn definer(&self, class: &Class) -> &'a str {
        self.program.loader_name(class.loader)
    }

    /// The copies that the walk comes to.
    fn tried(&self) -> Vec<CopyId> {
        let mut readable: Vec<_> =
            self.program.candidates(self.loader, self.name).into_iter().filter(|&it| self.probe.can_read(it)).collect();
        match (self.winner(), &self.outcome) {
            (Some(winner), _) => {
                readable.truncate(readable.iter().position(|&copy| copy == winner).map_or(0, |at| at + 1))
            }
            (None, Ok(_)) => readable.clear(),
            (None, Err(Failure::Host(_))) => readable.truncate(1),
            (None, Err(_)) => {}
        }
        readable
    }

    fn outcome_of(&self, copy: CopyId, tried: &[CopyId]) -> Outcome {
        match () {
            () if self.winner() == Some(copy) => Outcome::Wins,
            () if tried.contains(&copy) => Outcome::Fails,
            () if self.program.candidates(self.loader, self.name).contains(&copy)
                && (self.provided.is_some() || self.probe.can_read(copy)) =>
            {
                Outcome::Hidden
            }
            () => Outcome::Unseen,
        }
    }

    fn why_it_won(&self) -> String {
        let (program, tried) = (self.program, self.tried());
        let hidden = program.candidates(self.loader, self.name).into_iter().find(|copy| !tried.contains(copy));
        let Some(winner) = self.winner() else {
            return if hidden.is_some() {
                "the platform's classes come before any loader's own"
            } else {
                "only the platform has it"
            }
            .into();
        };
        let name = |copy| &program.graph.loaders[program.source(copy).loader].name;
        match hidden {
            _ if tried.len() > 1 => "the copies before it cannot be loaded".into(),
            None => "it is the only copy on the walk".into(),
            Some(_) if program.source(winner).standing == Standing::Patch => "a patch goes in front of the app".into(),
            Some(other) if name(other) == name(winner) => format!("it comes first on the path of {}", name(winner)),
            Some(other)
                if program
                    .graph
                    .search_order(program.source(winner).loader, self.name)
                    .contains(&program.source(other).loader) =>
            {
                format!("{} searches its own path before it asks {}", name(winner), name(other))
            }
            Some(other) => format!("{} is asked before {} searches its own path", name(winner), name(other)),
        }
    }

    fn copies(&self) -> Vec<Candidate> {
        let (program, tried) = (self.program, self.tried());
        let standard =
            self.winner().or(program.copies_of(self.name).first().copied()).and_then(|copy| program.def(copy));
        let standard = self.provided.as_ref().map_or(standard, |class| class.def());
        let provided = self.provided.iter().map(|class| Candidate {
            loader: self.definer(class).to_owned(),
            location: class.location.to_string(),
            outcome: Outcome::Wins,
            differs: false,
        });
        let copies = program.copies_of(self.name).iter().map(|&copy| Candidate {
            loader: program.graph.loaders[program.source(copy).loader].name.clone(),
            location: program.source(copy).location.to_string(),
            outcome: self.outcome_of(copy, &tried),
            differs: program
                .def(copy)
                .zip(standard)
                .map_or(program.def(copy).is_some() != standard.is_some(), |(a, b)| differ(a, b)),
        });
        provided.chain(copies).collect()
    }

    fn walk(&self, loader: usize, visited: &mut Vec<usize>) -> Step {
        let (program, tried) = (self.program, self.tried());
        let is_first = visited.is_empty();
        visited.push(loader);
        let is_child_first = program.graph.search_order(loader, self.name).first() == Some(&loader)
            && !program.graph.parents(loader).is_empty();
        let sources = program.sources.iter().filter(|source| source.loader == loader && !source.copies.is_empty());
        let own = sources.map(|source| {
            let copy = program.copies_of(self.name).iter().find(|copy| source.copies.contains(&copy.0));
            leaf(&source.location, copy.map_or(Outcome::Absent, |&copy| self.outcome_of(copy, &tried)))
        });
        // The platform is asked once, at the first point at which the walk comes to it.
        let reaches_platform = is_child_first || program.graph.parents(loader).is_empty();
        let mut steps = Vec::new();
        if reaches_platform && (is_first || !visited.contains(&usize::MAX)) {
            visited.push(usize::MAX);
            steps.push(self.platform_step());
        }
        let mut parents = Vec::new();
        for &parent in program.graph.parents(loader) {
            if !visited.contains(&parent) {
                parents.push(self.walk(parent, visited));
            }
        }
        if is_child_first {
            steps.extend(own.chain(parents))
        } else {
            steps.extend(parents.into_iter().chain(own))
        }
        Step { name: program.graph.loaders[loader].name.clone(), outcome: None, steps }
    }

    fn platform_step(&self) -> Step {
        let place = |loader| match self.provided.as_ref().filter(|class| class.loader == loader) {
            Some(class) => Step {
                name: self.program.loader_name(loader).into(),
                outcome: None,
                steps: vec![leaf(&class.location, Outcome::Wins)],
            },
            None => leaf(self.program.loader_name(loader), Outcome::Absent),
        };
        if self.program.is_android() {
            return place(LoaderId::BOOT);
        }
        let mut steps = vec![place(LoaderId::BOOT)];
        let above_boot = self.provided.as_ref().filter(|class| class.loader != LoaderId::BOOT);
        steps.extend(above_boot.map(|class| leaf(&class.location, Outcome::Wins)));
        Step { name: self.program.loader_name(PLATFORM_LOADER).into(), outcome: None, steps }
    }
}

fn leaf(name: &str, outcome: Outcome) -> Step {
    Step { name: name.to_owned(), outcome: Some(outcome), steps: Vec::new() }
}
