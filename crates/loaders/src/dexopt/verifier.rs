//! Verifying the classes of a running VM on the side. The classes that the verifier asks about are derived in a graph,
//! and no loader runs or defines any. A program therefore cannot tell whether a result came from the optimised file.

use std::sync::Arc;

use clinit_device::{BootPath, DexClass, OpenDex};
use clinit_linker::{Class, ErrorClass, Failure, LoaderId, Thrown};
use clinit_platform::{APP_LOADER, AndroidApi, ClassLibrary, Emulation};
use clinit_verify::dex::Assumption;

use super::LoaderContext;
use crate::host::RunningVm;
use crate::{DexClasses, LoaderGraph, Probe, Target};

/// What the verifier could not prove and the VM must check as the code runs, or the error that rejects the class.
pub type Verdict = Result<Vec<Assumption>, Thrown>;

/// The verifier for the first loader of one context. It keeps the classes that it has derived.
pub struct SideVerifier {
    context: LoaderContext,
    pub(super) graph: LoaderGraph<DexClasses>,
    key: Option<u64>,
}

impl SideVerifier {
    /// `defined` are the classes that the context's loaders have already defined.
    pub fn new(boot: &Arc<BootPath>, context: LoaderContext, defined: &[Arc<Class>]) -> SideVerifier {
        let library = ClassLibrary::Emulated(Emulation::new(boot.clone()));
        let graph = context.to_graph(Target::at_level(library, boot.device));
        SideVerifier { key: context.key(&graph, boot, defined), context, graph }
    }

    pub fn context(&self) -> &LoaderContext {
        &self.context
    }

    /// Verifies a class that the VM has defined, unless its optimised file vouches for it in this context.
    ///
    /// It is that very definition which is verified, whatever its name would find on the paths, so no class can get by
    /// unverified. `loaded_class` gives what one of the VM's loaders has given for a name.
    pub fn verify(&self, class: &Arc<Class>, loaded_class: &dyn Fn(LoaderId, &str) -> Option<Arc<Class>>) -> Verdict {
        self.unless_vouched_for(self.context.origin_of(class), || {
            let vm = RunningVm { loaders: &self.context.running_ids, loaded_class };
            let mut probe = self.graph.probe_beside(Some(&vm));
            let stand_in = probe.stand_in_for(&vm, class);
            run_verifier(&mut probe, &stand_in)
        })
    }

    /// As ART does, it records only a class that needed no assumptions.
    pub(super) fn unless_vouched_for(&self, origin: Option<DexClass>, verify: impl FnOnce() -> Verdict) -> Verdict {
        let record = origin.zip(self.key);
        if record.is_some_and(|(origin, key)| origin.is_verified(key)) {
            return Ok(Vec::new());
        }
        let assumptions = verify()?;
        if let Some((origin, key)) = record.filter(|_| assumptions.is_empty()) {
            origin.mark_verified(key);
        }
        Ok(assumptions)
    }
}

pub(super) fn run_verifier(probe: &mut Probe<DexClasses>, class: &Arc<Class>) -> Verdict {
    clinit_verify::dex::verify(probe, class).map_err(|failure| match failure {
        Failure::Link { error, .. } => error.render(probe),
        // The verifier takes a class that it cannot find for unresolved. Were it to give up, the class must not pass.
        Failure::Host(_) | Failure::Unknown(_) => {
            ErrorClass::Verify.saying(format!("Verifier could not finish class {}", class.java_name()))
        }
    })
}

/// Dalvik's pre-verification of one dex file. It goes by what a device has, exactly as `check` does.
pub struct Preverifier(LoaderGraph<DexClasses>);

impl Preverifier {
    pub fn new(boot: &Arc<BootPath>, dex: &Arc<OpenDex>) -> Preverifier {
        let library = ClassLibrary::Android(Box::new(AndroidApi::of_device(boot.clone())));
        Preverifier(LoaderContext::of_path(std::slice::from_ref(dex)).to_graph(Target::at_level(library, boot.device)))
    }

    pub fn is_preverified(&self, class: &str) -> bool {
        let mut probe = self.0.probe_beside(None);
        self.0
            .first_copy(APP_LOADER, class)
            .is_some_and(|copy| probe.define(copy).is_ok() && probe.is_copy_preverified(copy))
    }
}
