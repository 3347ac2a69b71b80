//! The order in which the verifiers come to classes, which decides the error when some are missing. The only class that
//! exists here is `Plain`.

use clinit_testkit::{ClassWriter, javac};

use super::oracle::{Case, compare};
use super::{PUBLIC, STATIC};

const ICONST_0: u8 = 0x03;
const ASTORE_0: u8 = 0x4b;
const GOTO: u8 = 0xa7;
const TABLESWITCH: u8 = 0xaa;
const RETURN: u8 = 0xb1;
const GETSTATIC: u8 = 0xb2;
const ATHROW: u8 = 0xbf;

/// The verdict, on which `java` must agree, for a class with one method. Each handler covers its first instruction, and
/// starts at its last.
fn verdict(version: u16, caught: &[&str], code: impl FnOnce(&mut ClassWriter) -> Vec<u8>) -> String {
    let words = |values: &[u16]| Vec::from_iter(values.iter().flat_map(|value| value.to_be_bytes()));
    let mut writer = ClassWriter::new(version, PUBLIC, "Subject", "java/lang/Object", &[""; 0]);
    let code = code(&mut writer);
    let (max_stack, max_locals, length) = (1, 2, code.len() as u16);
    let mut body = [words(&[max_stack, max_locals, 0, length]), code, words(&[caught.len() as u16])].concat();
    body.extend(caught.iter().flat_map(|class| words(&[0, 1, length - 1, writer.class(class)])));
    body.extend(words(&[0]));
    writer.add_method_with_code_attribute(STATIC, "m", "()V", &body);

    let case = Case { name: "Subject".into(), bytes: writer.finish(), may_break_several_methods: false };
    compare(&[case], &javac(&[("Plain.java", "public class Plain {}")])).remove(0)
}

/// Four bytes of code that put a value of this class in a local.
fn set_local(writer: &mut ClassWriter, local: u8, class: &str) -> Vec<u8> {
    let [high, low] = writer.member("Plain", "field", &format!("L{class};"), false).to_be_bytes();
    vec![GETSTATIC, high, low, ASTORE_0 + local]
}

#[test]
fn handlers() {
    let catching = |version, caught: [&str; 2]| verdict(version, &caught, |_| vec![RETURN, ATHROW]);
    assert!(catching(49, ["Missing", "Plain"]).contains("catch_type not a subclass of Throwable"));
    assert!(catching(49, ["Plain", "Missing"]).contains("NoClassDefFoundError: Missing"));
    assert!(catching(50, ["Plain", "Missing"]).contains("NoClassDefFoundError: Missing"));
    assert!(catching(52, ["Plain", "Missing"]).contains("VerifyError"));
}

#[test]
fn a_local_that_is_an_interface_on_one_path() {
    // Local 0 differs between the paths, so local 1 is joined rather than tested.
    let looping = |before: &str, inside: &str| {
        let locals = [(0, "Plain"), (1, before), (0, "java/lang/String"), (1, inside)];
        verdict(49, &[], |writer| {
            let mut code = locals.map(|(local, class)| set_local(writer, local, class)).concat();
            code.push(GOTO);
            code.extend((-8i16).to_be_bytes());
            code
        })
    };
    assert_eq!(looping("java/lang/Runnable", "Missing"), "linked");
    assert!(looping("Missing", "java/lang/Runnable").contains("NoClassDefFoundError: Missing"));
}

#[test]
fn the_targets_of_a_switch() {
    let thrown = verdict(49, &[], |writer| {
        let classes = ["AtDefault", "AtFirstCase", "AtLastCase", "Plain"];
        let mut code = classes.map(|class| set_local(writer, 0, class)).concat();
        code.extend([ICONST_0, TABLESWITCH, 0, 0]);
        let [default, first, last] = [4, 8, 12].map(|target| target - 17);
        code.extend([default, 0, 1, first, last].into_iter().flat_map(i32::to_be_bytes));
        code
    });
    assert!(thrown.contains("NoClassDefFoundError: AtLastCase"), "{thrown}");
}
