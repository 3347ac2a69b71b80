//! Programs on which `run`, `check` and `which` have to say the same.

use clinit_testkit::{binary_manifest, jdk};

use super::*;

const HELLO: &str = r#"System.out.println("ran");"#;

pub(super) fn main_with(statements: &str, more: &str) -> String {
    format!("public class Main {{ public static void main(String[] args) throws Exception {{ {statements} }} {more} }}")
}

pub(super) fn dex_project(sources: &[&str]) -> Project {
    Project::with(&[file("main.dex", dex(14, &compile(sources)))])
}

impl Project {
    /// Runs `Main` at a level, and gives the exception that ends it. `check` has to predict just that.
    #[track_caller]
    pub(super) fn thrown_at(&self, level: u32, inputs: &str) -> Option<String> {
        let run = self.run(&format!("run --api {level} -cp {} Main", inputs.replace(' ', ":")));
        let thrown = run.stderr.lines().find_map(|line| line.strip_prefix("Exception in thread \"main\" "));
        assert_eq!(run.status, Some(thrown.is_some().into()), "{run:?}");

        let report = self.check(&format!("--api {level} --entry Main {inputs}"));
        let errors = findings(&report).filter(|finding| finding["severity"] == "error");
        let text = |finding: &Value| ["error", "message"].map(|key| finding[key].as_str().unwrap()).join(": ");
        assert_eq!(errors.map(text).collect::<Vec<_>>(), Vec::from_iter(thrown), "API {level}");
        thrown.map(str::to_owned)
    }
}

#[test]
fn dex_with_no_manifest_and_no_level_may_use_the_whole_jdk() {
    let project = dex_project(&[&main_with("System.out.print(javax.lang.model.SourceVersion.RELEASE_8);", "")]);
    assert_eq!(project.run("run -cp main.dex Main").stdout, "RELEASE_8");
    assert!(project.thrown_at(36, "main.dex").unwrap().contains("NoClassDefFoundError"));
}

/// Up to API 26 a virtual call passes over a private method. Later it finds that one, and may not use it.
#[test]
fn a_range_has_an_error_that_only_some_levels_in_it_have() {
    let old =
        compile(&[&main_with("new Leaf().name();", ""), "class Base { void name() {} } class Leaf extends Base {}"]);
    let new = compile(&["class Base {} class Leaf extends Base { private void name() {} }"]);
    let project = Project::with(&[file("main.dex", dex(14, &[old, only(&new, "Leaf")].concat()))]);
    assert_eq!(project.thrown_at(26, "main.dex"), None);
    assert!(project.thrown_at(27, "main.dex").is_some());

    let levels_with_errors = |range: String| -> Vec<u64> {
        let report = project.check(&format!("--api {range} --entry Main main.dex"));
        let errors = findings(&report).filter(|finding| finding["severity"] == "error");
        errors.flat_map(|error| error["api"][0].as_u64().unwrap()..=error["api"][1].as_u64().unwrap()).collect()
    };
    let one_by_one: Vec<_> = (21..=36).flat_map(|level| levels_with_errors(level.to_string())).collect();
    assert_eq!(levels_with_errors("21..36".into()), one_by_one);
}

/// `Odd.go` reads a field of `Wide` from a `Narrow`, which no longer extends it.
fn ill_typed(interfaces: usize) -> Files {
    let chain: String =
        (0..interfaces).map(|depth| format!("interface I{} extends I{depth} {{}} ", depth + 1)).collect();
    let odd = format!(
        "interface I0 {{}} {chain} class Wide {{ long field; }} class Narrow extends Wide {{}}
        class Odd implements I{interfaces} {{
            static long peek(Wide wide) {{ return wide.field; }}
            public static void go() {{ peek(new Narrow()); {HELLO} }}
        }}"
    );
    let mut classes = compile(&[&odd]);
    classes.retain(|(name, _)| name != "Narrow.class");
    [classes, compile(&["class Narrow {}"])].concat()
}

#[test]
fn code_that_cannot_be_verified_does_not_run() {
    let by_name = r#"odd = Class.forName("Odd");"#;
    let with_no_loader = r#"dalvik.system.DexFile dex = new dalvik.system.DexFile("odd.dex");
        for (String name : "I0 I1 Wide Narrow Odd".split(" ")) odd = dex.loadClass(name, null);"#;
    let call = r#"java.lang.reflect.Method go = odd.getMethod("go"); go.setAccessible(true); go.invoke(null);"#;
    for (interfaces, load, path) in
        [(1, by_name, "main.dex:odd.dex"), (300, by_name, "main.dex:odd.dex"), (1, with_no_loader, "main.dex")]
    {
        let main = dex(21, &compile(&[&main_with(&format!("Class<?> odd = null; {load} {call}"), "")]));
        let project = Project::with(&[file("main.dex", main), file("odd.dex", dex(21, &ill_typed(interfaces)))]);
        let run = project.run(&format!("run --api 34 -cp {path} Main"));
        let is_refused = run.stderr.contains("VerifyError") || run.stderr.contains("NoClassDefFoundError");
        assert!(run.status == Some(1) && run.stdout.is_empty() && is_refused, "{interfaces}, {path}: {run:?}");
    }
}

