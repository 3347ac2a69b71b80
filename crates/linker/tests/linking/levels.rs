//! Android's rules, on both sides of the level where each changes. The rule's row names the source of what is expected.

use std::fs;
use std::sync::Arc;

use clinit_linker::{
    Class, Device, FieldAccess, Invoke, LoaderId, Platform, ResolvedMethod, resolve_field, resolve_method, select,
};
use clinit_model::{AccessFlags, ClassIndex, FieldRef, MethodRef};
use clinit_testkit::{ClassWriter, D8, World, javac};

/// The classes as they are compiled together.
const COMPILED: &str = "
    class Caller { void site() {} }
    interface Named { void name(); }
    interface Copier { default void site() {} }
    class Plain implements Named { public void name() {} static void helper() {} }
    class Heir extends Plain { Heir(int other) {} }
    class Base { private void name() {} private int secret; }
    abstract class Middle extends Base implements Named {}
    interface Grown {}
    class Shy implements Grown { void name() {} }
    class Quiet { void name() {} }
    class QuietHeir extends Quiet implements Grown {}
    class Parent {}
    interface Gone {}
    class Child extends Parent implements Gone {}";

/// `Grown` has gained a method since.
const CHANGED: &str = "interface Grown { void name(); }";

struct App {
    world: World,
    loader: LoaderId,
}

impl App {
    fn on(api: u32) -> App {
        let mut world = World::new(Platform::Android(Device { api, target_sdk: None }));
        let loader = world.add_loader("app", LoaderId::BOOT);
        for source in [COMPILED, CHANGED] {
            let converted = D8::new(26).input(javac(&[("Types.java", source)])).convert();
            world.add_dex(loader, "base.apk", fs::read(converted.join("classes.dex")).unwrap());
        }
        App { world, loader }
    }

    fn load(&mut self, name: &str) -> Result<Arc<Class>, String> {
        self.world.load(self.loader, name)
    }

    /// Resolves a call, in the class `from`, of a method that is written as `Class.name(parameters)result`.
    fn resolve(&mut self, from: &str, invoke: Invoke, method: &str) -> Result<ResolvedMethod, String> {
        let (class, member) = method.split_once('.').unwrap();
        let (name, descriptor) = member.split_at(member.find('(').unwrap());
        let reference = MethodRef { class_index: ClassIndex(0), class, name, descriptor, interface: None };
        let from = self.load(from)?;
        let outcome = resolve_method(&mut self.world, &from, reference, invoke);
        self.world.worded(outcome)
    }

    /// The class that declares what the call resolves to, or the error.
    fn call(&mut self, from: &str, invoke: Invoke, method: &str) -> String {
        self.resolve(from, invoke, method).map_or_else(|error| error, |call| call.method.class.name().into())
    }

    /// The error for a use of an `int` field in `Caller`.
    fn field_error(&mut self, access: FieldAccess, class: &str, name: &str) -> String {
        let site = self.load("Caller").unwrap().method("site", "()V").unwrap();
        let reference = FieldRef { class_index: ClassIndex(0), class, name, descriptor: "I" };
        let outcome = resolve_field(&mut self.world, &site, reference, access);
        self.world.worded(outcome).unwrap_err()
    }
}

/// ART's text for an error that ends with where `class` was declared.
fn art_error(error: &str, message: &str, class: &str) -> String {
    format!("java.lang.{error}: {message} (declaration of '{class}' appears in base.apk)")
}

fn wrong_kind(method: &str, expected: &str, found: &str) -> String {
    let message = format!(
        "The method '{method}' was expected to be of type {expected} but instead was found to be of type {found}"
    );
    art_error("IncompatibleClassChangeError", &message, "Caller")
}

#[test]
fn a_missing_field_loses_its_kind_where_the_class_gets_access_checks() {
    let cases = [
        (35, FieldAccess::GetStatic, "Plain", "static field"),
        (35, FieldAccess::Get, "Plain", "instance field"),
        (36, FieldAccess::GetStatic, "Plain", "field"),
        (36, FieldAccess::Get, "Plain", "field"),
        (27, FieldAccess::Put, "Plain", "instance field"),
        (28, FieldAccess::Put, "Plain", "field"),
        (35, FieldAccess::Put, "Caller", "instance field"),
        (36, FieldAccess::Put, "Caller", "field"),
    ];
    for (api, access, class, field) in cases {
        let message = format!("No {field} gone of type I in class L{class}; or its superclasses");
        assert_eq!(App::on(api).field_error(access, class, "gone"), art_error("NoSuchFieldError", &message, class));
    }
}

#[test]
fn the_kind_of_a_field_is_checked_before_access_to_it() {
    let message = "Expected 'int Base.secret' to be a static field rather than a instance field";
    let error = |api| App::on(api).field_error(FieldAccess::GetStatic, "Base", "secret");
    assert_eq!(error(23), art_error("IncompatibleClassChangeError", message, "Caller"));
    assert_eq!(error(19), "java.lang.IncompatibleClassChangeError: Base");
    let on_lollipop = "(declaration of 'java.lang.reflect.ArtMethod' appears in /system/framework/core-libart.jar)";
    assert_eq!(error(22), format!("java.lang.IncompatibleClassChangeError: {message} {on_lollipop}"));
}

#[test]
fn a_private_method_of_a_superclass_hides_no_method_of_an_interface() {
    for api in [19, 21, 26, 27, 36] {
        assert_eq!(App::on(api).call("Caller", Invoke::Virtual, "Middle.name()V"), "Named", "on {api}");
    }
}

