//! What tool chains expect of `java`: its variables, its flags, its name, and attaching an agent. Each is held against `java`.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use clinit_testkit::{Javac, Outcome, jar, javac, jdk, run, skips_before_jdk, write};

use crate::command;

const FACTS: &str = r#"
public class Facts {
    public static void main(String[] args) {
        System.out.println(System.getProperty("a") + " " + System.getProperty("b") + " " + System.getProperty("c"));
        if (args.length == 0) return;
        System.out.println(Runtime.getRuntime().availableProcessors());
        try {
            System.out.println(new long[20 << 20].length);
        } catch (OutOfMemoryError e) {
            System.out.println("caught");
        }
    }
}"#;

fn classes() -> PathBuf {
    javac(&[("Facts.java", FACTS)])
}

fn as_java_does(folder: &Path, variables: &[(&str, &str)], args: &[&str]) -> Outcome {
    let theirs = run(Command::new(jdk().tool("java")).current_dir(folder).envs(variables.to_vec()).args(args));
    let ours = run(command(folder).envs(variables.to_vec()).arg("run").args(args));
    assert_eq!((ours.status, &ours.stdout), (theirs.status, &theirs.stdout), "{args:?}: {}", ours.stderr);
    assert!(theirs.stderr.lines().all(|line| ours.stderr.contains(line)), "{}\n{}", ours.stderr, theirs.stderr);
    ours
}

