//! Lowering the verdicts on a library's faults to what their kind and their likelihood bear out.
//!
//! The limits of doubt here were chosen on the corpus of real class paths; `cargo xtask corpus` holds them to it.

use clinit_model::ClassDef;

use super::blame::Blamer;
use super::{Blame, Chance, Judge, Party, Verdict, failing_levels};
use crate::code::{Catches, Doubt};
use crate::link::{Place, Site};
use crate::reach::Likelihood;
use crate::read::Owner;
use crate::{Excuse, Severity};

/// The most doubt with which a fault in a library is still an error, and still a warning. `None` is never.
struct Limits {
    error: Option<Doubt>,
    warning: Option<Doubt>,
}

impl Limits {
    const ALWAYS: Option<Doubt> = Some(Doubt::MAX);

    fn of(blame: Blame) -> Limits {
        let (error, warning) = match blame {
            Blame::App => (Limits::ALWAYS, None),
            Blame::Conflict { owner: Party::Jdk, .. } => (Some(4), Limits::ALWAYS),
            Blame::Conflict { .. } => (Some(40), Limits::ALWAYS),
            Blame::Packaging => (Some(8), Limits::ALWAYS),
            Blame::Absent { is_required: true, .. } => (Some(14), Some(20)),
            Blame::Absent { .. } => (Some(0), Some(6)),
            Blame::Itself | Blame::Expected => (Some(0), None),
            Blame::Probed => (None, None),
        };
        Limits { error, warning }
    }

    /// How far the doubt has to be known.
    fn horizon(&self) -> Option<Doubt> {
        [self.error, self.warning].into_iter().flatten().filter(|&limit| limit < Doubt::MAX).max()
    }
}

impl<'a> Judge<'a> {
    pub(super) fn weigh_libraries(&self, verdicts: &mut [Verdict<'a>]) {
        let (codebase, sites) = (self.codebase, &self.linkage.sites);
        let matters = |verdict: &Verdict| verdict.severity > Severity::Note;
        if !verdicts.iter().any(matters) || codebase.loaders.copy_ids().all(|copy| codebase.owner(copy) == Owner::User)
        {
            return;
        }
        let blamer = Blamer::new(codebase, self.linkage);
        for (verdict, site) in verdicts.iter_mut().zip(sites).filter(|(_, site)| self.is_only_put_off(site, &blamer)) {
            (verdict.severity, verdict.excuse) = (site.ceiling, None);
        }
        for (verdict, site) in verdicts.iter_mut().zip(sites).filter(|(verdict, _)| matters(verdict)) {
            verdict.blame = blamer.blame(site);
        }

        let is_reached = |verdict: &&Verdict| matters(verdict) && verdict.excuse.is_none();
        let limits = verdicts.iter().filter(is_reached).filter_map(|verdict| Limits::of(verdict.blame?).horizon());
        let highest_limit = limits.max();
        let likelihood = highest_limit.map(|limit| {
            Likelihood::compute(&codebase.loaders, &self.linkage.calls, self.entries, &self.guarded, limit)
        });
        for ((verdict, site), number) in
            verdicts.iter_mut().zip(sites).zip(0..).filter(|((verdict, _), _)| matters(verdict))
        {
            if let Some(likelihood) =
                likelihood.as_ref().filter(|_| verdict.excuse.is_none() && verdict.blame != Some(Blame::App))
            {
                let chance = |doubt| Chance { doubt, steps: likelihood.steps(site, number, doubt) };
                verdict.chance = likelihood.doubt_of_site(site).map(chance);
            }
            self.lower(verdict, site, &blamer);
        }
    }

    /// A library's initialiser may catch everything and keep it in a field, to throw it at the first use. That is no
    /// recovery from a conflict of versions.
    fn is_only_put_off(&self, site: &'a Site, blamer: &Blamer<'a>) -> bool {
        let Place::Code { copy, method, .. } = site.place else { return false };
        let keeps_failure = |def: &ClassDef| {
            def.method(method).is_class_initializer()
                && def.fields().any(|field| field.access().is_static() && field.descriptor() == "Ljava/lang/Throwable;")
        };
        site.caught.meets(Catches::only(site.fault.error))
            && self.codebase.loaders.def(copy).is_some_and(keeps_failure)
            && self.codebase.owner(copy) == Owner::Library
            && !failing_levels(site, &self.guarded, &self.guarded).is_empty()
            && matches!(blamer.blame(site), Some(Blame::Conflict { owner: Party::Element(_), .. }))
    }

    fn lower(&self, verdict: &mut Verdict, site: &Site, blamer: &Blamer) {
        let (Some(blame), Some(user)) = (verdict.blame, site.place.copy()) else { return };
        let is_as_library = match self.codebase.owner(user) {
            // An app's libraries were shipped as they are, but not with the patch: what it breaks in them is news.
            Owner::Library if blame == Blame::App => !self.codebase.has_patch(),
            Owner::Library => true,
            Owner::Unclear => blame == Blame::Probed,
            Owner::User => blamer.needs_sister_library(user, blame),
        };
        if !is_as_library {
            return;
        }
        let (limits, is_reached) = (Limits::of(blame), verdict.excuse.is_none());
        let doubt = verdict.chance.as_ref().map_or(Doubt::MAX, |chance| chance.doubt);
        let severity = match doubt {
            _ if is_reached && limits.error >= Some(doubt) => return,
            _ if limits.warning >= Some(doubt) => Severity::Warning,
            _ => Severity::Note,
        };
        verdict.severity = verdict.severity.min(severity);
        verdict.excuse.get_or_insert(match blame {
            Blame::Absent { .. } | Blame::Probed => Excuse::Optional,
            Blame::Expected => Excuse::Guarded,
            _ => Excuse::Unlikely,
        });
    }
}