#[test]
fn a_call_that_names_the_wrong_kind_of_class_is_refused_at_once_only_on_later_levels() {
    let refusal = |message, class| art_error("IncompatibleClassChangeError", message, class);
    let on_interface = |api| App::on(api).call("Caller", Invoke::Virtual, "Named.name()V");
    assert_eq!(on_interface(26), wrong_kind("void Named.name()", "virtual", "interface"));
    assert_eq!(on_interface(27), refusal("Found interface Named, but class was expected", "Named"));

    let on_class = |api, method| App::on(api).call("Caller", Invoke::Interface, method);
    assert_eq!(on_class(23, "Plain.name()V"), wrong_kind("void Plain.name()", "interface", "virtual"));
    assert_eq!(on_class(23, "Heir.name()V"), "Named");
    assert_eq!(on_class(24, "Heir.name()V"), refusal("Found class Heir, but interface was expected", "Heir"));
}

#[test]
fn a_search_by_kind_reports_a_static_method_as_direct() {
    for (api, found) in [(26, "direct"), (27, "static")] {
        let expected = wrong_kind("void Plain.helper()", "virtual", found);
        assert_eq!(App::on(api).call("Caller", Invoke::Virtual, "Plain.helper()V"), expected);
    }
}

#[test]
fn only_art_finds_a_constructor_in_a_superclass() {
    let call = |api| App::on(api).call("Caller", Invoke::Direct, "Heir.<init>()V");
    assert_eq!(call(19), "java.lang.NoSuchMethodError: Heir.<init>");
    assert_eq!(call(21), "Plain");
}

#[test]
fn a_super_call_must_name_a_supertype() {
    let missing = |class| {
        let message = format!("No super method name()V in class L{class}; or its super classes");
        art_error("NoSuchMethodError", &message, class)
    };
    assert_eq!(App::on(24).call("Caller", Invoke::Super, "Heir.name()V"), missing("Plain"));
    assert_eq!(App::on(33).call("Caller", Invoke::Super, "Named.name()V"), missing("Named"));
    let message = "Class 'Caller' does not implement interface 'Named' in call to 'void Named.name()'";
    let expected = art_error("IncompatibleClassChangeError", message, "Caller");
    assert_eq!(App::on(32).call("Caller", Invoke::Super, "Named.name()V"), expected);
}

#[test]
fn an_interface_reaches_the_protected_methods_of_object_from_35() {
    let call = |api| App::on(api).call("Copier", Invoke::Virtual, "java/lang/Object.clone()Ljava/lang/Object;");
    let message = "Method 'java.lang.Object java.lang.Object.clone()' is inaccessible to class 'Copier'";
    assert_eq!(call(34), art_error("IllegalAccessError", message, "Copier"));
    assert_eq!(call(35), "java/lang/Object");
}

#[test]
fn an_implementation_that_is_not_public_fails_its_class_until_34_and_then_the_call() {
    for (class, declaring) in [("Shy", "Shy"), ("QuietHeir", "Quiet")] {
        let message =
            format!("Method 'void {declaring}.name()' implementing interface method 'void Grown.name()' is not public");
        let expected = art_error("IllegalAccessError", &message, class);
        assert_eq!(App::on(33).load(class).unwrap_err(), expected);
        let on_dalvik = App::on(19).load(class).unwrap_err();
        assert_eq!(on_dalvik, "java.lang.IllegalAccessError: interface implementation not public");

        let mut app = App::on(34);
        let (receiver, call) = (app.load(class).unwrap(), app.resolve("Caller", Invoke::Interface, "Grown.name()V"));
        let selected = select(&app.world, &receiver, &call.unwrap());
        assert_eq!(app.world.worded(selected).unwrap_err(), expected);
    }
}

#[test]
fn access_to_the_superclass_is_checked_before_an_interface_is_loaded() {
    let child = App::on(34).load("Child").unwrap().def().unwrap().clone();
    let mut app = App::on(34);
    // To a class of another loader, `Parent` is in another run-time package.
    let plugin = app.world.add_loader("plugin", app.loader);
    app.world.remove_class(app.loader, "Gone");
    app.world.add_class(plugin, "base.apk", child);
    let expected = art_error("IllegalAccessError", "Class Parent extended by class Child is inaccessible", "Child");
    assert_eq!(app.world.load(plugin, "Child").unwrap_err(), expected);
}

/// Loads a class that no compiler would write. Deriving does not depend on the format, so it is a class file.
fn load_odd(api: u32, odd: ClassWriter) -> Result<(), String> {
    let mut app = App::on(api);
    app.world.add_class(app.loader, "base.apk", clinit_model::ClassDef::parse(odd.finish().into()).unwrap());
    app.load("p/Odd").map(drop)
}

#[test]
fn a_native_default_method_is_refused_from_30() {
    let odd = || {
        let mut odd = ClassWriter::new(52, crate::INTERFACE.modifiers(), "p/Odd", crate::OBJECT, &[] as &[&str]);
        odd.add_method((AccessFlags::PUBLIC | AccessFlags::NATIVE).modifiers(), "f", "()V", None);
        odd
    };
    assert_eq!(load_odd(29, odd()), Ok(()));
    let message = "Dex file does not support default method 'void p.Odd.f()'";
    assert_eq!(load_odd(30, odd()), Err(art_error("ClassFormatError", message, "p.Odd")));
}

#[test]
fn a_bad_supertype_is_named_in_each_runtimes_form() {
    let extends_itself = ClassWriter::new(52, 1, "p/Odd", "p/Odd", &[] as &[&str]);
    let expected = art_error("ClassCircularityError", "Class p.Odd extends itself", "p.Odd");
    assert_eq!(load_odd(24, extends_itself), Err(expected));
    let implements_class = ClassWriter::new(52, 1, "p/Odd", crate::OBJECT, &["java/lang/Thread"]);
    assert_eq!(load_odd(19, implements_class), Err("java.lang.IncompatibleClassChangeError: java/lang/Thread".into()));
}
