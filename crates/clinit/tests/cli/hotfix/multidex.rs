use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use clinit_testkit::{files_under, write, zip};
use serde_json::json;

use super::{Bench, INSTALLER, apk, dex, kinds};

/// `p.C0` to `p.C9`, each with ten methods.
fn library() -> Vec<String> {
    let methods: String = (0..9).map(|n| format!("public static int m{n}() {{ return {n}; }}")).collect();
    (0..10).map(|n| format!("package p; public class C{n} {{ {methods} }}")).collect()
}

#[test]
fn files_are_split_under_the_limit_and_merged_again() {
    let bench = Bench::with(&[("in.dex", &dex(&library()))]);
    let report = bench.json("multidex in.dex --max-refs 41 -o out", 0);
    let counts = |key| Vec::from_iter(report["files"].as_array().unwrap().iter().map(|file| file[key].clone()));
    assert_eq!(
        (counts("classes"), counts("methods")),
        ([4, 4, 2].map(Into::into).into(), [41, 41, 21].map(Into::into).into())
    );
    assert_eq!(report["files"][0]["packages"][0], json!({"name": "p", "methods": 40, "fields": 0}));

    bench.json("multidex out/classes3.dex out/classes.dex out/classes2.dex -o merged", 0);
    assert_eq!(bench.json("patch in.dex merged/classes.dex -o patch.dex", 0)["classes"], json!([]));
    assert!(bench.run("multidex in.dex -o out").stdout.starts_with("classes.dex: 10 classes, 101 methods, 0 fields"));
    assert_eq!(files_under(&bench.path("out")).len(), 1, "the earlier layout's other files are gone");
    assert_eq!(fs::read(bench.path("out/classes.dex")).unwrap(), fs::read(bench.path("merged/classes.dex")).unwrap());
}

#[test]
fn listed_classes_stay_in_the_main_dex() {
    let list = "\u{feff}# start-up\r\np/C9.class\r\n\r\n  p.C8 # dotted\r\nLp/C7;\r\np/Absent.class";
    let bench = Bench::with(&[("in.dex", &dex(&library())), ("main.txt", list.as_bytes())]);
    let report = bench.json("multidex in.dex --max-refs 31 --main-dex-list main.txt -o out", 0);
    assert_eq!(bench.classes_in("out/classes.dex"), ["p/C9", "p/C8", "p/C7"]);
    assert_eq!(report["warnings"][0]["details"], json!(["p/Absent"]));
    bench.fails(
        "multidex in.dex --max-refs 30 --main-dex-list main.txt -o full",
        "the 3 classes that must be in the main",
    );
    assert!(!bench.path("full").exists());
}

#[test]
fn what_runs_before_the_other_files_are_installed_stays_in_the_main_dex() {
    let app = r#"package app; public class App extends android.app.Application {
        protected void attachBaseContext(android.content.Context base) {
            super.attachBaseContext(base);
            Installer.install(getClassLoader(), "rest" + p.C9.m1(), getFilesDir());
        }
        public void onCreate() { p.C8.m1(); }
    }"#;
    let code = dex(&[library(), vec![app.into(), INSTALLER.into()]].concat());
    let bench = Bench::with(&[("app.apk", &apk(14, &[("classes.dex", &code)]))]);
    assert_eq!(kinds(&bench.json("multidex app.apk --max-refs 48 -o out", 0)["warnings"]), [""; 0]);
    let mut main = bench.classes_in("out/classes.dex");
    main.sort();
    assert_eq!(main, ["app/App", "app/Installer", "p/C8", "p/C9"]);
}

#[test]
fn an_app_for_dalvik_without_an_installer_is_warned() {
    let bench = Bench::with(&[("app.apk", &apk(14, &[("classes.dex", &dex(&library()))]))]);
    assert!(bench.run("multidex app.apk --max-refs 60 -o out").stderr.contains("call MultiDex.install"));
}

#[test]
fn bad_input_is_named_and_nothing_is_overwritten() {
    let code = dex(&library());
    let bench = Bench::with(&[("a.dex", &code), ("classes2.dex", &code), ("main.txt", b"")]);
    bench.fails("multidex a.dex --main-dex-list main.txt -o out", "main.txt: the main dex list names no class");
    bench.fails("multidex a.dex classes2.dex -o out", "p.C0 is defined in both a.dex and classes2.dex (10 duplicated");
    bench.fails("multidex a.dex --max-refs 5 -o out", "p.C0 alone needs 11 method references");
    bench.fails("multidex classes2.dex -o .", "classes2.dex: it is an input");
    assert_eq!(files_under(&bench.path("")).len(), 3);
}

#[test]
fn a_dex_after_a_gap_in_the_numbers_is_not_dropped_in_silence() {
    let [first, second] = [&library()[..5], &library()[5..]].map(dex);
    let gap = zip(&[("classes.dex", &first), ("classes3.dex", &second)]);
    let bench = Bench::with(&[("gap.zip", &gap), ("a.dex", &first)]);
    for command in ["multidex gap.zip -o out", "patch a.dex gap.zip -o out"] {
        bench
            .fails(command, "gap.zip!classes3.dex: no device loads it, since devices stop at the missing classes2.dex");
    }
    assert!(!bench.path("out").exists());
}

#[test]
fn a_list_in_utf16_without_its_mark_is_refused() {
    let list = Vec::from_iter("p/C9.class\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    let bench = Bench::with(&[("in.dex", &dex(&library())), ("main.txt", &list)]);
    bench.fails("multidex in.dex --main-dex-list main.txt -o out", "main.txt: not UTF-8 text (line 1 has NUL bytes");
}

#[test]
fn a_folder_with_nothing_but_a_layout_is_replaced_in_one_step() {
    let code = dex(&library());
    let bench = Bench::with(&[("in.dex", &code), ("out/classes.dex", &code), ("out/classes5.dex", &code)]);
    // What a run leaves if it is killed while it writes.
    write(bench.path(".clinit-out/classes2.dex"), "dex");
    let inode = || fs::metadata(bench.path("out")).unwrap().ino();
    let before = inode();
    bench.json("multidex in.dex --max-refs 60 -o out", 0);
    assert_ne!(inode(), before);
    assert_eq!(files_under(&bench.path("")), ["in.dex", "out/classes.dex", "out/classes2.dex"].map(PathBuf::from));
}

#[test]
fn other_files_in_the_folder_stay_and_abandoned_drafts_go() {
    let code = dex(&library());
    let bench = Bench::with(&[("in.dex", &code), ("out/classes5.dex", &code), ("out/res/a.txt", b"kept")]);
    write(bench.path("out/.clinit-a1b2c3/classes.dex"), "dex");
    bench.json("multidex in.dex --max-refs 60 -o out", 0);
    let expected = ["in.dex", "out/classes.dex", "out/classes2.dex", "out/res/a.txt"];
    assert_eq!(files_under(&bench.path("")), expected.map(PathBuf::from));
}
