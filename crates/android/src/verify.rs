//! Verifying a class from a dex, on the side.

use clinit_device::SideClasses;
use clinit_vm::{ClassId, LoaderId, Result, Thread};
use rustc_hash::FxHashMap;

use crate::chain::context_of;
use crate::state::{current_run, state};

/// What has been derived for each loader, which holds until its context changes.
#[derive(Default)]
pub(crate) struct Sides(FxHashMap<LoaderId, SideClasses>);

pub fn verify(t: &mut Thread, id: ClassId) -> Result<()> {
    let class = t.class(id).linked().clone();
    let context = context_of(t, id)?;
    let stops = context.order_of(class.loader).map(|order| order.stops.clone()).unwrap_or_default();
    let origin = stops.iter().find_map(|(_, dex)| dex.origin_of(class.def()?));

    let earlier = state(t).sides.0.remove(&class.loader).filter(|side| *side.context() == context);
    let mut side = earlier.unwrap_or_else(|| {
        let is_in_context = |class: &&std::rc::Rc<clinit_vm::Class>| context.order_of(class.loader()).is_some();
        let defined: Vec<_> = t.all_classes().filter(is_in_context).map(|class| class.linked().clone()).collect();
        SideClasses::new(current_run(t).machine.boot.clone(), context, &defined)
    });
    let loaded = |loader, name: &str| t.loaded_class(loader, name).map(|class| t.class(class).linked().clone());
    let verdict = side.verify(class.loader, class.name(), origin, &loaded);
    state(t).sides.0.insert(class.loader, side);
    let assumptions = verdict.map_err(|thrown| t.throw_with(thrown.class.name(), thrown.message.as_deref(), None))?;
    t.class(id).assume(assumptions.unwrap_or_default());
    Ok(())
}

pub fn forget_loader(t: &mut Thread, loader: LoaderId) {
    state(t).sides.0.remove(&loader);
}
