//! The messages for a call that finds no implementation.

use clinit_model::AccessFlags;

use super::{kind, modifiers, unqualified};
use crate::class::{Class, Method};
use crate::error::ErrorClass::*;
use crate::error::{LinkError, Thrown};
use crate::instruction::Invoke;
use crate::wording::pretty_method;

pub(super) fn not_implemented(
    receiver: &Class,
    resolved: &Method,
    holder: &Class,
    selected: Option<&Method>,
) -> String {
    let (receiver, method) = (receiver.java_name(), resolved_method(resolved, holder));
    let text = format!("Receiver class {receiver} does not define or inherit an implementation of the {method}.");
    match selected.filter(|selected| *selected != resolved) {
        Some(selected) => format!("{text} Selected method is 'abstract {}'.", pretty_method(selected)),
        None => text,
    }
}

fn resolved_method(method: &Method, holder: &Class) -> String {
    // If the holder does not declare the method, it has an overpass for it, which is public and not abstract.
    let access = if *holder == *method.class { method.access() } else { AccessFlags::PUBLIC };
    let modifiers = modifiers(access, AccessFlags::ABSTRACT | AccessFlags::PRIVATE);
    let method = unqualified(method.name(), method.descriptor());
    format!("resolved method '{modifiers}{method}' of {} {}", kind(holder), holder.java_name())
}

/// A call that has worked before goes through the receiver's table of methods. The code that throws from there knows
/// less about the call than the resolver did.
pub(in crate::wording) fn render_from_table(error: &LinkError, invoke: Invoke) -> Option<Thrown> {
    Some(match error {
        LinkError::AbstractMethod { receiver, resolved, holder, .. } if invoke == Invoke::Interface => {
            AbstractMethod.saying(not_implemented(receiver, resolved, holder, None))
        }
        LinkError::AbstractMethod { resolved, selected, .. } => {
            let method = selected.as_ref().unwrap_or(resolved);
            AbstractMethod.saying(format!("Missing implementation of {}.", resolved_method(method, &method.class)))
        }
        LinkError::ImplementationNotPublic { .. } => IllegalAccess.bare(),
        _ => return None,
    })
}
