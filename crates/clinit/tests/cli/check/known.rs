//! Baselines and ignore rules.

use super::*;

const ERROR: &str = "error NoSuchMethodError Llib/Lib;->size(I)I";
const WARNING: &str = "warning NoClassDefFoundError Llib/Gone;";

/// Baselines that users have committed must go on working, so the fixture never changes.
#[test]
fn a_baseline_of_version_1_accepts_its_findings_and_no_others() {
    let baseline = fixture("baseline-v1.json");
    let other = compile(&["package app; public class Other { void run() { lib.Lib.size(2); } }", OLD_LIB]);
    let project = Project::drifted(&[
        file("v1.json", &baseline),
        file("windows.json", format!("\u{feff}{}", baseline.replace('\n', "\r\n"))),
        file("v2.json", baseline.replace(r#""baseline": 1"#, r#""baseline": 2"#)),
        under("other", &only(&other, "app/")),
        under("library", &app()),
    ]);
    assert_eq!(project.finds("main.jar new.jar --baseline v1.json", &[])["suppressed"], 2);
    project.finds("main.jar new.jar --baseline windows.json", &[]);
    let report = project.finds("main.jar other new.jar --entry app.Other --baseline v1.json", &[ERROR]);
    assert_eq!(report["findings"][0]["uses"].as_array().unwrap().len(), 1);
    project.finds("library new.jar --baseline v1.json", &["error NoClassDefFoundError Llib/Gone;"]);

    project.finds("main.jar new.jar --write-baseline written.json", &[]);
    assert_eq!(fs::read_to_string(project.path("written.json")).unwrap(), baseline);
    project.refuses("check main.jar --baseline v2.json", "version 1, not 2");
    project.refuses("check main.jar --baseline absent.json", "absent.json");
}

#[test]
fn a_rule_ignores_only_what_it_names() {
    let project = Project::drifted(&[]);
    for (rule, left) in [
        ("lib.*", &[][..]),
        ("lib.Lib", &[WARNING]),
        ("lib.Lib.size", &[WARNING]),
        ("lib.Lib.size(int)", &[WARNING]),
        ("Llib/Lib;->size(I)I", &[WARNING]),
        ("* from app.Main.unused", &[ERROR]),
        ("lib.Gone from app.Main  # never shipped", &[ERROR]),
        ("lib.Gone from app.Main.start", &[ERROR, WARNING]),
        ("lib.Lib.size(int, int)", &[ERROR, WARNING]),
        ("lib.Li", &[ERROR, WARNING]),
    ] {
        fs::write(project.path("rules"), format!("\u{feff}# Known\r\n\r\n{rule}\r\n")).unwrap();
        project.finds("main.jar new.jar --ignore-file rules", left);
    }
    assert!(project.run("check main.jar old.jar --ignore lib.Lib").stderr.contains("`lib.Lib` ignores nothing"));
    project.refuses("check main.jar --ignore *", "this would ignore everything");
}
