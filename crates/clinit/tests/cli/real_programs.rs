//! Large programs that the tests have at hand write the same bytes on clinit as on `java`.

use std::fs;
use std::process::Command;

use clinit_testkit::{jar, javac, jdk, r8_jar, run, write};

use crate::command;

/// It has a record where the JDK can compile one.
fn source() -> String {
    let pair =
        if jdk().release > 8 { "record Pair(int a, String b) {}" } else { "class Pair { Pair(int a, String b) {} }" };
    format!("public class Sample {{ {pair} Runnable r = () -> new Pair(1, \"\" + this); }}")
}

/// Runs a command line on both, each in a folder with `Sample.java`, and compares the file that it makes.
fn assert_same_output(arguments: &[&str], output: &str) {
    let (ours, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (mut clinit, mut java) = (command(ours.path()), Command::new(jdk().tool("java")));
    clinit.args(["run", "--jdk"]).arg(&jdk().home);
    let [ours, theirs] = [(ours, &mut clinit), (theirs, &mut java)].map(|(folder, launcher)| {
        write(folder.path().join("Sample.java"), source());
        let outcome = run(launcher.current_dir(&folder).args(arguments));
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        fs::read(folder.path().join(output)).unwrap()
    });
    assert!(ours == theirs, "{output} differs");
}

#[test]
fn javac_compiles() {
    let tools = jdk().home.join("lib/tools.jar");
    let launch = match jdk().release {
        8 => vec!["-cp", tools.to_str().unwrap(), "com.sun.tools.javac.Main"],
        _ => vec!["-m", "jdk.compiler/com.sun.tools.javac.Main"],
    };
    assert_same_output(&[&launch[..], &["Sample.java"]].concat(), "Sample$Pair.class");
}

#[test]
fn d8_converts() {
    let classes = jar(javac(&[("Sample.java", &source())]));
    let [d8, classes] = [r8_jar(), &classes].map(|path| path.to_str().unwrap());
    assert_same_output(&["-cp", d8, "com.android.tools.r8.D8", "--min-api", "34", classes], "classes.dex");
}
