//! Faults that need not throw: copies of a class that differ, packages that loaders share, and withdrawn APIs.

use std::collections::BTreeMap;

use clinit_linker::{LinkError, load};
use clinit_model::descriptor::{binary_name, package_of};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::differ;
use crate::explain::{Smali, readable};
use crate::input::Standing;
use crate::library::NON_SDK;
use crate::link::class_symbol;
use crate::program::{CopyId, Program, loader_id};
use crate::{Finding, Levels, Severity, Unchecked};

const DUPLICATE_CLASS: &str = "duplicate-class";
const SPLIT_PACKAGE: &str = "split-package";
const REMOVED_API: &str = "removed-api";

/// `loads` gives, by copy, the levels at which its loader gives it. A hazard that is already an error is left out.
pub(crate) fn find(program: &Program, loads: &[Levels], findings: &[Finding]) -> Vec<Finding> {
    let finder = Finder { program, loads, implementers: implementers(program, loads) };
    let firsts = program.par_copy_ids().filter(|&copy| program.copies_of(&program.copy(copy).name)[0] == copy);
    let mut hazards: Vec<_> = firsts.filter_map(|copy| finder.duplicate(copy)).collect();
    let is_clash =
        |finding: &&Finding| finding.severity == Severity::Error && finding.error == "java.lang.LinkageError";
    let clashes: FxHashSet<_> = findings.iter().filter(is_clash).map(|finding| &finding.symbol).collect();
    hazards.retain(|hazard| !clashes.contains(&hazard.symbol));
    hazards.extend(finder.split_packages());
    hazards
}

/// Android often keeps what it takes out of its API, so a use of that is a hazard rather than an error.
pub(crate) fn removed_api(program: &Program, unjudged: &Unchecked) -> Option<Finding> {
    let Smali { class, member } = Smali::parse(&unjudged.what);
    let api = program.library.history(class).filter(|_| unjudged.reason == NON_SDK)?;
    let public =
        member.map_or(api.levels(), |(name, descriptor)| api.rows(name, descriptor).map(|it| it.levels).collect());
    let last = public.highest().filter(|&last| unjudged.api.and_then(Levels::lowest) > Some(last))?;
    Some(Finding {
        severity: Severity::Warning,
        error: REMOVED_API.to_owned(),
        symbol: unjudged.what.clone(),
        message: format!("{} was removed after API {last}, though devices may still have it", readable(&unjudged.what)),
        api: unjudged.api,
        uses: unjudged.uses.clone(),
        path: Vec::new(),
        notes: Vec::new(),
        help: Some(format!("use its replacement, or test `Build.VERSION.SDK_INT <= {last}` first")),
    })
}

struct Finder<'a> {
    program: &'a Program,
    loads: &'a [Levels],
    /// For a class with several copies: one of the classes that extend or implement each.
    implementers: FxHashMap<CopyId, CopyId>,
}

fn implementers(program: &Program, loads: &[Levels]) -> FxHashMap<CopyId, CopyId> {
    let mut implementers = FxHashMap::default();
    let is_unique =
        |&copy: &CopyId| program.copies_of(&program.copy(copy).name).len() == 1 && !loads[copy.index()].is_empty();
    for copy in program.copy_ids().filter(|&copy| program.source(copy).loader > 0).filter(is_unique) {
        let supertypes =
            program.def(copy).into_iter().flat_map(|def| def.super_name().into_iter().chain(def.interface_names()));
        for supertype in supertypes.filter_map(|name| program.first_copy(program.source(copy).loader, name)) {
            implementers.entry(supertype).or_insert(copy);
        }
    }
    implementers
}

