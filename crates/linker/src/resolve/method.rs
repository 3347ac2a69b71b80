//! Resolving a method (JVMS §5.4.3.3) or an interface method (§5.4.3.4).

use std::sync::Arc;

use clinit_model::{AccessFlags, HandleTarget, MethodHandleIndex, MethodRef};

use super::access::{can_access_class, can_access_member, check_class_access};
use super::call::{Call, ResolvedMethod};
use super::class::resolve_named_class;
use super::request::MethodRequest;
use crate::class::{Class, LoaderId, Method};
use crate::error::{Check, LinkError, Result, Symbol};
use crate::host::Host;
use crate::instruction::Invoke;
use crate::platform::Rule;
use crate::search::{find_polymorphic, first_abstract, only_default};
use crate::view::PlatformView;

/// Resolves the method that an instruction of `from` names.
pub fn resolve_method<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    reference: MethodRef<'_>,
    invoke: Invoke,
) -> Result<ResolvedMethod, H::Error> {
    let MethodRef { class, name, descriptor, .. } = reference;
    let named = resolve_named_class(host, from, class)?;
    let request = MethodRequest { from: Some(from), named: &named, name, descriptor, invoke };
    request.require_class_kind(host)?;
    if has_wrong_constant_kind(host, reference, &named) {
        return Err(LinkError::WrongConstantKind { symbol: request.symbol() }.into());
    }
    request.resolve(host)
}

/// Finds a method of `named` for a method handle or JNI. Without an accessor, anything is accessible.
pub fn link_method<H: Host>(
    host: &mut H,
    accessor: Option<&Arc<Class>>,
    named: &Arc<Class>,
    name: &str,
    descriptor: &str,
    invoke: Invoke,
) -> Result<ResolvedMethod, H::Error> {
    let request = MethodRequest { from: accessor, named, name, descriptor, invoke };
    request.require_class_kind(host)?;
    request.resolve(host)
}

/// Checks the kind of constant that the method handle at `index` in the pool of `from` refers to (JVMS §5.4.3.5).
/// `named` is the class of the handle's member.
pub fn check_handle_kind(
    platform: &impl PlatformView,
    from: &Class,
    index: MethodHandleIndex,
    named: &Arc<Class>,
) -> std::result::Result<(), LinkError> {
    if let Some(reference) = method_of_handle(from, index)
        && has_wrong_constant_kind(platform, reference, named)
    {
        let symbol = Symbol::new(named, reference.name, reference.descriptor);
        return Err(LinkError::WrongHandleKind { symbol, index: index.0 });
    }
    Ok(())
}

fn method_of_handle(class: &Class, index: MethodHandleIndex) -> Option<MethodRef<'_>> {
    let def = class.def()?;
    match def.method_handle(index)?.target {
        HandleTarget::Method(method) => def.method_ref(method),
        HandleTarget::Field(_) => None,
    }
}

/// Whether a `Methodref` names an interface, or an `InterfaceMethodref` a class.
fn has_wrong_constant_kind(platform: &impl PlatformView, reference: MethodRef<'_>, named: &Class) -> bool {
    reference.interface.is_some_and(|says_interface| says_interface != named.is_interface())
        && platform.has(Rule::CheckedConstantKind)
}

impl MethodRequest<'_> {
    /// Step 1: a virtual call must name a class, and an interface call an interface.
    fn require_class_kind(&self, platform: &impl PlatformView) -> Check {
        let exception = match (self.invoke, self.named.is_interface()) {
            (Invoke::Virtual, true) => Rule::VirtualCallMayNameInterface,
            (Invoke::Interface, false) => Rule::InterfaceCallMayNameClass,
            _ => return Ok(()),
        };
        if self.is_from_dex() && platform.has(exception) {
            return Ok(());
        }
        Err(LinkError::WrongClassKind { named: self.named.clone() })
    }

    /// The steps after the first: lookup, access control and loader constraints, and then the instruction's own checks.
    fn resolve<H: Host>(&self, host: &mut H) -> Result<ResolvedMethod, H::Error> {
        let (method, is_polymorphic) = match find_polymorphic(self.named, self.name) {
            Some(method) => (method, true),
            None => (self.look_up(host)?, false),
        };
        if let Some(from) = self.from {
            self.require_accessible(host, from, &method)?;
            self.constrain_loaders(host, from, &method)?;
        }
        self.require_method_kind(host, &method)?;
        let (method, call) = if is_polymorphic { (method, Call::Polymorphic) } else { self.choose_call(host, method)? };
        Ok(ResolvedMethod { method, call, named: self.named.clone(), invoke: self.invoke })
    }

    fn look_up(&self, platform: &impl PlatformView) -> Check<Method> {
        if self.is_from_dex() && platform.is_android() {
            return self.look_up_for_dex(platform);
        }
        let found = self.search(platform, self.named).ok_or_else(|| self.no_such_method())?;
        Ok(if platform.is_android() { found } else { self.hotspots_choice(found) })
    }

    /// If the method is only in superinterfaces and they have no single default, lookup may give any of their methods.
    /// The one that HotSpot gives shows in its messages.
    fn hotspots_choice(&self, found: Method) -> Method {
        let is_from_superinterface = found.class.is_interface() && found.class != *self.named;
        if is_from_superinterface && self.named.loader != LoaderId::BOOT && only_default(self.named, &found).is_none() {
            return first_abstract(self.named, &found).unwrap_or(found);
        }
        found
    }

    fn require_accessible<H: Host>(&self, host: &mut H, from: &Arc<Class>, method: &Method) -> Result<(), H::Error> {
        // For ART it is enough that one of the declaring class and the named class is accessible.
        if from.is_dex()
            && !can_access_class(host, from, &method.class)
            && let Err(why) = check_class_access(host, from, self.named)
        {
            let call = Some((self.invoke, method.clone()));
            return Err(
                LinkError::InaccessibleClass { from: from.clone(), class: self.named.clone(), why, call }.into()
            );
        }
        // An array's `clone` is public (JLS §10.7), though lookup finds the protected one of `Object`.
        let is_array_clone = self.named.is_array() && self.name == "clone";
        let access = if is_array_clone { AccessFlags::PUBLIC } else { method.access() };
        if !can_access_member(host, from, self.named, &method.class, access)? {
            return Err(LinkError::InaccessibleMethod { from: from.clone(), method: method.clone() }.into());
        }
        Ok(())
    }
}
