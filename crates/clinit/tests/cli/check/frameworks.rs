//! Code that only a framework leads to, and how faults in libraries are weighed.

use super::*;

/// A framework that reads a list of classes, and calls their annotated methods unless a condition says otherwise.
const FRAMEWORK: [&str; 3] = [
    "package frame; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @ interface Bean {}",
    "package frame; import java.lang.annotation.*;
    @Retention(RetentionPolicy.RUNTIME) public @ interface ConditionalOnClass { String name(); }",
    r#"package frame; public class Runner {
        public static Object[] start() {
            return new Object[] { Runner.class.getResource("/META-INF/frame.factories"), Bean.class, ConditionalOnClass.class };
        }
    }"#,
];
const STARTING: &str =
    "package app; public class Main { public static void main(String[] a) { frame.Runner.start(); } }";

/// `main.jar`, and `auto.jar` with the framework and a class `auto.Setup` that was built against the old library.
fn project(annotation: &str, list: &str) -> Project {
    let setup =
        format!("package auto; {annotation} public class Setup {{ @frame.Bean void make() {{ lib.Lib.size(1); }} }}");
    let classes = compile(&[&FRAMEWORK[..], &[STARTING, OLD_LIB, &setup]].concat());
    let auto = zip(&[only(&classes, "frame/"), only(&classes, "auto/"), file("META-INF/frame.factories", list)]);
    let main = zip(&[only(&classes, "app/"), main_class("app.Main")]);
    Project::with(&[file("main.jar", main), file("auto.jar", auto), file("new.jar", zip(&[new_lib()]))])
}

const PATH: &str = "main.jar -cp auto.jar:new.jar";

fn severity(project: &Project, options: &str) -> String {
    project.check(format!("{PATH} {options}").trim_end())["findings"][0]["severity"].as_str().unwrap().to_owned()
}

#[test]
fn a_listed_class_runs_its_annotated_methods_unless_its_condition_fails() {
    let condition = |class| format!(r#"@frame.ConditionalOnClass(name = "{class}")"#);
    assert_eq!(severity(&project("", "\u{feff}setups=\\\r\n  auto.Setup\r\n"), ""), "error");
    assert_eq!(severity(&project(&condition("lib.Lib"), "auto.Setup"), ""), "error");
    assert_eq!(severity(&project(&condition("absent.Library"), "auto.Setup"), ""), "warning");
    assert_eq!(severity(&project("", "# auto.Setup"), ""), "warning");
}

#[test]
fn a_conflict_names_both_jars() {
    let report = project("", "auto.Setup").check(PATH);
    assert_eq!(report["findings"][0]["conflict"], serde_json::json!(["auto.jar", "new.jar"]));
    advises(&report, "auto.jar was built against another version of new.jar");
}

#[test]
fn the_classes_of_a_run_are_entry_points() {
    let project = project("", "");
    for (name, text) in [
        ("new.log", "[0.1s][info][class,load] auto.Setup source: file:/auto.jar\r\n"),
        ("old.log", "\u{feff}[Loaded auto.Setup from file:/auto.jar]\n"),
        ("trace.json", r#"{"traceEvents": [{"name": "initialize auto.Setup"}]}"#),
    ] {
        clinit_testkit::write(project.path(name), text);
        assert_eq!(severity(&project, &format!("--from-trace {name}")), "error", "{name}");
    }
    clinit_testkit::write(project.path("other.log"), "[Loaded other.Main from file:/other.jar]\n");
    project.refuses(&format!("check {PATH} --from-trace other.log"), "other.log: none of its classes");
}

#[test]
fn a_name_that_is_only_compared_is_no_use_of_its_class() {
    let named = "package app; public class Named { Named() { lib.Lib.size(1); } }";
    for (statement, expected) in [
        (r#""app.Named".equals(args.getClass().getName());"#, "warning"),
        (r#"System.setProperty("plugin", "app.Named");"#, "error"),
    ] {
        let main =
            format!("package app; public class Main {{ public static void main(String[] args) {{ {statement} }} }}");
        let classes = only(&compile(&[&main, named, OLD_LIB]), "app/");
        let project = Project::with(&[file("main.jar", zip(&[classes, new_lib(), main_class("app.Main")]))]);
        project.finds("main.jar", &[&format!("{expected} NoSuchMethodError {SIZE}")]);
    }
}

#[test]
fn one_conflict_is_one_entry_of_the_text_and_starts_with_what_is_thrown() {
    let names = ["z", "a", "b", "c", "d", "e", "f", "g"];
    let calls: String = names.iter().map(|name| format!("lib.Lib.{name}();")).collect();
    let methods: String = names.iter().map(|name| format!("public static void {name}() {{}}")).collect();
    let classes = compile(&[
        "package app; public class Main { public static void main(String[] args) { user.User.run(); } }",
        &format!("package user; public class User {{ public static void run() {{ {calls} }} }}"),
        &format!("package lib; public class Lib {{ {methods} }}"),
    ]);
    let project = Project::with(&[
        file("main.jar", zip(&[only(&classes, "app/"), main_class("app.Main")])),
        file("user.jar", zip(&[only(&classes, "user/")])),
        file("new.jar", zip(&[new_lib()])),
    ]);
    let (jdk, path) = (clinit_testkit::jdk(), "main.jar -cp user.jar:new.jar");
    assert!(project.agrees_with_java(jdk, "-cp main.jar:user.jar:new.jar app.Main", path).is_some());
    let text = project.run(&format!("check {path}")).stdout;
    assert_eq!(text.matches("error: ").count(), 1, "{text}");
    assert!(text.contains("7 more errors between user.jar and new.jar") && text.lines().count() < 20, "{text}");
}

#[test]
fn listing_a_bean_s_methods_loads_their_types() {
    let setup =
        "package auto; public class Setup { @frame.Bean Object make() { return null; } void take(lib.Gone gone) {} }";
    let classes = compile(&[&FRAMEWORK[..], &[STARTING, GONE, setup]].concat());
    let project = project("", "");
    let auto =
        zip(&[only(&classes, "frame/"), only(&classes, "auto/"), file("META-INF/frame.factories", "auto.Setup")]);
    clinit_testkit::write(project.path("auto.jar"), auto);
    project.finds(PATH, &["error NoClassDefFoundError Llib/Gone;"]);
}

#[test]
fn a_file_that_shading_left_in_its_old_package_is_no_sign_of_that_library() {
    let optional = "package org.xml; public class Binder { public static void bind() {} }";
    let user = r#"package org.web; public class Server { public static void start() {
        if (Boolean.getBoolean("xml")) org.xml.Binder.bind(); } }"#;
    let main = "package app; public class Main { public static void main(String[] a) { org.web.Server.start(); } }";
    let classes = compile(&[optional, user, main]);
    let renamed = compile(&["package shaded.org.xml; public class Util {}"]);
    let project = Project::with(&[
        file("main.jar", zip(&[only(&classes, "app/"), main_class("app.Main")])),
        under("web", &only(&classes, "org/web/")),
        file("shaded/org/xml/Util.class", &renamed[0].1),
    ]);
    project.finds("main.jar -cp web:shaded --ignore org.xml.Util", &["warning NoClassDefFoundError Lorg/xml/Binder;"]);
}
