//! Running a check, and gathering its sites into one finding for each root cause.

use std::cmp::Reverse;

use clinit_linker::LinkError;
use clinit_model::descriptor::binary_name;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::judge::{Judge, Verdict};
use super::{Finding, Report, Severity, Unchecked, Use, thrown};
use crate::explain::Adviser;
use crate::input::Role;
use crate::link::{Cause, class_symbol, member_symbol};
use crate::program::{CopyId, Program};
use crate::reach::{Entries, Nodes};
use crate::scan::{Place, Scan, Site};
use crate::{Levels, hazards, startup};

/// Faults of one symbol are one finding, unless they are as different as these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Linkage,
    Verification,
    Packaging,
    Unjudged,
}

type Judged<'a> = (&'a Site, Verdict);

impl Program {
    /// Finds the linkage errors that a run would throw.
    pub fn check(&self) -> Report {
        self.pool.install(|| {
            let mut scan = Scan::of(self);
            let mut entries = Entries::find(self, &mut scan.graph);
            scan.sites.append(&mut entries.sites);
            scan.sites.extend(startup::packaging_faults(self));
            let collector = Collector {
                program: self,
                nodes: &scan.graph.nodes,
                judge: Judge::new(self, &scan, &entries),
                adviser: Adviser::new(self),
            };
            let (mut findings, mut unjudged) = collector.collect(&scan.sites);
            unjudged.retain(|unjudged| hazards::removed_api(self, unjudged).map(|it| findings.push(it)).is_none());
            findings.extend(hazards::find(self, &scan.loads, &findings));
            findings.sort_by(|a, b| {
                (Reverse(a.severity), &a.symbol, &a.error).cmp(&(Reverse(b.severity), &b.symbol, &b.error))
            });
            drop(collector);
            // Freeing the graph takes a thirtieth of the time, which the report need not wait for.
            rayon::spawn(move || drop(scan));
            Report {
                classes: self.copies.len(),
                api: self.api_levels(),
                jdk: self.library.jdk_release(),
                main_classes: self.main_classes(),
                unchecked: self.skipped().chain(unjudged).collect(),
                findings,
                suppressed: 0,
            }
        })
    }

    fn main_classes(&self) -> Vec<String> {
        let entries = self.contents.iter().flat_map(|contents| &contents.entry_points);
        entries.filter(|entry| entry.role == Role::Main).map(|entry| binary_name(&entry.class)).collect()
    }

    fn skipped(&self) -> impl Iterator<Item = Unchecked> {
        let own = self.library.android().and_then(|android| android.own_location());
        let reason = "it stands for every level, so what other levels add or lack is not judged";
        let platform = own.filter(|_| self.levels.iter().count() > 1).map(|location| Unchecked::new(location, reason));
        platform.into_iter().chain(self.contents.iter().flat_map(|contents| contents.skipped.iter().cloned()))
    }

    /// A use by the declaration of a class.
    pub(crate) fn use_by(&self, copy: CopyId, severity: Severity) -> Use {
        Use {
            method: class_symbol(&self.copy(copy).name),
            location: self.source(copy).location.to_string(),
            line: None,
            file: self.def(copy).and_then(|def| def.source_file()).map(str::to_owned),
            severity,
            excuse: None,
            throws: None,
        }
    }

    pub(crate) fn method_symbol(&self, copy: CopyId, method: u32) -> String {
        let method = self.def(copy).expect("only a readable class has methods").method(method);
        member_symbol(method.class().name(), method.name(), method.descriptor())
    }
}

struct Collector<'a> {
    program: &'a Program,
    nodes: &'a Nodes,
    judge: Judge<'a>,
    adviser: Adviser<'a>,
}

