//! `Instrumentation.redefineClasses` and `retransformClasses`. Each changes all of its classes, or none.

use bytes::Bytes;
use clinit_vm::{ClassId, Field, LoaderId, Obj, Result, Thread};

use super::transform::Offer;
use crate::loading::define;
use crate::state::{run_options, state};

const DEFINITION: &str = "java/lang/instrument/ClassDefinition";

pub fn redefine(t: &mut Thread, _: Obj, _agent: i64, definitions: Obj) -> Result<()> {
    let mut versions = Vec::new();
    for definition in t.object_elements(definitions).into_iter().flatten() {
        let (mirror, bytes) = (
            t.get(definition, Field::new(DEFINITION, "mClass"))?,
            t.get(definition, Field::new(DEFINITION, "mClassFile"))?,
        );
        let (class, name) = modifiable(t, mirror)?;
        let bytes = Bytes::from(t.heap.elements::<u8>(bytes));
        versions.push((class, Offer::of_loaded(t, class, &name)?.to_all(t, bytes)?));
    }
    install(t, versions)
}

pub fn retransform(t: &mut Thread, _: Obj, _agent: i64, classes: Obj) -> Result<()> {
    let mut versions = Vec::new();
    for mirror in t.object_elements(classes) {
        let (class, name) = mirror.ok_or_else(|| t.null_pointer()).and_then(|mirror| modifiable(t, mirror))?;
        let key = (t.class(class).loader(), name.clone());
        let base = state(t).agents.bases.get(&key).cloned().unwrap_or_else(|| current_bytes(t, class));
        versions.push((class, Offer::of_loaded(t, class, &name)?.to_retransformers(t, base)?));
    }
    install(t, versions)
}

/// The class and its internal name.
fn modifiable(t: &mut Thread, mirror: Obj) -> Result<(ClassId, String)> {
    let class = t.mirrored(mirror);
    if !t.is_modifiable(class) {
        return Err(t.throw_with("java/lang/instrument/UnmodifiableClassException", None, None));
    }
    Ok((class, t.class(class).name().to_owned()))
}

fn current_bytes(t: &Thread, class: ClassId) -> Bytes {
    let file = t.class(class).def().and_then(|def| def.latest_revision().1.class_file());
    file.expect("a modifiable class has a class file").bytes().clone()
}

fn install(t: &mut Thread, mut versions: Vec<(ClassId, Bytes)>) -> Result<()> {
    versions.retain(|(class, bytes)| *bytes != current_bytes(t, *class));
    let mut checked = Vec::new();
    for (class, bytes) in versions {
        let loader = t.class(class).loader();
        let (def, verifies) =
            (define::read(t, loader, None, bytes)?, loader != LoaderId::BOOT && !run_options(t).no_verify);
        t.check_redefinition(class, &def, verifies)?;
        checked.push((class, def));
    }
    let changed = Vec::from_iter(checked.iter().map(|&(class, _)| class));
    t.redefine(checked);
    outdate_reflection(t, &changed)
}

/// A `Class` keeps its members and annotations, inherited ones included, until this count changes.
fn outdate_reflection(t: &mut Thread, changed: &[ClassId]) -> Result<()> {
    const COUNT: Field<i32> = Field::new("java/lang/Class", "classRedefinedCount");
    let is_affected = |class: ClassId| changed.iter().any(|&changed| t.is_subtype(class, changed));
    let mirrors = Vec::from_iter(t.all_classes().filter(|class| is_affected(class.id())).map(|class| class.mirror()));
    mirrors.into_iter().try_for_each(|mirror| t.get(mirror, COUNT).and_then(|count| t.set(mirror, COUNT, count + 1)))
}
