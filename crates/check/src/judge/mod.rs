//! The fourth step of a check: how much a fault matters at one site.

mod optional;

use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::optional::OptionalUses;
use crate::code::Catches;
use crate::link::{Linkage, Node, Site};
use crate::reach::{Entries, Pass, Reach};
use crate::read::Codebase;
use crate::{Excuse, Severity};

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub severity: Severity,
    pub excuse: Option<Excuse>,
    /// The levels at which it has that severity.
    pub levels: Levels,
}

/// Holds a site against several ideas of what can run, from the most generous to the strictest.
pub(crate) struct Judge<'a> {
    /// What would run if everything that could be an entry point were one.
    conceivable: Reach,
    /// What the real entry points lead to, whatever the code tests.
    unguarded: Reach,
    /// The same, at the levels that its tests allow.
    guarded: Reach,
    /// By exception: the same, with no handler for it on the way.
    uncaught: FxHashMap<Catches, Reach>,
    optional: Option<OptionalUses<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(codebase: &'a Codebase, linkage: &'a Linkage, entries: &Entries) -> Judge<'a> {
        let reach = |entries, pass| Reach::compute(&linkage.calls, entries, pass);
        let strict = || {
            let guarded = reach(&entries.actual, Pass::Guarded);
            let exposed = exposed_sites(linkage, &guarded);
            let uncaught = uncaught_by_exception(linkage, entries, &guarded, &exposed);
            let lacks_classes = exposed.iter().any(|site| site.fault.is_missing_class());
            let optional = lacks_classes.then(|| OptionalUses::find(codebase, linkage, &guarded)).flatten();
            (guarded, uncaught, optional)
        };
        let generous =
            || rayon::join(|| reach(&entries.actual, Pass::Unguarded), || reach(&entries.conceivable, Pass::Guarded));
        let ((guarded, uncaught, optional), (unguarded, conceivable)) = rayon::join(strict, generous);
        Judge { conceivable, unguarded, guarded, uncaught, optional }
    }

    pub fn verdict(&self, site: &Site) -> Verdict {
        let exception = Catches::only(site.fault.error);
        let note = |excuse| Verdict { severity: Severity::Note, excuse: Some(excuse), levels: site.fails };

        // What the site's own method does about it.
        if !site.fails.meets(site.runs) {
            return note(Excuse::Guarded);
        }
        if site.caught.meets(exception) {
            return note(Excuse::Caught);
        }

        // What its callers do.
        let levels = failing_levels(site, self.uncaught.get(&exception).unwrap_or(&self.guarded), &self.guarded);
        if !levels.is_empty() {
            let is_optional = self.optional.as_ref().is_some_and(|uses| uses.has(site));
            let severity = if is_optional { site.ceiling.min(Severity::Warning) } else { site.ceiling };
            return Verdict { severity, excuse: is_optional.then_some(Excuse::Optional), levels };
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
        Verdict { severity: Severity::Warning, excuse: Some(Excuse::Unreachable), levels }
    }

    /// Whether not even a conceivable entry point reaches the site at any level, though no level was ruled out.
    fn is_dead(&self, site: &Site) -> bool {
        site.node.is_some_and(|node| self.conceivable.at(node).is_empty()) && site.fails == Levels::NEWEST
    }

    /// The nodes from an entry point to the site, with no handler among them.
    pub fn path(&self, site: &Site, level: u32) -> Vec<Node> {
        let reach = self.uncaught.get(&Catches::only(site.fault.error));
        reach.zip(site.node).map(|(reach, node)| reach.path(&self.guarded, node, level)).unwrap_or_default()
    }
}

/// The sites that can run, and that only a caller's handler could still excuse.
fn exposed_sites<'a>(linkage: &'a Linkage, guarded: &Reach) -> Vec<&'a Site> {
    let is_exposed = |site: &&Site| {
        site.ceiling > Severity::Note
            && !site.caught.meets(Catches::only(site.fault.error))
            && !failing_levels(site, guarded, guarded).is_empty()
    };
    linkage.sites.iter().filter(is_exposed).collect()
}

/// One more pass for each kind of exception that the exposed sites throw.
fn uncaught_by_exception(
    linkage: &Linkage,
    entries: &Entries,
    guarded: &Reach,
    exposed: &[&Site],
) -> FxHashMap<Catches, Reach> {
    let mut exceptions: Vec<_> = exposed.iter().map(|site| Catches::only(site.fault.error)).collect();
    exceptions.sort_unstable();
    exceptions.dedup();
    let pass =
        |exception| (exception, Reach::compute(&linkage.calls, &entries.actual, Pass::Uncaught(exception, guarded)));
    exceptions.into_par_iter().map(pass).collect()
}

/// The levels at which the site fails and `reach` gets to it. `instances` says where there are receivers.
fn failing_levels(site: &Site, reach: &Reach, instances: &Reach) -> Levels {
    let at = |reach: &Reach, node: Option<Node>| node.map_or(Levels::ALL, |node| reach.at(node));
    site.fails & site.runs & at(reach, site.node) & at(instances, site.receiver)
}
