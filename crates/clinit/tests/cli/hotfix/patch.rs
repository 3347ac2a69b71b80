use std::fs;

use clinit_testkit::{binary_manifest, zip};
use serde_json::{Value, json};

use super::{Bench, INSTALLER, apk, builds, dex, edited, kinds};

fn patch(bench: &Bench, status: i32) -> Value {
    bench.json("patch old.dex new.dex -o patch.dex", status)
}

const SHOP: &[&str] = &[
    "public class Cart { public int total() { return 100; } }",
    "public class Main { public static void main(String[] args) { System.out.println(new Cart().total()); } }",
];

#[test]
fn changed_and_new_classes_are_taken_with_their_reasons() {
    let bench = builds(SHOP, &[("100; } }", "100 + Tax.cents(); } } class Tax { static int cents() { return 7; } }")]);
    let report = patch(&bench, 0);
    let inlined = "its compiled code may hold a copy of Cart.total()";
    assert_eq!(report["reasons"], json!({"LCart;": "changed total()", "LMain;": inlined, "LTax;": "new"}));
    assert_eq!(bench.classes_in("patch.dex"), ["Cart", "Main", "Tax"]);
    assert!(bench.run("patch old.dex new.dex -o patch.JAR").stdout.contains("  Cart: changed total()\n"));
    assert_eq!(bench.run("run -cp patch.JAR:old.dex Main").stdout, "107\n");
}

