//! A service that a module loads without declaring that it `uses` it.

use clinit_ir::Constant;
use clinit_loaders::{CopyId, Fault, LoaderGraph, class_symbol};
use clinit_model::descriptor::binary_name;
use rustc_hash::FxHashSet;

use super::watch::{self, Watch, Watched};
use super::{Linkage, Site};

pub(super) fn faults(loaders: &LoaderGraph, linkage: &Linkage, watched: &[Watched]) -> Vec<Site> {
    let is_modular = loaders.elements().iter().any(|element| element.module.is_some());
    let Some(layer) = loaders.library().layer().filter(|_| is_modular) else { return Vec::new() };
    let nodes = &linkage.calls.nodes;
    let module_of = |copy: CopyId| loaders.element(copy).module.as_ref().and(layer.module_for(loaders.name(copy)));
    // A module that calls `addUses` may declare any service as it runs.
    let declarations = watched.iter().filter(|call| call.watch == Watch::ServiceDeclaration);
    let dynamic: FxHashSet<_> =
        declarations.filter_map(|call| Some(module_of(nodes.method_of(call.body).0)?.name())).collect();

    let mut sites = Vec::new();
    watch::for_each(loaders, nodes, watched, Watch::ServiceLoad, |call| {
        let Some(module) = module_of(call.copy).map(|module| &module.descriptor) else { return };
        let service = call.sources.constant_arguments(call.pc).into_iter().find_map(|constant| match constant {
            Constant::Class(class) => call.sources.method.class().class_ref(class),
            _ => None,
        });
        let is_declared = |service: &&str| {
            module.is_automatic || dynamic.contains(&*module.name) || module.uses.iter().any(|used| used == service)
        };
        if let Some(service) = service.filter(|service| !is_declared(service)) {
            let (symbol, service, module) = (class_symbol(service), binary_name(service), &module.name);
            let message = format!("{service}: module {module} does not declare `uses`");
            let help = format!("add `uses {service};` to the module-info.java of {module}");
            let fault = Fault::explained(symbol, "java/util/ServiceConfigurationError", message, Vec::new(), &help);
            sites.push(call.site(fault, loaders.levels()));
        }
    });
    sites
}
