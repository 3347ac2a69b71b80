//! Look-ups of members by constant names. What `java` throws, or on Android `run`, is what `check` has to say.

use std::collections::BTreeMap;
use std::process::Command;

use clinit_testkit::{jdks, skips_before_jdk};

use super::agreement::{dex_project, main_with};
use super::*;

const LIB: &str = "interface Shape { static void make() {} default void draw() {} }
    class Base { public int shown; int hidden; public void inherited() {} }
    class Lib extends Base implements Shape {
        static class Nested {}
        volatile int count;
        public Lib() {}
        Lib(int size) {}
        public void kept(int size) {}
        void secret() {}
    }";

const OF_CLASS: &[&str] = &[
    r#"Lib.class.getMethod("kept", int.class)"#,
    r#"Lib.class.getMethod("kept", long.class, String[].class, Runnable.class, Lib.Nested.class)"#,
    r#"Lib.class.getMethod("secret")"#,
    r#"Lib.class.getMethod("inherited", (Class<?>[]) null)"#,
    r#"Lib.class.getMethod("draw")"#,
    r#"Lib.class.getMethod("make")"#,
    r#"Shape.class.getMethod("hashCode")"#,
    r#"Lib.class.getDeclaredMethod("inherited")"#,
    r#"Class.forName("Lib").getDeclaredMethod("secret")"#,
    r#"Lib.class.getField("shown")"#,
    r#"Lib.class.getField("hidden")"#,
    r#"Lib.class.getDeclaredField("shown")"#,
    r#"Lib.class.getConstructor(int.class)"#,
    r#"Lib.class.getDeclaredConstructor(int.class)"#,
    r#"Class.forName("Lib").getDeclaredConstructor(Class.forName("Base"))"#,
    r#"java.util.concurrent.atomic.AtomicLongFieldUpdater.newUpdater(Lib.class, "total")"#,
    r#"java.util.concurrent.atomic.AtomicReferenceFieldUpdater.newUpdater(Lib.class, Lib.class, "next")"#,
];

const OF_JDK: &[&str] = &[
    r#"lookup().findVirtual(Lib.class, "kept", methodType(void.class, int.class))"#,
    r#"lookup().findVirtual(Lib.class, "kept", methodType(int.class, int.class))"#,
    r#"lookup().findVirtual(Shape.class, "fill", methodType(void.class, Lib.Nested[].class, String.class))"#,
    r#"lookup().findStatic(Lib.class, "gone", methodType(void.class))"#,
    r#"lookup().findSpecial(Object.class, "gone", methodType(void.class), Main.class)"#,
    r#"lookup().findConstructor(Lib.class, methodType(void.class, long.class))"#,
    r#"lookup().findGetter(Lib.class, "hidden", int.class)"#,
    r#"lookup().findGetter(Lib.class, "count", String.class)"#,
    r#"lookup().findSetter(Lib.class, "gone", int[].class)"#,
    r#"lookup().findStaticGetter(Lib.class, "gone", int.class)"#,
    r#"lookup().findStaticSetter(Lib.class, "gone", int.class)"#,
    r#"String.class.getMethod("isBlank")"#,
    r#"java.lang.reflect.Field.class.getDeclaredField("modifiers")"#,
    r#"String.class.getDeclaredField("value").setAccessible(true)"#,
    r#"java.util.HashMap.class.getDeclaredField("table").setAccessible(true)"#,
    r#"ClassLoader.class.getDeclaredMethod("findClass", String.class).setAccessible(true)"#,
    r#"Void.class.getDeclaredConstructor().setAccessible(true)"#,
    r#"String.class.getMethod("length").setAccessible(true)"#,
    r#"Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe").setAccessible(true)"#,
    r#"Class.forName("sun.nio.ch.DirectBuffer").getMethod("address").setAccessible(true)"#,
    r#"Lib.class.getDeclaredField("count").setAccessible(true)"#,
];

/// A program with a method for each statement. It prints the name of each that throws, and the root of what it throws.
fn trying_each(statements: &[&str]) -> Files {
    let (mut calls, mut methods) = (String::new(), String::new());
    for (number, statement) in statements.iter().enumerate() {
        methods += &format!("public static void try{number}() throws Exception {{ {statement}; }}\n");
        calls += &format!(
            r#"try {{ try{number}(); }} catch (Exception thrown) {{
                Throwable root = thrown.getClass() == RuntimeException.class ? thrown.getCause() : thrown;
                System.out.println("try{number} " + root);
            }}"#
        );
    }
    let imports = "import static java.lang.invoke.MethodHandles.*; import static java.lang.invoke.MethodType.*;";
    compile(&[&format!("{imports} {}", main_with(&calls, &methods)), LIB])
}

/// By method. No one can foretell the identity hash of an unnamed module.
fn thrown_in(output: &str) -> BTreeMap<String, String> {
    let lines = output.lines().filter_map(|line| line.split(" @").next()?.split_once(' '));
    lines.map(|(method, thrown)| (method.to_owned(), thrown.to_owned())).collect()
}

