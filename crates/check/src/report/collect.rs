//! Gathering sites into one finding for each root cause.

use std::cmp::Reverse;

use clinit_linker::LinkError;
use clinit_loaders::{Cause, LoaderGraph, class_symbol};
use clinit_model::descriptor::binary_name;
use clinit_platform::Levels;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::findings::Position;
use super::ranking::Candidate;
use super::{Adviser, Finding, Unchecked, Use};
use crate::Severity;
use crate::judge::{Blame, Judge, Party, Verdict};
use crate::link::{Linkage, Node, Place, Site};
use crate::read::{Codebase, EntryPoint, Owner, Role};

/// Faults of one symbol are one finding, unless they are as different as these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Linkage,
    Verification,
    Packaging,
    /// The faults that are not the linker's, by their exception.
    Other(&'static str),
    Unjudged,
}

impl Family {
    fn of(site: &Site) -> Family {
        match &site.fault.cause {
            Cause::Unjudged => Family::Unjudged,
            Cause::Explained { .. } => Family::Other(site.fault.error),
            Cause::DexVersion(_) => Family::Packaging,
            Cause::Link { error: LinkError::Rejected { .. }, .. } => Family::Verification,
            _ => Family::Linkage,
        }
    }
}

#[derive(Clone)]
struct Judged<'a> {
    /// The site's, among all.
    index: usize,
    site: &'a Site,
    verdict: Verdict<'a>,
}

pub(super) struct Collector<'a> {
    codebase: &'a Codebase,
    loaders: &'a LoaderGraph,
    linkage: &'a Linkage,
    judge: Judge<'a>,
    adviser: Adviser<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(codebase: &'a Codebase, linkage: &'a Linkage, judge: Judge<'a>) -> Collector<'a> {
        let loaders = &codebase.loaders;
        Collector { codebase, loaders, linkage, judge, adviser: Adviser::new(loaders) }
    }

    /// The findings, and the symbols that could not be judged.
    pub fn collect(&self) -> (Vec<Candidate<'a>>, Vec<Unchecked>) {
        let mut groups = FxHashMap::<_, Vec<Judged>>::default();
        for (index, (site, verdict)) in self.linkage.sites.iter().zip(self.judge.verdicts()).enumerate() {
            groups.entry((&*site.fault.symbol, Family::of(site))).or_default().push(Judged { index, site, verdict });
        }
        let (unjudged, faults): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|((_, family), _)| *family == Family::Unjudged);
        let mut unchecked: Vec<_> = unjudged.into_par_iter().filter_map(|(_, group)| self.unchecked(group)).collect();
        unchecked.sort_by(|first, second| first.what.cmp(&second.what));
        let groups = faults.into_par_iter().flat_map_iter(|(_, group)| split_at_gaps(group));
        (groups.map(|group| self.finding(group)).collect(), unchecked)
    }

    fn finding(&self, mut group: Vec<Judged<'a>>) -> Candidate<'a> {
        let levels = worst_levels(&group);
        drop_redundant_declarations(&mut group);
        rank(&mut group);
        let Judged { site, verdict, .. } = &group[0];
        let conflict = match verdict.blame {
            Some(Blame::Conflict { user, owner }) => Some([user, owner].map(|party| self.describe(party))),
            _ => None,
        };
        let mut advice = self.adviser.advise(&site.fault, levels, verdict.severity > Severity::Note);
        if let (Some([user, owner]), Some(Blame::Conflict { owner: party, .. })) = (&conflict, verdict.blame)
            && party != Party::Jdk
            && advice.is_general
        {
            advice.help =
                Some(format!("{user} was built against another version of {owner}; use versions that go together"));
        }
        advice.notes.extend(self.origin_of_way(&group[0]));
        let finding = Finding {
            severity: verdict.severity,
            error: binary_name(site.fault.error),
            symbol: site.fault.symbol.clone(),
            message: site.fault.message.clone(),
            api: self.loaders.is_android().then_some(levels),
            conflict,
            uses: self.uses(&group),
            path: if verdict.severity == Severity::Error { self.path(&group[0]) } else { Vec::new() },
            notes: advice.notes,
            help: advice.help,
        };
        let is_in_library = site.place.copy().is_some_and(|copy| self.codebase.owner(copy) == Owner::Library);
        let worst = group.iter().take_while(|judged| judged.verdict.severity == verdict.severity);
        let chances = worst.filter_map(|judged| judged.verdict.chance.clone()).collect();
        Candidate { finding, blame: verdict.blame, chances, is_in_library }
    }

    fn describe(&self, party: Party) -> String {
        match party {
            Party::Element(index) => self.loaders.elements()[index].location.to_string(),
            Party::Merged(publisher) => binary_name(publisher),
            Party::Jdk if self.loaders.is_android() => "Android".to_owned(),
            Party::Jdk => "the JDK".to_owned(),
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
        let (mut uses, mut seen) = (Vec::<Use>::new(), FxHashMap::default());
        for Judged { site, verdict, .. } in group {
            let mut entry = Use { excuse: verdict.excuse, ..self.use_at(&site.place, verdict.severity) };
            if (site.fault.error, &site.fault.message) != (leading.error, &leading.message) {
                entry.throws = Some(site.fault.thrown());
            }
            let key = (entry.method.clone(), entry.location.clone(), entry.line, site.fault.error);
            let place = *seen.entry(key).or_insert(uses.len());
            if place == uses.len() {
                uses.push(entry);
            }
            if uses[place].severity == verdict.severity {
                uses[place].positions.extend(self.position(site));
            }
        }
        uses
    }

    fn position(&self, site: &Site) -> Option<Position> {
        let locate = |place: &Place| {
            let &Place::Code { copy, method, pc } = place else { return None };
            let line = self.loaders.def(copy)?.method(method).line_of(pc);
            Some((copy, method, line.or(self.loaders.is_android().then_some(pc))?))
        };
        let outline = site.outlined.as_deref().and_then(locate);
        let in_outline = outline.map(|(copy, method, at)| (self.loaders.method_symbol(copy, method), at));
        locate(&site.place).map(|(_, _, at)| Position { at, in_outline })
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
                let positions = Vec::new();
                Use { method, location, line: None, file: None, severity, excuse: None, throws: None, positions }
            }
        }
    }

    /// The nodes from an entry point to the site.
    fn way(&self, Judged { index, verdict, .. }: &Judged) -> Vec<Node> {
        match (&verdict.chance, verdict.levels.highest()) {
            (Some(chance), _) => chance.path(),
            (None, level) => level.map(|level| self.judge.path(*index, level)).unwrap_or_default(),
        }
    }

    /// If the way to an error starts at a class that no code names, says which file does.
    fn origin_of_way(&self, judged: &Judged) -> Option<String> {
        let start = *(judged.verdict.severity == Severity::Error).then(|| self.way(judged))?.first()?;
        let nodes = &self.linkage.calls.nodes;
        let copy = nodes
            .aspect_of(start)
            .map_or_else(|| nodes.body_of(start).map(|body| nodes.method_of(body).0), |(copy, _)| Some(copy))?;
        let is_by_file =
            |entry: &&EntryPoint| matches!(entry.role, Role::Mention | Role::Hosted | Role::Listed(_) | Role::Traced);
        let mut entries = self.codebase.entry_points.iter().filter(|entry| entry.class == self.loaders.name(copy));
        let entry = entries.next().filter(is_by_file)?;
        Some(format!("{} is named in {}", binary_name(&entry.class), entry.location))
    }

    /// The methods of that way.
    fn path(&self, judged: &Judged) -> Vec<String> {
        if !judged.site.path.is_empty() {
            return judged.site.path.clone();
        }
        let way = self.way(judged);
        let nodes = &self.linkage.calls.nodes;
        let bodies = way.into_iter().filter(|&node| nodes.is_body(node));
        let methods = bodies.map(|body| nodes.method_of(body));
        methods.map(|(copy, method)| self.loaders.method_symbol(copy, method)).collect()
    }
}

