//! Lowering the verdicts on a library's faults to what their kind and their likelihood bear out.
//!
//! The limits of doubt here were chosen on the corpus of real class paths; `cargo xtask corpus` holds them to it.

use super::blame::Blamer;
use super::{Blame, Chance, Judge, Party, Verdict};
use crate::code::Doubt;
use crate::link::Site;
use crate::reach::Likelihood;
use crate::read::Owner;
use crate::{Excuse, Severity};

/// The most doubt with which a fault in a library is still an error.
fn limit(blame: Blame, blamer: &Blamer) -> Doubt {
    match blame {
        Blame::Conflict { owner: Party::Jdk, .. } => 4,
        Blame::Conflict { .. } => 40,
        Blame::Packaging => 8,
        Blame::Absent { publisher, .. } if !blamer.is_looked_for(publisher) => 0,
        Blame::Absent { .. } | Blame::Itself | Blame::Expected => 0,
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
        for (verdict, site) in verdicts.iter_mut().zip(sites).filter(|(verdict, _)| matters(verdict)) {
            verdict.blame = blamer.blame(site);
        }

        let is_reached = |verdict: &&Verdict| matters(verdict) && verdict.excuse.is_none();
        let limits = verdicts.iter().filter(is_reached).filter_map(|verdict| Some(limit(verdict.blame?, &blamer)));
        let highest_limit = limits.max().map(|limit| if std::env::var_os("DEBUG").is_some() { 40 } else { limit });
        let likelihood = highest_limit.map(|limit| {
            Likelihood::compute(&codebase.loaders, &self.linkage.calls, self.entries, &self.guarded, limit)
        });
        for (verdict, site) in verdicts.iter_mut().zip(sites).filter(|(verdict, _)| matters(verdict)) {
            if let Some(likelihood) = likelihood.as_ref().filter(|_| verdict.excuse.is_none()) {
                let chance = |doubt| Chance { doubt, time: likelihood.time(site), path: likelihood.path(site) };
                verdict.chance = likelihood.doubt_of_site(site).map(chance);
            }
            self.lower(verdict, site, &blamer);
        }
    }

    fn lower(&self, verdict: &mut Verdict, site: &Site, blamer: &Blamer) {
        let (Some(blame), Some(user)) = (verdict.blame, site.place.copy()) else { return };
        let is_in_library = match (self.codebase.owner(user), blame) {
            (Owner::Library, _) => true,
            (Owner::Unclear, Blame::Absent { publisher, .. }) => blamer.is_looked_for(publisher),
            (Owner::Unclear | Owner::User, _) => false,
        };
        let is_likely = verdict.chance.as_ref().is_some_and(|chance| chance.doubt <= limit(blame, blamer));
        if !is_in_library || is_likely {
            return;
        }
        let is_reached = verdict.excuse.is_none();
        let (severity, excuse) = match blame {
            Blame::Conflict { .. } | Blame::Packaging => (Severity::Warning, Excuse::Unlikely),
            Blame::Absent { .. } if is_reached => (Severity::Warning, Excuse::Optional),
            Blame::Absent { .. } | Blame::Itself => (Severity::Note, Excuse::Unlikely),
            Blame::Expected => (Severity::Note, Excuse::Guarded),
        };
        verdict.severity = verdict.severity.min(severity);
        verdict.excuse.get_or_insert(excuse);
    }
}
