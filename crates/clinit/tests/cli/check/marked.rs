//! Guards, handlers and reachability. In each fixture, a line that has a finding ends in `//~` and its severity.

use std::collections::BTreeMap;

use clinit_testkit::ClassWriter;

use super::{Files, Project, compile, dex, file, findings, fixture, main_class, only, zip};

/// Compares the worst severity on each line of `source`.
#[track_caller]
fn expect_marks(project: &Project, arguments: &str, source: &str) {
    let report = project.check(arguments);
    let mut found = BTreeMap::new();
    for entry in findings(&report).flat_map(|finding| finding["uses"].as_array().unwrap()) {
        if let Some(line) = entry["line"].as_u64() {
            found.entry(line).or_insert_with(Vec::new).push(entry["severity"].as_str().unwrap());
        }
    }
    let mismatch = |(text, line): (&str, u64)| {
        let has = |severity: &&str| found.get(&line).is_some_and(|severities| severities.contains(severity));
        let worst = ["error", "warning", "note"].into_iter().find(has);
        (worst != text.split_once("//~ ").map(|mark| mark.1)).then(|| format!("{line}: {worst:?} for {}", text.trim()))
    };
    let mismatches: Vec<_> = source.lines().zip(1..).filter_map(mismatch).collect();
    assert!(mismatches.is_empty(), "check {arguments}\n{}", mismatches.join("\n"));
}

/// The classes of `source`, without the library `absent` that it was compiled against.
fn without_library(source: &str) -> Files {
    only(&compile(&[source, "package absent; public class Lib { public static void call() {} }"]), "app/")
}

#[test]
fn a_test_of_the_level_excuses_the_levels_that_it_excludes() {
    let source = fixture("Guards.java");
    let classes = compile(&[&source]);
    let project = Project::with(&[file("app.dex", dex(21, &classes)), file("app.jar", zip(&[classes]))]);
    expect_marks(&project, "--api 21..36 app.dex", &source);
    expect_marks(&project, "--api 21..36 app.jar", &source);
}

#[test]
fn a_fault_in_an_outline_belongs_to_its_callers() {
    let source = "package app; public class Caller { public void run() {
        if (android.os.Build.VERSION.SDK_INT >= 26) d8.Outline.m(); //~ note
        d8.Outline.m(); //~ error
    } }";
    let caller = only(&compile(&[source, "package d8; public class Outline { public static void m() {} }"]), "app/");
    let (public_synthetic, static_bridge) = (0x1001, 0x48);
    let mut outline = ClassWriter::new(52, public_synthetic, "d8/Outline", "java/lang/Object", &[""; 0]);
    let [high, low] = outline.member("java/time/Clock", "systemUTC", "()Ljava/time/Clock;", false).to_be_bytes();
    let (invokestatic, pop, r#return) = (0xb8, 0x57, 0xb1);
    outline.add_method(public_synthetic | static_bridge, "m", "()V", Some(&[invokestatic, high, low, pop, r#return]));
    let classes = [caller, file("d8/Outline.class", outline.finish())].concat();
    expect_marks(&Project::with(&[file("app.dex", dex(21, &classes))]), "--api 21..36 app.dex", source);
}

#[test]
fn a_handler_excuses_what_it_catches_where_it_catches_it() {
    let source = fixture("Handlers.java");
    let classes = without_library(&source);
    let project = Project::with(&[file("app.dex", dex(26, &classes)), file("app.jar", zip(&[classes]))]);
    expect_marks(&project, "app.dex", &source);
    expect_marks(&project, "app.jar", &source);
}

#[test]
fn a_probe_for_a_member_decides_what_runs() {
    let source = fixture("Probes.java");
    let classes = [without_library(&source), main_class("app.Probes")].concat();
    let project = Project::with(&[file("app.dex", dex(26, &classes)), file("app.jar", zip(&[classes]))]);
    expect_marks(&project, "app.dex --entry app.Probes", &source);
    expect_marks(&project, "app.jar", &source);
}

#[test]
fn only_code_that_an_entry_point_reaches_has_errors() {
    let source = fixture("Reach.java");
    let classes = without_library(&source);
    let services = file("META-INF/services/app.Reach$Service", "# a comment\r\napp.Reach$Provider\r\n");
    let project = Project::with(&[file("app.jar", zip(&[classes, services, main_class("app.Reach")]))]);
    expect_marks(&project, "app.jar", &source);
}
