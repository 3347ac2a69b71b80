//! The faults of initialisation, which throw nothing: a field that is read before it is set, and threads that block each other.

mod first_use;
mod steps;
mod waits;

use std::sync::Arc;

use clinit_ir::{Insn, lower};
use clinit_loaders::{CopyId, Fault, class_symbol, member_symbol, readable};
use clinit_model::descriptor::binary_name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::first_use::Return;
use self::steps::Steps;
use super::{Linkage, Node, Place, Site};
use crate::read::{Codebase, Owner};
use crate::{Severity, limits};

const INIT_CYCLE: &str = "init-cycle";
const INIT_DEADLOCK: &str = "init-deadlock";

pub(super) fn faults(codebase: &Codebase, linkage: &Linkage) -> Vec<Site> {
    let (loaders, steps) = (&codebase.loaders, Steps::new(&codebase.loaders, &linkage.calls));
    // Nobody can act on a library's initialisers, and it has been run often enough to have shown what they do.
    let is_own = |&class: &CopyId| !linkage.loads[class.index()].is_empty() && codebase.owner(class) != Owner::Library;
    let classes = || loaders.par_copy_ids().filter(is_own);
    let returns: Vec<_> = classes().flat_map_iter(|class| first_use::returns_to(&steps, class)).collect();
    let judge = CycleJudge { users: users_of(&steps, &returns), steps: &steps, linkage };

    let mut sites: Vec<_> = classes().filter_map(|class| judge.wait(class)).collect();
    // One method is one place to mend, however many fields or classes it is at odds with.
    let mut reported = FxHashSet::default();
    for found in returns.iter().take(limits::CYCLES) {
        let (first, last) = found.ends();
        let site = match found.unset_field {
            Some(field) if first == last || judge.may_be_used_first(first, found) => judge.early_read(found, field),
            None if [first, last].iter().all(|&end| judge.may_be_used_first(end, found)) => judge.deadlock(found),
            _ => None,
        };
        let cause = match (found.unset_field, found.frames.first(), found.frames.last()) {
            (Some(_), _, Some(&(reader, _))) => vec![Cause::Read(first, reader)],
            (None, Some(&(initializer, _)), _) => {
                vec![Cause::Pair(first.min(last), first.max(last)), Cause::Wait(initializer)]
            }
            _ => continue,
        };
        if site.is_some() && cause.iter().all(|cause| !reported.contains(cause)) {
            reported.extend(cause);
            sites.extend(site);
        }
    }
    sites
}

/// What two findings may have in common.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    /// A method reads this class's fields early.
    Read(CopyId, Node),
    /// Two classes need each other.
    Pair(CopyId, CopyId),
    /// An initialiser needs a class that needs it.
    Wait(Node),
}

/// For each class at either end of a cycle, the classes whose code can set off its initialisation.
fn users_of(steps: &Steps, returns: &[Return]) -> FxHashMap<CopyId, Vec<CopyId>> {
    let cycles = returns.iter().filter(|found| found.classes.len() > 1);
    let ends = cycles.flat_map(|found| <[_; 2]>::from(found.ends()));
    let mut users: FxHashMap<_, Vec<_>> = ends.map(|class| (class, Vec::new())).collect();
    if users.is_empty() {
        return users;
    }
    let targets: FxHashMap<_, _> =
        users.keys().flat_map(|&class| steps.nodes_that_need(class).map(move |node| (node, class))).collect();
    let uses_by = |user: CopyId| {
        let edges = steps.calls.nodes.bodies(user).flat_map(|body| &steps.calls.edges[body as usize]);
        let used = edges.filter(|edge| edge.is_placed()).filter_map(|edge| targets.get(&edge.to));
        used.map(move |&used| (used, user))
    };
    let uses: Vec<_> = steps.loaders.par_copy_ids().flat_map_iter(uses_by).collect();
    uses.into_iter().for_each(|(used, user)| users.entry(used).or_default().push(user));
    users.values_mut().for_each(Vec::dedup);
    users
}

struct CycleJudge<'a> {
    steps: &'a Steps<'a>,
    linkage: &'a Linkage,
    users: FxHashMap<CopyId, Vec<CopyId>>,
}

