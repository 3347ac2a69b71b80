//! An object that is stored in a field whose type is missing. ART resolves that type to check the store, and so throws
//! `NoClassDefFoundError` where the JVM and Dalvik throw nothing.
//!
//! A value whose own class does not load can only be null, and null is stored with no check.

use std::sync::Arc;

use clinit_ir::Insn;
use clinit_linker::{ClassUse, Failure, PlatformView, Rule, load, resolve_class};
use clinit_loaders::{CopyId, Fault, LoaderGraph, Probe};
use clinit_model::{FieldRef, FieldType};

use super::watch::{self, Instruction, Watch, Watched};
use super::{Context, Linkage, Site};

/// Whether the field's type fails to load, for the dex code of `user`, at any level.
pub(super) fn may_lack_type(context: &Context, user: CopyId, field: FieldRef) -> bool {
    let Context { loaders, loads, .. } = context;
    let Some(name) = type_of(field).filter(|_| loaders.element(user).dex.is_some()) else { return false };
    if loaders.first_copy_for(user, name).is_some_and(|copy| loads[copy.index()] == loaders.levels()) {
        return false;
    }
    let fails =
        |probe: &mut Probe| !matches!(load(probe, loaders.loader_of(user), name), Ok(_) | Err(Failure::Unknown(_)));
    loaders.across(loads[user.index()], fails).any(|(fails, _)| fails)
}

pub(super) fn faults(loaders: &LoaderGraph, linkage: &Linkage, watched: &[Watched]) -> Vec<Site> {
    let mut sites = Vec::new();
    watch::for_each(loaders, &linkage.calls.nodes, watched, Watch::FieldStore, |store| {
        let Some((field_type, value_type)) = types_in(&store) else { return };
        let ask = |probe: &mut Probe| fault(probe, store.copy, field_type, value_type);
        let faults = loaders.across(linkage.loads[store.copy.index()], ask);
        sites.extend(faults.filter_map(|(fault, levels)| Some(store.site(fault?, levels))));
    });
    sites
}

fn type_of(field: FieldRef<'_>) -> Option<&str> {
    FieldType::parse(field.descriptor)?.class_name()
}

/// The class of the field, and that of the value.
fn types_in<'g>(store: &Instruction<'_, 'g>) -> Option<(&'g str, &'g str)> {
    let sources = store.sources;
    sources.places_of(store.pc).find_map(|place| match sources.body.insns[place] {
        Insn::PutField { src, field, .. } | Insn::PutStatic { src, field, .. } => {
            let field = sources.method.class().field_ref(field)?;
            Some((type_of(field)?, sources.declared_class(sources.source(place, src)?)?))
        }
        _ => None,
    })
}

fn fault(probe: &mut Probe, user: CopyId, field_type: &str, value_type: &str) -> Option<Arc<Fault>> {
    let from = probe.class_of(user).filter(|_| !probe.has(Rule::Dalvik))?;
    load(probe, from.loader, value_type).ok()?;
    load(probe, from.loader, field_type).err()?;
    let failure = resolve_class(probe, &from, field_type, ClassUse::Constant).err()?;
    Some(probe.fault(failure, from.loader))
}
