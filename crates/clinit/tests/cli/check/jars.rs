//! Seals, signatures and repeated entries, held against `java`.

use clinit_testkit::{ZipWriter, jdk, jdks};

use super::*;

const START: &str = "package pack; public class Start { public static void main(String[] args) { new Guest(); } }";
const GUEST: &str = "package pack; public class Guest {}";

fn two_jars(first_manifest: &str, second_manifest: &str) -> Project {
    let classes = compile(&[START, GUEST]);
    let jar = |class, manifest: &str| {
        zip(&[file(MANIFEST, format!("Manifest-Version: 1.0\n{manifest}")), only(&classes, class)])
    };
    Project::with(&[
        file("first.jar", jar("pack/Start", first_manifest)),
        file("second.jar", jar("pack/Guest", second_manifest)),
    ])
}

fn thrown_by(project: &Project, jdk: &Jdk, jars: &str) -> Option<String> {
    let java = format!("-cp {} pack.Start", jars.replace(' ', ":"));
    project.agrees_with_java(jdk, &java, &format!("--entry pack.Start {jars}"))
}

#[test]
fn a_sealed_package_takes_no_class_from_another_jar() {
    for jdk in jdks() {
        for (first, second, fails) in [
            ("Sealed: true\n", "", true),
            ("", "Sealed: true\n", true),
            ("\nName: pack/\nSealed: true\n", "", true),
            ("Sealed: true\n\nName: pack/\nSealed: false\n", "", false),
        ] {
            assert_eq!(thrown_by(&two_jars(first, second), &jdk, "first.jar second.jar").is_some(), fails);
        }
    }
}

#[test]
fn signatures_have_to_fit_the_jar_and_the_package() {
    let project = two_jars("", "");
    let store = "-keystore keys -storepass secret -keypass secret";
    for (tool, arguments) in [
        ("keytool", format!("-genkeypair {store} -alias key -keyalg RSA -dname CN=test")),
        ("jarsigner", format!("{store} -signedjar signed.jar first.jar key")),
        ("jarsigner", format!("{store} -signedjar signed-too.jar second.jar key")),
    ] {
        assert_eq!(project.tool(jdk(), tool, &arguments).status, Some(0));
    }
    assert_eq!(thrown_by(&project, jdk(), "signed.jar signed-too.jar"), None);
    assert!(thrown_by(&project, jdk(), "signed.jar second.jar").unwrap().contains("signer information"));

    // A fat jar with a manifest of its own, and the signature files of what it has swallowed.
    project.tool(jdk(), "jar", "xf signed.jar META-INF/KEY.SF META-INF/KEY.RSA");
    let signatures = under("META-INF", &read_all(&project.path("META-INF")));
    let fat = zip(&[main_class("pack.Start"), signatures, compile(&[START, GUEST])]);
    clinit_testkit::write(project.path("fat.jar"), fat);
    assert!(thrown_by(&project, jdk(), "fat.jar").unwrap().contains("Invalid signature file digest"));
}

#[test]
fn of_two_entries_with_one_name_the_last_counts() {
    let (old, new) = (only(&old_lib(), "lib/Lib"), new_lib());
    let twice = ZipWriter::default().stored(&old[0].0, &old[0].1).stored(&new[0].0, &new[0].1).finish();
    let project = Project::drifted(&[file("twice.jar", twice)]);
    assert!(project.agrees_with_java(jdk(), "-cp main.jar:twice.jar app.Main", "main.jar twice.jar").is_some());
    let report = project.check("main.jar twice.jar");
    assert!(findings(&report).any(|finding| summary(finding) == "warning duplicate-class Llib/Lib;"), "{report:#}");
}

#[test]
fn a_cast_of_what_a_sibling_loader_has_made_fails() {
    let classes = compile(&[
        "package host; public class Board { public static Object last; public static void post(Object note) { last = note; }
            public static Object take() { return last; } }",
        "package model; public class Note {}",
        "package left; public class Writer { public void run() { host.Board.post(new model.Note()); } }",
        "package right; public class Reader { public Object run() { return (model.Note) host.Board.take(); } }",
    ]);
    let plugin = |package| zip(&[only(&classes, package), only(&classes, "model/")]);
    let host = file("host.jar", zip(&[only(&classes, "host/")]));
    let project = Project::with(&[host, file("left.jar", plugin("left/")), file("right.jar", plugin("right/"))]);
    let report = project.check("host.jar --plugin left.jar --plugin right.jar");
    assert_eq!(summary(&report["findings"][0]), "error ClassCastException Lmodel/Note;");
}