#[test]
fn a_patch_cannot_undo_what_the_verifier_has_proved() {
    let classes = "class Wide { long field; } class Narrow extends Wide {}";
    let patch_and_peek = format!(
        r#"ClassLoader loader = Main.class.getClassLoader();
        new dalvik.system.DexFile("patch.dex").loadClass("Narrow", loader);
        peek(new Narrow());
        {HELLO}"#
    );
    let main = main_with(&patch_and_peek, "static long peek(Wide wide) { return wide.field; }") + classes;
    let patch = file("patch.dex", dex(21, &compile(&["class Narrow {}"])));
    let run = Project::with(&[file("main.dex", dex(21, &compile(&[&main]))), patch]).run("run -cp main.dex Main");
    assert!(run.stdout.is_empty() && run.stderr.contains("VerifyError"), "{run:?}");
}

#[test]
fn a_class_that_names_what_dalvik_lacks_is_not_pre_verified() {
    let fix = "class Price { static void show() {} }";
    let guarded = "if (android.os.Build.VERSION.SDK_INT >= 26) java.time.Instant.now();";
    for (statement, is_pre_verified) in [("", true), (guarded, false)] {
        let classes = compile(&[&main_with(&format!("{statement} Price.show();"), ""), fix]);
        let patch = file("patch.dex", dex(14, &only(&classes, "Price")));
        let project = Project::with(&[patch, file("main.dex", dex(14, &classes))]);
        assert_eq!(project.thrown_at(19, "patch.dex main.dex").is_some(), is_pre_verified);
    }
}

#[test]
fn an_app_supplies_a_class_that_only_the_jdk_has() {
    const CLASS: &str = "javax.annotation.processing.Completions";
    let own = "package javax.annotation.processing; public class Completions { public static void own() {} }";
    let project = dex_project(&[&main_with(&format!("{CLASS}.own();"), ""), own]);
    assert_eq!(project.thrown_at(34, "main.dex"), None);
    assert_eq!(project.json(&format!("which -cp main.dex {CLASS}")).0["location"], "main.dex");
}

#[test]
fn lollipop_reads_99_dex_files_of_an_archive() {
    let classes = compile(&[&main_with("Last.call();", ""), "class Last { static void call() {} }"]);
    let filler = dex(21, &compile(&["class Filler {}"]));
    let mut files = vec![file("classes.dex", dex(21, &only(&classes, "Main")))];
    files.extend((2..100).map(|number| file(&format!("classes{number}.dex"), &filler)));
    files.push(file("classes100.dex", dex(21, &only(&classes, "Last"))));
    let project = Project::with(&[file("many.zip", zip(&files))]);
    assert!(project.thrown_at(22, "many.zip").unwrap().contains("LLast;"));
    assert_eq!(project.thrown_at(26, "many.zip"), None);
}