impl CycleJudge<'_> {
    /// Whether some code uses `class` that can run before any class of the cycle has been initialised. Code that is part of
    /// one of them is taken not to.
    fn may_be_used_first(&self, class: CopyId, cycle: &Return) -> bool {
        let loaders = self.steps.loaders;
        let is_part_of = |user: CopyId, whole: CopyId| {
            let superclass = |&class: &CopyId| loaders.first_copy_for(class, loaders.def(class)?.super_name()?);
            let mut lineage = std::iter::successors(Some(user), superclass).take(limits::INITIALIZER_DEPTH);
            self.steps.is_nested_in(user, whole) || lineage.any(|ancestor| ancestor == whole)
        };
        self.users[&class]
            .iter()
            .take(limits::CYCLE_USERS)
            .any(|&user| !cycle.classes.iter().any(|&whole| is_part_of(user, whole)))
    }

    /// Whether the initialiser only gives the field the value that it has anyway.
    fn is_set_to_zero(&self, class: CopyId, field: &str) -> Option<bool> {
        let def = self.steps.loaders.def(class)?;
        let body = lower(def, def.find_method("<clinit>", "()V")?.index()).ok()?;
        Some(body.insns.windows(2).any(|pair| match *pair {
            [
                Insn::Const { dst, value: 0 } | Insn::ConstWide { dst, value: 0 },
                Insn::PutStatic { src, field: stored, .. },
            ] => dst == src && def.field_ref(stored).is_some_and(|stored| stored.name == field),
            _ => false,
        }))
    }

    fn early_read(&self, found: &Return, field: u32) -> Option<Site> {
        let class = found.classes[0];
        let (name, field) = (self.name(class), self.steps.loaders.def(class)?.field(field));
        if self.is_set_to_zero(class, field.name())? {
            return None;
        }
        let seen = match field.descriptor() {
            "Z" => "false",
            descriptor if descriptor.starts_with(['L', '[']) => "null",
            _ => "0",
        };
        let message = format!("{name}.{} is still {seen} when it is read here, if {name} is used first", field.name());
        let symbol = member_symbol(self.steps.loaders.name(class), field.name(), field.descriptor());
        let help = "set the field earlier in the initialiser, or move what needs it to a holder class";
        let fault = Fault::explained(symbol, INIT_CYCLE, message, vec![self.order(found)], help);
        Some(self.site(fault, *found.frames.last()?))
    }

    fn deadlock(&self, found: &Return) -> Option<Site> {
        let (first, second) = found.ends();
        let [one, other] = [first, second].map(|class| self.name(class));
        let message = format!("two threads that first use {one} and {other} at once can block each other for ever");
        let notes = vec![self.order(found), format!("to initialise {other} needs {one}")];
        let help =
            "move the fields that need the other class to a holder class, or initialise both before threads start";
        let fault = Fault::explained(class_symbol(self.steps.loaders.name(first)), INIT_DEADLOCK, message, notes, help);
        Some(self.site(fault, *found.frames.first()?))
    }

    fn wait(&self, class: CopyId) -> Option<Site> {
        let ((pc, call), name) = (waits::find(self.steps, class)?, self.name(class));
        let message =
            format!("the initialiser of {name} waits for other threads, by {call}(), whose work needs {name}");
        let help = "move that work, and its lambdas, to another class";
        let fault =
            Fault::explained(class_symbol(self.steps.loaders.name(class)), INIT_DEADLOCK, message, vec![], help);
        Some(self.site(fault, (self.steps.initializer_of(class)?, pc)))
    }

    fn name(&self, class: CopyId) -> String {
        binary_name(self.steps.loaders.name(class))
    }

    fn order(&self, found: &Return) -> String {
        let describe = |&(body, _): &(Node, u32)| {
            let (class, method) = self.steps.calls.nodes.method_of(body);
            readable(&self.steps.loaders.method_symbol(class, method))
        };
        format!("the order is {}", found.frames.iter().map(describe).collect::<Vec<_>>().join(" -> "))
    }

    fn site(&self, fault: Arc<Fault>, (body, pc): (Node, u32)) -> Site {
        let (copy, method) = self.steps.calls.nodes.method_of(body);
        let site = Site::new(fault, Place::Code { copy, method, pc }, None, self.linkage.loads[copy.index()]);
        Site { ceiling: Severity::Warning, ..site }
    }
}
