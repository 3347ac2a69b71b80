//! How much a fault matters at one place.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Excuse, Severity};
use crate::Levels;
use crate::code::Catches;
use crate::program::Program;
use crate::reach::{Entries, Node, OptionalUses, Pass, Reach};
use crate::scan::{Scan, Site};

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub severity: Severity,
    pub excuse: Option<Excuse>,
    /// The levels at which it has that severity.
    pub levels: Levels,
}

pub(super) struct Judge<'a> {
    unguarded: Reach,
    guarded: Reach,
    conceivable: Reach,
    uncaught: FxHashMap<Catches, Reach>,
    optional: Option<OptionalUses<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(program: &'a Program, scan: &'a Scan, entries: &Entries) -> Judge<'a> {
        let Scan { graph, sites, named_packages, .. } = scan;
        let reach = |entries, pass| Reach::compute(graph, entries, pass);
        let with_handlers = || {
            let guarded = reach(&entries.actual, Pass::Guarded);
            let may_matter =
                |site: &&Site| site.ceiling > Severity::Note && !site.caught.meets(Catches::only(site.fault.error));
            let exposed: Vec<_> =
                sites.iter().filter(may_matter).filter(|it| !reached(&guarded, &guarded, it).is_empty()).collect();
            let mut exceptions: Vec<_> = exposed.iter().map(|site| Catches::only(site.fault.error)).collect();
            exceptions.sort_unstable();
            exceptions.dedup();
            let pass = |it| (it, Reach::compute(graph, &entries.actual, Pass::Uncaught(it, &guarded)));
            let uncaught = exceptions.into_par_iter().map(pass).collect();
            let lacks_classes = exposed.iter().any(|site| site.fault.is_missing_class());
            let optional =
                lacks_classes.then(|| OptionalUses::find(program, graph, &guarded, named_packages)).flatten();
            (guarded, uncaught, optional)
        };
        let others =
            || rayon::join(|| reach(&entries.actual, Pass::Unguarded), || reach(&entries.conceivable, Pass::Guarded));
        let ((guarded, uncaught, optional), (unguarded, conceivable)) = rayon::join(with_handlers, others);
        Judge { unguarded, guarded, conceivable, uncaught, optional }
    }

    pub fn verdict(&self, site: &Site) -> Verdict {
        let exception = Catches::only(site.fault.error);
        let excused = |severity, excuse, levels| Verdict { severity, excuse: Some(excuse), levels };
        let exposed = reached(self.uncaught.get(&exception).unwrap_or(&self.guarded), &self.guarded, site);
        let is_live = site.node.iter().chain(&site.receiver).all(|&node| !self.unguarded.at(node).is_empty());
        let conceivable = reached(&self.conceivable, &self.conceivable, site);
        if !site.fails.meets(site.runs) {
            excused(Severity::Note, Excuse::Guarded, site.fails)
        } else if site.caught.meets(exception) {
            excused(Severity::Note, Excuse::Caught, site.fails)
        } else if !exposed.is_empty() && self.optional.as_ref().is_some_and(|uses| uses.has(site)) {
            excused(Severity::Warning.min(site.ceiling), Excuse::Optional, exposed)
        } else if !exposed.is_empty() {
            Verdict { severity: site.ceiling, excuse: None, levels: exposed }
        } else if !reached(&self.guarded, &self.guarded, site).is_empty() {
            excused(Severity::Note, Excuse::Caught, site.fails)
        } else if is_live || conceivable.is_empty() && !site.node.is_some_and(|node| self.is_dead(node, site)) {
            excused(Severity::Note, Excuse::Guarded, site.fails)
        } else {
            let levels = if conceivable.is_empty() { site.fails & site.runs } else { conceivable };
            excused(Severity::Warning, Excuse::Unreachable, levels)
        }
    }

    /// Whether not even a conceivable entry point reaches the site at any level, though no level was ruled out.
    fn is_dead(&self, node: Node, site: &Site) -> bool {
        self.conceivable.at(node).is_empty() && site.fails == Levels::NEWEST
    }

    /// The nodes from an entry point to the site, with no handler among them.
    pub fn path(&self, site: &Site, level: u32) -> Vec<Node> {
        let reach = self.uncaught.get(&Catches::only(site.fault.error));
        reach.zip(site.node).map(|(reach, node)| reach.path(&self.guarded, node, level)).unwrap_or_default()
    }
}

/// The levels at which the site fails and `reach` gets to it. `instances` says where there are receivers.
fn reached(reach: &Reach, instances: &Reach, site: &Site) -> Levels {
    let at = |reach: &Reach, node: Option<Node>| node.map_or(Levels::ALL, |node| reach.at(node));
    site.fails & site.runs & at(reach, site.node) & at(instances, site.receiver)
}
