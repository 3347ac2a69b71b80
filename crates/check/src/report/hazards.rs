//! Faults that need not throw: copies of a class that differ, packages that loaders share, and withdrawn APIs.

use std::collections::BTreeMap;

use clinit_linker::{LinkError, LoaderId, load};
use clinit_loaders::{CopyId, LoaderGraph, Smali, class_symbol, readable};
use clinit_model::descriptor::{binary_name, package_of};
use clinit_platform::{APP_LOADER, Levels, NON_SDK};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranking::Candidate;
use super::{Finding, Unchecked, Use};
use crate::Severity;
use crate::code::differ;
use crate::read::{Codebase, Standing};

const DUPLICATE_CLASS: &str = "duplicate-class";
const SPLIT_PACKAGE: &str = "split-package";
const REMOVED_API: &str = "removed-api";

/// `loads` gives, by copy, the levels at which its loader gives it. A hazard that is already an error is left out.
pub(super) fn find(codebase: &Codebase, loads: &[Levels], findings: &[Candidate]) -> Vec<Finding> {
    let loaders = &codebase.loaders;
    let finder = HazardFinder { codebase, loaders, loads, implementers: implementers(loaders, loads) };
    let first_copies = loaders.par_copy_ids().filter(|&copy| loaders.copies_of(loaders.name(copy))[0] == copy);
    let mut hazards: Vec<_> = first_copies.filter_map(|copy| finder.duplicate(copy)).collect();
    let is_clash =
        |finding: &&Finding| finding.severity == Severity::Error && finding.error == "java.lang.LinkageError";
    let clashes: FxHashSet<_> =
        findings.iter().map(|candidate| &candidate.finding).filter(is_clash).map(|finding| &finding.symbol).collect();
    hazards.retain(|hazard| !clashes.contains(&hazard.symbol));
    hazards.extend(finder.split_packages());
    hazards
}

/// Android often keeps what it takes out of its API, so a use of that is a hazard rather than an error.
pub(super) fn removed_api(loaders: &LoaderGraph, unjudged: &Unchecked) -> Option<Finding> {
    let Smali { class, member } = Smali::parse(&unjudged.what);
    let api = loaders.library().history(class).filter(|_| unjudged.reason == NON_SDK)?;
    let public_levels = match member {
        Some((name, descriptor)) => api.rows(name, descriptor).map(|row| row.levels).collect(),
        None => api.levels(),
    };
    let last = public_levels.highest().filter(|&last| unjudged.api.and_then(Levels::lowest) > Some(last))?;
    Some(Finding {
        severity: Severity::Warning,
        error: REMOVED_API.to_owned(),
        symbol: unjudged.what.clone(),
        message: format!("{} was removed after API {last}, though devices may still have it", readable(&unjudged.what)),
        api: unjudged.api,
        conflict: None,
        uses: unjudged.uses.clone(),
        path: Vec::new(),
        notes: Vec::new(),
        help: Some(format!("use its replacement, or test `Build.VERSION.SDK_INT <= {last}` first")),
    })
}

struct HazardFinder<'a> {
    codebase: &'a Codebase,
    loaders: &'a LoaderGraph,
    loads: &'a [Levels],
    /// For a class that a plugin extends or implements: one of the plugin's classes that does.
    implementers: FxHashMap<CopyId, CopyId>,
}

fn implementers(loaders: &LoaderGraph, loads: &[Levels]) -> FxHashMap<CopyId, CopyId> {
    let is_plugins_own = |&copy: &CopyId| {
        loaders.loader_of(copy) != APP_LOADER
            && loaders.copies_of(loaders.name(copy)).len() == 1
            && !loads[copy.index()].is_empty()
    };
    let mut implementers = FxHashMap::default();
    for copy in loaders.copy_ids().filter(is_plugins_own) {
        let Some(def) = loaders.def(copy) else { continue };
        let names = def.super_name().into_iter().chain(def.interface_names());
        for supertype in names.filter_map(|name| loaders.first_copy_for(copy, name)) {
            implementers.entry(supertype).or_insert(copy);
        }
    }
    implementers
}

