//! The report as text and as JSON. The messages are HotSpot's.

use serde_json::json;

use super::*;

#[test]
fn text_says_what_who_why_and_what_to_do() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let outcome = Project::drifted(&[]).run("check main.jar new.jar old.jar");
    let release = clinit_testkit::jdk().release;
    let expected = format!(
        "\
error: java.lang.NoSuchMethodError: 'int lib.Lib.size(int)'
  --> app.Main.start(Main.java:4) in main.jar
   = path: app.Main.main(String[])
        -> app.Main.start()
   = note: lib.Lib comes from new.jar
   = note: the copy of lib.Lib in old.jar has it, but is hidden
   = note: lib.Lib has `int size(long)`
   = help: keep one version of the library, or put the one that has it first

warning: lib.Lib in new.jar hides a different copy in old.jar
   = help: keep one version of the library that has it

Checked 4 classes on JDK {release}, starting from app.Main: 1 error, 1 warning
"
    );
    assert_eq!((outcome.stdout, outcome.status), (expected, Some(1)));
}

#[test]
fn text_gives_an_absent_library_one_block() {
    let library = "package org.xz; public class Xz { public static class A {} public static class B {}
        public static class C {} public static class D {} public static class E {} public static class F {} }";
    let user = "package app; import org.xz.Xz.*; public class User {
        public Object[] all = { new org.xz.Xz(), new A(), new B(), new C(), new D(), new E(), new F() };
    }";
    let project = Project::with(&[under("app", &only(&compile(&[library, user]), "app/"))]);
    let text = project.run("check app").stdout;
    assert!(text.matches("error:").count() == 1 && text.contains("6 more errors for the same library\n"), "{text}");
    assert_eq!(project.run("check app --verbose").stdout.matches("error:").count(), 7);
}

#[test]
fn json_has_one_finding_for_each_root_cause() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let report = Project::drifted(&[]).check("main.jar new.jar");
    assert_eq!((&report["schema"], &report["classes"], &report["unchecked"]), (&json!(1), &json!(2), &json!([])));
    let finding = &report["findings"][0];
    assert_eq!(finding["message"], "'int lib.Lib.size(int)'");
    assert_eq!(finding["path"], json!(["Lapp/Main;->main([Ljava/lang/String;)V", "Lapp/Main;->start()V"]));
    let (method, file) = ("Lapp/Main;->start()V", "Main.java");
    let entry = json!({"method": method, "location": "main.jar", "line": 4, "file": file, "severity": "error"});
    assert_eq!(finding["uses"], json!([entry]));

    let all = compile(&[
        "package lib; public class Base { public int count; public void run() {} }",
        "package app; public class Sub extends lib.Base {}",
        "package app; public class User { public int use() { new Sub().run(); return new lib.Base().count; } }",
    ]);
    let now_interface = compile(&["package lib; public interface Gone {}"]);
    let project = Project::drifted(&[under("app", &only(&all, "app/")), under("changed", &now_interface)]);
    project.finds("app", &["error NoClassDefFoundError Llib/Base;"]);
    project.finds("main.jar old.jar --patch changed", &["warning InstantiationError Llib/Gone;"]);
}

#[test]
fn fail_on_says_what_counts() {
    let project = Project::drifted(&[]);
    for (inputs, statuses) in [("old.jar", [0, 0, 0]), ("old.jar new.jar", [1, 0, 0]), ("new.jar", [1, 1, 0])] {
        let status = |least| project.run(&format!("check main.jar {inputs} --fail-on {least}")).status.unwrap();
        assert_eq!(["warning", "error", "never"].map(status), statuses, "{inputs}");
    }
}

#[test]
fn each_jdk_is_judged_by_its_own_classes() {
    let source = "public class Old { public void run() { javax.xml.bind.DatatypeConverter.parseInt(\"1\"); } }";
    let project = Project::with(&[under("classes", &compile(&[source]))]);
    for jdk in clinit_testkit::jdks() {
        let mut command = crate::command(&project.path(""));
        let outcome = clinit_testkit::run(command.args(["check", "classes", "--jdk"]).arg(&jdk.home));
        assert_eq!(outcome.stdout.contains("left the JDK in release 11"), jdk.release > 8, "{outcome:?}");
        assert_eq!(outcome.status, Some((jdk.release > 8).into()));
    }
}
