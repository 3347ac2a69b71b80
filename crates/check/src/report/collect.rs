//! Gathering sites into one finding for each root cause.

use std::cmp::Reverse;

use clinit_linker::LinkError;
use clinit_loaders::{Cause, LoaderGraph, class_symbol};
use clinit_model::descriptor::binary_name;
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Adviser, Finding, Unchecked, Use};
use crate::Severity;
use crate::judge::{Judge, Verdict};
use crate::link::{Linkage, Place, Site};

/// Faults of one symbol are one finding, unless they are as different as these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Linkage,
    Verification,
    Packaging,
    Unjudged,
}

impl Family {
    fn of(site: &Site) -> Family {
        match &site.fault.cause {
            Cause::Unjudged => Family::Unjudged,
            Cause::DexVersion(_) => Family::Packaging,
            Cause::Link { error: LinkError::Rejected { .. }, .. } => Family::Verification,
            _ => Family::Linkage,
        }
    }
}

#[derive(Clone, Copy)]
struct Judged<'a> {
    site: &'a Site,
    verdict: Verdict,
}

pub(super) struct Collector<'a> {
    loaders: &'a LoaderGraph,
    linkage: &'a Linkage,
    judge: Judge<'a>,
    adviser: Adviser<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(loaders: &'a LoaderGraph, linkage: &'a Linkage, judge: Judge<'a>) -> Collector<'a> {
        Collector { loaders, linkage, judge, adviser: Adviser::new(loaders) }
    }

    /// The findings, and the symbols that could not be judged.
    pub fn collect(&self) -> (Vec<Finding>, Vec<Unchecked>) {
        let mut groups = FxHashMap::<_, Vec<Judged>>::default();
        for site in &self.linkage.sites {
            let judged = Judged { site, verdict: self.judge.verdict(site) };
            groups.entry((&*site.fault.symbol, Family::of(site))).or_default().push(judged);
        }
        let (unjudged, faults): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|((_, family), _)| *family == Family::Unjudged);
        let mut unchecked: Vec<_> = unjudged.into_par_iter().filter_map(|(_, group)| self.unchecked(group)).collect();
        unchecked.sort_by(|first, second| first.what.cmp(&second.what));
        let groups = faults.into_par_iter().flat_map_iter(|(_, group)| split_at_gaps(group));
        (groups.map(|group| self.finding(group)).collect(), unchecked)
    }

    fn finding(&self, mut group: Vec<Judged>) -> Finding {
        let levels = worst_levels(&group);
        drop_redundant_declarations(&mut group);
        rank(&mut group);
        let Judged { site, verdict } = group[0];
        let advice = self.adviser.advise(&site.fault, levels, verdict.severity > Severity::Note);
        let level_of_path = verdict.levels.highest().filter(|_| verdict.severity == Severity::Error);
        Finding {
            severity: verdict.severity,
            error: binary_name(site.fault.error),
            symbol: site.fault.symbol.clone(),
            message: site.fault.message.clone(),
            api: self.loaders.is_android().then_some(levels),
            uses: self.uses(&group),
            path: level_of_path.map(|level| self.path(site, level)).unwrap_or_default(),
            notes: advice.notes,
            help: advice.help,
        }
    }

    /// A use that is guarded or caught needs no judging.
    fn unchecked(&self, mut group: Vec<Judged>) -> Option<Unchecked> {
        group.retain(|judged| judged.verdict.severity > Severity::Note);
        rank(&mut group);
        let fault = &group.first()?.site.fault;
        let api = self.loaders.is_android().then(|| group.iter().map(|judged| judged.verdict.levels).collect());
        let mut uses = self.uses(&group);
        for entry in &mut uses {
            (entry.severity, entry.throws) = (entry.severity.min(Severity::Warning), None);
        }
        Some(Unchecked { api, uses, ..Unchecked::new(&fault.symbol, &fault.message) })
    }

    /// The group must be ranked. Of the uses on one line that throw the same class of error, the first stands for all.
    fn uses(&self, group: &[Judged]) -> Vec<Use> {
        let leading = &group[0].site.fault;
        let (mut uses, mut seen) = (Vec::new(), FxHashSet::default());
        for &Judged { site, verdict } in group {
            let mut entry = Use { excuse: verdict.excuse, ..self.use_at(&site.place, verdict.severity) };
            if (site.fault.error, &site.fault.message) != (leading.error, &leading.message) {
                entry.throws = Some(site.fault.thrown());
            }
            if seen.insert((entry.method.clone(), entry.location.clone(), entry.line, site.fault.error)) {
                uses.push(entry);
            }
        }
        uses
    }

    fn use_at(&self, place: &Place, severity: Severity) -> Use {
        let loaders = self.loaders;
        match place {
            &Place::Code { copy, method, pc } => Use {
                method: loaders.method_symbol(copy, method),
                line: loaders.def(copy).and_then(|def| def.method(method).line_of(pc)),
                ..Use::by_class(loaders, copy, severity)
            },
            &Place::Class(copy) => Use::by_class(loaders, copy, severity),
            Place::File { location, class } => {
                let (method, location) = (class_symbol(class), location.clone());
                Use { method, location, line: None, file: None, severity, excuse: None, throws: None }
            }
        }
    }

    /// The methods from an entry point to the site.
    fn path(&self, site: &Site, level: u32) -> Vec<String> {
        if !site.path.is_empty() {
            return site.path.clone();
        }
        let nodes = &self.linkage.calls.nodes;
        let bodies = self.judge.path(site, level).into_iter().filter(|&node| nodes.is_body(node));
        let methods = bodies.map(|body| nodes.method_of(body));
        methods.map(|(copy, method)| self.loaders.method_symbol(copy, method)).collect()
    }
}