#[test]
fn options_come_from_the_environment_and_from_a_file() {
    if skips_before_jdk(11) {
        return;
    }
    let (folder, path) = (tempfile::tempdir().unwrap(), format!("-Djava.class.path={}", classes().display()));
    let variables = [("JAVA_TOOL_OPTIONS", r#"-Da="x y\z" -Db=tool -Dc=tool"#), ("JDK_JAVA_OPTIONS", "-Db=2 -Dc=2")];
    assert_eq!(as_java_does(folder.path(), &variables, &[&path, "-Dc=3", "Facts"]).stdout, "x y\\z 2 3\n");
    write(folder.path().join("my options"), "-Da='1 2'\r\n\r\n-Db=file\r\n");
    as_java_does(folder.path(), &[], &[&path, "-XX:VMOptionsFile=my options", "-Db=typed", "Facts"]);
}

#[test]
fn each_variable_has_its_rank() {
    let variables =
        [("JAVA_TOOL_OPTIONS", "-Da=tool"), ("JDK_JAVA_OPTIONS", "-Da=launcher"), ("_JAVA_OPTIONS", "-Db=last")];
    let outcome = as_java_does(&classes(), &variables, &["-Db=typed", "-Dc=typed", "Facts"]);
    assert_eq!(outcome.stdout, format!("{} last typed\n", if jdk().release == 8 { "tool" } else { "launcher" }));
}

#[test]
fn the_version_goes_to_the_stream_that_java_uses() {
    let ours = |args: &[&str]| crate::clinit(&classes(), &[&["run"], args].concat());
    let shown = ours(&["-showversion", "Facts"]);
    assert!(shown.stderr.starts_with("openjdk version") && shown.stdout == "null null null\n", "{shown:?}");
    if !skips_before_jdk(11) {
        let theirs = run(Command::new(jdk().tool("java")).arg("--version")).stdout;
        assert_eq!(ours(&["--version"]).stdout.lines().next(), theirs.lines().next());
    }
}

#[test]
fn what_java_passes_over_is_passed_over() {
    let source = r#"public class Fixed {
        public static void main(String[] args) {
            System.out.println(System.getProperty("java.vm.specification.version"));
        }
    }"#;
    let (classes, folder) = (javac(&[("Fixed.java", source)]), tempfile::tempdir().unwrap());
    write(folder.path().join("damaged.jar"), "no archive");
    let options =
        ["-Djava.vm.specification.version=99", "-Djdk.module.addmods.0=absent", "-Xbootclasspath/a:damaged.jar"];
    let outcome = run(command(folder.path()).arg("run").args(options).arg("-cp").arg(&classes).arg("Fixed"));
    let theirs =
        run(Command::new(jdk().tool("java")).current_dir(&folder).args(options).arg("-cp").arg(&classes).arg("Fixed"));
    assert_eq!((outcome.status, &outcome.stdout), (Some(0), &theirs.stdout), "{outcome:?}");
    assert!(outcome.stderr.contains("damaged.jar") && outcome.stderr.contains("-Djdk.module.addmods.0"), "{outcome:?}");
}

#[test]
fn a_property_turns_multi_release_jars_off() {
    if skips_before_jdk(11) {
        return;
    }
    let version = |text: &str| {
        let source =
            format!(r#"public class V {{ public static void main(String[] a) {{ System.out.print("{text}"); }} }}"#);
        std::fs::read(javac(&[("V.java", &source)]).join("V.class")).unwrap()
    };
    let (manifest, folder) = (b"Multi-Release: true\n".to_vec(), tempfile::tempdir().unwrap());
    let entries = [
        ("META-INF/MANIFEST.MF", manifest),
        ("V.class", version("base")),
        ("META-INF/versions/9/V.class", version("9")),
    ];
    write(folder.path().join("v.jar"), clinit_testkit::zip(&entries));
    for (setting, expected) in [("true", "9"), ("false", "base")] {
        let property = format!("-Djdk.util.jar.enableMultiRelease={setting}");
        assert_eq!(as_java_does(folder.path(), &[], &[&property, "-cp", "v.jar", "V"]).stdout, expected);
    }
}

#[test]
fn a_parameter_with_a_bad_name_fails_only_when_it_is_asked_for() {
    let source = r#"public class Ask {
        public static void main(String[] args) throws Exception {
            java.lang.reflect.Method method = Class.forName("Named").getMethods()[0];
            try {
                method.getParameters();
            } catch (java.lang.reflect.MalformedParametersException e) {
                System.out.print(e.getMessage());
            }
        }
    }
    interface Named { void method(int parameter); }"#;
    let classes = Javac::new(8).source("Ask.java", source).option("-parameters").option("-g:none").compile();
    let folder = tempfile::tempdir().unwrap();
    clinit_testkit::copy_folder(&classes, folder.path());
    let mut bytes = std::fs::read(classes.join("Named.class")).unwrap();
    // The file ends with the index of the parameter's name, its flags, and a count of no attributes.
    let name = bytes.len() - 6;
    bytes[name] = 0x7f;
    write(folder.path().join("Named.class"), bytes);
    assert_eq!(as_java_does(folder.path(), &[], &["Ask"]).stdout, "Invalid constant pool index");
}

#[test]
fn a_handle_call_of_too_many_arguments_fails_only_when_it_runs() {
    let source = format!(
        r#"public class Many {{
            public static void main(String[] args) throws Throwable {{
                try {{
                    java.lang.invoke.MethodHandles.constant(int.class, 1).invoke({});
                }} catch (LinkageError e) {{
                    System.out.print(e.getClass());
                }}
            }}
        }}"#,
        ["args"; 255].join(", ")
    );
    assert_eq!(as_java_does(&javac(&[("Many.java", &source)]), &[], &["Many"]).stdout, "class java.lang.LinkageError");
}

#[test]
fn flags_that_change_behaviour_are_obeyed() {
    let run = |flags: &[&str]| {
        as_java_does(&classes(), &[], &[flags, &["-XX:ActiveProcessorCount=7", "Facts", "all"]].concat())
    };
    assert!(run(&["-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=10.0"]).stdout.ends_with("7\ncaught\n"));
    assert!(run(&["-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=50.0"]).stdout.ends_with("7\n20971520\n"));
    assert_eq!(run(&["-Xmx32m", "-XX:+ExitOnOutOfMemoryError"]).status, Some(3));
}

