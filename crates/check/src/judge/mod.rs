//! The fourth step of a check: how much a fault matters at one site.
//!
//! In the user's own code, a fault is an error if an entry point leads there and nothing excuses it. A library has much
//! code that is reachable and yet never runs, so there a fault must also be likely enough for its kind.

mod blame;
mod field_guards;
mod libraries;

use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use self::blame::{Blame, Party};
use crate::code::{Catches, Doubt, Handlers};
use crate::link::{Linkage, Node, Place, Site};
use crate::reach::{Entries, Flow, Pass, Reach, Step};
use crate::read::Codebase;
use crate::{Excuse, Severity};

#[derive(Clone)]
pub(crate) struct Verdict<'a> {
    pub severity: Severity,
    pub excuse: Option<Excuse>,
    /// The levels at which it has that severity.
    pub levels: Levels,
    /// Only in a program that has libraries.
    pub blame: Option<Blame<'a>>,
    /// The same, and only for a site that is reached.
    pub chance: Option<Chance>,
}

/// How likely a run is to get to a site, and when.
#[derive(Clone)]
pub(crate) struct Chance {
    pub doubt: Doubt,
    pub steps: Vec<Step>,
}

impl Chance {
    /// Sites sort by this as a run would meet them.
    pub fn time(&self) -> Vec<u32> {
        self.steps.iter().map(|step| step.turn).collect()
    }

    /// The nodes from an entry point to the site's own.
    pub fn path(&self) -> Vec<Node> {
        self.steps[..self.steps.len().saturating_sub(1)].iter().map(|step| step.node).collect()
    }
}

/// Holds a site against several ideas of what can run, from the most generous to the strictest.
pub(crate) struct Judge<'a> {
    codebase: &'a Codebase,
    linkage: &'a Linkage,
    entries: &'a Entries,
    /// What would run if everything that could be an entry point were one.
    conceivable: Reach,
    /// What the real entry points lead to, whatever the code tests.
    unguarded: Reach,
    /// The same, at the levels that its tests allow.
    guarded: Reach,
    /// By site: what leaves its method, if the site can run and only a caller's handler could still excuse it.
    escaping: Vec<Option<Catches>>,
    /// By what escapes: the same as `guarded`, with no handler for that on the way.
    uncaught: FxHashMap<Catches, Reach>,
}

impl<'a> Judge<'a> {
    pub fn new(codebase: &'a Codebase, linkage: &'a Linkage, entries: &'a Entries) -> Judge<'a> {
        let from_actual = || {
            let flow = Flow::run(&linkage.calls, &entries.actual, Pass::Guarded);
            let (unguarded, guarded) = (flow.relax(Pass::Unguarded).without_ways(), flow.into_reach());
            let escaping: Vec<_> = linkage.sites.par_iter().map(|site| escaping(codebase, site, &guarded)).collect();
            let uncaught = uncaught_by_exception(linkage, entries, &guarded, &escaping);
            (unguarded, guarded, escaping, uncaught)
        };
        let from_conceivable = || Reach::compute(&linkage.calls, &entries.conceivable, Pass::Guarded).without_ways();
        let ((unguarded, guarded, escaping, uncaught), conceivable) = rayon::join(from_actual, from_conceivable);
        Judge { codebase, linkage, entries, conceivable, unguarded, guarded, escaping, uncaught }
    }

    /// By site.
    pub fn verdicts(&self) -> Vec<Verdict<'a>> {
        let mut verdicts: Vec<_> = (0..self.linkage.sites.len()).map(|site| self.by_reach(site)).collect();
        self.weigh_libraries(&mut verdicts);
        verdicts
    }

    fn by_reach(&self, index: usize) -> Verdict<'a> {
        let site = &self.linkage.sites[index];
        let verdict = |severity, excuse, levels| Verdict { severity, excuse, levels, blame: None, chance: None };
        let note = |excuse| verdict(Severity::Note, Some(excuse), site.fails);

