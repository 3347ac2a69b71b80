//! The linker on its own. `crates/clinit/tests/differential` holds its rules and its words against `java`.

mod levels;
mod releases;

use std::sync::Arc;

use clinit_linker::{
    Audience, Class, ClassUse, Device, Host, Invoke, LoaderId, Module, ModuleDeclaration, ModuleError, Modules,
    Platform, load, resolve_class, resolve_method, select,
};
use clinit_model::{AccessFlags as Flags, ClassDef, ClassIndex, MethodRef};
use clinit_testkit::{ClassWriter, World};

const JVM: Platform = Platform::Jvm { release: 17 };
const ART: Platform = Platform::Android(Device { api: 34, target_sdk: None });
const DALVIK: Platform = Platform::Android(Device { api: 19, target_sdk: None });

const OBJECT: &str = "java/lang/Object";
const PUBLIC: Flags = Flags::PUBLIC;
const INTERFACE: Flags = PUBLIC.union(Flags::INTERFACE).union(Flags::ABSTRACT);

/// A name, flags, the superclass and then the interfaces, and the flags of its `m(T)`, if it has one.
type Sketch<'a> = (&'a str, Flags, &'a [&'a str], Option<Flags>);

const M: &str = "(LT;)V";

fn add(world: &mut World, name: &str, parent: LoaderId, classes: &[Sketch]) -> LoaderId {
    let loader = world.add_loader(name, parent);
    for &(name, flags, supertypes, method) in classes {
        let mut writer = ClassWriter::new(52, flags.modifiers(), name, supertypes[0], &supertypes[1..]);
        method.into_iter().for_each(|flags| writer.add_method(flags.modifiers(), "m", M, None));
        world.add_class(loader, "app", ClassDef::parse(writer.finish().into()).unwrap());
    }
    loader
}

fn app(platform: Platform, classes: &[Sketch]) -> (World, LoaderId) {
    let mut world = World::new(platform);
    let loader = add(&mut world, "app", LoaderId::BOOT, classes);
    (world, loader)
}

/// The class whose `m` runs when code of `from` calls `named.m` on a `receiver`.
fn call(world: &mut World, from: &Arc<Class>, named: &str, receiver: &str) -> Result<String, String> {
    let is_interface = world.load(from.loader, named)?.is_interface();
    let reference = MethodRef { class_index: ClassIndex(0), class: named, name: "m", descriptor: M, interface: None };
    let resolved =
        resolve_method(world, from, reference, if is_interface { Invoke::Interface } else { Invoke::Virtual });
    let (resolved, receiver) = (world.worded(resolved)?, world.load(from.loader, receiver)?);
    let selected = select(world, &receiver, &resolved);
    Ok(world.worded(selected)?.class.name().into())
}

#[test]
fn a_package_private_method_is_overridden_from_its_package_except_on_dalvik() {
    let classes: &[Sketch] = &[
        ("a/Top", PUBLIC, &[OBJECT], Some(Flags::empty())),
        ("b/Foreign", PUBLIC, &["a/Top"], Some(PUBLIC)),
        ("a/Widens", PUBLIC, &["a/Top"], Some(Flags::PROTECTED)),
        ("b/Indirect", PUBLIC, &["a/Widens"], Some(PUBLIC)),
    ];
    for (platform, foreign) in [(JVM, "a/Top"), (ART, "a/Top"), (DALVIK, "b/Foreign")] {
        let (mut world, loader) = app(platform, classes);
        let from = world.load(loader, "a/Top").unwrap();
        assert_eq!(call(&mut world, &from, "a/Top", "b/Foreign").as_deref(), Ok(foreign));
        assert_eq!(call(&mut world, &from, "a/Top", "b/Indirect").as_deref(), Ok("b/Indirect"));
    }
}

