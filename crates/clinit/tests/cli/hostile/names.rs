//! A name from the input is shown as text, whatever characters it holds.

use clinit_testkit::zip;

use super::*;

const NAME: &str = "p/A\x1bPtitle\x07\u{9b}2J\u{202e}\nB";

#[test]
fn control_characters_in_a_class_name_are_escaped() {
    let jar = ZipWriter::default().stored("p/Main.class", class_file("p/Main", NAME));
    let loads = Case::new("app.jar", jar.stored(&format!("{NAME}.class"), class_file(NAME, OBJECT)).finish());
    let log = loads.run("run -Xmx64m -verbose:class -cp INPUT p.Main").stdout;
    assert!(log.contains(r"p.A\u{1b}Ptitle\u{7}\u{9b}2J\u{202e}\nB "), "{log}");

    let fails = Case::new("app.jar", zip(&[("p/Main.class", class_file("p/Main", NAME))]));
    for command in [CHECK, "check INPUT --format json", "check INPUT --format sarif", WHICH] {
        let text = fails.run(command).stdout;
        let steers = |character| character != '\n' && clinit_container::steers_terminal(character);
        assert!(text.contains("title") && !text.contains(steers), "{command}: {text:?}");
    }
}