impl HazardFinder<'_> {
    fn is_loaded(&self, copy: CopyId) -> bool {
        !self.loads[copy.index()].is_empty()
    }

    fn warning(&self, error: &str, symbol: String, message: String, copies: &[CopyId], help: &str) -> Finding {
        Finding {
            severity: Severity::Warning,
            error: error.to_owned(),
            symbol,
            message,
            api: self.codebase.api_levels(),
            conflict: None,
            uses: copies.iter().map(|&copy| Use::by_class(self.loaders, copy, Severity::Warning)).collect(),
            path: Vec::new(),
            notes: Vec::new(),
            help: Some(help.to_owned()),
        }
    }

    /// The worst that can be said of the copies of the class whose first copy this is.
    fn duplicate(&self, first: CopyId) -> Option<Finding> {
        let copies = self.loaders.copies_of(self.loaders.name(first));
        if copies.len() == 1 && !self.loaders.is_contested(first) {
            return None;
        }
        let defined_twice = copies.iter().find_map(|&copy| self.defined_twice(copy));
        defined_twice.or_else(|| copies.iter().find_map(|&copy| self.hidden(copy)))
    }

    /// A loader defines this copy though it can see another loader's.
    fn defined_twice(&self, own: CopyId) -> Option<Finding> {
        let loaders = self.loaders;
        let (name, loader) = (loaders.name(own), loaders.loader_of(own));
        let is_rival = |&other: &CopyId| loaders.loader_of(other) != loader && self.is_loaded(other);
        let rival = loaders.candidates(loader, name).into_iter().find(is_rival).filter(|_| self.is_loaded(own))?;
        let [own_place, rival_place] = [own, rival].map(|copy| loaders.describe_copy(copy));
        let message = format!("{} is defined twice, from {own_place} and from {rival_place}", binary_name(name));
        let help = "if the two loaders share this type, leave it out of the child, or list its package as `shared`";
        let mut finding = self.warning(DUPLICATE_CLASS, class_symbol(name), message, &[own, rival], help);
        // An instance of the child's type that reaches the parent's code fails the first cast there.
        if let Some(&implementer) = self.implementers.get(&own) {
            let levels = self.loads[implementer.index()] & self.loads[rival.index()];
            let mut probe = loaders.probe(levels.highest()?);
            finding.api = finding.api.map(|_| levels);
            let cast = LinkError::ClassCast { from: probe.class_of(implementer)?, to: probe.class_of(rival)? };
            let thrown = cast.render(&mut probe);
            finding.notes.push(std::mem::replace(&mut finding.message, thrown.message.unwrap_or_default()));
            finding.error = binary_name(thrown.class.name());
            finding.uses.insert(0, Use::by_class(loaders, implementer, Severity::Warning));
        }
        Some(finding)
    }

    /// No loader ever gives this copy, since another comes first.
    fn hidden(&self, copy: CopyId) -> Option<Finding> {
        let loaders = self.loaders;
        if self.is_loaded(copy) {
            return None;
        }
        let mut probe = loaders.probe(loaders.newest_level());
        let winner = load(&mut probe, loaders.loader_of(copy), loaders.name(copy)).ok()?;
        match loaders.copy_of(&winner) {
            Some(winner) => self.hidden_by_copy(copy, winner),
            None => self.hidden_by_platform(copy),
        }
    }

    fn hidden_by_platform(&self, copy: CopyId) -> Option<Finding> {
        let (loaders, name) = (self.loaders, self.loaders.name(copy));
        // D8 itself adds stand-ins for classes that some levels lack.
        loaders.def(copy).filter(|def| !def.access().is_synthetic())?;
        let message =
            format!("{} in {} is hidden by the platform's own", binary_name(name), loaders.describe_copy(copy));
        let help = "leave it out, or move it to another package";
        Some(self.warning(DUPLICATE_CLASS, class_symbol(name), message, &[copy], help))
    }

    fn hidden_by_copy(&self, copy: CopyId, winner: CopyId) -> Option<Finding> {
        let (loaders, name) = (self.loaders, self.loaders.name(copy));
        let differs = loaders.def(winner).zip(loaders.def(copy)).is_none_or(|(winner, copy)| differ(winner, copy));
        if !differs || self.codebase.standing(winner) == Standing::Patch {
            return None;
        }
        let [winner_place, place] = [winner, copy].map(|copy| loaders.describe_copy(copy));
        let mut message = format!("{} in {winner_place} hides a different copy in {place}", binary_name(name));
        let mut help = "keep one version of the library that has it";
        if let Some(wildcard) = self.codebase.shared_wildcard(winner, copy) {
            message += &format!("; which one wins depends on the order in which {wildcard} is listed");
            help =
                "another machine may list the folder in another order; keep one version, or name the jars one by one";
        }
        Some(self.warning(DUPLICATE_CLASS, class_symbol(name), message, &[winner, copy], help))
    }

    fn split_packages(&self) -> Vec<Finding> {
        let loaders = self.loaders;
        if loaders.delegation.ids().len() == 1 {
            return Vec::new();
        }
        // By package, and then by loader: one class that only this loader defines.
        let mut packages = BTreeMap::<&str, BTreeMap<LoaderId, CopyId>>::new();
        for copy in loaders.copy_ids().filter(|&copy| self.is_loaded(copy)) {
            let (name, loader) = (loaders.name(copy), loaders.loader_of(copy));
            let definitions = loaders.copies_of(name).iter().filter(|&&other| self.is_loaded(other)).count();
            if (definitions == 1 || loader == APP_LOADER) && !package_of(name).is_empty() {
                packages.entry(package_of(name)).or_default().entry(loader).or_insert(copy);
            }
        }
        packages.iter().filter_map(|(package, samples)| self.split_package(package, samples)).collect()
    }

    /// A package is split if one loader that has a part of it can see another's.
    fn split_package(&self, package: &str, samples: &BTreeMap<LoaderId, CopyId>) -> Option<Finding> {
        let loaders = self.loaders;
        let (own, other) = samples.iter().find_map(|(&loader, &own)| {
            let asked = loaders.delegation.order_at_any_level(loader, loaders.name(own));
            let mut others = asked.iter().filter(|&&other| other != loader).filter_map(|other| samples.get(other));
            let visible = others.find(|&&other| loaders.first_copy(loader, loaders.name(other)) == Some(other))?;
            Some((own, *visible))
        })?;
        let [own_place, other_place] = [own, other].map(|copy| loaders.describe_copy(copy));
        let message = format!("the package {} is split between {other_place} and {own_place}", binary_name(package));
        let help = "package-private access fails from one loader to another; keep the package in one";
        Some(self.warning(SPLIT_PACKAGE, format!("L{package}/*;"), message, &[own, other], help))
    }
}
