//! Resolving a method (JVMS §5.4.3.3 and §5.4.3.4), and the checks of the instructions that invoke one.

use std::sync::Arc;

use clinit_model::{AccessFlags, HandleTarget, MethodHandleIndex, MethodRef};

use super::class::resolve_owner;
use crate::access::check_class_access;
use crate::constraints::constrain;
use crate::lookup::{find_instead_of_uninherited, find_method_for, find_polymorphic};
use crate::overpass::{first_abstract, holder};
use crate::select::{find_override, no_single_default, only_default};
use crate::{Class, Host, LinkError, LoaderId, Method, PlatformView, Result, Rule, Signature, Symbol};
use crate::{can_access_class, can_access_member, find_method};

/// The kinds of invoke instruction. Dex's `invoke-polymorphic` is `Virtual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invoke {
    Static,
    Virtual,
    Interface,
    /// The JVM's `invokespecial`, which dex splits into the next two.
    Special,
    Direct,
    Super,
}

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
        let invoke = match &method {
            method if method.access().is_static() => Invoke::Static,
            method if !method.is_virtual() => Invoke::Special,
            method if method.class.is_interface() => Invoke::Interface,
            _ => Invoke::Virtual,
        };
        let call = if can_be_overridden(&method) { Call::Select } else { Call::Fixed };
        ResolvedMethod { named: method.class.clone(), method, call, invoke }
    }
}

/// Resolves the method that an instruction of `from` names.
pub fn resolve_method<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    reference: MethodRef<'_>,
    invoke: Invoke,
) -> Result<ResolvedMethod, H::Error> {
    let named = resolve_owner(host, from, reference.class)?;
    let request =
        Request { from: Some(from), named: &named, name: reference.name, descriptor: reference.descriptor, invoke };
    request.check_class_kind()?;
    if reference.interface.is_some_and(|claimed| claimed != named.is_interface()) && host.has(Rule::CheckedConstantKind)
    {
        return Err(LinkError::WrongConstantKind { symbol: request.symbol() }.into());
    }
    request.link(host)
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
    let request = Request { from: accessor, named, name, descriptor, invoke };
    request.check_class_kind()?;
    request.link(host)
}

/// Checks that the method handle at `index` in the pool of `from` takes `named` for the kind of class that it is.
pub fn check_handle_kind(
    platform: &impl PlatformView,
    from: &Class,
    index: MethodHandleIndex,
    named: &Arc<Class>,
) -> Check {
    let reference = from.def().and_then(|def| match def.method_handle(index)?.target {
        HandleTarget::Method(method) => def.method_ref(method),
        HandleTarget::Field(_) => None,
    });
    match reference.filter(|it| it.interface == Some(!named.is_interface()) && platform.has(Rule::CheckedConstantKind))
    {
        Some(it) => {
            Err(LinkError::WrongHandleKind { symbol: Symbol::new(named, it.name, it.descriptor), index: index.0 })
        }
        None => Ok(()),
    }
}

fn can_be_overridden(method: &Method) -> bool {
    let is_final = method.access().is_final() || method.class.access().is_final();
    method.is_virtual() && (!is_final || method.access().is_abstract())
}

type Check<T = ()> = std::result::Result<T, LinkError>;

struct Request<'a> {
    from: Option<&'a Arc<Class>>,
    named: &'a Arc<Class>,
    name: &'a str,
    descriptor: &'a str,
    invoke: Invoke,
}

