//! The loader constraints that are in force (JVMS §5.3.4).

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::class::{Class, ClassId, LoaderId};

/// For each class name, the sets of loaders that must give the same class. No loader is in two sets of one name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LoaderConstraints {
    by_name: FxHashMap<Box<str>, Vec<Agreement>>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Agreement {
    loaders: Vec<LoaderId>,
    /// Set once any of the loaders has given a class.
    class: Option<AgreedClass>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct AgreedClass {
    pub id: ClassId,
    /// The class goes when this loader is unloaded.
    pub defining_loader: LoaderId,
}

impl AgreedClass {
    pub fn of(class: &Class) -> AgreedClass {
        AgreedClass { id: class.id, defining_loader: class.loader }
    }
}

/// Two classes of one name, given by loaders that ought to agree.
pub(crate) type Rivals = [ClassId; 2];

impl LoaderConstraints {
    /// Drops every mention of the loaders that were unloaded, and of their classes.
    pub fn forget(&mut self, is_dead: impl Fn(LoaderId) -> bool) {
        self.by_name.retain(|_, agreements| {
            agreements.retain_mut(|agreement| {
                agreement.loaders.retain(|&loader| !is_dead(loader));
                agreement.class.take_if(|class| is_dead(class.defining_loader));
                agreement.loaders.len() > 1
            });
            !agreements.is_empty()
        });
    }

    /// Binds two loaders to give the same class for `name`. `loaded` is the class that one of them gives already.
    /// Constraints are transitive, so the sets that the two are in become one. On failure nothing changes.
    pub(crate) fn add(
        &mut self,
        name: &str,
        loaders: [LoaderId; 2],
        loaded: Option<AgreedClass>,
    ) -> Result<(), Rivals> {
        let agreements = self.by_name.entry(name.into()).or_default();
        let is_involved = |agreement: &Agreement| loaders.iter().any(|loader| agreement.loaders.contains(loader));

        let involved = agreements.iter().filter(|agreement| is_involved(agreement));
        let mut classes = involved.filter_map(|agreement| agreement.class).chain(loaded);
        let class = classes.next();
        if let Some(first) = class
            && let Some(rival) = classes.find(|&other| other != first)
        {
            return Err([first.id, rival.id]);
        }

        let mut merged = loaders.to_vec();
        for agreement in agreements.extract_if(.., |agreement| is_involved(agreement)) {
            merged.extend(agreement.loaders);
        }
        merged.sort();
        merged.dedup();
        agreements.push(Agreement { loaders: merged, class });
        Ok(())
    }

    /// Notes that `loader` gives `class`. If it is bound to give another class of that name, fails with that class.
    pub(crate) fn record(&mut self, loader: LoaderId, class: &Class) -> Result<(), ClassId> {
        let Some(agreements) = self.by_name.get_mut(class.name()) else { return Ok(()) };
        let Some(agreement) = agreements.iter_mut().find(|agreement| agreement.loaders.contains(&loader)) else {
            return Ok(());
        };
        let agreed = agreement.class.get_or_insert(AgreedClass::of(class));
        if agreed.id == class.id { Ok(()) } else { Err(agreed.id) }
    }
}
