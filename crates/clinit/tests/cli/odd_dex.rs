//! Dex files that no compiler writes, and what ART's `class_linker.cc` makes of them.

use std::fs;

use clinit_dex::{DexFile, access};
use clinit_patch::tree::{Class, Detail, Pool, TreeReader};
use clinit_patch::write::write;
use clinit_testkit::{D8, Javac};

/// Runs a program that loads the interface `Odd`, after `edit` has changed that.
fn load_edited(edit: impl Fn(&mut Class, &Pool)) -> String {
    run_edited("interface Odd { void f(); }", "Odd.class.getName();", edit)
}

/// Runs `statements` after `edit` has changed the class `Odd`, and gives the standard error.
fn run_edited(odd: &str, statements: &str, edit: impl Fn(&mut Class, &Pool)) -> String {
    let main = format!("{odd} public class Main {{ public static void main(String[] a) {{ {statements} }} }}");
    let converted = D8::new(14).input(Javac::new(8).source("Main.java", main).compile()).convert();
    let dex = DexFile::parse(fs::read(converted.join("classes.dex")).unwrap().into()).unwrap();
    let mut pool = Pool::default();
    let source = TreeReader::new(&dex, &mut pool).unwrap();
    let mut classes = Vec::from_iter(dex.classes().map(|class| source.class(class, Detail::Everything).unwrap()));
    classes.iter_mut().filter(|class| Some(class.ty) == pool.find_class("Odd")).for_each(|class| edit(class, &pool));
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("odd.dex"), write(&pool, &classes, 35).unwrap().bytes()).unwrap();
    crate::clinit(folder.path(), &["run", "-cp", "odd.dex", "Main"]).stderr
}

#[test]
fn an_interface_must_extend_object() {
    let stderr = load_edited(|odd, pool| odd.superclass = pool.find_class("Main"));
    assert!(stderr.contains("ClassFormatError: Interfaces must have java.lang.Object as superclass"), "{stderr}");
}

#[test]
fn an_interface_may_have_no_native_method() {
    let stderr = load_edited(|odd, _| odd.methods[0].access_flags = access::PUBLIC | access::NATIVE);
    assert!(stderr.contains("ClassFormatError: Dex file does not support default method 'void Odd.f()'"), "{stderr}");
}

/// A device would go on, and take the string for an array.
#[test]
fn a_static_value_must_fit_its_field() {
    let odd = r#"class Odd { static final String a = "text"; static long[] b; }"#;
    let stderr = run_edited(odd, "Odd.b[0]++;", |odd, _| odd.static_values = vec![odd.static_values[0].clone(); 2]);
    assert!(stderr.contains("VerifyError: a static field of Odd uses a java.lang.String as a long[]"), "{stderr}");
}
