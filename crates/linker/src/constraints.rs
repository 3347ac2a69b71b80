//! Loader constraints (JVMS §5.3.4): loaders whose classes share a signature must agree on the classes in it.
//!
//! Android has no such rule, and takes one loader's class for the other's. A VM keeps the table there all the same, to
//! learn which classes it must be [wary of](Host::distrust).

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

use crate::{Class, ClassId, Host, LinkError, LoaderId, Signature};

/// For each class name, the sets of loaders that must give the same class.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LoaderConstraints {
    by_name: FxHashMap<Box<str>, Vec<Agreement>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Agreement {
    loaders: Vec<LoaderId>,
    /// The class and its defining loader, once any of the loaders has given one.
    class: Option<Agreed>,
}

type Agreed = (ClassId, LoaderId);

impl LoaderConstraints {
    /// Drops every mention of the loaders that were unloaded, and of their classes.
    pub fn forget(&mut self, is_dead: impl Fn(LoaderId) -> bool) {
        self.by_name.retain(|_, agreements| {
            agreements.retain_mut(|agreement| {
                agreement.loaders.retain(|&loader| !is_dead(loader));
                agreement.class.take_if(|(_, definer)| is_dead(*definer));
                agreement.loaders.len() > 1
            });
            !agreements.is_empty()
        });
    }

    /// Binds two loaders, one of which may already give `class`. If they cannot agree, it changes nothing and
    /// gives two of the rivals.
    fn add(&mut self, name: &str, loaders: [LoaderId; 2], class: Option<Agreed>) -> Result<(), [ClassId; 2]> {
        let agreements = self.by_name.entry(name.into()).or_default();
        let is_involved = |agreement: &Agreement| loaders.iter().any(|loader| agreement.loaders.contains(loader));
        let mut classes = agreements.iter().filter(|it| is_involved(it)).filter_map(|it| it.class).chain(class);
        let class = classes.next();
        if let Some((first, second)) = class.zip(classes.find(|&other| Some(other) != class)) {
            return Err([first.0, second.0]);
        }
        let mut merged = loaders.to_vec();
        merged.extend(agreements.extract_if(.., |it| is_involved(it)).flat_map(|it| it.loaders));
        merged.sort();
        merged.dedup();
        agreements.push(Agreement { loaders: merged, class });
        Ok(())
    }

    /// Notes that `loader` gives `class`, or says which class it is bound to give.
    fn settle(&mut self, loader: LoaderId, class: &Class) -> Result<(), ClassId> {
        let mut agreements = self.by_name.get_mut(class.name()).into_iter().flatten();
        let Some(agreement) = agreements.find(|it| it.loaders.contains(&loader)) else { return Ok(()) };
        let (agreed, _) = *agreement.class.get_or_insert((class.id, class.loader));
        if agreed == class.id { Ok(()) } else { Err(agreed) }
    }
}

/// Call before recording that `loader` defined `class` or gave it by delegation; on an error, record nothing.
pub fn record_load(host: &mut impl Host, loader: LoaderId, class: &Arc<Class>) -> Result<(), LinkError> {
    let outcome = host.constraints().map_or(Ok(()), |table| table.settle(loader, class));
    match outcome {
        Err(existing) if !tolerates(host, [class.id, existing]) => {
            Err(LinkError::ConstrainedLoad { loader, class: class.clone(), existing: host.class(existing) })
        }
        _ => Ok(()),
    }
}

/// Binds the loaders of a member and of the one that stands in for it on an instance of a rival class.
pub fn constrain_stand_in(host: &mut impl Host, signature: Signature) -> Result<(), LinkError> {
    let (descriptor, classes) = match &signature {
        Signature::Field { from, field } => (field.descriptor(), [from, &field.class]),
        Signature::Method { from, method, .. } => (method.descriptor(), [from, &method.class]),
        Signature::Override { method, inherited, .. } => (method.descriptor(), [&method.class, &inherited.class]),
    };
    constrain(host, descriptor, classes.map(|class| class.loader), || signature.clone())
}

/// Binds two loaders to agree on every class in `descriptor`.
pub(crate) fn constrain(
    host: &mut impl Host,
    descriptor: &str,
    loaders: [LoaderId; 2],
    signature: impl FnOnce() -> Signature,
) -> Result<(), LinkError> {
    if loaders[0] == loaders[1] || host.is_android() && host.constraints().is_none() {
        return Ok(());
    }
    for name in contestable_names(descriptor) {
        if agree(host, name, loaders).is_err_and(|rivals| !tolerates(host, rivals)) {
            return Err(LinkError::Constraint { signature: signature(), name: name.into() });
        }
    }
    Ok(())
}

fn agree(host: &mut impl Host, name: &str, loaders: [LoaderId; 2]) -> Result<(), [ClassId; 2]> {
    let class = match loaders.map(|loader| host.loaded_class(loader, name)) {
        // Neither answer can change, so there is nothing to remember.
        [Some(first), Some(second)] => return if first == second { Ok(()) } else { Err([first, second]) },
        [first, second] => first.or(second).map(|id| (id, host.class(id).loader)),
    };
    host.constraints().map_or(Ok(()), |table| table.add(name, loaders, class))
}

/// Whether instances of each class may pass for the other's. The boot classes' own code checks nothing, so to it the
/// two must be the same.
fn tolerates(host: &mut impl Host, rivals: [ClassId; 2]) -> bool {
    let [first, second] = rivals.map(|id| host.class(id));
    let [first_base, second_base] = [&first, &second].map(|it| it.lineage().find(|it| it.loader == LoaderId::BOOT));
    let is_tolerable = host.is_android() && first_base == second_base;
    if is_tolerable {
        let own = first.lineage().chain(second.lineage()).filter(|it| it.loader != LoaderId::BOOT);
        own.for_each(|class| host.distrust(class));
    }
    is_tolerable
}

/// The classes in a descriptor that two loaders could disagree on. Only the JDK may define those of `java.*`.
pub(crate) fn contestable_names(descriptor: &str) -> impl Iterator<Item = &str> {
    let names = descriptor.split_terminator(';').filter_map(|part| Some(part.split_once('L')?.1));
    names.filter(|name| !name.starts_with("java/"))
}