/// The levels at which the group is at its most severe.
fn worst_levels(group: &[Judged]) -> Levels {
    let worst = group.iter().map(|judged| judged.verdict.severity).max();
    let verdicts = group.iter().map(|judged| &judged.verdict).filter(|verdict| Some(verdict.severity) == worst);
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
            let verdict = Verdict { levels: judged.verdict.levels & run, ..judged.verdict.clone() };
            part.push(Judged { verdict, ..judged });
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
    let levels_of_calls = |least: Severity| {
        let calls = group.iter().filter(|judged| matches!(judged.site.place, Place::Code { .. }));
        calls.filter(|call| call.verdict.severity >= least).map(|call| call.site.fails).collect::<Levels>()
    };
    let said = [Severity::Note, Severity::Warning, Severity::Error].map(levels_of_calls);
    group.retain(|Judged { site, verdict, .. }| {
        !site.is_declaration_with_receiver() || !(verdict.levels - said[verdict.severity as usize]).is_empty()
    });
}

/// Puts first the use whose text the finding takes: the most severe, at the highest level, the likeliest, and in code if
/// possible.
fn rank(group: &mut [Judged]) {
    fn key<'j>(Judged { site, verdict, .. }: &'j Judged) -> impl Ord + 'j {
        let chance = verdict.chance.as_ref().map(|chance| (chance.doubt, chance.time()));
        (Reverse((verdict.severity, verdict.levels.highest())), chance.is_none(), chance, &site.place)
    }
    group.sort_by(|first, second| key(first).cmp(&key(second)));
}
