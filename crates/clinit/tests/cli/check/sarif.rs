//! The report in SARIF.

use serde_json::json;

use super::*;

#[test]
fn sarif_places_each_finding_in_its_source_file() {
    let outcome = Project::drifted(&[]).run("check main.jar new.jar --format sarif");
    let log: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&log["version"], outcome.status), (&json!("2.1.0"), Some(1)));
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("java.lang.NoSuchMethodError"), &json!("error")));
    assert!(run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
    let place = json!({"artifactLocation": {"uri": "app/Main.java"}, "region": {"startLine": 4}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 2);
}

fn first_result(project: &Project, folder: &str, arguments: &str) -> Value {
    let arguments = format!("check --format sarif {arguments}");
    let outcome = crate::clinit(&project.path(folder), &Vec::from_iter(arguments.split(' ')));
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["runs"][0]["results"][0].take()
}

fn uri(result: &Value) -> &Value {
    &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
}

#[test]
fn a_source_is_named_from_the_root_of_the_repository() {
    let project = Project::drifted(&[
        file(".git/HEAD", ""),
        file("admin/src/main/java/app/Main.java", MAIN),
        file("my shop/src/androidTest/java/app/Main.java", MAIN),
        file("my shop/src/main/java/app/Main.java", MAIN),
        under("my shop/target/classes", &app()),
    ]);
    let check = |options: &str| first_result(&project, "my shop", &format!("target/classes ../new.jar{options}"));
    let before = check(" --entry app.Main");
    assert_eq!(uri(&before), "my%20shop/src/main/java/app/Main.java");
    assert_eq!(uri(&check(" --source-root .")), "src/main/java/app/Main.java");
    project.refuses("check main.jar --format sarif --source-root absent", "absent");

    // The fingerprint is of the line's text, so it lasts while the code moves down.
    let moved = format!("\r\n\r\n{}", MAIN.replace('\n', "\r\n"));
    let classes = only(&compile(&[&moved, OLD_LIB, GONE]), "app/");
    clinit_testkit::write(project.path("my shop/target/classes/app/Main.class"), &classes[0].1);
    clinit_testkit::write(project.path("my shop/src/main/java/app/Main.java"), moved);
    let after = check(" --entry app.Main");
    assert_eq!(after["locations"][0]["physicalLocation"]["region"]["startLine"], 6);
    assert_eq!(after["partialFingerprints"], before["partialFingerprints"]);
}

#[test]
fn a_source_outside_its_package_s_folder_is_told_by_its_package_line() {
    let project = Project::drifted(&[file("a/Main.kt", "package other\n"), file("b/Main.kt", "package app\n")]);
    assert_eq!(uri(&first_result(&project, "", "main.jar new.jar")), "b/Main.kt");
}

#[test]
fn a_fault_in_a_library_is_placed_in_the_code_that_leads_there() {
    let source = "package shop; public class Shop { public void run() { app.Main.main(null); } }";
    let shop = only(&compile(&[source, MAIN, OLD_LIB, GONE]), "shop/");
    let project = Project::drifted(&[file("src/shop/Shop.java", source), under("classes", &shop)]);
    assert_eq!(uri(&first_result(&project, "", "classes -cp main.jar -cp new.jar")), "src/shop/Shop.java");
}
