//! Finding what runs for a method of the real framework. `clinit.system.Implements` documents the rules.

use std::sync::Arc;

use clinit_framework::{Implementation, SystemClasses, is_of_framework};
use clinit_linker::Class;
use clinit_model::MethodRef;
use clinit_model::descriptor::java_method;
use clinit_vm::{ClassId, MethodId, Native, Result, Thread};

use super::adapter::{Adapter, Request};
use crate::state::{running, state};

/// Its method `other` answers for a service's methods that nothing else does.
const SERVICES: &str = "clinit/system/services/Services";
/// The methods of an AIDL proxy that do not cross to the service.
const LOCAL_TO_PROXY: &[&str] = &["<init>", "<clinit>", "asBinder", "getInterfaceDescriptor"];

/// `None` to run the method's own code.
pub fn replacement(t: &mut Thread, method: MethodId) -> Result<Option<Native>> {
    let Some(level) = level_if_real(t, method.class) else { return Ok(refusal(t, method)) };
    let class = t.class(method.class).linked().clone();
    let declared = class.def().expect("it has a method").method(method.index);
    let (name, descriptor, access) = (declared.name(), declared.descriptor(), declared.access());
    let service = served_interface(&class).filter(|_| !LOCAL_TO_PROXY.contains(&name) && access.is_public());
    let owner = service.unwrap_or(&class);
    let name = match name {
        "<init>" => "construct".to_owned(),
        "<clinit>" => "initializeClass".to_owned(),
        _ if access.is_native() => plain_name(name),
        _ => name.to_owned(),
    };
    let needs_code = access.is_native() || service.is_some();
    let request = Request { owner: owner.name(), name: &name, descriptor, has_receiver: !access.is_static() };

    if let Some(implementation) = SystemClasses::get().implementation_of(owner.name(), level) {
        if let Some(native) = find_in(t, implementation, request, needs_code)? {
            return Ok(Some(native));
        }
        if needs_code && let Some(other) = best_fit(t, &implementation.class, "other", request, true)? {
            return Ok(Some(other));
        }
    }
    if service.is_some() {
        return best_fit(t, SERVICES, "other", request, true);
    }
    Ok(refusal(t, method))
}

/// For a native method of the framework, built-in or real, that has no code.
fn refusal(t: &Thread, method: MethodId) -> Option<Native> {
    let (class, declared) = (t.class(method.class).linked(), t.method(method));
    (declared.access().is_native() && is_of_framework(&class.location)).then_some(())?;
    let method = java_method(class.name(), declared.name(), declared.descriptor());
    let message = format!("{method}: clinit doesn't provide this native method of Android's");
    Some(Native::untyped(move |t, _| Err(t.throw("java/lang/UnsatisfiedLinkError", &message))))
}

/// A method that Android has added to a class of Java's, for the framework's own use.
pub fn added_method(t: &mut Thread, from: ClassId, call: MethodRef, is_static: bool) -> Option<Native> {
    let implementation = SystemClasses::get().implementation_of(call.class, level_if_real(t, from)?)?;
    let name = call.name.trim_end_matches('$');
    let request = Request { owner: call.class, name, descriptor: call.descriptor, has_receiver: !is_static };
    let native = find_in(t, implementation, request, true).ok()??;
    state(t).added_methods.push(native.clone());
    Some(native)
}

/// The API level, if the class is of the real framework.
pub fn level_if_real(t: &mut Thread, class: ClassId) -> Option<u32> {
    let run = running(t)?;
    let level = run.machine.boot.real.as_ref()?.release.level;
    let class = t.class(class).linked();
    (run.provides(class) && !class.is_dex() && !class.name().starts_with("clinit/")).then_some(level)
}

/// The AIDL interface, if the class is the proxy through which a process calls a service in another.
fn served_interface(class: &Arc<Class>) -> Option<&Arc<Class>> {
    let is_proxy = class.name().ends_with("Proxy") && class.field("mRemote", "Landroid/os/IBinder;").is_some();
    class.interfaces().first().filter(|_| is_proxy)
}

/// A native's name without the mark by which some levels tell it from its Java wrapper.
fn plain_name(name: &str) -> String {
    let after = |prefix| name.strip_prefix(prefix).filter(|rest: &&str| rest.starts_with(char::is_uppercase));
    let marked = name.strip_prefix("native_").or(after("native")).or(after("n"));
    let plain = marked.or(name.strip_suffix("Native")).or(name.strip_suffix("_native")).unwrap_or(name);
    let (first, rest) = plain.split_at(plain.len().min(1));
    first.to_lowercase() + rest
}

fn find_in(
    t: &mut Thread,
    implementation: &Implementation,
    request: Request,
    needs_code: bool,
) -> Result<Option<Native>> {
    if implementation.ignored.iter().any(|ignored| ignored == request.name) {
        return Ok(Some(Native::untyped(|_, _| Ok(0))));
    }
    best_fit(t, &implementation.class, request.name, request, needs_code)
}

/// Of the class's static methods with this name, the one that takes the most of the request's arguments.
fn best_fit(t: &mut Thread, class: &str, name: &str, request: Request, needs_code: bool) -> Result<Option<Native>> {
    let class = t.boot_class(class)?;
    let linked = t.class(class).linked().clone();
    let namesakes = linked.def().into_iter().flat_map(|def| def.methods_named(name));
    let usable = namesakes.filter(|method| method.access().is_static() && !method.access().is_private());
    let usable = usable.filter(|&method| needs_code || SystemClasses::replaces_bytecode(method));
    let adapters = usable
        .filter_map(|method| Adapter::new(request, MethodId { class, index: method.index() }, method.descriptor()));
    Ok(adapters.max_by_key(Adapter::closeness).map(Adapter::into_native))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_natives_marks_are_dropped() {
        for name in ["nativeSetColor", "native_setColor", "nSetColor", "setColorNative", "setColor_native", "setColor"]
        {
            assert_eq!(super::plain_name(name), "setColor");
        }
        assert_eq!(super::plain_name("newTheme"), "newTheme");
    }
}