#[test]
fn what_cannot_be_obeyed_is_named() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("loop"), "-XX:VMOptionsFile=loop");
    for (variable, flag, message) in [
        ("", "-XX:+CrashOnOutOfMemoryError", "-XX:+CrashOnOutOfMemoryError: clinit cannot obey"),
        ("", "-XX:VMOptionsFile=loop", "loop: -XX:VMOptionsFile=loop is not allowed"),
        ("Other", "-ea", "Other: JAVA_TOOL_OPTIONS and its like may hold only options"),
        ("-Da='b", "-ea", "JAVA_TOOL_OPTIONS: a quote is not closed"),
    ] {
        let outcome = run(command(folder.path()).env("JAVA_TOOL_OPTIONS", variable).args(["run", flag, "Facts"]));
        assert!(outcome.status == Some(2) && outcome.stderr.contains(message), "{outcome:?}");
    }
    let outcome = crate::clinit(&classes(), &["run", "-XX:+HeapDumpOnOutOfMemoryError", "Facts"]);
    assert!(outcome.status == Some(0) && outcome.stderr.contains("+HeapDumpOnOutOfMemoryError has no effect"));
    let outcome = crate::clinit(&classes(), &["run", "-XX:+UseG1GC", "-XX:+UnheardOf", "-Xlog:gc*", "Facts"]);
    assert!(outcome.status == Some(0) && outcome.stderr.contains("-Xlog:gc* has no effect"), "{outcome:?}");
    assert!(!outcome.stderr.contains("G1") && outcome.stderr.contains("+UnheardOf has no effect"), "{outcome:?}");
}

#[test]
fn a_link_named_java_runs_on_the_next_java_of_the_path() {
    let folder = tempfile::tempdir().unwrap();
    let bin = folder.path().join("bin");
    std::fs::create_dir(&bin).unwrap();
    symlink(env!("CARGO_BIN_EXE_clinit"), bin.join("java")).unwrap();
    let path = std::env::join_paths([&bin, &jdk().home.join("bin")]).unwrap();
    // Surefire sets the second.
    for home in [Path::new(""), folder.path()] {
        let mut java = Command::new(bin.join("java"));
        java.env("PATH", &path).env("JAVA_HOME", home).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        assert_eq!(run(java.current_dir(classes()).args(["-Da=link", "Facts"])).stdout, "link null null\n");
    }
}

#[test]
fn a_program_attaches_an_agent_to_itself() {
    if skips_before_jdk(11) {
        return;
    }
    let source = r#"
        import com.sun.tools.attach.VirtualMachine;
        public class Self {
            public static void agentmain(String options, java.lang.instrument.Instrumentation given) {
                System.out.println(options + " " + Thread.currentThread().getName() + " " + given.isModifiableClass(Self.class));
            }

            public static void main(String[] args) throws Exception {
                VirtualMachine.attach("" + ProcessHandle.current().pid()).loadAgent(args[0], "a=b");
                System.out.println("attached");
            }
        }"#;
    let folder = tempfile::tempdir().unwrap();
    clinit_testkit::copy_folder(&Javac::new(11).source("Self.java", source).compile(), folder.path());
    write(folder.path().join("META-INF/MANIFEST.MF"), "Agent-Class: Self\n");
    let agent = jar(folder.path());
    let args = ["-Djdk.attach.allowAttachSelf", "-XX:+EnableDynamicAgentLoading", "Self", agent.to_str().unwrap()];
    assert_eq!(as_java_does(folder.path(), &[], &args).stdout, "a=b Attach Listener true\nattached\n");

    // As when Maven starts its tests.
    let mut blocked = Command::new("env");
    blocked.args(["--block-signal=QUIT", env!("CARGO_BIN_EXE_clinit"), "run", "--no-cache"]).args(args);
    assert!(run(blocked.current_dir(&folder)).stdout.ends_with("attached\n"));
}
