//! Which copy wins, and what lies behind a crash.

use super::*;

#[test]
fn the_walk_is_drawn_with_every_copy() {
    let project = Project::drifted(&[file("same.jar", zip(&[new_lib()]))]);
    let expected = "\
lib.Lib comes from new.jar, loader app: app is asked before same searches its own path

same
├─ app
│  ├─ platform
│  │  └─ boot: not there
│  ├─ main.jar: not there
│  └─ new.jar: wins
├─ same.jar: hidden, the same
└─ old.jar: hidden, differs
";
    let separator = if cfg!(windows) { ';' } else { ':' };
    let command = format!("which -cp main.jar{separator}new.jar --plugin same.jar{separator}old.jar lib.Lib");
    assert_eq!(project.run(&command).stdout, expected);
}

#[test]
fn the_winner_is_named_with_its_loader_and_the_reason() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let apk = apk(21, "", &[file("classes.dex", dex(21, &app())), file("classes2.dex", dex(21, &old_lib()))]);
    let project = Project::drifted(&[file("app.apk", apk)]);
    for (arguments, loader, location, reason) in [
        ("old.jar Llib/Lib;", "app", "old.jar", "the only copy"),
        ("old.jar --patch new.jar lib/Lib.class", "app", "new.jar", "a patch goes in front"),
        ("old.jar --child-first-plugin new.jar lib.Lib", "new", "new.jar", "searches its own path before"),
        ("old.jar --child-first-plugin new.jar --from app lib.Lib", "app", "old.jar", "the only copy"),
        ("old.jar java.lang.String", "boot", "jrt:/java.base", "only the platform has it"),
        ("old.jar java.sql.Date", "platform", "jrt:/java.sql", "only the platform has it"),
        ("old.jar java.util.Map.Entry", "boot", "jrt:/java.base", "only the platform has it"),
        ("app.apk lib.Lib", "app", "app.apk!classes2.dex", "the only copy"),
    ] {
        let (answer, status) = project.json(&format!("which -cp {arguments}"));
        assert_eq!((answer["loader"].as_str(), answer["location"].as_str(), status), (Some(loader), Some(location), 0));
        assert!(answer["reason"].as_str().unwrap().contains(reason), "{answer:#}");
    }
    let (answer, status) = project.json("which -cp old.jar Lib");
    assert_eq!((&answer["loader"], status), (&Value::Null, 1));
    assert!(answer["notes"].to_string().contains("old.jar has lib.Lib"), "{answer:#}");
    project.refuses("which -cp old.jar --from guest lib.Lib", "no such loader");
}

#[test]
fn a_class_that_cannot_load_is_traced_to_its_cause() {
    let sub = only(&compile(&["package app; public class Sub extends lib.Gone {}", GONE]), "app/");
    let project = Project::with(&[file("sub.dex", dex(21, &sub)), file("sub.jar", zip(&[sub]))]);
    for input in ["sub.jar", "sub.dex"] {
        let (answer, status) = project.json(&format!("which -cp {input} app.Sub"));
        assert_eq!((answer["reason"].as_str(), status), (Some("it is there, but needs lib.Gone, which is missing"), 1));
        assert_eq!(answer["copies"][0]["outcome"], "fails");
    }
}

#[test]
fn a_crash_is_found_in_any_log_and_set_against_the_inputs() {
    let project = Project::drifted(&[]);
    let logs = fixture("crashes.txt");
    for (log, space) in logs.split("\n\n").flat_map(|log| [(log, " "), (log, "\u{a0}")]) {
        let (symbol, log) = log.split_once('\n').unwrap();
        fs::write(project.path("crash.txt"), log.replace('\n', "\r\n").replace(' ', space)).unwrap();
        let (diagnosis, _) = project.json("which -cp main.jar --patch new.jar --crash crash.txt");
        assert_eq!(findings(&diagnosis).map(|finding| &finding["symbol"]).collect::<Vec<_>>(), [symbol], "{log}");
        let (diagnosis, status) = project.json("which -cp main.jar --patch old.jar --crash crash.txt");
        assert!(status == 0 && diagnosis["verdict"].as_str().unwrap().contains("do not have the fault"), "{log}");
    }
    fs::write(project.path("crash.txt"), "java.lang.NullPointerException\n\tat app.Main.main(Main.java:3)\n").unwrap();
    project.refuses("which -cp main.jar --crash crash.txt", "no error of class loading");
}

const CRASHING: &str = r#"public class Main {
    public interface Codec {}
    static class Port { static final int NUMBER = Integer.parseInt("eighty"); }
    static class Settings { static final int PORT = Port.NUMBER; }
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "initialiser": System.out.println(Settings.PORT);
            case "service": java.util.ServiceLoader.load(Codec.class).iterator().next();
            case "method": Codec.class.getMethod("gone");
            case "field": Codec.class.getField("gone");
            case "permission": throw new SecurityException("Permission Denial");
        }
    }
}"#;

#[test]
fn a_crash_of_java_is_laid_at_the_class_that_has_the_fault() {
    let service = file("META-INF/services/Main$Codec", "moved.Gzip\n");
    let project = Project::with(&[file("main.jar", zip(&[compile(&[CRASHING]), service]))]);
    let crash = |kind: &str| {
        let ran = project.tool(clinit_testkit::jdk(), "java", &format!("-cp main.jar Main {kind}"));
        fs::write(project.path("crash.txt"), ran.stderr).unwrap();
    };
    for (kind, class, verdict) in [
        ("initialiser", "Main$Port", "its initialiser threw"),
        ("service", "moved.Gzip", "these inputs have the fault"),
        ("method", "Main$Codec", "these inputs have the fault"),
        ("field", "Main$Codec", "these inputs have the fault"),
    ] {
        crash(kind);
        let (diagnosis, _) = project.json("which -cp main.jar --crash crash.txt");
        assert!(diagnosis["class"] == class && diagnosis["verdict"].to_string().contains(verdict), "{diagnosis:#}");
    }
    crash("permission");
    project.refuses("which -cp main.jar --crash crash.txt", "no error of class loading");
}

#[test]
fn a_cast_between_siblings_is_laid_at_their_two_copies() {
    let project =
        Project::drifted(&[file("crash.txt", "java.lang.ClassCastException: lib.Lib cannot be cast to lib.Lib")]);
    for (loaders, verdict) in
        [("--plugin old.jar --plugin new.jar", "two loaders define "), ("--plugin old.jar", "name each")]
    {
        let (diagnosis, _) = project.json(&format!("which {loaders} --crash crash.txt"));
        assert!(diagnosis["class"] == "lib.Lib" && diagnosis["verdict"].to_string().contains(verdict), "{diagnosis:#}");
    }
}

#[test]
fn a_version_in_a_multi_release_jar_is_not_called_the_only_copy() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let manifest = file("META-INF/MANIFEST.MF", "Multi-Release: true\n");
    let jar = zip(&[manifest, old_lib(), under("META-INF/versions/11", &new_lib())]);
    let (answer, _) = Project::with(&[file("lib.jar", jar)]).json("which -cp lib.jar lib.Lib");
    assert!(answer["reason"].to_string().contains("META-INF/versions/11/lib/Lib.class"), "{answer:#}");
}