#[test]
fn a_missing_class_is_worded_as_each_level_words_it() {
    let project = dex_project(&[&main_with(r#"Class.forName("absent.Thing");"#, "")]);
    for level in [15, 17, 19, 21, 26, 34] {
        let thrown = project.thrown_at(level, "main.dex").unwrap();
        assert!(thrown.starts_with("java.lang.ClassNotFoundException") && thrown.contains("absent.Thing"), "{thrown}");
    }
}

#[test]
fn an_app_sees_only_the_java_library_of_its_level() {
    let uses = |statement| dex_project(&[&main_with(statement, "")]);
    let class = uses("java.util.Optional.empty();");
    let failure = "java.lang.NoClassDefFoundError: Failed resolution of: Ljava/util/Optional;";
    assert_eq!(class.thrown_at(23, "main.dex").unwrap(), failure);
    assert_eq!(class.thrown_at(24, "main.dex"), None);

    let member = uses("new java.util.ArrayList<String>().trimToSize(); new java.util.ArrayList<String>().sort(null);");
    let thrown = member.thrown_at(23, "main.dex").unwrap();
    assert!(thrown.starts_with("java.lang.NoSuchMethodError: No virtual method sort(Ljava/util/Comparator;)V"));
    assert_eq!(member.thrown_at(24, "main.dex"), None);
}

#[test]
fn reflection_sees_what_the_linker_sees() {
    let listing = r#"int listed = 0;
        for (java.lang.reflect.Method method : java.util.ArrayList.class.getMethods()) {
            if (method.getName().equals("removeIf")) listed++;
        }
        System.out.println(listed);
        try {
            java.util.ArrayList.class.getMethod("sort", java.util.Comparator.class);
        } catch (NoSuchMethodException absent) {
            System.out.println("no sort");
        }"#;
    let project = dex_project(&[&main_with(listing, "")]);
    assert_eq!(project.run("run --api 23 -cp main.dex Main").stdout, "0\nno sort\n");
    assert_eq!(project.run("run --api 24 -cp main.dex Main").stdout, "1\n");
}

#[test]
fn a_class_that_the_level_has_and_the_jdk_lacks_names_the_jdk_that_is_needed() {
    let project = dex_project(&[&main_with(r#"Class.forName("java.util.SequencedCollection");"#, "")]);
    let run = project.run("run --api 35 -cp main.dex Main");
    assert_eq!(run.stderr.contains("JDK 21"), jdk().release < 21, "{run:?}");
    assert_eq!(run.status == Some(0), jdk().release >= 21, "{run:?}");
}

#[test]
fn from_oreo_an_isolated_split_has_a_loader_of_its_own() {
    let application = "package app;
        public class App extends android.app.Application { public void onCreate() { feature.Feature.start(); } }";
    let feature = format!("package feature; public class Feature {{ public static void start() {{ {HELLO} }} }}");
    let classes = compile(&[application, &feature]);
    let part = |manifest: &str, package| {
        zip(&[
            file("AndroidManifest.xml", binary_manifest(manifest)),
            file("classes.dex", dex(21, &only(&classes, package))),
        ])
    };
    let base = r#"<manifest package="app" android:isolatedSplits="true">
        <uses-sdk minSdkVersion="21" targetSdkVersion="28"/><application android:name=".App"/></manifest>"#;
    let project = Project::with(&[
        file("splits/base.apk", part(base, "app/")),
        file("splits/split_feature.apk", part(r#"<manifest package="app" split="feature"/>"#, "feature/")),
    ]);

    let report = project.finds("splits", &["error NoClassDefFoundError Lfeature/Feature; 26..36"]);
    advises(&report, "<uses-split>");
    assert_eq!(project.run("app --api 25 splits").stdout, "ran\n");
    let stderr = project.run("app --api 26 splits").stderr;
    assert!(stderr.contains(report["findings"][0]["message"].as_str().unwrap()), "{stderr}");
}

#[test]
fn an_unpacked_boot_jar_keeps_the_order_of_its_index() {
    let boot = [
        file(MANIFEST, "Start-Class: app.Main\n"),
        under("BOOT-INF/classes", &app()),
        file("BOOT-INF/lib/a.jar", zip(&[new_lib()])),
        file("BOOT-INF/lib/b.jar", zip(&[old_lib()])),
    ]
    .concat();
    let index = |first, second| {
        file("BOOT-INF/classpath.idx", format!("- \"BOOT-INF/lib/{first}.jar\"\r\n- \"BOOT-INF/lib/{second}.jar\"\r\n"))
    };
    for (index, fails) in [(index("a", "b"), true), (index("b", "a"), false)] {
        let report = Project::with(&[under("boot", &boot), under("boot", &index)]).check("boot");
        assert_eq!(findings(&report).any(|finding| finding["symbol"] == SIZE), fails);
    }
}

#[test]
fn a_launched_jar_may_open_a_package_of_the_jdk() {
    let stand_in = "package sun.net.util; public class IPAddressUtil {
        public static boolean isIPv4LiteralAddress(String text) { return true; } }";
    let main =
        only(&compile(&[&main_with(r#"sun.net.util.IPAddressUtil.isIPv4LiteralAddress("");"#, ""), stand_in]), "Main");
    for (header, fails) in [("", jdk().release > 8), ("Add-Opens: java.base/sun.net.util\n", false)] {
        let jar = zip(&[main.clone(), file(MANIFEST, format!("Main-Class: Main\n{header}"))]);
        let project = Project::with(&[file("main.jar", jar)]);
        assert_eq!(project.run("run -jar main.jar").status, Some(fails.into()));
        assert_eq!(project.run("check main.jar").status, Some(fails.into()));
    }
}

#[test]
fn a_wildcard_has_the_order_that_java_gives_it() {
    let printing = |text: &str| zip(&[compile(&[&main_with(&format!("System.out.print({text});"), "")])]);
    let jars: Vec<_> = (0..6).map(|number| file(&format!("lib/{number}.jar"), printing(&number.to_string()))).collect();
    let project = Project::with(&jars);
    let mut java = std::process::Command::new(jdk().tool("java"));
    let winner = clinit_testkit::run(java.args(["-cp", "lib/*", "Main"]).current_dir(project.path(""))).stdout;

    assert_eq!(project.run("run -cp lib/* Main").stdout, winner);
    assert_eq!(project.json("which -cp lib/* Main").0["location"], format!("lib/{winner}.jar"));
    let report = project.finds("lib/*", &["warning duplicate-class LMain;"]);
    assert!(
        report["findings"][0]["message"].as_str().unwrap().contains("depends on the order in which lib/* is listed")
    );
}
