//! A reference to a method, as the steps of its resolution pass it on.

use std::sync::Arc;

use crate::class::{Class, Method};
use crate::constraints::constrain;
use crate::error::{Check, LinkError, Signature, Symbol};
use crate::host::Host;
use crate::instruction::Invoke;
use crate::search::{find_method, find_method_for, holder};
use crate::view::PlatformView;

pub(super) struct MethodRequest<'a> {
    /// `None` for JNI and trusted method handles, which may access anything.
    pub from: Option<&'a Arc<Class>>,
    pub named: &'a Arc<Class>,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub invoke: Invoke,
}

impl MethodRequest<'_> {
    /// Whether the reference is in dex code, and so follows Android's rules.
    pub fn is_from_dex(&self) -> bool {
        self.from.is_some_and(|from| from.is_dex())
    }

    /// Method lookup in `class`, among the methods that the caller can see on its platform.
    pub fn search(&self, platform: &impl PlatformView, class: &Arc<Class>) -> Option<Method> {
        match self.from {
            Some(from) => find_method_for(platform, from, class, self.name, self.descriptor),
            None => find_method(class, self.name, self.descriptor),
        }
    }

    /// Binds the caller's loader and the method's to agree on the classes in the descriptor (JVMS §5.3.4).
    pub fn constrain_loaders(&self, host: &mut impl Host, from: &Arc<Class>, method: &Method) -> Check {
        // The *holder* is the class that HotSpot takes to declare the method: the declaring class or the named one. It
        // is costly to find, and if both have the caller's loader there is nothing to constrain.
        let is_one_loader = from.loader == method.class.loader && from.loader == self.named.loader;
        if is_one_loader {
            return Ok(());
        }
        let holder = holder(host, self.named, method);
        let signature = || Signature::Method { from: from.clone(), named: self.named.clone(), method: method.clone() };
        constrain(host, method.descriptor(), [from.loader, holder.loader], signature)
    }

    pub fn symbol(&self) -> Symbol {
        Symbol::new(self.named, self.name, self.descriptor)
    }

    pub fn no_such_method(&self) -> LinkError {
        LinkError::NoSuchMethod { symbol: self.symbol(), invoke: self.invoke }
    }

    /// The error for a `method` that this kind of instruction cannot call.
    pub fn wrong_kind(&self, method: Method) -> LinkError {
        LinkError::WrongMethodKind { from: self.from.cloned(), named: self.named.clone(), method, invoke: self.invoke }
    }
}
