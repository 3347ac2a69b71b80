//! Dex code that no compiler writes and ART accepts. `run` must do as ART does, and `check` must predict just that.

use std::fs;

use clinit_testkit::{D8, Javac, Outcome, replace_code_in_valid_file};
use serde_json::Value;

/// `Main.run` is replaced. Its body leaves room, and `Uses` names every symbol that a case does.
const PROGRAM: &str = "
    interface Named { String name(); }
    class Base { public void act() {} }
    class Stranger { public void act() {} public String name() { return null; } }
    public class Main extends Base {
        static long room;
        void run() { room++; room++; room++; room++; room++; room++; }
        public static void main(String[] args) { new Main().run(); System.out.println(\"done\"); }
    }
    class Uses { void all(Named named) { new Stranger().act(); named.name(); } }";

/// Runs the program with `code` as `Main.run`, where `v2` is `this`. Also gives the errors that `check` predicts.
fn run_and_check(api: &str, code: &str) -> (Outcome, Vec<String>) {
    let converted = D8::new(21).input(Javac::new(8).source("Main.java", PROGRAM).compile()).convert();
    let mut dex = fs::read(converted.join("classes.dex")).unwrap();
    replace_code_in_valid_file(&mut dex, "LMain;->run()V", 2, code);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("odd.dex"), dex).unwrap();

    let run = crate::clinit(folder.path(), &["run", "--api", api, "-cp", "odd.dex", "Main"]);
    let check =
        crate::clinit(folder.path(), &["check", "--api", api, "--entry", "Main", "--format", "json", "odd.dex"]);
    let report: Value = serde_json::from_str(&check.stdout).expect(&check.stderr);
    let errors = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error");
    let text =
        |finding: &Value| format!("{}: {}", finding["error"].as_str().unwrap(), finding["message"].as_str().unwrap());
    (run, errors.map(text).collect())
}

fn assert_throws(api: &str, code: &str, expected: &str) {
    let (run, predicted) = run_and_check(api, code);
    assert!(run.stderr.contains(expected), "{code}\n{}", run.stderr);
    assert_eq!(predicted, [expected], "{code}");
}

const NEW_STRANGER: &str = "new-instance v0 LStranger; | invoke-direct v0 LStranger;-><init>()V";

/// The first case is ART's test `594-invoke-super`.
#[test]
fn a_super_call_that_names_an_unrelated_class_finds_no_method() {
    let expected = "java.lang.NoSuchMethodError: No super method act()V in class LStranger; or its super classes \
                    (declaration of 'Stranger' appears in odd.dex)";
    assert_throws("34", &format!("{NEW_STRANGER} | invoke-super v0 LStranger;->act()V | return-void"), expected);
    assert_throws("34", "invoke-super v2 LStranger;->act()V | return-void", expected);
}

#[test]
fn an_interface_call_on_a_stranger_names_the_caller() {
    let expected = "java.lang.IncompatibleClassChangeError: Class 'Stranger' does not implement interface 'Named' in call \
                    to 'java.lang.String Named.name()' (declaration of 'Main' appears in odd.dex)";
    let code = format!("{NEW_STRANGER} | invoke-interface v0 LNamed;->name()Ljava/lang/String; | return-void");
    assert_throws("34", &code, expected);
}

#[test]
fn code_that_never_runs_may_leave_the_method() {
    let cases = [
        // A switch comes last, after its own table.
        "return-void | nop | data 0x100 1 0 0 0xfff8 0xffff | packed-switch v0 2",
        "return-void | nop | data 0x200 0 | sparse-switch v0 2",
        "return-void | if-eqz v0 0",
        "return-void | goto 2 | nop",
    ];
    for api in ["19", "21", "36"] {
        for code in cases {
            let (run, predicted) = run_and_check(api, code);
            assert_eq!((run.stdout.as_str(), predicted), ("done\n", Vec::new()), "{code}\n{}", run.stderr);
        }
    }
}