impl Finder<'_> {
    fn is_loaded(&self, copy: CopyId) -> bool {
        !self.loads[copy.index()].is_empty()
    }

    fn describe(&self, copy: CopyId) -> String {
        self.program.describe_copy(copy)
    }

    fn warning(&self, error: &str, symbol: String, message: String, copies: &[CopyId], help: &str) -> Finding {
        Finding {
            severity: Severity::Warning,
            error: error.to_owned(),
            symbol,
            message,
            api: self.program.api_levels(),
            uses: copies.iter().map(|&copy| self.program.use_by(copy, Severity::Warning)).collect(),
            path: Vec::new(),
            notes: Vec::new(),
            help: Some(help.to_owned()),
        }
    }

    /// The worst that can be said of the copies of the class whose first copy this is.
    fn duplicate(&self, first: CopyId) -> Option<Finding> {
        let class = self.program.copy(first);
        let copies = self.program.copies_of(&class.name);
        if copies.len() == 1 && !class.is_contested {
            return None;
        }
        let defined_twice = || copies.iter().find_map(|&copy| self.defined_twice(copy));
        defined_twice().or_else(|| copies.iter().find_map(|&copy| self.hidden(copy)))
    }

    fn defined_twice(&self, own: CopyId) -> Option<Finding> {
        let program = self.program;
        let (name, loader) = (&program.copy(own).name, program.source(own).loader);
        let is_rival = |&other: &CopyId| program.source(other).loader != loader && self.is_loaded(other);
        let other = program.candidates(loader, name).into_iter().find(is_rival).filter(|_| self.is_loaded(own))?;
        let twice = format!(
            "{} is defined twice, from {} and from {}",
            binary_name(name),
            self.describe(own),
            self.describe(other)
        );
        let help = "if the two loaders share this type, leave it out of the child, or list its package as `shared`";
        let mut finding = self.warning(DUPLICATE_CLASS, class_symbol(name), twice, &[own, other], help);
        // An instance of the child's type that reaches the parent's code fails the first cast there.
        if let Some(&implementer) = self.implementers.get(&own) {
            let mut probe = program.probe((self.loads[implementer.index()] & self.loads[other.index()]).highest()?);
            let cast = LinkError::ClassCast { from: probe.class_of(implementer)?, to: probe.class_of(other)? };
            let thrown = cast.render(&mut probe);
            finding.notes.push(std::mem::replace(&mut finding.message, thrown.message.unwrap_or_default()));
            finding.error = binary_name(thrown.class.name());
            finding.uses.insert(0, program.use_by(implementer, Severity::Warning));
        }
        Some(finding)
    }

    fn hidden(&self, copy: CopyId) -> Option<Finding> {
        let program = self.program;
        let (class, loader) = (program.copy(copy), program.source(copy).loader);
        if self.is_loaded(copy) {
            return None;
        }
        let (name, symbol) = (binary_name(&class.name), class_symbol(&class.name));
        let winner = load(&mut program.probe(program.newest_level()), loader_id(loader), &class.name).ok()?;
        let Some(winner) = program.copy_of(&winner) else {
            // D8 itself adds stand-ins for classes that some levels lack.
            program.def(copy).filter(|def| !def.access().is_synthetic())?;
            let message = format!("{name} in {} is hidden by the platform's own", self.describe(copy));
            return Some(self.warning(
                DUPLICATE_CLASS,
                symbol,
                message,
                &[copy],
                "leave it out, or move it to another package",
            ));
        };
        let differs = program.def(winner).zip(program.def(copy)).is_none_or(|(a, b)| differ(a, b));
        (differs && program.source(winner).standing != Standing::Patch).then(|| {
            let message =
                format!("{name} in {} hides a different copy in {}", self.describe(winner), self.describe(copy));
            self.warning(
                DUPLICATE_CLASS,
                symbol,
                message,
                &[winner, copy],
                "keep one version of the library that has it",
            )
        })
    }

    fn split_packages(&self) -> Vec<Finding> {
        let program = self.program;
        if program.graph.loaders.len() == 1 {
            return Vec::new();
        }
        let mut packages = BTreeMap::<&str, BTreeMap<usize, CopyId>>::new();
        for copy in program.copy_ids().filter(|&copy| self.is_loaded(copy)) {
            let name = &program.copy(copy).name;
            let is_own = program.copies_of(name).iter().filter(|&&it| self.is_loaded(it)).count() == 1
                || program.source(copy).loader == 0;
            if is_own && !package_of(name).is_empty() {
                packages.entry(package_of(name)).or_default().entry(program.source(copy).loader).or_insert(copy);
            }
        }
        let split = |(package, loaders): (&str, BTreeMap<usize, CopyId>)| {
            let (own, other) = loaders.iter().find_map(|(&loader, &own)| {
                let visible = program.graph.search_order(loader, &program.copy(own).name);
                let other = visible.iter().filter(|&&it| it != loader).filter_map(|it| loaders.get(it));
                Some((
                    own,
                    *other.into_iter().find(|&&it| program.first_copy(loader, &program.copy(it).name) == Some(it))?,
                ))
            })?;
            let message = format!(
                "the package {} is split between {} and {}",
                binary_name(package),
                self.describe(other),
                self.describe(own)
            );
            let help = "package-private access fails from one loader to another; keep the package in one";
            Some(self.warning(SPLIT_PACKAGE, format!("L{package}/*;"), message, &[own, other], help))
        };
        packages.into_iter().filter_map(split).collect()
    }
}
