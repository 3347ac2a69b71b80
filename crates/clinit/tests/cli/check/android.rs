//! API levels, manifests, and Dalvik's own faults. The levels are those of the reference at developer.android.com.

use super::*;

const FLOAT_MATH: &str = "package android.util; public class FloatMath { public static native float sqrt(float x); }";
const HIDDEN: &str = "package android.os; public class SystemProperties { public static native String get(String k); }";
const LEVELS: &str = "package app; public class Levels {
    public void added() { java.time.Clock.systemUTC(); new java.util.ArrayList<String>().stream(); }
    public void removed() { android.util.FloatMath.sqrt(2); new org.apache.http.HttpHost(); }
    public void never() { new java.awt.Point(); }
    public void hidden() { android.os.SystemProperties.get(\"key\"); }
}";

#[test]
fn a_range_is_checked_in_both_directions() {
    let stubs = compile(&[LEVELS, FLOAT_MATH, HIDDEN, "package org.apache.http; public class HttpHost {}"]);
    let classes = file("classes.dex", dex(21, &only(&stubs, "app/")));
    let platform = file("android.jar", zip(&[only(&stubs, "android/"), only(&stubs, "org/")]));
    let project = Project::with(&[file("app.apk", apk(21, "", std::slice::from_ref(&classes))), classes, platform]);
    let report = project.finds(
        "app.apk",
        &[
            "error NoClassDefFoundError Ljava/awt/Point; 21..36",
            "error NoClassDefFoundError Ljava/time/Clock; 21..25",
            "error NoSuchMethodError Ljava/util/ArrayList;->stream()Ljava/util/stream/Stream; 21..23",
            "error NoClassDefFoundError Lorg/apache/http/HttpHost; 23..36",
            "warning removed-api Landroid/util/FloatMath;->sqrt(F)F 23..36",
        ],
    );
    assert_eq!(report["findings"][1]["message"], "Failed resolution of: Ljava/time/Clock;");
    assert_eq!(report["unchecked"][0]["what"], "Landroid/os/SystemProperties;");
    assert_eq!(report["findings"][3]["notes"][0], "org.apache.http.HttpHost was removed after API 22");

    let point = "error NoClassDefFoundError Ljava/awt/Point; 36..36";
    assert_eq!(summary(&project.check("classes.dex")["findings"][0]), point);
    assert_eq!(project.finds("classes.dex --platform android.jar", &[point])["unchecked"], serde_json::json!([]));
    assert_eq!(project.check("app.apk --api 25..30")["findings"][1]["api"], serde_json::json!([25, 25]));
}

#[test]
fn a_manifest_names_the_entry_points() {
    let screen = |name| {
        format!(
            "package app; public class {name} extends android.app.Activity {{
        protected void onCreate(android.os.Bundle state) {{ java.time.Clock.systemUTC(); }}
    }}"
        )
    };
    let classes = [file("classes.dex", dex(21, &compile(&[&screen("Listed"), &screen("Unlisted")])))];
    let body = r#"<application><activity name=".Listed"/><service name="app.Lost"/></application>"#;
    let report = Project::with(&[file("app.apk", apk(21, body, &classes))]).finds(
        "app.apk",
        &["error ClassNotFoundException Lapp/Lost; 21..36", "error NoClassDefFoundError Ljava/time/Clock; 21..25"],
    );
    let uses = report["findings"][1]["uses"].as_array().unwrap();
    assert_eq!(uses.iter().map(|site| &site["severity"]).collect::<Vec<_>>(), ["error", "warning"]);
}

#[test]
fn a_dex_file_is_refused_below_its_version() {
    let project = Project::with(&[file("lib.dex", dex(26, &new_lib()))]);
    let report = project.finds("lib.dex --api 21..36", &["error ClassNotFoundException Llib/Lib; 21..25"]);
    advises(&report, "d8 --min-api 21");
}

#[test]
fn dalvik_needs_start_up_classes_in_the_main_dex() {
    let all = compile(&[
        "package app; public class App extends android.app.Application {
            protected void attachBaseContext(android.content.Context base) { second.Early.run(); install(); }
            public void onCreate() { second.Late.run(); }
            private void install() { System.out.println(\"dexElements\"); }
        }",
        "package second; public class Early { public static void run() {} }",
        "package second; public class Late { public static void run() {} }",
    ]);
    let files =
        [file("classes.dex", dex(14, &only(&all, "app/"))), file("classes2.dex", dex(14, &only(&all, "second")))];
    let project = Project::with(&[file("app.apk", apk(19, r#"<application name=".App"/>"#, &files))]);
    advises(&project.finds("app.apk", &["error NoClassDefFoundError Lsecond/Early; 19..20"]), "multiDexKeepProguard");
    project.finds("app.apk --api 21..", &[]);
}

#[test]
fn dalvik_reads_one_dex_file_unless_the_app_installs_the_rest() {
    let files = [file("classes.dex", dex(14, &app())), file("classes2.dex", dex(14, &old_lib()))];
    let report = Project::with(&[file("app.apk", apk(19, "", &files))]).finds(
        "app.apk",
        &["error NoClassDefFoundError Llib/Gone; 19..20", "error NoClassDefFoundError Llib/Lib; 19..20"],
    );
    advises(&report, "MultiDex.install");
}

#[test]
fn a_preverified_class_cannot_use_a_patched_one() {
    let whole = file("app.dex", dex(14, &[app(), old_lib()].concat()));
    let project = Project::with(&[whole, file("patch.dex", dex(14, &only(&old_lib(), "lib/Lib")))]);
    let report =
        project.finds("app.dex --patch patch.dex --api 16..34", &["error IllegalAccessError Llib/Lib; 16..20"]);
    assert_eq!(
        report["findings"][0]["message"],
        "Class ref in pre-verified class resolved to unexpected implementation"
    );
}

#[test]
fn class_files_are_judged_as_d8_converts_them() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let source = "public class Sugar {
        record Pair(int a, String b) {}
        interface Shape { default int area() { return 0; } static Shape none() { return new Shape() {}; } }
        private int secret;
        class Inner { int peek() { return secret; } }
        public Object run(String text) throws Exception {
            Runnable later = () -> System.out.println(text + new Inner().peek());
            try (java.io.Reader in = new java.io.StringReader(text.strip())) { later.run(); }
            return java.util.List.of(new Pair(Shape.none().area(), text).toString());
        }
    }";
    let classes = read_all(&clinit_testkit::javac(&[("Sugar.java", source)]));
    Project::with(&[under("classes", &classes)]).finds("classes --api 19..36", &[]);
}

#[test]
fn a_library_is_called_only_at_the_levels_that_it_asks_for() {
    let mark = "package androidx.annotation; public @ interface RequiresApi { int value(); }";
    let source = "package app; public class Library {
        @androidx.annotation.RequiresApi(26) public void marked() { java.time.Clock.systemUTC(); }
        @androidx.annotation.RequiresApi(26) public void called() { java.time.Instant.now(); }
        public void caller() { called(); }
        @androidx.annotation.RequiresApi(24) public static class Outer {
            public static class Inner { public void run() { java.time.Year.now(); } }
        }
    }";
    Project::with(&[under("classes", &compile(&[mark, source]))]).finds(
        "classes --api 21..36",
        &[
            "error NoClassDefFoundError Ljava/time/Instant; 21..25",
            "error NoClassDefFoundError Ljava/time/Year; 24..25",
            "note NoClassDefFoundError Ljava/time/Clock; 21..25",
        ],
    );
}
