//! Resolving a class (JVMS §5.4.3.1).

use std::sync::Arc;

use crate::access::check_class_access;
use crate::limits::MAX_ARRAY_DIMENSIONS;
use crate::{Class, Failure, Host, LinkError, LoaderId, Lookup, Result, Rule};

/// What a class is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassUse {
    /// To make an instance, which must be possible.
    New,
    /// A class constant, `instanceof` or a catch type: Dalvik's pre-verified rule passes these by.
    Constant,
    /// A cast, a new array or the owner of a member.
    Other,
}

/// The class or array class that `loader` gives for `name`, with no access check.
pub fn load<H: Host>(host: &mut H, loader: LoaderId, name: &str) -> Result<Arc<Class>, H::Error> {
    let missing = |cause| Failure::Link { error: Box::new(LinkError::NoClassDef { name: name.into() }), cause };
    let descriptor = name.trim_start_matches('[');
    let dimensions = name.len() - descriptor.len();
    let lookup = match descriptor.as_bytes() {
        _ if dimensions == 0 => host.find_class(loader, name),
        _ if dimensions > MAX_ARRAY_DIMENSIONS => Lookup::Missing(None),
        [letter] if b"ZBCSIJFD".contains(letter) => Lookup::Found(host.primitive(*letter)),
        [b'L', first, .., b';'] if *first != b'[' => host.find_class(loader, &descriptor[1..descriptor.len() - 1]),
        _ => Lookup::Missing(None),
    };
    match lookup {
        Lookup::Found(element) => (0..dimensions).try_fold(element, |it, _| host.array_of(&it)).map_err(Failure::Host),
        Lookup::Missing(cause) => Err(missing(cause)),
        Lookup::Failed(error) => Err(Failure::Host(error)),
        Lookup::Unknown => Err(Failure::Unknown(name.into())),
    }
}

/// The class that `name` means to the code of `from`, with no access check. A hidden class is known only to itself.
pub fn load_for<H: Host>(host: &mut H, from: &Arc<Class>, name: &str) -> Result<Arc<Class>, H::Error> {
    if from.def().is_some_and(|def| def.name() == name) {
        return Ok(from.clone());
    }
    match load(host, from.loader, name) {
        // On Android a class file in an app's loader is a proxy or the like that the JDK has generated. It may name
        // classes of the JDK that the loader keeps from the app.
        Err(failure @ Failure::Link { .. }) if host.is_android() && !from.is_dex() && from.loader != LoaderId::BOOT => {
            load(host, LoaderId::BOOT, name).or(Err(failure))
        }
        outcome => outcome,
    }
}

/// Resolves the class that an instruction of `from` names.
pub fn resolve_class<H: Host>(
    host: &mut H,
    from: &Arc<Class>,
    name: &str,
    usage: ClassUse,
) -> Result<Arc<Class>, H::Error> {
    let class = if from.is_dex() {
        let class = load_for_dex(host, from, name, usage)?;
        require_access(host, from, &class)?;
        class
    } else {
        host.resolve_once(from, name, |host| {
            let class = load_for(host, from, name)?;
            require_access(host, from, &class)?;
            Ok(class)
        })?
    };
    if usage == ClassUse::New && (class.is_interface() || class.access().is_abstract()) {
        return Err(LinkError::Instantiation { class }.into());
    }
    if usage == ClassUse::New && class.loader == LoaderId::BOOT && class.name() == "java/lang/Class" {
        return Err(LinkError::ForgedMirror.into());
    }
    Ok(class)
}

/// Resolves a class that a method type of `from` names. Such a name has no entry of its own in the pool, so its failure
/// is not remembered, and as for the verifier, it never means a hidden class.
pub fn resolve_descriptor_class<H: Host>(host: &mut H, from: &Arc<Class>, name: &str) -> Result<Arc<Class>, H::Error> {
    let class = load(host, from.loader, name)?;
    require_access(host, from, &class)?;
    Ok(class)
}

/// The class through which `from` names a member. ART checks access to it only once the member is found.
pub(super) fn resolve_owner<H: Host>(host: &mut H, from: &Arc<Class>, name: &str) -> Result<Arc<Class>, H::Error> {
    if from.is_dex() {
        load_for_dex(host, from, name, ClassUse::Other)
    } else {
        resolve_class(host, from, name, ClassUse::Other)
    }
}

fn load_for_dex<H: Host>(host: &mut H, from: &Arc<Class>, name: &str, usage: ClassUse) -> Result<Arc<Class>, H::Error> {
    let class = load_for(host, from, name)?;
    let element = class.element();
    if host.has(Rule::Dalvik)
        && usage != ClassUse::Constant
        && element.loader != LoaderId::BOOT
        && element.is_dex()
        && (element.loader != from.loader || element.location != from.location)
        && host.is_preverified(from)
    {
        return Err(LinkError::Preverified { from: from.clone(), class }.into());
    }
    Ok(class)
}

pub(super) fn require_access(
    host: &impl Host,
    from: &Arc<Class>,
    class: &Arc<Class>,
) -> std::result::Result<(), LinkError> {
    check_class_access(host, from, class).map_err(|why| LinkError::InaccessibleClass {
        from: from.clone(),
        class: class.clone(),
        why,
        call: None,
    })
}
