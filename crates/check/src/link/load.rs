//! Finding a class as a loader would: the platform first, then the inputs in the order of delegation.

use std::sync::{Arc, OnceLock};

use clinit_linker::{Class, ClassId, Definition, Failure, LinkError, LoaderId, Lookup, derive, load};
use clinit_model::descriptor::{binary_name, package_of};
use clinit_model::{AccessFlags, ClassDef};

use super::world::{Answer, Derived};
use super::{Cause, Fault, Probe, class_symbol};
use crate::library::{Provided, Provision};
use crate::program::{CopyId, loader_id, loader_position};
use crate::{Levels, limits};

const OBJECT: &str = "java/lang/Object";
/// D8 gives records a superclass of its own at the levels that lack this one.
const RECORD: &str = "java/lang/Record";

type Outcome = Result<Arc<Class>, Failure<Arc<Fault>>>;

impl Probe<'_> {
    pub(super) fn search(&mut self, loader: LoaderId, name: &str) -> Lookup<Arc<Fault>> {
        let program = self.program;
        let position = loader_position(loader);
        let candidates = position.map(|loader| program.candidates(loader, name)).unwrap_or_default();
        let is_contested = candidates.first().is_none_or(|&copy| program.copy(copy).is_contested);
        let mut miss = Lookup::Missing(None);
        if is_contested {
            let answer = self.provided(name);
            match self.take(answer) {
                found @ (Lookup::Found(_) | Lookup::Failed(_)) => return found,
                other => miss = other,
            }
        }
        for copy in candidates {
            if !self.can_read(copy) {
                continue;
            }
            let answer = self.derived(copy);
            match (self.take(answer), &miss) {
                // Android goes on to the next copy when one lacks a supertype.
                (Lookup::Missing(_), Lookup::Missing(Some(_))) => {}
                (failed @ Lookup::Missing(_), _) => miss = failed,
                (other, _) => return other,
            }
        }
        match (&miss, position.and_then(|loader| self.supplier(loader, name))) {
            (Lookup::Missing(None), Some(reason)) => {
                self.doubt = Some(Fault::unjudged(class_symbol(name), reason));
                Lookup::Unknown
            }
            _ => miss,
        }
    }

    /// Whether the copy's loader would come to it, were there no other.
    pub fn can_read(&self, copy: CopyId) -> bool {
        let (class, source) = (self.program.copy(copy), self.program.source(copy));
        let is_in_jdk_module = || self.program.library.jdk().is_some_and(|jdk| jdk.module_for(&class.name).is_some());
        source.levels.contains(self.level)
            && self.world.copies.contains(&copy.0)
            && !(class.is_contested && source.loader == 0 && is_in_jdk_module())
    }

    /// Why a class that nothing here has may still be there at run time.
    fn supplier(&self, loader: usize, name: &str) -> Option<String> {
        let loaders = self.program.graph.search_order(loader, name).into_iter();
        let mut supplied = loaders.flat_map(|loader| &self.program.contents[loader].supplied);
        supplied.find(|supplied| supplied.has(name)).map(|supplied| supplied.reason.clone())
    }

    fn take(&mut self, answer: Answer) -> Lookup<Arc<Fault>> {
        self.holds &= answer.holds;
        self.same_lineage &= answer.same_lineage;
        if answer.doubt.is_some() {
            self.doubt = answer.doubt;
        }
        answer.lookup
    }

    /// The class of a copy that is known to load at the levels in question.
    pub fn class_of(&mut self, copy: CopyId) -> Option<Arc<Class>> {
        match self.derived(copy).lookup {
            Lookup::Found(class) => Some(class),
            _ => None,
        }
    }

    /// What comes of defining this copy, whether or not a loader ever gets to it.
    pub fn define(&mut self, copy: CopyId) -> Result<Arc<Class>, Arc<Fault>> {
        let answer = self.derived(copy);
        match self.take(answer) {
            Lookup::Found(class) => Ok(class),
            Lookup::Missing(Some(fault)) | Lookup::Failed(fault) => Err(fault),
            Lookup::Missing(None) | Lookup::Unknown => unreachable!("a copy is either derived or at fault"),
        }
    }

    /// Why some supertypes of `class` are unknown, if they are.
    pub fn doubt_about(&self, class: &Class) -> Option<Arc<Fault>> {
        self.world.slot(self.program.copy_of(class)?).get()?.answer.doubt.clone()
    }

    /// Makes what is unknown about `class` count against the errors of its own code.
    pub fn assume_doubts_about(&mut self, class: &Class) {
        self.doubt = self.doubt_about(class);
    }

    /// Runs `work` as a question of its own, whose dependencies are recorded in its answer.
    fn apart(&mut self, work: impl FnOnce(&mut Self) -> Lookup<Arc<Fault>>) -> Answer {
        let outer = (self.holds, self.same_lineage, self.doubt.take());
        (self.holds, self.same_lineage) = (Levels::ALL, Levels::ALL);
        let lookup = work(self);
        let answer = Answer { lookup, holds: self.holds, same_lineage: self.same_lineage, doubt: self.doubt.take() };
        (self.holds, self.same_lineage, self.doubt) = outer;
        answer
    }

    fn provided(&mut self, name: &str) -> Answer {
        if let Some(answer) = self.shared().by_name.get(name) {
            return answer.clone();
        }
        let (provision, holds) = match self.program.library.find(name, self.level) {
            (Provision::Absent | Provision::Unknown(_), holds) if name == RECORD && self.program.is_android() => {
                (self.program.library.find(name, clinit_linker::Device::NEWEST_API).0, holds)
            }
            found => found,
        };
        let unknown = |reason: &str| Answer {
            doubt: Some(Fault::unjudged(class_symbol(name), reason)),
            ..Answer::new(Lookup::Unknown, holds)
        };
        let answer = match provision {
            Provision::Absent => Answer::new(Lookup::Missing(None), holds),
            Provision::Unknown(reason) => unknown(reason),
            Provision::Class(provided) => match self.assemble_provided(*provided, holds) {
                Some(answer) => return answer,
                None => unknown("the platform lacks one of its supertypes"),
            },
        };
        self.share(|shared, _| shared.by_name.entry(name.into()).or_insert(answer).clone())
    }

    /// The platform agrees with itself, so its classes need none of the checks of deriving.
    fn assemble_provided(&mut self, Provided { def, loader, location }: Provided, holds: Levels) -> Option<Answer> {
        // The chain is bounded all the same, since the platform may be the user's own jar.
        if self.deriving.len() > 2 * limits::SUPERTYPE_CHAIN {
            return None;
        }
        self.deriving.push(CopyId(u32::MAX));
        let mut supertype = |name| match self.provided(name) {
            Answer { lookup: Lookup::Found(class), same_lineage, .. } => Some((class, same_lineage)),
            _ => None,
        };
        let superclass = def.super_name().map(&mut supertype);
        let interfaces: Option<Vec<_>> = match superclass {
            Some(None) => None,
            _ => def.interface_names().map(|name| Some(supertype(name)?.0)).collect(),
        };
        self.deriving.pop();
        let (superclass, interfaces) = (superclass.flatten(), interfaces?);
        let history = self.program.library.history(def.name());
        let moved = history.map_or(Levels::NONE, |api| api.levels_where(|it| it.superclass != def.super_name()));
        let same_lineage = superclass.as_ref().map_or(Levels::ALL, |it| it.1) - moved;
        Some(self.share(|shared, id| {
            let name = def.name().into();
            let definition = Definition::new(id, loader, location, def);
            let class = shared.keep(Class::assemble(definition, superclass.map(|it| it.0), interfaces));
            let answer = Answer { same_lineage, ..Answer::new(Lookup::Found(class), holds) };
            shared.by_name.entry(name).or_insert(answer).clone()
        }))
    }

    fn derived(&mut self, copy: CopyId) -> Answer {
        let slot = self.world.slot(copy);
        // A circularity names the class that was asked for first, so it holds only where this one is.
        let is_nested = !self.deriving.is_empty();
        let holds =
            |answer: &Answer| !(is_nested && matches!(&answer.lookup, Lookup::Failed(it) if it.is_circularity()));
        if let Some(derived) = slot.get().filter(|derived| holds(&derived.answer)) {
            return derived.answer.clone();
        }
        if let Some(fault) = self.refuse_to_nest(copy) {
            return Answer::new(Lookup::Failed(fault), Levels::ALL);
        }
        self.deriving.push(copy);
        let answer = self.apart(|probe| probe.derive_copy(copy));
        self.deriving.pop();
        if !holds(&answer) {
            return answer;
        }
        slot.get_or_init(|| Box::new(Derived { answer, is_preverified: OnceLock::new() })).answer.clone()
    }

    fn refuse_to_nest(&mut self, copy: CopyId) -> Option<Arc<Fault>> {
        let program = self.program;
        let (name, loader) = (program.copy(copy).name.clone(), loader_id(program.source(copy).loader));
        if let Some(start) = self.deriving.iter().position(|&waiting| waiting == copy) {
            let first = self.deriving[start..].iter().map(|&member| &program.copy(member).name).min()?;
            let fault = self.link_fault(LinkError::Circularity { name }, loader);
            return Some(Arc::new(Fault { symbol: class_symbol(first), ..fault }));
        }
        let is_too_deep = self.deriving.len() > limits::SUPERTYPE_CHAIN;
        is_too_deep.then(|| Arc::new(self.link_fault(LinkError::HierarchyTooDeep { name }, loader)))
    }

    fn derive_copy(&mut self, copy: CopyId) -> Lookup<Arc<Fault>> {
        let (program, name) = (self.program, &*self.program.copy(copy).name);
        let loader = loader_id(program.source(copy).loader);
        let refuse = |error, message| {
            Lookup::Failed(Arc::new(Fault {
                symbol: class_symbol(name),
                error,
                message,
                cause: Cause::Unreadable(copy),
            }))
        };
        let outcome = match &program.copy(copy).def {
            _ if name.starts_with("java/") && !program.is_android() => {
                let message = format!("Prohibited package name: {}", binary_name(package_of(name)));
                return refuse("java/lang/SecurityException", message);
            }
            Err(thrown) => return refuse(thrown.class.name(), thrown.message.clone().unwrap_or_default()),
            Ok(def) if def.name() != name => {
                Err(LinkError::WrongName { asked: name.into(), found: def.name().into() }.into())
            }
            Ok(def) => match derive(self, self.definition(copy, def)) {
                Err(Failure::Unknown(_)) => self.assemble_in_part(copy, def),
                outcome => outcome,
            },
        };
        self.holds &= program.worlds.dalvik.side_of(self.level);
        match outcome {
            Ok(class) => {
                self.depends_on_final_methods(&class);
                Lookup::Found(class)
            }
            Err(failure) => {
                program.worlds.wording.iter().for_each(|&levels| self.depends_on(levels));
                if let Failure::Link { error, .. } = &failure
                    && let LinkError::OverridesFinal { method, .. } = &**error
                {
                    self.depends_on_final_methods(&method.class);
                }
                let is_missing =
                    matches!(&failure, Failure::Link { error, .. } if matches!(**error, LinkError::NoClassDef { .. }));
                let fault = self.fault(failure, loader);
                if is_missing && program.is_android() { Lookup::Missing(Some(fault)) } else { Lookup::Failed(fault) }
            }
        }
    }

    fn definition(&self, copy: CopyId, def: &ClassDef) -> Definition {
        let source = self.program.source(copy);
        let location = match (&source.dex, self.program.platform(self.level).device()) {
            (Some(dex), Some(device)) => device.dex_location(&dex.archive, dex.index).into(),
            _ => source.location.clone(),
        };
        Definition::new(ClassId(copy.0), loader_id(source.loader), location, def.clone())
    }

    /// Makes a class from those of its supertypes that are known, so that its own code can still be checked.
    fn assemble_in_part(&mut self, copy: CopyId, def: &ClassDef) -> Outcome {
        let definition = self.definition(copy, def);
        let mut known = |name| match load(self, definition.loader, name) {
            Err(Failure::Unknown(_)) => Ok(None),
            outcome => outcome.map(Some),
        };
        let superclass = known(def.super_name().unwrap_or(OBJECT))?;
        let superclass = if superclass.is_some() { superclass } else { known(OBJECT)? };
        let interfaces = def.interface_names().filter_map(|name| known(name).transpose()).collect::<Result<_, _>>()?;
        Ok(Arc::new(Class::assemble(definition, superclass, interfaces)))
    }

    /// A method of the platform that is final at only some levels keeps a class that overrides it from loading there.
    fn depends_on_final_methods(&mut self, class: &Arc<Class>) {
        let Some(def) = class.def().filter(|_| self.program.levels != Levels::only(self.level)) else { return };
        for ancestor in class.lineage().filter(|ancestor| ancestor.superclass().is_some()) {
            let Some((api, _)) = self.history(ancestor) else { continue };
            let rows = def.methods().flat_map(|method| api.rows(method.name(), method.descriptor()));
            for row in rows.filter(|row| AccessFlags::from(row.access).is_final()) {
                self.depends_on(row.levels);
            }
        }
    }
}
