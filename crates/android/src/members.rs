//! Reflecting on one member by its name. A member of the JDK's that the API level lacks is not found.
//!
//! For a class of the app or the framework, the JDK would resolve the types of all the members first. ART does not, and
//! it shows: most classes name some type that is absent, and a type that is loaded before a patch stays unpatched.

use std::sync::Arc;

use clinit_linker::{Class, Rule, no_declared_field_message, no_such_method_message};
use clinit_model::{self as model, AccessFlags};
use clinit_reflect::{field_of, method_of, new_executable, new_field};
use clinit_vm::{Arguments, Field, FieldId, MethodId, Natives, Obj, Result, Thread, Thrown};

use crate::callers::{CLASS, is_android_class, is_called_by_android, original};
use crate::listings::is_hidden;
use crate::state::{Member, state};

const NO_SUCH_FIELD: &str = "java/lang/NoSuchFieldException";
const NO_SUCH_METHOD: &str = "java/lang/NoSuchMethodException";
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
        for (getter, scope) in [("getConstructor", Scope::DeclaredPublic), ("getDeclaredConstructor", Scope::Declared)]
        {
            let descriptor = "([Ljava/lang/Class;)Ljava/lang/reflect/Constructor;";
            class.replace(getter, descriptor, move |t: &mut Thread, this, parameters| {
                visible_constructor(t, this, parameters, scope)
            });
        }
    });
}

fn class_of(t: &Thread, mirror: Obj) -> Arc<Class> {
    t.class(t.mirrored(mirror)).linked().clone()
}

fn field(t: &mut Thread, this: Obj, name: Obj, scope: Scope) -> Result<Obj> {
    if t.mirrored(this) == t.well_known.string && is_hidden_from_string(t, name) {
        return Err(t.throw(NO_SUCH_FIELD, "No field value in class Ljava/lang/String;"));
    }
    let class = class_of(t, this);
    if !is_android_class(t, &class)
        && let Some(found) = ask_jdk(t, (this, name), NO_SUCH_FIELD)?
    {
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
        let message =
            if scope == Scope::Declared { no_declared_field_message(&t.platform, &class, &name) } else { name };
        return Err(t.throw(NO_SUCH_FIELD, message));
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
    if text.starts_with('<') {
        return original(t, (this, name, parameters));
    }
    // If the level lacks the JDK's method, it may still have one that differs only in its result.
    if !is_android_class(t, &class)
        && let Some(found) = ask_jdk(t, (this, name, parameters), NO_SUCH_METHOD)?
        && !is_hidden_executable(t, &class, found)?
    {
        return Ok(found);
    }
    let root = executable(t, &class, &text, parameters, scope)?;
    t.call_virtual(root, "copy", "()Ljava/lang/reflect/Method;", ())
}

/// `which` is `Member.PUBLIC` or `Member.DECLARED`. JDK 8 returns a copy, where later ones leave that to the caller.
fn constructor(t: &mut Thread, this: Obj, parameters: Option<Obj>, which: i32) -> Result<Obj> {
    let class = class_of(t, this);
    if !is_android_class(t, &class) {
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
fn visible_constructor(t: &mut Thread, this: Obj, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let class = class_of(t, this);
    match ask_jdk(t, (this, parameters), NO_SUCH_METHOD)? {
        Some(found) if !is_hidden_executable(t, &class, found)? => Ok(found),
        _ => executable(t, &class, "<init>", parameters, scope),
    }
}

/// Runs the JDK's own look-up. If that throws `miss` at Android's code, this gives `None`, as Android has other words.
fn ask_jdk(t: &mut Thread, arguments: impl Arguments, miss: &str) -> Result<Option<Obj>> {
    match original(t, arguments) {
        Err(Thrown::Exception(thrown)) if t.class_of(thrown).name() == miss && is_called_by_android(t) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn is_hidden_executable(t: &mut Thread, class: &Arc<Class>, executable: Obj) -> Result<bool> {
    let member = Member::Method(method_of(t, executable)?);
    Ok(is_called_by_android(t) && is_hidden(t, class, member))
}

fn executable(t: &mut Thread, class: &Arc<Class>, name: &str, parameters: Option<Obj>, scope: Scope) -> Result<Obj> {
    let mirrors = parameters.map(|array| t.object_elements(array)).unwrap_or_default();
    let types: Option<Vec<_>> = mirrors.iter().map(|mirror| Some(class_of(t, (*mirror)?))).collect();
    let Some(types) = types else { return Err(t.throw(NO_SUCH_METHOD, "parameter type is null")) };
    let start = format!("({})", types.iter().map(|class| class.descriptor()).collect::<String>());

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
    let message = no_such_method_message(&t.platform, class, name, &types);
    Err(t.throw(NO_SUCH_METHOD, message))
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
