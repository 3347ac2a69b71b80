//! Restoring names and lines by R8's mapping.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;

#[test]
fn a_mapping_restores_names_and_inlined_lines() {
    let mapping = "\
# compiler: R8
com.example.Launcher -> app.Main:
# {\"id\":\"sourceFile\",\"fileName\":\"Launcher.kt\"}
    3:3:void main(java.lang.String[]):10:10 -> main
    4:4:int com.example.Cart.total():77:77 -> start
    4:4:void checkOut():20 -> start
com.example.Sizes -> lib.Lib:
    int measure(int) -> size
";
    let windows = file("windows.txt", format!("\u{feff}{}", mapping.replace('\n', "\r\n")));
    let project = Project::drifted(&[file("mapping.txt", mapping), windows, file("notes.txt", "to do\n")]);
    let report = project.check("main.jar new.jar --mapping mapping.txt");
    let (finding, entry) = (&report["findings"][0], &report["findings"][0]["uses"][0]);
    assert_eq!(finding["symbol"], "Lcom/example/Sizes;->measure(I)I");
    assert!(finding["message"].as_str().unwrap().contains("lib.Lib.size("));
    assert_eq!((&entry["method"], &entry["line"]), (&json!("Lcom/example/Cart;->total()I"), &json!(77)));
    assert_eq!(finding["path"][1], "Lcom/example/Launcher;->checkOut()V");
    assert_eq!(finding["path"][2], "Lcom/example/Cart;->total()I");
    assert_eq!(project.check("main.jar new.jar --mapping windows.txt"), report);
    project.refuses("check main.jar --mapping notes.txt", "notes.txt:1");
}

/// R8 makes an outline only of code that 20 methods have.
const CALLERS: usize = 24;

/// Each `callN` is on line N + 2 and has the same calls. After them comes `inner`, which R8 inlines into `outer`.
fn outlined_source() -> String {
    let caller = |number| {
        format!(
            "public static int call{number}(int a) {{ return lib.Lib.size(lib.Lib.keep(lib.Lib.keep(a))) + {number}; }}\n"
        )
    };
    let callers: String = (0..CALLERS).map(caller).collect();
    format!(
        "package app; public class Main {{\n{callers}\
         private static int inner(int a) {{ return lib.Lib.size(a); }}\n\
         public static int outer(int a) {{ return inner(a + 1) * 2; }}\n}}"
    )
}

#[test]
fn uses_in_r8_s_output_are_where_the_source_has_them() {
    let library = |size: &str| {
        format!("package lib; public class Lib {{ public static int keep(int a) {{ return a; }} {size} }}")
    };
    let all = compile(&[&outlined_source(), &library("public static int size(int a) { return a; }")]);
    let sources = Project::with(&[under("app", &only(&all, "app/")), under("lib", &only(&all, "lib/"))]);
    // R8's retrace drops the frames of an outline's caller whose package was renamed.
    let rules = format!(
        "-keep,allowobfuscation class app.Main {{ public static *; }}\n-keepattributes SourceFile,LineNumberTable\n\
         -keeppackagenames\n-libraryjars '{}'",
        clinit_testkit::jar(sources.path("lib")).display()
    );
    let callers = (0..CALLERS).map(|number| (format!("Lapp/Main;->call{number}(I)I"), number + 2));
    let expected: BTreeSet<_> = callers.chain([("Lapp/Main;->inner(I)I".to_owned(), CALLERS + 2)]).collect();

    // From API 26 on, the mapping has offsets in the place of lines.
    for min_api in [21, 26] {
        let shrunk = read_all(&clinit_testkit::r8(min_api, &sources.path("app"), &rules));
        let project = Project::with(&[shrunk, file("lib.dex", dex(21, &compile(&[&library("")])))]);
        assert!(fs::read_to_string(project.path("mapping.txt")).unwrap().contains("outlineCallsite"));
        let report = project.check("classes.dex lib.dex --mapping mapping.txt");
        let uses = report["findings"][0]["uses"].as_array().unwrap();
        let place =
            |entry: &Value| (entry["method"].as_str().unwrap().to_owned(), entry["line"].as_u64().unwrap() as usize);
        assert_eq!(uses.iter().map(place).collect::<BTreeSet<_>>(), expected, "API {min_api}");
        assert!(uses.len() == expected.len() && uses.iter().all(|entry| entry["file"] == "Main.java"), "{report:#}");
        assert_eq!(places_by_r8_s_retrace(&project, min_api), expected, "API {min_api}");
    }
}

/// Calls each method of a class, and prints the trace of what it throws.
const DRIVER: &str = r#"public class Driver { public static void main(String[] args) throws Exception {
    for (java.lang.reflect.Method method : Class.forName(args[0]).getDeclaredMethods()) {
        try { method.invoke(null, 1); } catch (Exception e) { e.getCause().printStackTrace(System.out); }
    }
} }"#;

/// Runs the shrunk code, and gives the top frame of each crash as R8's own tool restores it.
fn places_by_r8_s_retrace(project: &Project, api: u32) -> BTreeSet<(String, usize)> {
    let mapping = fs::read_to_string(project.path("mapping.txt")).unwrap();
    let main = mapping.lines().find_map(|line| line.strip_prefix("app.Main -> ")?.strip_suffix(':')).unwrap();
    fs::write(project.path("driver.dex"), dex(21, &compile(&[DRIVER]))).unwrap();
    let crashes = project.run(&format!("run --api {api} -cp classes.dex:lib.dex:driver.dex Driver {main}")).stdout;
    fs::write(project.path("crashes.txt"), crashes).unwrap();

    let mut retrace = std::process::Command::new(clinit_testkit::jdk().tool("java"));
    retrace.arg("-cp").arg(clinit_testkit::r8_jar()).arg("com.android.tools.r8.retrace.Retrace");
    let restored = clinit_testkit::run(retrace.args(["mapping.txt", "crashes.txt"].map(|name| project.path(name))));
    let place = |crash: &str| {
        let frame = crash.lines().nth(1)?.trim().strip_prefix("at app.Main.")?.strip_suffix(')')?;
        let (method, line) = frame.split_once("(Main.java:")?;
        Some((format!("Lapp/Main;->{method}(I)I"), line.parse().ok()?))
    };
    let crashes = restored.stdout.split("java.lang.NoSuchMethodError").skip(1);
    crashes.map(|crash| place(crash).unwrap_or_else(|| panic!("{crash}"))).collect()
}
