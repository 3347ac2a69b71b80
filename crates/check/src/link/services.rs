//! Services: the providers that `ServiceLoader` refuses, and those that it will never be asked for.

use std::sync::Arc;

use clinit_linker::{Class, LoaderId, PlatformView, load};
use clinit_loaders::{Asker, Cause, CopyId, Fault, LoaderGraph, Probe, class_symbol};
use clinit_model::descriptor::{binary_name, package_of};
use clinit_model::{ClassDef, Method};

use super::{Linkage, Node, Place, Site};
use crate::Severity;
use crate::code::{Reference, Usage, for_each_reference};
use crate::read::{Codebase, EntryPoint, Role};

pub(super) const SERVICE_ERROR: &str = "java/util/ServiceConfigurationError";
/// What is thrown then, if anything, is up to the library.
const MISSING_PROVIDER: &str = "missing-provider";

pub(crate) fn provider_not_found(missing: &Fault, service: &str, provider: &str) -> Arc<Fault> {
    let message = format!("{}: Provider {} not found", binary_name(service), binary_name(provider));
    missing.surfacing_as(SERVICE_ERROR, message)
}

/// What `ServiceLoader` throws for a provider that a service file names, if anything. A provider that is there but
/// does not load has a site of its own.
pub(super) fn refusal(probe: &mut Probe, loader: LoaderId, service: &str, provider: &str) -> Option<Arc<Fault>> {
    let Some(copy) = probe.graph.first_copy(loader, provider) else {
        let is_missing = !probe.graph.library().contests(provider);
        let missing = is_missing.then(|| probe.class_not_found(loader, provider, Asker::Runtime))?;
        return Some(provider_not_found(&missing, service, provider));
    };
    let class = probe.class_of(copy).filter(|class| probe.doubt_about(class).is_none())?;
    let wanted = load(probe, loader, service).ok()?;
    let reason = reason_to_refuse(&class, &wanted, probe.jvm_release() == Some(8))?;
    let message = format!("{}: {reason}", binary_name(service));
    Some(Arc::new(Fault {
        symbol: class_symbol(provider),
        error: SERVICE_ERROR,
        message,
        cause: Cause::Provider(copy),
    }))
}

/// In the words of `ServiceLoader.LazyClassPathLookupIterator`, or of JDK 8's `LazyIterator`.
fn reason_to_refuse(provider: &Arc<Class>, service: &Arc<Class>, is_jdk_8: bool) -> Option<String> {
    let name = provider.java_name();
    let has_constructor = provider.method("<init>", "()V").is_some_and(|constructor| constructor.access().is_public());
    if !provider.is_subtype_of(service) {
        Some(if is_jdk_8 { format!("Provider {name} not a subtype") } else { format!("{name} not a subtype") })
    } else if !has_constructor && !is_jdk_8 {
        Some(format!("{name} Unable to get public no-arg constructor"))
    } else if !has_constructor || provider.access().is_abstract() || !provider.access().is_public() {
        Some(format!("Provider {name} could not be instantiated"))
    } else {
        None
    }
}

/// A service with no provider is mostly optional. It is a fault if something on the path was meant to provide it.
pub(super) fn find_stranded_providers(codebase: &Codebase, linkage: &mut Linkage, service_loaders: &[Node]) {
    let loaders = &codebase.loaders;
    let provided: Vec<(&str, &EntryPoint)> = codebase.entry_points.iter().filter_map(service_and_entry).collect();
    for &body in service_loaders {
        let (copy, index) = linkage.calls.nodes.method_of(body);
        let Some(def) = loaders.def(copy) else { continue };
        for (pc, service) in abstract_literals(loaders, copy, def.method(index)) {
            if provided.iter().any(|(other, _)| package_of(other) == package_of(service)) {
                continue;
            }
            let evidence = under_other_name(&provided, service).or_else(|| bound_another_way(loaders, copy, def));
            let Some(evidence) = evidence else { continue };
            let message = format!("{} has no provider, though {evidence}", binary_name(service));
            let fault =
                Fault { symbol: class_symbol(service), error: MISSING_PROVIDER, message, cause: Cause::NoProvider };
            let place = Place::Code { copy, method: index, pc };
            let ceiling = if makes_its_own(loaders, copy, def.method(index), service) {
                Severity::Warning
            } else {
                Severity::Error
            };
            linkage.sites.push(Site { ceiling, ..Site::new(Arc::new(fault), place, Some(body), loaders.levels()) });
        }
    }
}

