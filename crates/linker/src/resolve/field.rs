//! Resolving a field (JVMS §5.4.3.2), and the checks of the instructions that get and put one.

use std::sync::Arc;

use clinit_model::FieldRef;

use super::class::{require_access, resolve_owner};
use crate::constraints::constrain;
use crate::lookup::find_field_for;
use crate::{Class, Failure, Field, Host, LinkError, Method, PlatformView, Result, Signature, Symbol};
use crate::{can_access_class, can_access_member, find_field};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldAccess {
    Get,
    Put,
    GetStatic,
    PutStatic,
}

impl FieldAccess {
    pub fn is_static(self) -> bool {
        matches!(self, FieldAccess::GetStatic | FieldAccess::PutStatic)
    }

    pub fn is_put(self) -> bool {
        matches!(self, FieldAccess::Put | FieldAccess::PutStatic)
    }
}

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
    let named = resolve_owner(host, from, reference.class)?;
    let field = find(host, Some(from), &named, reference.name, reference.descriptor, access)?;
    check_access(host, from, &named, &field)?;
    // An old dex may give an interface an instance field, which no object has room for.
    if (field.access().is_static() || field.class.is_interface()) != access.is_static() {
        return Err(LinkError::WrongFieldKind { from: from.clone(), named, field }.into());
    }
    if access.is_put() && field.access().is_final() && !may_write_final(site, &field) {
        return Err(LinkError::FinalFieldWrite { writer: site.clone(), named, field }.into());
    }
    if access.is_static() && from.loader != field.class.loader {
        host.initialize(&field.class).map_err(Failure::Host)?;
    }
    constrain_field(host, from, &field)?;
    Ok(field)
}

/// Finds a field of `named` for a method handle or JNI. It may be static or not, whatever `access` says, and final.
/// Access to it is for the JDK's code to judge; the accessor only takes on the loader constraints.
pub fn link_field<H: Host>(
    host: &mut H,
    accessor: Option<&Arc<Class>>,
    named: &Arc<Class>,
    name: &str,
    descriptor: &str,
    access: FieldAccess,
) -> Result<Field, H::Error> {
    let field = find(host, accessor, named, name, descriptor, access)?;
    if let Some(from) = accessor {
        constrain_field(host, from, &field)?;
    }
    Ok(field)
}

fn find(
    platform: &impl PlatformView,
    user: Option<&Arc<Class>>,
    named: &Arc<Class>,
    name: &str,
    descriptor: &str,
    access: FieldAccess,
) -> std::result::Result<Field, LinkError> {
    let missing = || LinkError::NoSuchField { symbol: Symbol::new(named, name, descriptor), access };
    let found = match user {
        Some(user) => find_field_for(platform, user, named, name, descriptor),
        None => find_field(named, name, descriptor),
    };
    found.ok_or_else(missing)
}

fn check_access<H: Host>(host: &mut H, from: &Arc<Class>, named: &Arc<Class>, field: &Field) -> Result<(), H::Error> {
    if from.is_dex() && !can_access_class(host, from, &field.class) {
        require_access(host, from, named)?;
    }
    if !can_access_member(host, from, named, &field.class, field.access())? {
        return Err(LinkError::InaccessibleField { from: from.clone(), field: field.clone() }.into());
    }
    Ok(())
}

fn may_write_final(writer: &Method, field: &Field) -> bool {
    let version = writer.class.major_version();
    let initializer = if field.access().is_static() { "<clinit>" } else { "<init>" };
    writer.class == field.class && (version.is_none_or(|it| it < STRICT_FINAL_VERSION) || writer.name() == initializer)
}

fn constrain_field<H: Host>(host: &mut H, from: &Arc<Class>, field: &Field) -> std::result::Result<(), LinkError> {
    let signature = || Signature::Field { from: from.clone(), field: field.clone() };
    constrain(host, field.descriptor(), [from.loader, field.class.loader], signature)
}
