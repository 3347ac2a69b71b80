//! `Class`: what encloses a class, what it encloses, its nest, and the subclasses that it permits.

use std::sync::Arc;

use clinit_linker::{self as linker, Class, Host};
use clinit_model::InnerClass;
use clinit_reflect::mirror::{self, class_of, nest_host, optional_string, resolve};
use clinit_vm::{ClassId, ClassNatives, Obj, Result, Thread};

pub fn natives(class: &mut ClassNatives) {
    class
        .add("getDeclaringClass0", declaring_class)
        .add("getDeclaredClasses0", declared_classes)
        .add("getEnclosingMethod0", enclosing_method)
        .add("getSimpleBinaryName0", |t: &mut Thread, this| {
            let class = class_of(t, this);
            as_nested(&class).and_then(|nested| nested.simple_name).map(|name| t.interned(name)).transpose()
        })
        .add("getNestHost0", |t: &mut Thread, this| nest_host(t, this).map(|host| t.mirror(host.id)))
        .add("getNestMembers0", nest_members)
        .add("getPermittedSubclasses0", |t: &mut Thread, this| {
            let class = class_of(t, this);
            let Some(names) = class.def().and_then(|def| def.permitted_subclasses()) else { return Ok(None) };
            let classes: Vec<_> = resolve_leniently(t, &class, names)?.iter().map(|class| class.id).collect();
            mirror::array(t, &classes).map(Some)
        });
}

fn as_nested(class: &Class) -> Option<InnerClass<'_>> {
    class.def()?.as_inner_class()
}

fn declaring_class(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let class = class_of(t, this);
    let Some(outer) = as_nested(&class).and_then(|nested| nested.outer) else { return Ok(None) };
    let outer = resolve(t, &class, outer)?;
    require_listed(t, &outer, &class).map(|()| Some(t.mirror(outer.id)))
}

/// Dex keeps no such agreement: R8 drops the outer class's list and keeps the inner class's annotation.
fn require_listed(t: &mut Thread, outer: &Class, inner: &Class) -> Result<()> {
    let lists = |row: &InnerClass| row.inner == inner.name() && row.outer == Some(outer.name());
    if inner.is_dex() || outer.def().is_some_and(|def| def.inner_classes().iter().any(lists)) {
        return Ok(());
    }
    let message = format!("{} and {} disagree on InnerClasses attribute", outer.java_name(), inner.java_name());
    Err(t.throw("java/lang/IncompatibleClassChangeError", message))
}

fn declared_classes(t: &mut Thread, this: Obj) -> Result<Obj> {
    let class = class_of(t, this);
    let rows = class.def().map(|def| def.inner_classes()).unwrap_or_default();
    let members = rows.iter().filter(|row| row.outer == Some(class.name()));
    let members: Vec<ClassId> = members.map(|row| Ok(resolve(t, &class, row.inner)?.id)).collect::<Result<_>>()?;
    mirror::array(t, &members)
}

fn enclosing_method(t: &mut Thread, this: Obj) -> Result<Option<Obj>> {
    let class = class_of(t, this);
    let Some(enclosing) = class.def().and_then(|def| def.enclosing_method()) else { return Ok(None) };
    let outer = resolve(t, &class, enclosing.class)?;
    let (name, descriptor) = enclosing.method.unzip();
    let parts = [Some(t.mirror(outer.id)), optional_string(t, name)?, optional_string(t, descriptor)?];
    t.object_array_from(t.well_known.object, parts, |_, part| Ok(part)).map(Some)
}

fn nest_members(t: &mut Thread, this: Obj) -> Result<Obj> {
    let host = nest_host(t, this)?;
    let names = host.def().map(|def| def.nest_members()).unwrap_or_default();
    let mut members = vec![host.id];
    for member in resolve_leniently(t, &host, names)? {
        if t.linking(|t| linker::nest_host(t, &member))? == host {
            members.push(member.id);
        }
    }
    mirror::array(t, &members)
}

/// Leaves out the classes that cannot be resolved.
fn resolve_leniently(t: &mut Thread, from: &Arc<Class>, names: Vec<&str>) -> Result<Vec<Arc<Class>>> {
    let attempt = |name| match resolve(t, from, name) {
        Err(thrown) if !t.is_fatal(&thrown) => None,
        outcome => Some(outcome),
    };
    names.into_iter().filter_map(attempt).collect()
}