/// Whether the method has an implementation of the service to fall back on.
fn makes_its_own(loaders: &LoaderGraph, user: CopyId, method: Method, service: &str) -> bool {
    let implements =
        |def: &ClassDef| def.super_name().into_iter().chain(def.interface_names()).any(|name| name == service);
    let mut makes_one = false;
    for_each_reference(method, |_, reference| {
        if let Reference::Class(index, Usage::New) = reference {
            let made = method.class().class_ref(index).and_then(|name| loaders.first_copy_for(user, name));
            makes_one |= made.and_then(|copy| loaders.def(copy)).is_some_and(implements);
        }
    });
    makes_one
}

fn service_and_entry(entry: &EntryPoint) -> Option<(&str, &EntryPoint)> {
    let Role::Provider(service) = &entry.role else { return None };
    Some((service, entry))
}

/// The interfaces and abstract classes of the inputs whose literals a method has, each with its pc.
fn abstract_literals<'g>(loaders: &'g LoaderGraph, user: CopyId, method: Method<'g>) -> Vec<(u32, &'g str)> {
    let mut literals = Vec::new();
    for_each_reference(method, |pc, reference| {
        if let Reference::Class(index, Usage::Literal) = reference {
            let class = method.class().class_ref(index).and_then(|name| loaders.first_copy_for(user, name));
            let def = class.filter(|&class| class != user).and_then(|class| loaders.def(class));
            literals.extend(def.filter(|def| def.access().is_abstract()).map(|def| (pc, def.name())));
        }
    });
    literals
}

/// A service file that shading has left under the service's former name, or one for the same API in another
/// namespace, as `javax.xml.bind` is to `jakarta.xml.bind`.
fn under_other_name(provided: &[(&str, &EntryPoint)], service: &str) -> Option<String> {
    fn without_namespace(class: &str) -> Option<&str> {
        package_of(class).strip_prefix("javax/").or_else(|| package_of(class).strip_prefix("jakarta/"))
    }
    let was_relocated = |former: &str| {
        let shared_names = service.rsplit('/').zip(former.rsplit('/')).take_while(|(a, b)| a == b).count();
        let is_prefixed = service.strip_suffix(former).is_some_and(|prefix| prefix.ends_with('/'));
        is_prefixed || shared_names >= 2
    };
    let is_twin = |other: &str| without_namespace(service).is_some_and(|api| without_namespace(other) == Some(api));
    let (other, entry) = provided.iter().find(|(other, _)| is_twin(other) || was_relocated(other))?;
    Some(format!("{} provides {}", entry.location, binary_name(other)))
}

/// An API that has moved to `ServiceLoader` may still look for the class file of its former kind of binding, only to
/// say that it ignores that.
fn bound_another_way(loaders: &LoaderGraph, user: CopyId, def: &ClassDef) -> Option<String> {
    let mut binding = None;
    for method in def.methods() {
        for_each_reference(method, |_, reference| {
            let Reference::String(index) = reference else { return };
            let file = def.string(index).and_then(|text| str::from_utf8(text).ok());
            let class = file.and_then(|file| file.strip_suffix(".class"));
            let class = class.filter(|class| class.starts_with(package_of(def.name())));
            binding = binding.or(class.and_then(|class| loaders.first_copy_for(user, class)));
        });
    }
    let binding = binding.filter(|&binding| package_of(loaders.name(binding)) != package_of(def.name()))?;
    let (place, class) = (loaders.describe_copy(binding), binary_name(loaders.name(binding)));
    Some(format!("{place} has {class}, which is for another version of the API"))
}
