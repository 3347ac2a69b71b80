//! The errors of the JDK releases that `check` knows and `run` does not, so that no other test can compare them with
//! `java`. The texts for 11 are what OpenJDK 11.0.30 prints, and the others are from each release's source.

use clinit_linker::{Invoke, Platform, resolve_method};
use clinit_model::{AccessFlags, ClassDef, ClassIndex, MethodRef};
use clinit_testkit::ClassWriter;

use crate::{M, OBJECT, PUBLIC, Sketch, app};

#[test]
fn breaking_final_is_a_verify_error_until_16() {
    let classes: &[Sketch] = &[
        ("Final", PUBLIC | AccessFlags::FINAL, &[OBJECT], None),
        ("Extends", PUBLIC, &["Final"], None),
        ("Fixed", PUBLIC, &[OBJECT], Some(PUBLIC | AccessFlags::FINAL)),
        ("Overrides", PUBLIC, &["Fixed"], Some(PUBLIC)),
    ];
    let cases = [
        (11, "Extends", "VerifyError: Cannot inherit from final class"),
        (14, "Extends", "VerifyError: Cannot inherit from final class"),
        (15, "Extends", "VerifyError: class Extends cannot inherit from final class Final"),
        (16, "Extends", "IncompatibleClassChangeError: class Extends cannot inherit from final class Final"),
        (11, "Overrides", "VerifyError: class Overrides overrides final method Fixed.m(LT;)V"),
        (15, "Overrides", "VerifyError: class Overrides overrides final method Fixed.m(LT;)V"),
        (16, "Overrides", "IncompatibleClassChangeError: class Overrides overrides final method Fixed.m(LT;)V"),
    ];
    for (release, class, expected) in cases {
        let (mut world, loader) = app(Platform::Jvm { release }, classes);
        assert_eq!(world.load(loader, class).unwrap_err(), format!("java.lang.{expected}"));
    }
}

#[test]
fn an_invalid_nest_host_is_an_error_of_its_own_until_15() {
    let not_listed = "Type Inner is not a nest member of Outer: current type is not listed as a nest member";
    let cases = [
        (11, "Outer", format!("IncompatibleClassChangeError: {not_listed}")),
        (14, "Gone", "NoClassDefFoundError: Unable to load nest-host class (Gone) of Inner".into()),
        (15, "Outer", "IllegalAccessError: class Inner tried to access private method".into()),
    ];
    for (release, nest_host, expected) in cases {
        let outer: Sketch = ("Outer", PUBLIC, &[OBJECT], Some(AccessFlags::PRIVATE));
        let (mut world, loader) = app(Platform::Jvm { release }, &[outer]);
        let mut inner = ClassWriter::new(55, PUBLIC.modifiers(), "Inner", OBJECT, &[] as &[&str]);
        let nest_host = inner.class(nest_host);
        inner.add_attribute("NestHost", &[nest_host]);
        world.add_class(loader, "app", ClassDef::parse(inner.finish().into()).unwrap());

        let from = world.load(loader, "Inner").unwrap();
        let private =
            MethodRef { class_index: ClassIndex(0), class: "Outer", name: "m", descriptor: M, interface: None };
        let outcome = resolve_method(&mut world, &from, private, Invoke::Virtual);
        let error = world.worded(outcome).unwrap_err();
        assert!(error.starts_with(&format!("java.lang.{expected}")), "{error}");
    }
}