fn predicted_in(report: &Value) -> BTreeMap<String, String> {
    let mut lines = String::new();
    for finding in findings(report).filter(|finding| finding["severity"] == "error") {
        let thrown = ["error", "message"].map(|key| finding[key].as_str().unwrap()).join(": ");
        for entry in finding["uses"].as_array().unwrap() {
            let method = entry["method"].as_str().unwrap().trim_start_matches("LMain;->").trim_end_matches("()V");
            lines += &format!("{method} {}\n", entry["throws"].as_str().unwrap_or(&thrown));
        }
    }
    thrown_in(&lines)
}

#[test]
fn each_jdk_throws_what_is_predicted() {
    let project = Project::with(&[file("main.jar", zip(&[trying_each(&[OF_CLASS, OF_JDK].concat())]))]);
    let granted = "--add-opens java.base/java.util=ALL-UNNAMED --add-exports java.base/java.lang=ALL-UNNAMED \
        --add-exports java.base/sun.nio.ch=ALL-UNNAMED";
    for jdk in jdks() {
        for options in ["", granted].into_iter().take(if jdk.release > 8 { 2 } else { 1 }) {
            let mut java = Command::new(jdk.tool("java"));
            java.args(options.split_whitespace()).args(["-cp", "main.jar", "Main"]).current_dir(project.path(""));
            let thrown = thrown_in(&clinit_testkit::run(&mut java).stdout);
            let arguments = format!("--jdk {} --entry Main main.jar {options}", jdk.home.display());
            assert!(thrown.len() >= 20, "{thrown:#?}");
            assert_eq!(predicted_in(&project.check(arguments.trim())), thrown, "{arguments}");
        }
    }
}

#[test]
fn each_level_throws_what_is_predicted() {
    let newer = r#"java.util.ArrayList.class.getMethod("sort", java.util.Comparator.class)"#;
    let project = Project::with(&[file("main.dex", dex(14, &trying_each(&[OF_CLASS, &[newer]].concat())))]);
    for level in [19, 22, 23, 28, 29, 36] {
        let thrown = thrown_in(&project.run(&format!("run --api {level} -cp main.dex Main")).stdout);
        assert_eq!(thrown.len(), 11 + usize::from(level < 24), "{thrown:#?}");
        assert_eq!(predicted_in(&project.check(&format!("--api {level} --entry Main main.dex"))), thrown, "{level}");
    }
}

/// The texts are those of libcore's `Class.getMethod` on API 28 and 29.
#[test]
fn android_words_a_missing_method_in_its_own_way() {
    let project =
        dex_project(&[&main_with(r#"Main.class.getMethod("gone", int.class, Runnable.class, int[].class);"#, "")]);
    for (level, class) in [(28, ""), (29, "Main.")] {
        let thrown =
            format!("java.lang.NoSuchMethodException: {class}gone [int, interface java.lang.Runnable, class [I]");
        assert_eq!(project.thrown_at(level, "main.dex"), Some(thrown));
    }
}

#[test]
fn what_android_may_hide_is_unchecked() {
    let statements = r#"android.app.Application.class.getDeclaredField("mLoadedApk");
        android.content.Context.class.getMethod("getColor", int.class);"#;
    let report = dex_project(&[&main_with(statements, "")]).finds(
        "--api 21..36 --entry Main main.dex",
        &["error NoSuchMethodException Landroid/content/Context;->getColor(I) 21..22"],
    );
    advises(&report, "added in API 23");
    assert_eq!(report["unchecked"][0]["what"], "Landroid/app/Application;->mLoadedApk");
}

#[test]
fn the_advice_says_why_a_member_is_out_of_reach() {
    for (statement, advice) in [
        (r#"Lib.class.getMethod("kept", long.class);"#, "Lib has `void kept(int)`"),
        (r#"Lib.class.getMethod("secret");"#, "it is not public"),
        (r#"Lib.class.getDeclaredField("hidden");"#, "look it up in Base"),
        (r#"Lib.class.getDeclaredField("renamed");"#, "add a rule that keeps it"),
    ] {
        let project = Project::with(&[file("main.jar", zip(&[compile(&[&main_with(statement, ""), LIB])]))]);
        advises(&project.check("--entry Main main.jar"), advice);
    }
}

#[test]
fn a_rule_names_a_member_whose_type_is_unknown() {
    let main = main_with(r#"Main.class.getMethod("gone", int.class); Main.class.getField("lost");"#, "");
    let project = Project::with(&[file("main.jar", zip(&[compile(&[&main])]))]);
    project.finds("main.jar --ignore Main.gone(int)", &["error NoSuchFieldException LMain;->lost"]);
    project.finds("main.jar --ignore Main.lost", &["error NoSuchMethodException LMain;->gone(I)"]);
}

#[test]
fn a_manifest_that_exports_a_package_does_not_open_it() {
    if skips_before_jdk(16) {
        return;
    }
    let main = compile(&[&main_with(r#"String.class.getDeclaredField("hash").setAccessible(true);"#, "")]);
    let with = |header| {
        let manifest = file(MANIFEST, format!("Main-Class: Main\n{header}: java.base/java.lang\n"));
        Project::with(&[file("main.jar", zip(&[main.clone(), manifest]))])
    };
    with("Add-Opens").finds("main.jar", &[]);
    let report =
        with("Add-Exports").finds("main.jar", &["error InaccessibleObjectException Ljava/lang/String;->hash:I"]);
    advises(&report, "--add-opens java.base/java.lang=ALL-UNNAMED");
}
