//! What each invoke instruction requires of its resolved method, and how it then finds the code to run (JVMS §6.5).

use std::sync::Arc;

use super::request::MethodRequest;
use crate::class::{Class, Method};
use crate::error::{Check, LinkError, Symbol};
use crate::host::Host;
use crate::instruction::Invoke;
use crate::platform::Rule;
use crate::search::{find_override, no_single_default, only_default};
use crate::view::PlatformView;

/// How a call finds the code to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// The method is the target, whatever the receiver, and is not abstract.
    Fixed,
    /// Ask [`select`](crate::select) for each class of receiver.
    Select,
    /// The method is signature polymorphic: the call has a descriptor of its own.
    Polymorphic,
}

#[derive(Clone, Debug)]
pub struct ResolvedMethod {
    pub method: Method,
    pub call: Call,
    /// The class that the reference names, which declares or inherits the method.
    pub named: Arc<Class>,
    pub invoke: Invoke,
}

impl ResolvedMethod {
    /// A call of `method` as reflection, JNI and method handles make it: dispatched if it can be overridden.
    pub fn of(method: Method) -> ResolvedMethod {
        let invoke = if method.access().is_static() {
            Invoke::Static
        } else if !method.is_virtual() {
            Invoke::Special
        } else if method.class.is_interface() {
            Invoke::Interface
        } else {
            Invoke::Virtual
        };
        let call = if needs_selection(&method) { Call::Select } else { Call::Fixed };
        ResolvedMethod { named: method.class.clone(), method, call, invoke }
    }
}

/// Whether a virtual call of `method` depends on the receiver. An abstract method always goes through selection, which
/// has the receiver's class for its error.
fn needs_selection(method: &Method) -> bool {
    let is_final = method.access().is_final() || method.class.access().is_final();
    method.is_virtual() && (!is_final || method.access().is_abstract())
}

