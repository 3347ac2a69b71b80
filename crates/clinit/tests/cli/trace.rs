//! `--trace FILE`.

use std::fs;

use clinit_testkit::{D8, Javac};
use serde_json::Value;

use crate::clinit;

const PROGRAM: &str = r#"
    class Parent {}
    class Child extends Parent { static int field = 1; }
    class Broken { static { if (true) throw new IllegalStateException(); } }
    class Quitter { static { System.exit(3); } }
    public class Main {
        public static void main(String[] args) throws Exception {
            Child.field++;
            try { new Broken(); } catch (LinkageError e) {}
            Class.forName("Quitter");
        }
    }"#;

#[test]
fn a_trace_says_who_loaded_each_class_and_what_set_off_its_initialiser() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let classes = Javac::new(8).source("Main.java", PROGRAM).compile();
    let dex = D8::new(26).input(&classes).convert().join("classes.dex");
    for (path, loader, read) in [(classes, "app", "getstatic"), (dex, "dalvik.system.PathClassLoader", "sget")] {
        let (folder, path) = (tempfile::tempdir().unwrap(), path.to_str().unwrap());
        assert_eq!(clinit(folder.path(), &["run", "--trace", "a trace.json", "-cp", path, "Main"]).status, Some(3));
        let trace: Value = serde_json::from_slice(&fs::read(folder.path().join("a trace.json")).unwrap()).unwrap();
        let span = |name: &str| {
            let mut found = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name);
            let span = found.next().unwrap_or_else(|| panic!("no span {name}"));
            assert_eq!(found.next(), None, "a second span {name}");
            span
        };
        let detail = |name, key| span(name)["args"][key].as_str().unwrap_or_default();
        let time = |name, key| span(name)[key].as_u64().unwrap();

        assert!(detail("load Child", "loader").starts_with(loader));
        assert!(detail("load Child", "source").contains(path));
        assert_eq!(detail("verify Child", "trigger"), format!("{read} at Main.main(Main.java:8)"));
        assert_eq!(detail("initialize Child", "trigger"), format!("{read} at Main.main(Main.java:8)"));
        assert_eq!(detail("initialize Parent", "trigger"), "initialize Child");
        assert_eq!(detail("initialize Broken", "error"), "java.lang.ExceptionInInitializerError");
        // This one is still open when the program ends.
        assert!(detail("initialize Quitter", "trigger").ends_with("called from Main.main(Main.java:10)"));
        let [outer, inner] =
            ["load Child", "load Parent"].map(|span| (time(span, "ts"), time(span, "ts") + time(span, "dur")));
        assert!(outer.0 <= inner.0 && inner.1 <= outer.1);
    }
}

#[test]
fn a_trace_that_cannot_be_written_stops_the_run_at_once() {
    let (folder, classes) = (tempfile::tempdir().unwrap(), Javac::new(8).source("Main.java", PROGRAM).compile());
    let outcome = clinit(folder.path(), &["run", "--trace", "absent/t.json", "-cp", classes.to_str().unwrap(), "Main"]);
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("absent/t.json"), "{}", outcome.stderr);
}
