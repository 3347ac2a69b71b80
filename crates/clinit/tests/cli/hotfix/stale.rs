//! The classes that a patch takes because their compiled code could be stale. The levels are those of ART's source.

use super::{Bench, builds};

/// Statements of about 7 code units each.
fn padding(statements: usize) -> String {
    "System.out.println(\"x\");".repeat(statements)
}

#[track_caller]
fn assert_takes(bench: &Bench, levels: &str, expected: &str) {
    let report = bench.json(&format!("patch old.dex new.dex -o patch.dex --api {levels}"), 0);
    let classes = report["classes"].as_array().unwrap().iter().map(|class| class.as_str().unwrap());
    let names = Vec::from_iter(classes.map(|class| &class[1..class.len() - 1]));
    assert_eq!(names.join(" "), expected, "at {levels}: {:#}", report["reasons"]);
}

#[test]
fn inlined_copies_are_followed_through_as_many_methods_as_each_level_inlines() {
    let sources = [
        "class A { static int f() { return 5; } }".to_owned(),
        "class B { static int f() { return A.f() * 3; } }".to_owned(),
        format!("class C {{ static int f() {{ {} return B.f(); }} }}", padding(8)),
        format!("class D {{ static int f() {{ {} return C.f(); }} }}", padding(30)),
        "class E { static int f() { return D.f(); } }".to_owned(),
    ];
    let bench = builds(&sources.each_ref().map(String::as_str), &[("5", "7")]);
    assert_takes(&bench, "21..22", "A B");
    assert_takes(&bench, "23", "A B C D");
    assert_takes(&bench, "24..", "A B C");
}

#[test]
fn a_method_that_never_returned_is_known_for_that_at_any_length() {
    let thrower = format!("class A {{ static void f() {{ {} throw new Error(); }} }}", padding(30));
    let bench = builds(&[&thrower, "class B { void g() { A.f(); } }"], &[("throw new Error();", "")]);
    assert_takes(&bench, "27", "A");
    assert_takes(&bench, "28", "A B");
}

#[test]
fn a_call_through_a_supertype_is_inlined_where_the_receiver_is_known_or_profiled() {
    let long = padding(30);
    let sources = [
        "class Task implements Runnable { public void run() { System.exit(1); } }".to_owned(),
        "class Helper { static void go(Runnable task) { task.run(); } }".to_owned(),
        format!("class Knows {{ void f() {{ {long} Helper.go(new Task()); }} }}"),
        format!("class Makes {{ Object f() {{ {long} return new Task(); }} }}"),
        format!("class Calls {{ void f(Runnable task) {{ {long} task.run(); }} }}"),
        format!("class Other {{ void f(Thread thread) {{ {long} thread.run(); }} }}"),
    ];
    let bench = builds(&sources.each_ref().map(String::as_str), &[("exit(1)", "exit(2)")]);
    assert_takes(&bench, "25", "Knows Task");
    assert_takes(&bench, "26", "Calls Helper Knows Task");
}

#[test]
fn the_callers_of_an_interface_come_with_it_from_api_21_to_25() {
    let sources = ["interface Shape { int area(); }", "class User { int f(Shape shape) { return shape.area(); } }"];
    let bench = builds(&sources, &[("int area();", "int area(); int SIDES = 4;")]);
    assert_takes(&bench, "21", "Shape User");
    assert_takes(&bench, "25", "Shape User");
    assert_takes(&bench, "26..", "Shape");
}

#[test]
fn those_that_took_something_for_final_come_along() {
    let long = padding(30);
    let sources = [
        format!("final class Box {{ void open() {{ {long} }} }}"),
        format!("class Lid {{ final void lift() {{ {long} }} void shut() {{ {long} }} }}"),
        "class Casts { boolean f(Object thing) { return thing instanceof Box; } }".to_owned(),
        "class Holds { boolean f(Box box) { return (Object) box instanceof Runnable; } }".to_owned(),
        "class Lifts { void f(Lid lid) { lid.lift(); } }".to_owned(),
        "class Shuts { void f(Lid lid) { lid.shut(); } }".to_owned(),
    ];
    assert_takes(
        &builds(&sources.each_ref().map(String::as_str), &[("final ", "")]),
        "24",
        "Box Casts Holds Lid Lifts",
    );
}

#[test]
fn a_new_override_changes_where_a_devirtualised_call_leads() {
    let sources = [
        &format!("class Base {{ void f() {{ {} }} }}", padding(30))[..],
        "class Sub extends Base {}",
        "class Knows { void g() { Base base = new Sub(); base.f(); } }",
        "class Calls { void g(Base base) { base.f(); } }",
    ];
    assert_takes(&builds(&sources, &[("Base {}", "Base { void f() {} }")]), "21", "Knows Sub");
}

#[test]
fn an_override_of_a_platform_method_takes_no_slot() {
    let sources = [
        "class Worker extends Thread { static int count; public void start() {} }",
        "class Reads { int f() { return Worker.count; } }",
    ];
    assert_takes(&builds(&sources, &[("start", "run")]), "21..", "Worker");
    // The vtable grows, and the statics behind it move.
    assert_takes(&builds(&sources, &[("start", "begin")]), "21..", "Reads Worker");
}

#[test]
fn preverified_callers_come_along_so_that_dalvik_runs_the_patch() {
    let sources = [
        "public class Rate { static int percent() { return 5; } }",
        "public class Tax { static int on(int price) { return price * Rate.percent() / 100; } }",
        "public class Main { public static void main(String[] args) { System.out.println(Tax.on(100)); } }",
        "public class Apart {}",
    ];
    let bench = builds(&sources, &[("return 5", "return 7")]);
    assert_takes(&bench, "19", "Main Rate Tax");
    assert_eq!(bench.run("run --api 19 -cp patch.dex:old.dex Main").stdout, "7\n");
}