#[test]
fn the_most_specific_default_method_runs() {
    let classes: &[Sketch] = &[
        ("Top", INTERFACE, &[OBJECT], Some(PUBLIC)),
        ("Refines", INTERFACE, &[OBJECT, "Top"], Some(PUBLIC)),
        ("Rival", INTERFACE, &[OBJECT], Some(PUBLIC)),
        ("Clear", PUBLIC, &[OBJECT, "Top", "Refines"], None),
        ("Torn", PUBLIC, &[OBJECT, "Top", "Rival"], None),
    ];
    let (mut world, loader) = app(JVM, classes);
    let from = world.load(loader, "Clear").unwrap();
    assert_eq!(call(&mut world, &from, "Top", "Clear").as_deref(), Ok("Refines"));
    let conflict = "java.lang.IncompatibleClassChangeError: Conflicting default methods: Top.m Rival.m";
    assert_eq!(call(&mut world, &from, "Torn", "Torn"), Err(conflict.into()));
}

#[test]
fn each_platform_finds_its_own_fault_first() {
    let classes: &[Sketch] =
        &[("Final", PUBLIC | Flags::FINAL, &[OBJECT], None), ("C", PUBLIC, &["Gone", "Final"], None)];
    let cases = [
        (
            JVM,
            "java.lang.IncompatibleClassChangeError: class C can not implement Final, because it is not an interface",
        ),
        (ART, "java.lang.NoClassDefFoundError: Failed resolution of: LGone;"),
        (DALVIK, "java.lang.NoClassDefFoundError: Gone"),
    ];
    for (platform, expected) in cases {
        let (mut world, loader) = app(platform, classes);
        let error = world.load(loader, "C").unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_call_across_loaders_binds_them_until_one_is_unloaded() {
    let token: Sketch = ("T", PUBLIC, &[OBJECT], None);
    for (platform, is_unloaded, is_bound) in [(JVM, false, true), (JVM, true, false), (ART, false, false)] {
        let (mut world, host) = app(platform, &[token, ("Service", PUBLIC, &[OBJECT], Some(PUBLIC))]);
        let plugin = add(&mut world, "plugin", host, &[token, ("User", PUBLIC, &[OBJECT], None)]);
        let user = world.load(plugin, "User").unwrap();
        call(&mut world, &user, "Service", "Service").unwrap();
        world.load(plugin, "T").unwrap();
        world.constraints().unwrap().forget(|loader| is_unloaded && loader == plugin);
        assert_eq!(world.load(host, "T").is_err_and(|error| error.contains("loader constraint violation")), is_bound);
    }
}

#[test]
fn only_a_well_formed_array_name_loads() {
    let (mut world, loader) = app(JVM, &[]);
    let deepest = "[".repeat(255) + "I";
    assert_eq!(load(&mut world, loader, &deepest).unwrap().name(), deepest);
    for name in ["[", "[V", "[L;", "[Ljava/lang/Object", "[L[I;", &format!("[{deepest}")] {
        assert_eq!(world.load(loader, name).unwrap_err(), format!("java.lang.NoClassDefFoundError: {name}"));
    }
}

#[test]
fn code_cannot_make_a_class_object() {
    let (mut world, loader) = app(JVM, &[("C", PUBLIC, &[OBJECT], None)]);
    let from = world.load(loader, "C").unwrap();
    let outcome = resolve_class(&mut world, &from, "java/lang/Class", ClassUse::New);
    assert_eq!(world.worded(outcome).unwrap_err(), "java.lang.IllegalAccessError: java.lang.Class");
}

#[test]
fn a_package_is_in_one_module_of_its_loader() {
    let (mut modules, loader) = (Modules::default(), LoaderId(1));
    let [first, second] = ["first", "second"].map(|name| Module::named(loader, name));
    modules.define(first.clone(), ModuleDeclaration::default(), &["p"]).unwrap();
    let taken = ModuleError::PackageTaken { package: "p".into(), owner: first.clone() };
    assert_eq!(modules.define(second.clone(), ModuleDeclaration::default(), &["q", "p"]), Err(taken));
    assert_eq!(modules.add_exports(&second, "p", Audience::Everyone), Err(ModuleError::ForeignPackage));
    assert_eq!(modules.module_of_package(loader, "p"), first);
    modules.forget(|dead| dead == loader);
    assert_eq!(modules.module_of_package(loader, "p"), Module::unnamed(loader));
}