impl Request<'_> {
    fn link<H: Host>(&self, host: &mut H) -> Result<ResolvedMethod, H::Error> {
        let polymorphic = find_polymorphic(self.named, self.name);
        let is_polymorphic = polymorphic.is_some();
        let method = polymorphic.map_or_else(|| self.find(host), Ok)?;
        let method = self.settle(host, method);
        if let Some(from) = self.from {
            self.check_access(host, from, &method)?;
            self.constrain(host, from, &method)?;
        }
        self.check_method_kind(&method)?;
        let (method, call) = match self.invoke {
            _ if is_polymorphic => (method, Call::Polymorphic),
            Invoke::Interface => (method, Call::Select),
            Invoke::Virtual if can_be_overridden(&method) => (method, Call::Select),
            Invoke::Special => (self.special_target(host, method)?, Call::Fixed),
            Invoke::Super => (self.super_target(host, method)?, Call::Fixed),
            Invoke::Static | Invoke::Direct | Invoke::Virtual => (method, Call::Fixed),
        };
        if call == Call::Fixed && method.access().is_abstract() {
            return Err(LinkError::AbstractTarget { named: self.named.clone(), method }.into());
        }
        Ok(ResolvedMethod { method, call, named: self.named.clone(), invoke: self.invoke })
    }

    /// Without a single default among the superinterfaces, the JVMS lets any of their methods be the resolved one.
    fn settle(&self, platform: &impl PlatformView, method: Method) -> Method {
        let is_arbitrary = method.class.is_interface() && method.class != *self.named && !platform.is_android();
        if is_arbitrary && self.named.loader != LoaderId::BOOT && only_default(self.named, &method).is_none() {
            return first_abstract(self.named, &method).unwrap_or(method);
        }
        method
    }

    fn find(&self, platform: &impl PlatformView) -> Check<Method> {
        // The rule is read last, and so only where it makes a difference.
        let is_art = || self.from.is_some_and(|from| from.is_dex()) && platform.has(Rule::InheritedMethodsFirst);
        match self.search(platform, self.named) {
            Some(found) => Ok(find_instead_of_uninherited(self.named, &found).filter(|_| is_art()).unwrap_or(found)),
            // ART blames the kind of call if an interface has the method only as one of `Object`'s protected ones.
            None => Err(match self.named.superclass().and_then(|object| object.method(self.name, self.descriptor)) {
                Some(method) if is_art() => {
                    let (from, named) = (self.from.cloned(), self.named.clone());
                    LinkError::WrongMethodKind { from, named, method, invoke: self.invoke }
                }
                _ => self.missing(),
            }),
        }
    }

    fn search(&self, platform: &impl PlatformView, class: &Arc<Class>) -> Option<Method> {
        match self.from {
            Some(from) => find_method_for(platform, from, class, self.name, self.descriptor),
            None => find_method(class, self.name, self.descriptor),
        }
    }

    fn symbol(&self) -> Symbol {
        Symbol::new(self.named, self.name, self.descriptor)
    }

    fn missing(&self) -> LinkError {
        LinkError::NoSuchMethod { symbol: self.symbol(), invoke: self.invoke }
    }

    fn check_class_kind(&self) -> Check {
        match (self.invoke, self.named.is_interface()) {
            (Invoke::Virtual, true) | (Invoke::Interface, false) => {
                Err(LinkError::WrongClassKind { named: self.named.clone() })
            }
            _ => Ok(()),
        }
    }

    fn check_access<H: Host>(&self, host: &mut H, from: &Arc<Class>, method: &Method) -> Result<(), H::Error> {
        if from.is_dex() && !can_access_class(host, from, &method.class) {
            check_class_access(host, from, self.named).map_err(|why| {
                let call = Some((self.invoke, method.clone()));
                LinkError::InaccessibleClass { from: from.clone(), class: self.named.clone(), why, call }
            })?;
        }
        // JLS §10.7: an array's `clone` is public.
        let is_array_clone = self.named.is_array() && self.name == "clone";
        let access = if is_array_clone { AccessFlags::PUBLIC } else { method.access() };
        if !can_access_member(host, from, self.named, &method.class, access)? {
            return Err(LinkError::InaccessibleMethod { from: from.clone(), method: method.clone() }.into());
        }
        Ok(())
    }

    fn constrain(&self, host: &mut impl Host, from: &Arc<Class>, method: &Method) -> Check {
        let signature = || Signature::Method { from: from.clone(), named: self.named.clone(), method: method.clone() };
        let is_foreign = from.loader != method.class.loader || from.loader != self.named.loader;
        let holder = if is_foreign { holder(host, self.named, method) } else { &method.class };
        constrain(host, method.descriptor(), [from.loader, holder.loader], signature)
    }

    fn check_method_kind(&self, method: &Method) -> Check {
        if method.is_constructor() && method.class != *self.named && self.invoke == Invoke::Special {
            return Err(LinkError::InheritedConstructor { symbol: self.symbol() });
        }
        if let Some(from) = self.from.filter(|from| self.invoke == Invoke::Special && self.is_indirect_interface(from))
        {
            return Err(LinkError::IndirectSuperinterface { from: from.clone(), symbol: self.symbol() });
        }
        let is_static = method.access().is_static();
        let fits = match self.invoke {
            Invoke::Static => is_static,
            Invoke::Direct => !is_static && !method.is_virtual(),
            Invoke::Super => !is_static && !method.is_constructor(),
            Invoke::Virtual | Invoke::Interface if self.from.is_some_and(|from| from.is_dex()) => method.is_virtual(),
            Invoke::Virtual | Invoke::Interface | Invoke::Special => !is_static,
        };
        if fits {
            return Ok(());
        }
        let (from, named) = (self.from.cloned(), self.named.clone());
        Err(LinkError::WrongMethodKind { from, named, method: method.clone(), invoke: self.invoke })
    }

    fn is_indirect_interface(&self, from: &Arc<Class>) -> bool {
        self.named.is_interface()
            && !from.is_magic_accessor
            && from != self.named
            && !from.interfaces().contains(self.named)
    }

    /// JVMS §6.5, `invokespecial`: a call that names any superclass starts from the direct one.
    fn special_target(&self, host: &mut impl Host, resolved: Method) -> Check<Method> {
        let is_super_call = |from: &&Arc<Class>| *from != self.named && from.is_subclass_of(self.named);
        let caller = self.from.filter(is_super_call).filter(|_| !resolved.is_constructor());
        let Some((from, start)) = caller.and_then(|from| Some((from, from.superclass()?))) else {
            return inherited_by(host, self.named, resolved);
        };
        let mut declared = start.lineage().filter_map(|class| class.method(self.name, self.descriptor));
        let Some(target) = declared.find(|method| !method.access().is_static()) else {
            let method = inherited_by(host, start, resolved)?;
            if method.access().is_abstract() {
                return Err(LinkError::AbstractTarget { named: method.class.clone(), method });
            }
            return Ok(method);
        };
        self.constrain(host, from, &target)?;
        Ok(target)
    }

    /// ART's `invoke-super` dispatches on the caller's superclass, or on the interface that it names.
    fn super_target(&self, platform: &impl PlatformView, resolved: Method) -> Check<Method> {
        let Some(from) = self.from else { return Ok(resolved) };
        if !from.is_subtype_of(self.named) {
            return Err(self.missing());
        }
        if self.named.is_interface() {
            return inherited_by(platform, self.named, resolved);
        }
        let start = from.superclass().ok_or_else(|| self.missing())?;
        let resolved = if start.is_subtype_of(&resolved.class) { Some(resolved) } else { self.search(platform, start) };
        let resolved = resolved.filter(Method::is_virtual).ok_or_else(|| self.missing())?;
        find_override(platform, start, &resolved).map_or_else(|| inherited_by(platform, start, resolved), Ok)
    }
}

/// Resolution settles for any superinterface method, but a call needs the one default among them.
fn inherited_by(platform: &impl PlatformView, class: &Arc<Class>, resolved: Method) -> Check<Method> {
    if !resolved.class.is_interface() || resolved.class == *class {
        return Ok(resolved);
    }
    match only_default(class, &resolved) {
        Some(default) => Ok(default),
        None => no_single_default(platform, class, &resolved).map_or(Ok(resolved), Err),
    }
}