impl Collector<'_> {
    fn collect(&self, sites: &[Site]) -> (Vec<Finding>, Vec<Unchecked>) {
        let mut groups = FxHashMap::<_, Vec<Judged>>::default();
        for site in sites {
            let family = match &site.fault.cause {
                Cause::Unjudged => Family::Unjudged,
                Cause::DexVersion(_) => Family::Packaging,
                Cause::Link { error: LinkError::Rejected { .. }, .. } => Family::Verification,
                _ => Family::Linkage,
            };
            groups.entry((&*site.fault.symbol, family)).or_default().push((site, self.judge.verdict(site)));
        }
        let (unjudged, found): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|((_, family), _)| *family == Family::Unjudged);
        let mut unjudged: Vec<_> = unjudged.into_par_iter().filter_map(|(_, group)| self.unchecked(group)).collect();
        unjudged.sort_by(|a, b| a.what.cmp(&b.what));
        (found.into_par_iter().map(|(_, group)| self.finding(group)).collect(), unjudged)
    }

    fn finding(&self, mut group: Vec<Judged>) -> Finding {
        // That a class lacks a method is worth a line of its own only if no call says as much.
        let calls = group.iter().filter(|(site, _)| matches!(site.place, Place::Code { .. }));
        let worst_call = calls.map(|(_, verdict)| verdict.severity).max();
        group.retain(|(site, it)| {
            !(site.receiver.is_some() && matches!(site.place, Place::Class(_)) && Some(it.severity) <= worst_call)
        });
        rank(&mut group);
        let (first, verdict) = group[0];
        let levels = levels_of(&group, verdict.severity);
        let error = binary_name(first.fault.error);
        let advice = self.adviser.advise(&first.fault, levels, verdict.severity > Severity::Note);
        let path =
            levels.highest().filter(|_| verdict.severity == Severity::Error).map(|level| self.path(first, level));
        Finding {
            severity: verdict.severity,
            symbol: first.fault.symbol.clone(),
            message: first.fault.message.clone(),
            api: self.program.is_android().then_some(levels),
            uses: self.uses(&group),
            path: path.unwrap_or_default(),
            notes: advice.notes,
            help: advice.help,
            error,
        }
    }

    /// A use that is guarded or caught needs no judging.
    fn unchecked(&self, mut group: Vec<Judged>) -> Option<Unchecked> {
        group.retain(|(_, verdict)| verdict.severity > Severity::Note);
        rank(&mut group);
        let fault = &group.first()?.0.fault;
        let api = self.program.is_android().then(|| group.iter().map(|(_, verdict)| verdict.levels).collect());
        let uses = self.uses(&group).into_iter().map(|it| Use {
            severity: it.severity.min(Severity::Warning),
            throws: None,
            ..it
        });
        Some(Unchecked { api, uses: uses.collect(), ..Unchecked::new(&fault.symbol, &fault.message) })
    }

    /// The group must be ranked. Of the uses on one line of one method, the first stands for all.
    fn uses(&self, group: &[Judged]) -> Vec<Use> {
        let (program, first) = (self.program, &group[0].0.fault);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut uses = Vec::new();
        for &(site, Verdict { severity, excuse, .. }) in group {
            let mut entry = match &site.place {
                &Place::Code { copy, method, pc } => Use {
                    method: program.method_symbol(copy, method),
                    line: program.def(copy).and_then(|def| def.method(method).line_of(pc)),
                    ..program.use_by(copy, severity)
                },
                &Place::Class(copy) => program.use_by(copy, severity),
                Place::File { location, class } => {
                    let (method, location) = (class_symbol(class), location.clone());
                    Use { method, location, line: None, file: None, severity, excuse, throws: None }
                }
            };
            entry.excuse = excuse;
            if (site.fault.error, &site.fault.message) != (first.error, &first.message) {
                entry.throws = Some(thrown(&binary_name(site.fault.error), &site.fault.message));
            }
            if seen.insert((entry.method.clone(), entry.location.clone(), entry.line)) {
                uses.push(entry);
            }
        }
        uses
    }

    fn path(&self, site: &Site, level: u32) -> Vec<String> {
        let methods = self.judge.path(site, level).into_iter().filter(|&node| self.nodes.is_body(node));
        let path =
            methods.map(|body| self.nodes.method_of(body)).map(|(copy, it)| self.program.method_symbol(copy, it));
        if site.path.is_empty() { path.collect() } else { site.path.clone() }
    }
}

/// Puts first the use whose text the finding takes: the most severe, at the highest level, and in code if possible.
fn rank(group: &mut [Judged]) {
    group.sort_by(|(a, first), (b, second)| {
        let key = |verdict: &Verdict| Reverse((verdict.severity, verdict.levels.highest()));
        (key(first), &a.place).cmp(&(key(second), &b.place))
    });
}

fn levels_of(group: &[Judged], severity: Severity) -> Levels {
    group.iter().filter(|(_, verdict)| verdict.severity == severity).map(|(_, verdict)| verdict.levels).collect()
}
