//! Method lookup for dex code. Android has had three ways of doing it, and each differs from the JVM's in rare cases.
//!
//! This starts from what the JVM's lookup finds, and corrects that. A rule is tested last in each condition, so that a
//! host which records the rules that were read sees only those that made a difference.

use super::request::MethodRequest;
use crate::class::Method;
use crate::error::Check;
use crate::instruction::Invoke;
use crate::platform::Rule;
use crate::search::{find_in_interfaces_added_below, find_in_superinterfaces, is_hidden_from, is_member_of};
use crate::view::PlatformView;

impl MethodRequest<'_> {
    pub fn look_up_for_dex(&self, platform: &impl PlatformView) -> Check<Method> {
        let Some(found) = self.search(platform, self.named) else {
            // An interface does not inherit the protected methods of `Object`. ART finds them on a second search, and
            // reports the wrong kind of call rather than a missing method.
            let object = self.named.superclass().filter(|_| self.named.is_interface());
            return Err(match object.and_then(|object| object.method(self.name, self.descriptor)) {
                Some(method) if !platform.has(Rule::Dalvik) => self.wrong_kind(method),
                _ => self.no_such_method(),
            });
        };
        if platform.has(Rule::Dalvik) {
            return self.correct_for_dalvik(platform, found);
        }
        if let Some(method) = self.find_of_own_kind(&found).filter(|method| self.can_see(platform, method))
            && platform.has(Rule::MethodsSearchedByKind)
        {
            return Ok(method);
        }
        if !is_member_of(self.named, &found)
            && let Some(method) = find_in_interfaces_added_below(self.named, &found)
            && platform.has(Rule::InheritedMethodsFirst)
        {
            return Ok(method);
        }
        Ok(found)
    }

    /// Dalvik's `dvmOptResolveMethod`.
    fn correct_for_dalvik(&self, platform: &impl PlatformView, found: Method) -> Check<Method> {
        if self.invoke == Invoke::Direct {
            // Only the named class itself is searched, and only its direct methods.
            let is_own_direct = found.class == *self.named && !found.is_virtual();
            return if is_own_direct { Ok(found) } else { Err(self.no_such_method()) };
        }
        if found.is_virtual() {
            return Ok(found);
        }
        // Dalvik copies an interface's method into a class that does not implement it. That copy is met before a direct
        // method of a superclass.
        let copied = find_in_interfaces_added_below(self.named, &found);
        Ok(copied.filter(|method| self.can_see(platform, method)).unwrap_or(found))
    }

    /// If `found` is not the kind of method that the instruction calls, one further up that is.
    fn find_of_own_kind(&self, found: &Method) -> Option<Method> {
        let in_classes = || self.named.methods_in_lineage(self.name, self.descriptor);
        let in_interfaces = || find_in_superinterfaces(self.named, self.name, self.descriptor);
        match self.invoke {
            Invoke::Static | Invoke::Direct if found.is_virtual() => in_classes().find(|method| !method.is_virtual()),
            Invoke::Virtual | Invoke::Super if !found.is_virtual() => {
                in_classes().find(Method::is_virtual).or_else(in_interfaces)
            }
            // An interface call searches the named class and its interfaces, and no superclass.
            Invoke::Interface if !found.class.is_interface() && found.class != *self.named => in_interfaces(),
            Invoke::Interface if !found.is_virtual() => in_interfaces(),
            _ => None,
        }
    }

    fn can_see(&self, platform: &impl PlatformView, method: &Method) -> bool {
        self.from.is_none_or(|from| !is_hidden_from(platform, from, method))
    }
}