/// The levels at which the group is at its most severe.
fn worst_levels(group: &[Judged]) -> Levels {
    let worst = group.iter().map(|judged| judged.verdict.severity).max();
    let verdicts = group.iter().map(|judged| judged.verdict).filter(|verdict| Some(verdict.severity) == worst);
    verdicts.map(|verdict| verdict.levels).collect()
}

/// A finding states its levels as a first and a last, so an error that some levels in between lack is several findings.
fn split_at_gaps(group: Vec<Judged>) -> Vec<Vec<Judged>> {
    let runs: Vec<_> = worst_levels(&group).runs().map(|(first, last)| Levels::between(first, last)).collect();
    if runs.len() < 2 || group.iter().all(|judged| judged.verdict.severity < Severity::Error) {
        return vec![group];
    }
    let mut parts = vec![Vec::new(); runs.len()];
    for judged in group {
        let mut is_placed = false;
        for (part, &run) in parts.iter_mut().zip(&runs).filter(|(_, run)| run.meets(judged.verdict.levels)) {
            part.push(Judged { verdict: Verdict { levels: judged.verdict.levels & run, ..judged.verdict }, ..judged });
            is_placed = true;
        }
        if !is_placed {
            parts[runs.len() - 1].push(judged);
        }
    }
    parts
}

/// That a class lacks a method is worth a line of its own only if no call says as much.
fn drop_redundant_declarations(group: &mut Vec<Judged>) {
    let calls = group.iter().filter(|judged| matches!(judged.site.place, Place::Code { .. }));
    let worst_call = calls.map(|judged| judged.verdict.severity).max();
    group.retain(|Judged { site, verdict }| {
        let is_declaration = site.receiver.is_some() && matches!(site.place, Place::Class(_));
        !is_declaration || Some(verdict.severity) > worst_call
    });
}

/// Puts first the use whose text the finding takes: the most severe, at the highest level, and in code if possible.
fn rank(group: &mut [Judged]) {
    group.sort_by_key(|Judged { site, verdict }| (Reverse((verdict.severity, verdict.levels.highest())), &site.place));
}
