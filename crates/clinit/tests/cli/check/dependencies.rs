//! The dependencies that a build tool has resolved. `cargo xtask plugins` tests the tools themselves.

use serde_json::json;

use super::*;

/// The plugins of a release write version 1, so this must go on working.
const LISTED: &str = r#"{"dependencies": 1, "tool": "maven", "artifacts": [
    {"file": "../main.jar", "name": "org:main", "version": "3", "requests": [{"version": "3", "path": ["my:shop:1"]}]},
    {"file": "../new.jar", "name": "org:lib", "version": "2", "requests": [
        {"version": "2", "path": ["my:shop:1", "org:other:5"]},
        {"version": "1", "path": ["my:shop:1", "org:main:3"]}]}]}"#;

#[test]
fn a_conflict_says_who_chose_the_version_and_what_to_pin() {
    let source = "package shop; public class Shop { public void run() { app.Main.main(null); } }";
    let project = Project::drifted(&[
        under("classes", &only(&compile(&[source, MAIN, OLD_LIB, GONE]), "shop/")),
        file("build/listed.json", format!("\u{feff}{}", LISTED.replace('\n', "\r\n"))),
        file("build/managed.json", LISTED.replace(r#""name": "org:lib""#, r#""set-by": "a BOM", "name": "org:lib""#)),
        file("build/starter.json", LISTED.replace("org:main:3", "org:starter:3")),
        file("build/v2.json", LISTED.replace(r#""dependencies": 1"#, r#""dependencies": 2"#)),
    ]);
    let report = project.check("classes --dependencies build/listed.json");
    assert_eq!(report["findings"][0]["conflict"], json!(["org:main:3", "org:lib:2"]));
    assert_eq!(report["findings"][0]["uses"][0]["location"], "org:main:3");
    advises(&report, "lib.Lib comes from org:lib:2");
    advises(&report, "org:lib:2 is chosen by my:shop:1 -> org:other:5");
    advises(&report, "org:lib:1 lost, and is wanted by my:shop:1 -> org:main:3");
    advises(&report, "pin org:lib to 1 in <dependencyManagement>");
    advises(&project.check("classes --dependencies build/managed.json"), "org:lib:2 is set by a BOM");
    advises(&project.check("classes --dependencies build/starter.json"), "pin org:lib to 1");
    project.refuses("check classes --dependencies build/v2.json", "version 1, not 2");
}
