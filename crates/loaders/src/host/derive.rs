//! Deriving a class from a copy (JVMS §5.3.5), once for each level that needs it.

use std::sync::{Arc, OnceLock};

use clinit_linker::{
    Class, ClassId, Definition, Failure, LinkError, LoaderId, Lookup, PlatformView, assemble, derive, load,
};
use clinit_model::ClassDef;
use clinit_model::descriptor::{binary_name, package_of};
use clinit_platform::ClassLibrary;

use super::Probe;
use crate::worlds::{Answer, Derived};
use crate::{Catalog, Cause, CopyId, Fault, class_symbol};

const OBJECT: &str = "java/lang/Object";

type Derivation = Result<Arc<Class>, Failure<Arc<Fault>>>;

impl<C: Catalog> Probe<'_, C> {
    /// What comes of defining this copy, whether or not a loader ever gets to it.
    pub fn define(&mut self, copy: CopyId) -> Result<Arc<Class>, Arc<Fault>> {
        let answer = self.derived(copy);
        match self.rely_on(answer) {
            Lookup::Found(class) => Ok(class),
            Lookup::Missing(Some(fault)) | Lookup::Failed(fault) => Err(fault),
            Lookup::Missing(None) | Lookup::Unknown => unreachable!("a copy is either derived or at fault"),
        }
    }

    /// The class of a copy, if it can be derived. What is unknown about the class excuses no other's errors.
    pub fn class_of(&mut self, copy: CopyId) -> Option<Arc<Class>> {
        let answer = Answer { doubt: None, ..self.derived(copy) };
        match self.rely_on(answer) {
            Lookup::Found(class) => Some(class),
            _ => None,
        }
    }

    /// Why some supertypes of `class` are unknown, if they are.
    pub fn doubt_about(&self, class: &Class) -> Option<Arc<Fault>> {
        self.world.slot(self.graph.copy_of(class)?).get()?.answer.doubt.clone()
    }

    /// Makes what is unknown about `class` count against the errors of its own code.
    pub fn assume_doubts_about(&mut self, class: &Class) {
        self.doubt = self.doubt_about(class);
    }

    pub(super) fn derived(&mut self, copy: CopyId) -> Answer {
        let slot = self.world.slot(copy);
        // A circularity names the class that was asked for first, so it is kept only for that class.
        let is_nested = !self.deriving.is_empty();
        let is_reusable = |answer: &Answer| match &answer.lookup {
            Lookup::Failed(fault) => !(is_nested && fault.is_circularity()),
            _ => true,
        };
        if let Some(derived) = slot.get().filter(|derived| is_reusable(&derived.answer)) {
            return derived.answer.clone();
        }
        let answer = self.apart(|probe| match probe.refuse_to_nest(copy) {
            Some(fault) => Lookup::Failed(fault),
            None => {
                probe.deriving.push(copy);
                let lookup = probe.derive_copy(copy);
                probe.deriving.pop();
                lookup
            }
        });
        if !is_reusable(&answer) || self.deriving.len() > self.longest_chain {
            return answer;
        }
        slot.get_or_init(|| Box::new(Derived { answer, is_preverified: OnceLock::new() })).answer.clone()
    }

    /// The fault of a copy that is its own supertype, or that lies too deep.
    fn refuse_to_nest(&mut self, copy: CopyId) -> Option<Arc<Fault>> {
        let graph = self.graph;
        let (name, loader) = (graph.name(copy), graph.loader_of(copy));
        if let Some(start) = self.deriving.iter().position(|&waiting| waiting == copy) {
            // Whichever class of the cycle is asked for, it is one finding.
            let first = self.deriving[start..].iter().map(|&member| graph.name(member)).min()?;
            let fault = self.link_fault(LinkError::Circularity { name: name.into() }, loader);
            return Some(Arc::new(Fault { symbol: class_symbol(first), ..fault }));
        }
        let is_too_deep = self.deriving.len() > self.longest_chain;
        is_too_deep.then(|| Arc::new(self.link_fault(LinkError::HierarchyTooDeep { name: name.into() }, loader)))
    }

    fn derive_copy(&mut self, copy: CopyId) -> Lookup<Arc<Fault>> {
        let loader = self.graph.delegation.definer(self, self.graph.loader_of(copy));
        let derivation = match self.read(copy) {
            Ok(def) => self.derive_definition(copy, loader, def),
            Err(fault) => return Lookup::Failed(fault),
        };
        let failure = match derivation {
            Ok(class) => {
                self.depends_on_final_methods(&class);
                return Lookup::Found(class);
            }
            Err(failure) => failure,
        };
        let error = if let Failure::Link { error, .. } = &failure { Some(&**error) } else { None };
        if let Some(LinkError::OverridesFinal { method, .. }) = error {
            self.depends_on_final_methods(&method.class);
        }
        // Android's loaders swallow the error for a missing supertype, and report the class itself as not found.
        let is_not_found = self.is_android() && matches!(error, Some(LinkError::NoClassDef { .. }));
        let fault = self.fault(failure, loader);
        if is_not_found { Lookup::Missing(Some(fault)) } else { Lookup::Failed(fault) }
    }

    /// The checks that come before any supertype is loaded: the package's name, and the file's format.
    fn read(&self, copy: CopyId) -> Result<Arc<ClassDef>, Arc<Fault>> {
        let name = self.graph.name(copy);
        let refusal = |error, message| {
            Arc::new(Fault { symbol: class_symbol(name), error, message, cause: Cause::Unreadable(copy) })
        };
        if name.starts_with("java/") && !self.is_android() {
            let message = format!("Prohibited package name: {}", binary_name(package_of(name)));
            return Err(refusal("java/lang/SecurityException", message));
        }
        self.graph.catalog.read(copy).map_err(|thrown| refusal(thrown.class.name(), thrown.message.unwrap_or_default()))
    }

    fn derive_definition(&mut self, copy: CopyId, loader: LoaderId, def: Arc<ClassDef>) -> Derivation {
        let name = self.graph.name(copy);
        if def.name() != name {
            return Err(LinkError::WrongName { asked: name.into(), found: def.name().into() }.into());
        }
        // Code that will run may rely on no class whose supertypes are a guess.
        let may_guess = !matches!(self.graph.library(), ClassLibrary::Emulated(_));
        match derive(self, self.definition(copy, loader, def)) {
            Err(Failure::Unknown(_)) if may_guess => self.assemble_in_part(copy, loader),
            derivation => derivation,
        }
    }

    fn definition(&self, copy: CopyId, loader: LoaderId, def: Arc<ClassDef>) -> Definition {
        let element = self.graph.element(copy);
        let location = match (&element.dex, self.graph.platform(self.level).device()) {
            (Some(dex), Some(device)) if dex.index > 0 => device.dex_location(&dex.archive, dex.index).into(),
            (Some(dex), Some(_)) => dex.archive.clone(),
            _ => element.location.clone(),
        };
        Definition::new(ClassId(copy.0), loader, location, def)
    }

    /// Makes a class from those of its supertypes that are known, so that its own code can still be checked.
    fn assemble_in_part(&mut self, copy: CopyId, loader: LoaderId) -> Derivation {
        let def = self.read(copy).map_err(Failure::Host)?;
        let mut if_known = |name| match load(self, loader, name) {
            Err(Failure::Unknown(_)) => Ok(None),
            outcome => outcome.map(Some),
        };
        let mut superclass = if_known(def.super_name().unwrap_or(OBJECT))?;
        if superclass.is_none() {
            superclass = if_known(OBJECT)?;
        }
        let interfaces =
            def.interface_names().filter_map(|name| if_known(name).transpose()).collect::<Result<_, _>>()?;
        assemble(self, self.definition(copy, loader, def), superclass, interfaces)
    }
}