        // What the site's own method does about it.
        if !site.fails.meets(site.runs) {
            return note(Excuse::Guarded);
        }
        if site.caught.meets(Catches::only(site.fault.error)) {
            return note(Excuse::Caught);
        }

        // What its callers do.
        let levels = failing_levels(site, self.uncaught_for(index).unwrap_or(&self.guarded), &self.guarded);
        if !levels.is_empty() {
            return verdict(site.ceiling, None, levels);
        }
        if !failing_levels(site, &self.guarded, &self.guarded).is_empty() {
            return note(Excuse::Caught);
        }

        // No entry point leads there at a level that fails.
        let is_live = site.node.iter().chain(&site.receiver).all(|&node| !self.unguarded.at(node).is_empty());
        let conceivable = failing_levels(site, &self.conceivable, &self.conceivable);
        if is_live || conceivable.is_empty() && !self.is_dead(site) {
            return note(Excuse::Guarded);
        }
        let levels = if conceivable.is_empty() { site.fails & site.runs } else { conceivable };
        verdict(Severity::Warning, Some(Excuse::Unreachable), levels)
    }

    fn uncaught_for(&self, site: usize) -> Option<&Reach> {
        self.uncaught.get(&self.escaping[site]?)
    }

    /// Whether not even a conceivable entry point reaches the site. On Android, a test of the level may be why.
    fn is_dead(&self, site: &Site) -> bool {
        site.node.is_some_and(|node| self.conceivable.at(node).is_empty()) && !self.codebase.loaders.is_android()
    }

    /// The nodes from an entry point to a site, with no handler among them.
    pub fn path(&self, site: usize, level: u32) -> Vec<Node> {
        let way = self.uncaught_for(site).zip(self.linkage.sites[site].node);
        way.map(|(reach, node)| reach.path(&self.guarded, node, level)).unwrap_or_default()
    }
}

/// If the site's own method throws something else in its place, a caller's handler for either excuses it.
fn escaping(codebase: &Codebase, site: &Site, guarded: &Reach) -> Option<Catches> {
    let exception = Catches::only(site.fault.error);
    if site.ceiling == Severity::Note
        || site.caught.meets(exception)
        || failing_levels(site, guarded, guarded).is_empty()
    {
        return None;
    }
    let is_replaced = match site.place {
        Place::Code { copy, method, pc } => codebase
            .loaders
            .def(copy)
            .is_some_and(|def| Handlers::of(def.method(method)).at(pc).replaced.meets(exception)),
        Place::Class(_) | Place::File { .. } => false,
    };
    Some(if is_replaced { exception | Catches::REPLACEMENT } else { exception })
}

/// One pass stops at the handlers of every exception that escapes, and for each a short one goes on from there.
fn uncaught_by_exception(
    linkage: &Linkage,
    entries: &Entries,
    guarded: &Reach,
    escaping: &[Option<Catches>],
) -> FxHashMap<Catches, Reach> {
    let mut exceptions: Vec<_> = escaping.iter().flatten().copied().collect();
    exceptions.sort_unstable();
    exceptions.dedup();
    let Some(all) = exceptions.iter().copied().reduce(|all, exception| all | exception) else {
        return FxHashMap::default();
    };
    let strictest = Flow::run(&linkage.calls, &entries.actual, Pass::Uncaught(all, guarded));
    exceptions
        .into_par_iter()
        .map(|exception| (exception, strictest.relax(Pass::Uncaught(exception, guarded))))
        .collect()
}

/// The levels at which the site fails and `reach` gets to it. `instances` says where there are receivers.
fn failing_levels(site: &Site, reach: &Reach, instances: &Reach) -> Levels {
    let at = |reach: &Reach, node: Option<Node>| node.map_or(Levels::ALL, |node| reach.at(node));
    site.fails & site.runs & at(reach, site.node) & at(instances, site.receiver)
}
