//! The last step of a check: one finding for each root cause, with its uses and what to do about it.

mod advice;
mod baseline;
mod boot_layer;
mod collect;
mod dependencies;
mod findings;
mod first_crash;
mod hazards;
mod ignore;
mod lookup_advice;
mod mapping;
mod module_advice;
mod ranking;
mod stored;

use clinit_loaders::class_symbol;
use clinit_model::descriptor::binary_name;

pub(crate) use self::advice::Adviser;
pub use self::baseline::Baseline;
use self::collect::Collector;
pub use self::dependencies::Dependencies;
pub use self::findings::{Finding, Report, Unchecked, Use};
pub use self::ignore::IgnoreRule;
pub use self::mapping::Mapping;
use crate::judge::Judge;
use crate::link::{Linkage, Overrun, faults_of_jars};
use crate::reach::Entries;
use crate::read::{Codebase, Role};
use crate::{Error, Result, Severity, limits};

impl Codebase {
    /// Finds the linkage errors that a run would throw.
    ///
    /// It fails if the classes together are past a limit.
    pub fn check(&self) -> Result<Report> {
        self.check_within_limits()
            .map_err(|Overrun { copy, cause }| Error::new(&self.loaders.element(copy).location, cause))
    }

    /// As [`check`](Self::check), but an input that is past a limit gets a report with that as its one error.
    pub fn check_or_report_limit(&self) -> Report {
        self.check_within_limits().unwrap_or_else(|Overrun { copy, cause }| {
            let finding = Finding {
                severity: Severity::Error,
                error: "too-complex".into(),
                symbol: class_symbol(self.loaders.name(copy)),
                message: cause.into(),
                api: self.api_levels(),
                conflict: None,
                uses: vec![Use::by_class(&self.loaders, copy, Severity::Error)],
                path: Vec::new(),
                notes: vec!["the check stopped here, so other errors are not listed".into()],
                help: None,
            };
            self.report_of(vec![finding], Vec::new())
        })
    }

    fn check_within_limits(&self) -> Result<Report, Overrun> {
        if !self.boot_faults().is_empty() {
            return Ok(boot_layer::report(self));
        }
        self.pool.install(|| {
            let mut linkage = Linkage::of(self)?;
            let mut entries = Entries::find(self, &mut linkage.calls);
            linkage.leave_selections_to_calls(&entries.actual);
            linkage.sites.append(&mut entries.sites);
            linkage.sites.extend(faults_of_jars(self, &linkage, &entries.actual));
            let report = self.judge_and_report(&mut linkage, &entries);
            // Freeing the call graph takes a thirtieth of the time, which the caller need not wait for.
            rayon::spawn(move || drop(linkage));
            // The later steps derive classes too, at levels that the first did not need.
            Overrun::of_supertypes(&self.loaders).map(|()| report)
        })
    }

    /// An error may turn out to be behind a test of a field, and then what is reached has to be judged again.
    fn judge_and_report(&self, linkage: &mut Linkage, entries: &Entries) -> Report {
        let mut tried = Vec::new();
        for _ in 0..limits::FIELD_GUARD_ROUNDS {
            let judge = Judge::new(self, linkage, entries);
            let Some(guards) = self.loaders.is_android().then(|| judge.field_guards(&tried)).flatten() else {
                return self.report(linkage, judge);
            };
            guards.apply(&self.loaders, linkage, entries);
            tried.extend(guards.methods());
        }
        self.report(linkage, Judge::new(self, linkage, entries))
    }

    fn report<'a>(&'a self, linkage: &'a Linkage, judge: Judge<'a>) -> Report {
        let (mut findings, unjudged) = Collector::new(self, linkage, judge).collect();
        let mut unchecked = self.skipped_inputs();
        for symbol in unjudged {
            match hazards::removed_api(&self.loaders, &symbol) {
                Some(hazard) => findings.push(hazard.into()),
                None => unchecked.push(symbol),
            }
        }
        findings.extend(hazards::find(self, &linkage.loads, &findings).into_iter().map(Into::into));
        self.report_of(ranking::in_order(findings), unchecked)
    }

    fn report_of(&self, findings: Vec<Finding>, unchecked: Vec<Unchecked>) -> Report {
        let main_classes = self.entry_points.iter().filter(|entry| entry.role == Role::Main);
        Report {
            classes: self.loaders.copy_count(),
            api: self.api_levels(),
            jdk: self.loaders.library().jdk_release(),
            main_classes: main_classes.map(|entry| binary_name(&entry.class)).collect(),
            unchecked,
            findings,
            suppressed: 0,
        }
    }

    fn skipped_inputs(&self) -> Vec<Unchecked> {
        let mut unchecked = Vec::new();
        let own_platform = self.loaders.library().android().and_then(|android| android.own_location());
        if let Some(location) = own_platform.filter(|_| self.loaders.levels().iter().count() > 1) {
            let reason = "it stands for every level, so what other levels add or lack is not judged";
            unchecked.push(Unchecked::new(location, reason));
        }
        unchecked.extend(self.skipped.iter().map(|skipped| Unchecked::new(&skipped.location, skipped.reason)));
        unchecked
    }
}
