//! Reflecting on one member of an app's class by its name.
//!
//! The JDK would resolve the types of all the members first. ART does not, and it shows: most classes name some type
//! that is absent, and a type that is loaded before a patch stays unpatched.

use std::sync::Arc;

use clinit_linker::{Class, Rule};
use clinit_model::{self as model, AccessFlags};
use clinit_reflect::{new_executable, new_field};
use clinit_vm::{Field, FieldId, LoaderId, MethodId, Natives, Obj, Result, Thread};
use rustc_hash::FxHashMap;

use crate::replaced::{is_called_by_android, original};
use crate::state::state;

const FIELD_BY_NAME: &str = "(Ljava/lang/String;)Ljava/lang/reflect/Field;";
const METHOD_BY_NAME: &str = "(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Declared or inherited.
    Public,
    Declared,
    DeclaredPublic,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    Field(FieldId),
    Method(MethodId),
}

/// The objects that callers get copies of, which share an accessor. Each is kept alive by its class.
#[derive(Default)]
pub(crate) struct Roots(FxHashMap<LoaderId, FxHashMap<Member, Obj>>);

pub fn register(natives: &mut Natives) {
    natives.class("java/lang/Class", |class| {
        for (field_getter, method_getter, scope) in
            [("getField", "getMethod", Scope::Public), ("getDeclaredField", "getDeclaredMethod", Scope::Declared)]
        {
            class.replace(field_getter, FIELD_BY_NAME, move |t: &mut Thread, this, name| field(t, this, name, scope));
            class.replace(method_getter, METHOD_BY_NAME, move |t: &mut Thread, this, name, parameters| {
                method(t, this, name, parameters, scope)
            });
        }
        class.replace("getConstructor0", "([Ljava/lang/Class;I)Ljava/lang/reflect/Constructor;", constructor);
    });
}

pub fn forget_loader(t: &mut Thread, loader: LoaderId) {
    state(t).roots.0.remove(&loader);
}

fn dex_class(t: &Thread, mirror: Obj) -> Option<Arc<Class>> {
    Some(t.class(t.mirrored(mirror)).linked()).filter(|class| class.is_dex()).cloned()
}

fn field(t: &mut Thread, this: Obj, name: Obj, scope: Scope) -> Result<Obj> {
    if t.mirrored(this) == t.well_known.string && is_hidden_from_string(t, name) {
        return Err(t.throw("java/lang/NoSuchFieldException", "No field value in class Ljava/lang/String;"));
    }
    let Some(class) = dex_class(t, this) else { return original(t, (this, name)) };
    let name = t.string(name);
    let find = |owner: &Arc<Class>| {
        let field = owner.def()?.fields_named(&name).find(|field| scope.admits(field.access()))?;
        Some(FieldId { class: owner.id, index: field.index() })
    };
    let found = scope.owners(&class).iter().find_map(find);
    let Some(found) = found else {
        let (descriptor, owner, location) = (class.descriptor(), class.java_name(), &class.location);
        let described =
            format!("No field {name} in class {descriptor} (declaration of '{owner}' appears in {location})");
        let is_described = scope == Scope::Declared && t.platform.has(Rule::DescriptiveDeclaredField);
        return Err(t.throw("java/lang/NoSuchFieldException", if is_described { described } else { name }));
    };
    let root = root(t, Member::Field(found))?;
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Field;", ())
}

/// Code that finds the field takes it for a `char[]`, which the JDK's is not.
fn is_hidden_from_string(t: &mut Thread, field: Obj) -> bool {
    t.platform.has(Rule::StringValueHidden) && t.string(field) == "value" && is_called_by_android(t)
}

fn method(t: &mut Thread, this: Obj, name: Obj, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let text = t.string(name);
    let Some(class) = dex_class(t, this).filter(|_| !text.starts_with('<')) else {
        return original(t, (this, name, parameters));
    };
    let root = executable(t, &class, &text, parameters, scope)?;
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Method;", ())
}

/// `which` is `Member.PUBLIC` or `Member.DECLARED`. JDK 8 returns a copy, where later ones leave that to the caller.
fn constructor(t: &mut Thread, this: Obj, parameters: Option<Obj>, which: i32) -> Result<Obj> {
    let Some(class) = dex_class(t, this) else { return original(t, (this, parameters, which)) };
    let root =
        executable(t, &class, "<init>", parameters, if which == 0 { Scope::DeclaredPublic } else { Scope::Declared })?;
    if t.jdk_has_modules() {
        return Ok(root);
    }
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Constructor;", ())
}

fn executable(t: &mut Thread, class: &Arc<Class>, name: &str, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let mirrors = parameters.map(|array| t.object_elements(array)).unwrap_or_default();
    let types: Vec<_> =
        mirrors.iter().map(|mirror| mirror.map(|mirror| t.class(t.mirrored(mirror)).linked().clone())).collect();
    let spell = |spell: fn(&Class) -> String| types.iter().map(move |it| it.as_deref().map_or("null".into(), spell));
    let start = format!("({})", spell(Class::descriptor).collect::<String>());

    for owner in scope.owners(class) {
        let is_inherited =
            |method: &model::Method| owner.id == class.id || !(owner.is_interface() && method.access().is_static());
        let named = owner.def().into_iter().flat_map(|def| def.methods_named(name)).filter(is_inherited);
        let fitting = named.filter(|method| scope.admits(method.access()) && method.descriptor().starts_with(&start));
        let Some(found) = fitting.min_by_key(|method| method.access().contains(AccessFlags::SYNTHETIC)) else {
            continue;
        };
        let root = root(t, Member::Method(MethodId { class: owner.id, index: found.index() }))?;
        let kind = if name == "<init>" { "java/lang/reflect/Constructor" } else { "java/lang/reflect/Method" };
        let resolved = t.get(root, Field::new(kind, "parameterTypes"))?;
        // Another loader's class may have the same name.
        if t.object_elements(resolved) == mirrors {
            return Ok(root);
        }
    }
    let list = spell(Class::java_name).collect::<Vec<_>>().join(",");
    Err(t.throw("java/lang/NoSuchMethodException", format!("{}.{name}({list})", class.java_name())))
}

fn root(t: &mut Thread, member: Member) -> Result<Obj> {
    let (Member::Field(FieldId { class, .. }) | Member::Method(MethodId { class, .. })) = member;
    let class = t.class(class).clone();
    if let Some(&root) = state(t).roots.0.get(&class.loader()).and_then(|roots| roots.get(&member)) {
        return Ok(root);
    }
    let root = match member {
        Member::Field(field) => new_field(t, field)?,
        Member::Method(method) => new_executable(t, method)?,
    };
    class.retain(root);
    state(t).roots.0.entry(class.loader()).or_default().insert(member, root);
    Ok(root)
}

impl Scope {
    fn admits(self, access: AccessFlags) -> bool {
        self == Scope::Declared || access.is_public()
    }

    /// The classes to search, each before its supertypes.
    fn owners(self, class: &Arc<Class>) -> Vec<Arc<Class>> {
        let mut owners = vec![class.clone()];
        if self == Scope::Public {
            let superclasses = std::iter::successors(class.superclass(), |class| class.superclass());
            owners.extend(superclasses.filter(|_| !class.is_interface()).cloned());
            let mut interfaces = class.all_interfaces().to_vec();
            interfaces.sort_by_key(|interface| std::cmp::Reverse(interface.all_interfaces().len()));
            owners.extend(interfaces);
        }
        owners
    }
}
