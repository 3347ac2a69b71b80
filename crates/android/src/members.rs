//! Reflecting on one member by its name. A member of the JDK's that the API level lacks is not found.
//!
//! For an app's class, the JDK would resolve the types of all the members first. ART does not, and it shows: most classes name some type
//! that is absent, and a type that is loaded before a patch stays unpatched.

use std::sync::Arc;

use clinit_linker::{Class, Rule};
use clinit_model::{self as model, AccessFlags};
use clinit_reflect::{field_of, method_of, new_executable, new_field};
use clinit_vm::{Field, FieldId, MethodId, Natives, Obj, Result, Thread};

use crate::callers::{CLASS, is_called_by_android, original};
use crate::listings::is_hidden;
use crate::state::{Member, state};

const FIELD_BY_NAME: &str = "(Ljava/lang/String;)Ljava/lang/reflect/Field;";
const METHOD_BY_NAME: &str = "(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Declared or inherited.
    Public,
    Declared,
    DeclaredPublic,
}

pub fn register(natives: &mut Natives) {
    natives.class(CLASS, |class| {
        for (field_getter, method_getter, scope) in
            [("getField", "getMethod", Scope::Public), ("getDeclaredField", "getDeclaredMethod", Scope::Declared)]
        {
            class.replace(field_getter, FIELD_BY_NAME, move |t: &mut Thread, this, name| field(t, this, name, scope));
            class.replace(method_getter, METHOD_BY_NAME, move |t: &mut Thread, this, name, parameters| {
                method(t, this, name, parameters, scope)
            });
        }
        class.replace("getConstructor0", "([Ljava/lang/Class;I)Ljava/lang/reflect/Constructor;", constructor);
        for getter in ["getConstructor", "getDeclaredConstructor"] {
            class.replace(getter, "([Ljava/lang/Class;)Ljava/lang/reflect/Constructor;", visible_constructor);
        }
    });
}

fn class_of(t: &Thread, mirror: Obj) -> Arc<Class> {
    t.class(t.mirrored(mirror)).linked().clone()
}

fn field(t: &mut Thread, this: Obj, name: Obj, scope: Scope) -> Result<Obj> {
    if t.mirrored(this) == t.well_known.string && is_hidden_from_string(t, name) {
        return Err(t.throw("java/lang/NoSuchFieldException", "No field value in class Ljava/lang/String;"));
    }
    let class = class_of(t, this);
    if !class.is_dex() {
        let found = original(t, (this, name))?;
        let member = Member::Field(field_of(t, found)?);
        if !(is_called_by_android(t) && is_hidden(t, &class, member)) {
            return Ok(found);
        }
    }
    let name = t.string(name);
    let find = |owner: &Arc<Class>| {
        let field = owner.def()?.fields_named(&name).find(|field| scope.admits(field.access()))?;
        Some(Member::Field(FieldId { class: owner.id, index: field.index() }))
            .filter(|&member| !is_hidden(t, &class, member))
    };
    let Some(found) = scope.owners(&class).iter().find_map(find) else {
        let (descriptor, owner, location) = (class.descriptor(), class.java_name(), &class.location);
        let described =
            format!("No field {name} in class {descriptor} (declaration of '{owner}' appears in {location})");
        let is_described = scope == Scope::Declared && t.platform.has(Rule::DescriptiveDeclaredField);
        return Err(t.throw("java/lang/NoSuchFieldException", if is_described { described } else { name }));
    };
    let root = root(t, found)?;
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Field;", ())
}

/// Code that finds the field takes it for a `char[]`, which the JDK's is not.
fn is_hidden_from_string(t: &mut Thread, field: Obj) -> bool {
    t.platform.has(Rule::StringValueHidden) && t.string(field) == "value" && is_called_by_android(t)
}

fn method(t: &mut Thread, this: Obj, name: Obj, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let (class, text) = (class_of(t, this), t.string(name));
    if !class.is_dex() || text.starts_with('<') {
        let found = original(t, (this, name, parameters))?;
        // If the level lacks this one, it may still have a method that differs only in its result.
        if !is_hidden_executable(t, &class, found)? {
            return Ok(found);
        }
    }
    let root = executable(t, &class, &text, parameters, scope)?;
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Method;", ())
}

/// `which` is `Member.PUBLIC` or `Member.DECLARED`. JDK 8 returns a copy, where later ones leave that to the caller.
fn constructor(t: &mut Thread, this: Obj, parameters: Option<Obj>, which: i32) -> Result<Obj> {
    let class = class_of(t, this);
    if !class.is_dex() {
        return original(t, (this, parameters, which));
    }
    let root =
        executable(t, &class, "<init>", parameters, if which == 0 { Scope::DeclaredPublic } else { Scope::Declared })?;
    if t.jdk_has_modules() {
        return Ok(root);
    }
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Constructor;", ())
}

/// `getConstructor` and `getDeclaredConstructor`, which unlike the method that they share know their caller.
fn visible_constructor(t: &mut Thread, this: Obj, parameters: Option<Obj>) -> Result<Obj> {
    let (class, found) = (class_of(t, this), original(t, (this, parameters))?);
    if is_hidden_executable(t, &class, found)? {
        executable(t, &class, "<init>", parameters, Scope::Declared)
    } else {
        Ok(found)
    }
}

fn is_hidden_executable(t: &mut Thread, class: &Arc<Class>, executable: Obj) -> Result<bool> {
    let member = Member::Method(method_of(t, executable)?);
    Ok(is_called_by_android(t) && is_hidden(t, class, member))
}

fn executable(t: &mut Thread, class: &Arc<Class>, name: &str, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let mirrors = parameters.map(|array| t.object_elements(array)).unwrap_or_default();
    let types: Vec<_> =
        mirrors.iter().map(|mirror| mirror.map(|mirror| t.class(t.mirrored(mirror)).linked().clone())).collect();
    let spell =
        |spell: fn(&Class) -> String| types.iter().map(move |class| class.as_deref().map_or("null".into(), spell));
    let start = format!("({})", spell(Class::descriptor).collect::<String>());

    for owner in scope.owners(class) {
        let is_inherited =
            |method: &model::Method| owner.id == class.id || !(owner.is_interface() && method.access().is_static());
        let named = owner.def().into_iter().flat_map(|def| def.methods_named(name)).filter(is_inherited);
        let member = |method: &model::Method| Member::Method(MethodId { class: owner.id, index: method.index() });
        let fitting = named.filter(|method| scope.admits(method.access()) && method.descriptor().starts_with(&start));
        let fitting = fitting.filter(|method| !is_hidden(t, class, member(method)));
        let Some(found) = fitting.min_by_key(|method| method.access().contains(AccessFlags::SYNTHETIC)) else {
            continue;
        };
        let root = root(t, member(&found))?;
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
    if let Some(&root) = state(t).of_loader(class.loader()).reflected.get(&member) {
        return Ok(root);
    }
    let root = match member {
        Member::Field(field) => new_field(t, field)?,
        Member::Method(method) => new_executable(t, method)?,
    };
    class.retain(root);
    state(t).of_loader(class.loader()).reflected.insert(member, root);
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
