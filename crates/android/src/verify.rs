//! Verifying a class from a dex, on the side.

use std::rc::Rc;

use clinit_linker::Class;
use clinit_loaders::dexopt::{Preverifier, SideVerifier};
use clinit_model::ClassDef;
use clinit_vm::{ClassId, LoaderId, Result, Thread};

use crate::chain::{Chain, Reach};
use crate::state::{current_run, state};

pub fn verify(t: &mut Thread, id: ClassId) -> Result<()> {
    let class = t.class(id).linked().clone();
    let verifier = verifier_of(t, class.loader)?;
    let loaded_class = |loader, name: &str| t.loaded_class(loader, name).map(|class| t.class(class).linked().clone());
    let verdict = verifier.verify(&class, &loaded_class);
    let assumptions = verdict.map_err(|thrown| t.throw_with(thrown.class.name(), thrown.message.as_deref(), None))?;
    t.class(id).assume(assumptions);
    Ok(())
}

/// The verifier for the context that the loader has now.
fn verifier_of(t: &mut Thread, loader: LoaderId) -> Result<Rc<SideVerifier>> {
    let object = t.loader_object(loader);
    let context = Chain::of(t, object, Reach::Predictable)?.into_context(t);
    if let Some(earlier) = state(t).of_loader(loader).verifier.clone().filter(|earlier| *earlier.context() == context) {
        return Ok(earlier);
    }
    let in_context = t.all_classes().filter(|class| context.running_ids.contains(&class.loader()));
    let defined: Vec<_> = in_context.map(|class| class.linked().clone()).collect();
    let verifier = Rc::new(SideVerifier::new(&current_run(t).machine.boot, context, &defined));
    state(t).of_loader(loader).verifier = Some(verifier.clone());
    Ok(verifier)
}

/// The verifier defines no class, so code may have been verified against another copy than the one that is now defined,
/// such as the one that a patch replaces. What that copy let the code assume, and this one does not, must be checked.
pub fn distrust_other_hierarchies(t: &mut Thread, defined: &ClassDef) {
    let copies = state(t).cookies.open.values().filter_map(|cookie| cookie.dex.find(defined.name()));
    let others: Vec<_> = copies.filter(|copy| !copy.is_origin_of(defined)).filter_map(|copy| copy.def().ok()).collect();
    for other in others {
        // Any object passes for an interface.
        if other.is_interface() && !defined.is_interface() {
            t.distrust_name(defined.name());
        }
        if let Some(superclass) = other.super_name().filter(|&name| Some(name) != defined.super_name()) {
            t.distrust_name(superclass);
        }
    }
}

/// Whether Dalvik's dexopt, which sees only the boot classes and the class's own dex, marked it as pre-verified.
pub fn is_preverified(t: &mut Thread, class: &Class) -> bool {
    let (run, Some(def)) = (current_run(t), class.def()) else { return false };
    let origin = state(t).cookies.open.values().find(|cookie| cookie.dex.origin_of(def).is_some());
    origin.is_some_and(|cookie| {
        cookie.preverifier.get_or_init(|| Preverifier::new(&run.machine.boot, &cookie.dex)).is_preverified(class.name())
    })
}