impl MethodRequest<'_> {
    /// The instruction must be one that can call `method`.
    pub fn require_method_kind(&self, platform: &impl PlatformView, method: &Method) -> Check {
        if self.invoke == Invoke::Special {
            self.require_special_in_reach(method)?;
        }
        let is_static = method.access().is_static();
        let fits = match self.invoke {
            Invoke::Static => is_static,
            Invoke::Direct => !is_static && !method.is_virtual(),
            Invoke::Super => !is_static && !method.is_constructor(),
            // ART's `CheckIncompatibleClassChange`. On the JVM these two can call a private method as well.
            Invoke::Virtual if self.is_from_dex() => {
                method.is_virtual() && !(self.named.is_interface() && method.class.is_interface())
            }
            Invoke::Interface if self.is_from_dex() => {
                method.is_virtual() && (self.named.is_interface() || method.class.is_interface())
            }
            Invoke::Virtual | Invoke::Interface | Invoke::Special => !is_static,
        };
        if !fits {
            return Err(self.wrong_kind(method.clone()));
        }
        if self.invoke == Invoke::Super {
            self.require_named_supertype(platform, method)?;
        }
        Ok(())
    }

    /// `invoke-super` must name the caller's class or one of its supertypes. The dex verifier relies on this check.
    ///
    /// Before API 24 a device makes no such check, and runs whatever method has the same position in the superclass's
    /// vtable. That is not safe to imitate, so those levels get the error too.
    fn require_named_supertype(&self, platform: &impl PlatformView, method: &Method) -> Check {
        let Some(from) = self.from.filter(|from| !from.is_subtype_of(self.named)) else { return Ok(()) };
        if self.named.is_interface() && platform.has(Rule::InterfaceSuperChecksReceiver) {
            let (receiver, interface, method) = (from.clone(), self.named.clone(), method.clone());
            return Err(LinkError::DoesNotImplement { receiver, interface, method, from: Some(from.clone()) });
        }
        // The message gives the class that declares the method, not the one that the call names.
        let symbol = Symbol::new(&method.class, self.name, self.descriptor);
        Err(LinkError::NoSuchMethod { symbol, invoke: self.invoke })
    }

    /// `invokespecial` cannot call an inherited constructor, nor name an interface that is not a direct supertype.
    fn require_special_in_reach(&self, method: &Method) -> Check {
        if method.is_constructor() && method.class != *self.named {
            return Err(LinkError::InheritedConstructor { symbol: self.symbol() });
        }
        if let Some(from) = self.from
            && self.named.is_interface()
            && !from.is_magic_accessor
            && from != self.named
            && !from.interfaces().contains(self.named)
        {
            return Err(LinkError::IndirectSuperinterface { from: from.clone(), symbol: self.symbol() });
        }
        Ok(())
    }

    /// Leaves a call that depends on its receiver to selection, and finds the target of any other.
    pub fn choose_call(&self, host: &mut impl Host, resolved: Method) -> Check<(Method, Call)> {
        let target = match self.invoke {
            Invoke::Interface => return Ok((resolved, Call::Select)),
            Invoke::Virtual if needs_selection(&resolved) => return Ok((resolved, Call::Select)),
            Invoke::Static | Invoke::Direct | Invoke::Virtual => resolved,
            Invoke::Special => self.special_target(host, resolved)?,
            Invoke::Super => self.super_target(host, resolved)?,
        };
        if target.access().is_abstract() {
            return Err(LinkError::AbstractTarget { named: self.named.clone(), method: target });
        }
        Ok((target, Call::Fixed))
    }

    /// The target of `invokespecial`. If the call names any superclass of the caller, the search starts at the direct
    /// superclass, so that a class in between can override the method.
    fn special_target(&self, host: &mut impl Host, resolved: Method) -> Check<Method> {
        let super_call = self.from.filter(|from| *from != self.named && from.is_subclass_of(self.named));
        let (from, superclass) = match super_call.map(|from| (from, from.superclass())) {
            Some((from, Some(superclass))) if !resolved.is_constructor() => (from, superclass),
            _ => return own_or_default(host, self.named, resolved),
        };

        // Steps 1 and 2: an instance method of the superclass, or of one of its own superclasses.
        let mut declared = superclass.methods_in_lineage(self.name, self.descriptor);
        if let Some(target) = declared.find(|method| !method.access().is_static()) {
            self.constrain_loaders(host, from, &target)?;
            return Ok(target);
        }

        // Step 4: its default method. Step 3 is only for a call that names an interface.
        let target = own_or_default(host, superclass, resolved)?;
        if target.access().is_abstract() {
            let is_descriptive = host.is_android() || host.has(Rule::DescriptiveErrors);
            let named = if is_descriptive { target.class.clone() } else { self.named.clone() };
            return Err(LinkError::AbstractTarget { named, method: target });
        }
        Ok(target)
    }

    /// The target of `invoke-super`, as ART's `FindSuperMethodToCall` finds it. It is what a virtual call would select
    /// for an instance of the caller's superclass, or for one of the interface that the call names.
    fn super_target(&self, platform: &impl PlatformView, resolved: Method) -> Check<Method> {
        let Some(from) = self.from else { return Ok(resolved) };
        if self.named.is_interface() {
            return own_or_default(platform, self.named, resolved);
        }
        let superclass = from.superclass().ok_or_else(|| self.no_such_method())?;
        // A call that names the caller's own class may have resolved to the caller's own method.
        let inherited =
            if superclass.is_subtype_of(&resolved.class) { Some(resolved) } else { self.search(platform, superclass) };
        let inherited = inherited.filter(Method::is_virtual).ok_or_else(|| self.no_such_method())?;
        match find_override(platform, superclass, &inherited) {
            Some(target) => Ok(target),
            None => own_or_default(platform, superclass, inherited),
        }
    }
}

/// What `class` runs for `resolved`. Resolution accepts any method of a superinterface, but a call needs the one default
/// method among them.
fn own_or_default(platform: &impl PlatformView, class: &Arc<Class>, resolved: Method) -> Check<Method> {
    if !resolved.class.is_interface() || resolved.class == *class {
        return Ok(resolved);
    }
    if let Some(default) = only_default(class, &resolved) {
        return Ok(default);
    }
    match no_single_default(platform, class, &resolved) {
        Some(error) => Err(error),
        None => Ok(resolved),
    }
}
