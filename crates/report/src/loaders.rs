//! The loaders that have not been collected, and the classes that several of them have defined.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use clinit_vm::{Class, Field, LoaderId, Obj, Result, Thread};
use serde::{Deserialize, Serialize};

pub const CLASS_LOADER: &str = "java/lang/ClassLoader";
const PARENT: Field<Option<Obj>> = Field::new(CLASS_LOADER, "parent");
/// JDK 8 lacks it.
const NAME: Field<Option<Obj>> = Field::new(CLASS_LOADER, "name");

#[derive(Serialize, Deserialize)]
pub struct Loader {
    pub name: String,
    pub classes: usize,
    /// How many ancestors it has.
    pub depth: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Duplicate {
    pub class: String,
    pub loaders: Vec<String>,
}

/// Each is followed by its descendants.
pub fn all(t: &mut Thread) -> Result<Vec<Loader>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    let mut unplaced = t.loader_ids();
    let mut known = BTreeSet::from_iter(unplaced.iter().copied().chain([LoaderId::BOOT]));
    while let Some(id) = unplaced.pop() {
        let object = t.loader_object(id).ok_or_else(|| t.null_pointer())?;
        let parent = parent_of(t, object)?;
        // A parent that has never loaded a class gets its id only now.
        let parent = t.loader_id(parent);
        unplaced.extend(known.insert(parent).then_some(parent));
        children.entry(parent).or_default().push(id);
    }
    let (mut loaders, mut pending) = (Vec::new(), vec![(LoaderId::BOOT, 0)]);
    while let Some((id, depth)) = pending.pop() {
        loaders.push(Loader { name: name_of(t, id)?, classes: class_count(t, id), depth });
        pending.extend(children.remove(&id).into_iter().flatten().map(|child| (child, depth + 1)));
    }
    Ok(loaders)
}

pub fn duplicates(t: &mut Thread) -> Result<Vec<Duplicate>> {
    let mut definers = BTreeMap::<_, Vec<_>>::new();
    named_classes(t).for_each(|class| definers.entry(class.binary_name()).or_default().push(class.loader()));
    definers.retain(|_, loaders| loaders.len() > 1);
    let describe = |(class, loaders): (String, Vec<LoaderId>)| {
        Ok(Duplicate { class, loaders: loaders.into_iter().map(|id| name_of(t, id)).collect::<Result<_>>()? })
    };
    definers.into_iter().map(describe).collect()
}

pub fn class_count(t: &Thread, loader: LoaderId) -> usize {
    named_classes(t).filter(|class| class.loader() == loader).count()
}

/// All but arrays, primitive types and hidden classes.
fn named_classes(t: &Thread) -> impl Iterator<Item = &Rc<Class>> {
    t.all_classes().filter(|class| class.def().is_some() && !class.linked().is_hidden())
}

pub fn parent_of(t: &mut Thread, loader: Obj) -> Result<Option<Obj>> {
    t.get(loader, PARENT)
}

/// Its `getName()`, or else its class.
pub fn name_of(t: &mut Thread, loader: LoaderId) -> Result<String> {
    let Some(object) = t.loader_object(loader) else { return Ok("bootstrap".to_owned()) };
    let name = if t.has_field(NAME)? { t.get(object, NAME)? } else { None };
    Ok(name.map_or_else(|| t.class_of(object).binary_name(), |name| t.string(name)))
}