#[test]
fn lines_local_names_and_indices_are_no_change() {
    let source = r#"class Gone { String a = "a"; } class Kept {
        static final float NAN = Float.NaN;
        String name(int key) { switch (key) { case 1: return "b"; case 2: int other = key; return "c" + other; } return ""; }
    }"#;
    let bench = builds(&[source], &[(r#"class Gone { String a = "a"; }"#, ""), ("other", "x"), ("; ", ";\n\n")]);
    let report = patch(&bench, 0);
    assert_eq!((&report["classes"], &report["removed"]), (&json!([]), &json!(["LGone;"])));
    assert!(!bench.path("patch.dex").exists());
}

#[test]
fn a_changed_annotation_or_zero_is_a_change() {
    let sources = ["class A { static final double D = 0.0; }", "class B { void f() {} }", "class C { void g() {} }"];
    let edits = [
        ("0.0", "-0.0"),
        ("void f", "@Deprecated void f"),
        ("void g", "@Mark void g"),
        ("class C", "@interface Mark {} class C"),
    ];
    assert_eq!(patch(&builds(&sources, &edits), 0)["classes"], json!(["LA;", "LB;", "LMark;"]));
}

#[test]
fn lambdas_come_with_their_host() {
    let sources = ["class A { Runnable r = () -> System.exit(1); }", "class B { Runnable r = () -> System.gc(); }"];
    let report = patch(&builds(&sources, &[("exit(1)", "exit(2)")]), 0);
    assert_eq!(report["classes"], json!(["LA$$ExternalSyntheticLambda0;", "LA;"]));
}

#[test]
fn users_of_what_moves_come_along() {
    let bench = builds(
        &[
            "class Shape { int size; void draw() {} void show() {} static void help() {} }",
            "class Square extends Shape {}",
            "class Reads { int f(Shape s) { return s.size; } }",
            "class Shows { void f(Shape s) { s.show(); } }",
            "class Draws { void f(Shape s) { s.draw(); Shape.help(); s.toString(); } }",
        ],
        &[("int size;", "int size, colour; void erase() {}")],
    );
    let report = patch(&bench, 0);
    assert_eq!(report["classes"], json!(["LReads;", "LShape;", "LShows;", "LSquare;"]));
    assert_eq!(report["reasons"]["LShows;"], "its compiled code uses Shape.show(), which moves");
}

#[test]
fn an_own_loader_takes_those_that_share_package_access() {
    let bench = builds(
        &[
            "package p; public class Fixed { public int f() { return Hidden.one() + Open.two() + 10; } void g() {} }",
            "package p; class Hidden { public static int one() { return Inner.field; } }",
            "package p; public class Inner { static int field; }",
            "package p; public class Open { public static int two() { return new Fixed().f(); } }",
            "package p; public class Overrides extends Fixed { void g() {} }",
        ],
        &[("10", "20")],
    );
    assert_eq!(bench.json("patch old.dex new.dex -o patch.dex --api 21", 0)["classes"], json!(["Lp/Fixed;"]));
    let report = bench.json("patch old.dex new.dex -o patch.dex --api 21 --own-loader", 0);
    assert_eq!(report["classes"], json!(["Lp/Fixed;", "Lp/Hidden;", "Lp/Inner;", "Lp/Overrides;"]));
}

#[test]
fn builds_with_other_obfuscated_names_are_refused() {
    let sources = [r#"class a { String f() { return "cart"; } }"#, r#"class b { String f() { return "tax"; } }"#];
    let report = patch(&builds(&sources, &[("class b", "class c"), ("class a", "class b")]), 1);
    assert_eq!(kinds(&report["refusals"]), ["obfuscation"]);
    assert_eq!(report["refusals"][0]["details"], json!(["a is now b", "b is now c"]));
}

#[test]
fn a_patch_that_would_not_link_is_refused_for_the_levels_where_it_would_not() {
    let bench = builds(SHOP, &[("100", "java.util.Optional.of(7).get()")]);
    let report = bench.json("patch old.dex new.dex -o patch.dex --api 21..34", 1);
    assert_eq!(kinds(&report["refusals"]), ["linkage"]);
    assert!(report["classes"] == json!([]) && !bench.path("patch.dex").exists());
    assert!(report["refusals"][0]["remedy"].as_str().unwrap().ends_with("--api 24..34"), "{report}");
    assert_eq!(bench.json("patch old.dex new.dex -o patch.dex --api 24..34", 0)["classes"][0], "LCart;");
}

#[test]
fn faults_of_the_old_build_are_not_held_against_the_patch() {
    let sources = [
        "public class Cart { public int total() { return 100; } public void old() {} }",
        "public class Faulty { public Object f() { return java.util.Optional.empty(); } }",
        "class Spare {} /*gone*/ class Gone { public void f() { new Cart().old(); } }",
    ];
    let bench = builds(&sources, &[("public void old() {}", ""), ("/*gone*/", "//")]);
    assert_eq!(bench.json("patch old.dex new.dex -o patch.dex --api 21", 0)["classes"], json!(["LCart;"]));
}

const APP: &[&str] = &[
    r#"package app; public class App extends android.app.Application {
        protected void attachBaseContext(android.content.Context base) {
            super.attachBaseContext(base);
            Installer.install(getClassLoader(), Settings.patch(), getFilesDir());
        }
        public void onCreate() { System.out.println(new Cart().total()); }
    }"#,
    r#"package app; class Settings { static String patch() { return System.getProperty("patch"); } }"#,
    // No level that these tests use inlines a method with a handler.
    "package app; class Cart { int total() { try { System.gc(); } catch (Error e) { return 0; } return 100; } }",
    INSTALLER,
];

fn apps(min_sdk: u32, edits: &[(&str, &str)]) -> Bench {
    let [old, new] = [dex(APP), dex(&edited(APP, edits))].map(|dex| apk(min_sdk, &[("classes.dex", &dex)]));
    Bench::with(&[("old.apk", &old), ("new.apk", &new)])
}

#[test]
fn a_class_that_is_loaded_before_the_patch_is_refused_with_its_path() {
    let report = apps(21, &[("\"patch\"", "\"fix\"")]).json("patch old.apk new.apk -o patch.dex --api 21", 1);
    assert_eq!(kinds(&report["refusals"]), ["loaded-early"]);
    assert!(report["refusals"][0]["details"][0].as_str().unwrap().contains("attachBaseContext"), "{report}");
}

#[test]
fn an_installer_that_is_reached_by_name_hides_no_early_class() {
    const STARTER: &str = r#"package app; public class Starter implements Runnable {
        public static void install(ClassLoader loader) { Installer.install(loader, Settings.patch(), null); }
        public void run() { install(null); }
        static void call(String type, String method) throws Exception {
            Class.forName(type).getMethod(method, ClassLoader.class).invoke(null, (Object) null);
        }
    }"#;
    for way in [
        r#"Class.forName("app.Starter").getMethod("install", ClassLoader.class).invoke(null, getClassLoader())"#,
        r#"Starter.class.getDeclaredMethod("install", ClassLoader.class).invoke(null, getClassLoader())"#,
        r#"((Runnable) getClassLoader().loadClass("app.Starter").newInstance()).run()"#,
        r#"Starter.call("java.lang.String", "valueOf"); Starter.call("app.Starter", "install")"#,
    ] {
        let call = format!("try {{ {way}; }} catch (Exception e) {{}}");
        let direct = "Installer.install(getClassLoader(), Settings.patch(), getFilesDir());";
        let old = edited(&[APP, &[STARTER]].concat(), &[(direct, &call)]);
        let new = Vec::from_iter(old.iter().map(|source| source.replace("\"patch\"", "\"fix\"")));
        let [old, new] = [old, new].map(|sources| apk(21, &[("classes.dex", &dex(&sources))]));
        let bench = Bench::with(&[("old.apk", &old), ("new.apk", &new)]);
        let report = bench.json("patch old.apk new.apk -o patch.dex --api 21", 1);
        assert_eq!(kinds(&report["refusals"]), ["loaded-early"], "{way}");

        bench.json("patch old.apk new.apk -o patch.dex --api 21 --accept loaded-early", 0);
        let finding = &bench.json("check old.apk --patch patch.dex", 1)["findings"][0];
        assert_eq!(
            (&finding["error"], &finding["symbol"]),
            (&json!("loaded-early"), &json!("Lapp/Settings;")),
            "{way}"
        );
    }
}

#[test]
fn the_component_factory_is_loaded_before_any_patch() {
    let manifest = binary_manifest(r#"<manifest package="app"><application appComponentFactory=".Cart"/></manifest>"#);
    let build = |code: &[u8]| zip(&[("AndroidManifest.xml", &manifest[..]), ("classes.dex", code)]);
    let [old, new] = [dex(APP), dex(&edited(APP, &[("100", "107")]))].map(|code| build(&code));
    let report = Bench::with(&[("old.apk", &old), ("new.apk", &new)]).json("patch old.apk new.apk -o patch.dex", 1);
    assert_eq!(
        report["refusals"][0]["details"],
        json!(["app.Cart (changed total()): from the manifest's appComponentFactory"])
    );
}

#[test]
fn an_early_class_that_would_be_stale_is_refused_unless_that_is_accepted() {
    let bench = apps(21, &[("int total", "void add() {} int total")]);
    assert_eq!(kinds(&bench.json("patch old.apk new.apk -o patch.dex", 1)["refusals"]), ["stale-code"]);
    let report = bench.json("patch old.apk new.apk -o patch.dex --accept stale-code", 0);
    assert_eq!((&report["classes"], kinds(&report["warnings"])), (&json!(["Lapp/Cart;"]), vec!["stale-code"]));
}

#[test]
fn an_early_preverified_caller_is_a_refusal_that_multidex_cures() {
    let bench = apps(14, &[("100", "107")]);
    let start =
        |apk| bench.run(&format!("app --api 19 --device device --allow-read patch.dex -Dpatch=patch.dex {apk}"));
    let report = bench.json("patch old.apk new.apk -o patch.dex --api ..30", 1);
    assert_eq!(kinds(&report["refusals"]), ["preverified"]);
    assert!(report["refusals"][0]["remedy"].as_str().unwrap().ends_with("--api 21..30"), "{report}");
    bench.json("patch old.apk new.apk -o patch.dex --api ..30 --accept preverified", 0);
    assert!(start("old.apk").stderr.contains("Class ref in pre-verified class resolved to unexpected implementation"));

    bench.json("multidex old.apk --no-preverify -o out", 0);
    let [first, second] = ["out/classes.dex", "out/classes2.dex"].map(|name| fs::read(bench.path(name)).unwrap());
    fs::write(bench.path("cured.apk"), apk(14, &[("classes.dex", &first), ("classes2.dex", &second)])).unwrap();
    let report = bench.json("patch cured.apk new.apk -o patch.dex --api ..30", 0);
    assert_eq!((&report["classes"], &report["warnings"]), (&json!(["Lapp/Cart;"]), &json!([])));
    assert_eq!(start("cured.apk").stdout, "107\n");
}

#[test]
fn an_app_image_defeats_dex_elements_from_api_24_unless_the_app_is_debuggable() {
    let bench = apps(21, &[("100", "107")]);
    bench.json("patch old.apk new.apk -o patch.dex --api 21..30", 0);
    let manifest = r#"<manifest package="app"><application name=".App" debuggable="true"/></manifest>"#;
    fs::copy(clinit_testkit::apk(manifest, &[("classes.dex", &dex(APP))]), bench.path("debug.apk")).unwrap();
    for (level, apk, after_dexopt) in [(23, "old.apk", "107\n"), (24, "old.apk", "100\n"), (24, "debug.apk", "107\n")] {
        let device = format!("--api {level} --device {level}{apk} {apk}");
        let start = |patch| bench.run(&format!("app {device} --allow-read patch.dex -Dpatch={patch}")).stdout;
        assert_eq!([start("patch.dex"), start("absent.dex")], ["107\n", "100\n"]);
        assert_eq!(bench.run(&format!("dexopt {device}")).status, Some(0));
        assert_eq!(start("patch.dex"), after_dexopt, "{device}");
    }
}

#[test]
fn a_dex_is_refused_if_other_files_changed() {
    let code = dex(APP);
    let build = |min_sdk, text: &[u8]| {
        let others = ["res/a.xml", "lib/x86/liba.so", "META-INF/CERT.RSA"].map(|name| (name, text));
        apk(min_sdk, &[&[("classes.dex", &code[..])], &others[..]].concat())
    };
    let bench = Bench::with(&[("old.apk", &build(21, b"old")), ("new.apk", &build(22, b"new"))]);
    let refusals = &bench.json("patch old.apk new.apk -o patch.dex", 1)["refusals"];
    assert_eq!(kinds(refusals), ["manifest", "resources", "native-libraries"]);
    assert!(refusals[0]["message"].as_str().unwrap().contains("risen from 21 to 22"), "{refusals}");
    assert_eq!(refusals[1]["details"], json!(["res/a.xml changed"]));
}

#[test]
fn a_manifests_changes_are_named_and_its_version_is_none() {
    const OLD: &str = r#"<manifest package="app" versionCode="1"><uses-permission name="a"/><uses-permission name="b"/>
        <application label="Shop"><activity name=".Main"/></application></manifest>"#;
    let code = dex(SHOP);
    let build = |manifest: &str| fs::read(clinit_testkit::apk(manifest, &[("classes.dex", &code)])).unwrap();
    let reordered =
        OLD.replace("\"1\"", "\"2\"").replace("\"a\"", "\"c\"").replace("\"b\"", "\"a\"").replace("\"c\"", "\"b\"");
    let service = r#"<service name=".Sync"><intent-filter/></service>"#;
    let changed = OLD.replace("Shop", "Store").replace(r#"<activity name=".Main"/>"#, service);
    let bench =
        Bench::with(&[("old.apk", &build(OLD)), ("next.apk", &build(&reordered)), ("other.apk", &build(&changed))]);
    assert_eq!(bench.json("patch old.apk next.apk -o patch.dex", 0)["warnings"], json!([]));
    assert_eq!(
        bench.json("patch old.apk other.apk -o patch.dex", 1)["refusals"][0]["details"],
        json!([
            "<application>: label was Shop, and is Store",
            "<application> <activity .Main> is gone",
            "<application> <service .Sync> is new"
        ])
    );
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let (code, jar) = (dex(SHOP), fs::read(clinit_testkit::jar(super::classes(SHOP))).unwrap());
    let bench = Bench::with(&[("a.dex", &code), ("cut.dex", &code[..200]), ("a.jar", &jar), ("empty.dex", b"")]);
    bench.fails("patch a.dex a.jar -o patch.dex", "a.jar: no dex code in it");
    bench.fails("patch cut.dex a.dex -o patch.dex", "cut.dex: damaged dex");
    bench.fails("patch a.dex empty.dex -o patch.dex", "empty.dex: the file is empty");
    bench.fails("patch a.dex a.dex -o ./a.dex", "it is an input");
    clinit_testkit::write(bench.path("splits/base.apk"), apk(21, &[("classes.dex", &code)]));
    bench.fails("patch splits a.dex -o splits/base.apk", "it exists and is not a patch");
    assert!(!bench.path("patch.dex").exists());
}
