//! Module graphs, held against `java`.

use clinit_testkit::jdks;

use super::*;

const APP_MAIN: &str = "package app; public class Main {
    public static void main(String[] args) { lib.inner.Tool.work(); }
}";
const TOOL: &str = "package lib.inner; public class Tool { public static void work() {} }";

/// Compiles one module with this JDK's own `javac`, into a folder of the project.
fn build(project: &Project, jdk: &Jdk, folder: &str, declaration: &str, source: &str) {
    let name = source.split_whitespace().skip_while(|&word| word != "class").nth(1).unwrap();
    clinit_testkit::write(project.path(&format!("src/{folder}/module-info.java")), declaration);
    clinit_testkit::write(project.path(&format!("src/{folder}/{name}.java")), source);
    let arguments = format!("-p open -d {folder} src/{folder}/module-info.java src/{folder}/{name}.java");
    let compiled = project.tool(jdk, "javac", &arguments);
    assert_eq!(compiled.status, Some(0), "{compiled:?}");
}

#[test]
fn a_graph_fails_as_it_does_under_java() {
    for jdk in jdks().iter().filter(|jdk| jdk.release > 8) {
        let project = Project::with(&[]);
        build(&project, jdk, "open", "module lib { exports lib.inner; }", TOOL);
        build(&project, jdk, "closed", "module lib {}", TOOL);
        build(&project, jdk, "twin", "module twin {}", TOOL);
        build(&project, jdk, "app", "module app { requires lib; }", APP_MAIN);
        let loads = "package app; public class Main {
            public static void main(String[] args) { java.util.ServiceLoader.load(Runnable.class); }
        }";
        build(&project, jdk, "unsaid", "module app {}", loads);
        for (options, error) in [
            ("-p app:open", None),
            ("-p app:closed", Some("IllegalAccessError")),
            ("-p app:closed --add-exports lib/lib.inner=app", None),
            ("-p app", Some("FindException")),
            ("-p app:open:twin", None),
            ("-p app:open:twin --add-modules twin", Some("LayerInstantiationException")),
            ("-p app:open --add-modules absent", Some("FindException")),
            ("-p unsaid", Some("ServiceConfigurationError")),
        ] {
            let options = format!("{options} -m app/app.Main");
            if error == Some("LayerInstantiationException") {
                // Which of the two modules `java` names first changes from run to run.
                let report = project.check(&format!("--jdk {} {options}", jdk.home.display()));
                assert!(project.tool(jdk, "java", &options).stdout.contains("LayerInstantiationException"));
                assert_eq!(report["findings"][0]["error"], "java.lang.LayerInstantiationException");
                continue;
            }
            let thrown = project.agrees_with_java(jdk, &options, &options);
            let class = thrown.as_deref().and_then(|thrown| thrown.split(':').next()?.rsplit('.').next());
            assert_eq!(class, error, "{options}");
        }
    }
}

#[test]
fn a_malformed_option_is_refused() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    Project::drifted(&[]).refuses("check main.jar --add-reads app", "--add-reads");
}
