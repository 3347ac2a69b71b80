//! Resolving a field (JVMS §5.4.3.2), and the linking checks of the instructions that get and put one (§6.5).

use std::sync::Arc;

use clinit_model::FieldRef;

use super::access::{can_access_class, can_access_member};
use super::class::{require_access, resolve_named_class};
use crate::class::{Class, Field, Method};
use crate::constraints::constrain;
use crate::error::{Check, Failure, LinkError, Result, Signature, Symbol};
use crate::host::Host;
use crate::instruction::FieldAccess;
use crate::search::{find_field, find_field_for};

/// From this class-file version, only an initialiser may write a final field.
const STRICT_FINAL_VERSION: u16 = 53;

/// Resolves the field that an instruction of the method `site` names.
pub fn resolve_field<H: Host>(
    host: &mut H,
    site: &Method,
    reference: FieldRef<'_>,
    access: FieldAccess,
) -> Result<Field, H::Error> {
    let from = &site.class;
    let FieldRef { class, name, descriptor, .. } = reference;
    let named = resolve_named_class(host, from, class)?;
    let Some(field) = find_field_for(host, from, &named, name, descriptor) else {
        let symbol = Symbol::new(&named, name, descriptor);
        return Err(LinkError::NoSuchField { from: Some(from.clone()), symbol, access }.into());
    };
    // ART's `FindFieldFromCode` and Dalvik's `dvmOptResolveInstField` make these two checks in the other order.
    if from.is_dex() {
        require_kind(from, &named, &field, access)?;
        require_accessible(host, from, &named, &field)?;
    } else {
        require_accessible(host, from, &named, &field)?;
        require_kind(from, &named, &field, access)?;
    }
    if access.is_put() {
        require_writable(site, &named, &field)?;
    }
    // HotSpot initialises the class of a static field before it adds the constraints, and the order can be observed.
    if access.is_static() && from.loader != field.class.loader {
        host.initialize(&field.class).map_err(Failure::Host)?;
    }
    constrain_loaders(host, from, &field)?;
    Ok(field)
}

/// Finds a field of `named` for a method handle or JNI.
///
/// The JDK's own code checks access, and whether the field is static or final. So this only looks the field up and
/// constrains the accessor's loader, and `access` matters only to the message for a missing field.
pub fn link_field<H: Host>(
    host: &mut H,
    accessor: Option<&Arc<Class>>,
    named: &Arc<Class>,
    name: &str,
    descriptor: &str,
    access: FieldAccess,
) -> Result<Field, H::Error> {
    let found = match accessor {
        Some(from) => find_field_for(host, from, named, name, descriptor),
        None => find_field(named, name, descriptor),
    };
    let Some(field) = found else {
        return Err(LinkError::NoSuchField { from: None, symbol: Symbol::new(named, name, descriptor), access }.into());
    };
    if let Some(from) = accessor {
        constrain_loaders(host, from, &field)?;
    }
    Ok(field)
}

fn require_accessible<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    named: &Arc<Class>,
    field: &Field,
) -> Result<(), H::Error> {
    // For ART it is enough that one of the declaring class and the named class is accessible.
    if from.is_dex() && !can_access_class(host, from, &field.class) {
        require_access(host, from, named)?;
    }
    if !can_access_member(host, from, named, &field.class, field.access())? {
        return Err(LinkError::InaccessibleField { from: from.clone(), field: field.clone() }.into());
    }
    Ok(())
}

/// The field must be static if the instruction is for a static field, and otherwise not.
fn require_kind(from: &Arc<Class>, named: &Arc<Class>, field: &Field, access: FieldAccess) -> Check {
    // An old dex may give an interface an instance field. No object has room for one, so it counts as static.
    let is_static = field.access().is_static() || field.class.is_interface();
    if is_static != access.is_static() {
        return Err(LinkError::WrongFieldKind { from: from.clone(), named: named.clone(), field: field.clone() });
    }
    Ok(())
}

/// A final field may be written only by its own class, and in a newer class file only by an initialiser.
fn require_writable(writer: &Method, named: &Arc<Class>, field: &Field) -> Check {
    if !field.access().is_final() {
        return Ok(());
    }
    let initializer = if field.access().is_static() { "<clinit>" } else { "<init>" };
    let needs_initializer = writer.class.major_version().is_some_and(|version| version >= STRICT_FINAL_VERSION);
    if writer.class != field.class || needs_initializer && writer.name() != initializer {
        return Err(LinkError::FinalFieldWrite { writer: writer.clone(), named: named.clone(), field: field.clone() });
    }
    Ok(())
}

fn constrain_loaders(host: &mut impl Host, from: &Arc<Class>, field: &Field) -> Check {
    let signature = || Signature::Field { from: from.clone(), field: field.clone() };
    constrain(host, field.descriptor(), [from.loader, field.class.loader], signature)
}
