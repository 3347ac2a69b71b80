//! What the tests of Android's commands share, the bundled example, and native libraries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clinit_device::Abi;
use clinit_testkit::{D8, Javac, apk, copy_folder, workspace_root, write};

use crate::clinit;

/// Compiles against clinit's Android classes.
pub fn classes_of(sources: &[(&str, &str)]) -> PathBuf {
    let javac = Javac::new(8).class_path(workspace_root().join("crates/framework/framework.jar"));
    sources.iter().fold(javac, |javac, (name, text)| javac.source(name, text)).compile()
}

pub fn dex_of(sources: &[(&str, &str)]) -> Vec<u8> {
    fs::read(D8::new(14).input(classes_of(sources)).convert().join("classes.dex")).unwrap()
}

#[test]
fn the_example_prints_what_its_page_shows() {
    let stage = tempfile::tempdir().unwrap();
    copy_folder(&workspace_root().join("examples/hotfix"), &stage.path().join("examples/hotfix"));
    let page = fs::read_to_string(stage.path().join("examples/hotfix/README.md")).unwrap();
    let sessions: Vec<_> = page.split("$ cargo run -q --release -- ").skip(1).collect();
    assert_eq!(sessions.len(), 2);
    for session in sessions {
        let (command, rest) = session.split_once('\n').unwrap();
        let outcome = clinit(stage.path(), &command.split(' ').collect::<Vec<_>>());
        assert_eq!(outcome.stdout, rest.split("```").next().unwrap(), "{}", outcome.stderr);
    }
}

const NATIVE_APP: &str = r#"
package p;
public class App extends android.app.Application {
    static native int answer();

    public static void load(String name) {
        try {
            System.loadLibrary(name);
            System.out.println(answer());
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e.getMessage());
        }
    }

    public void onCreate() {
        load("absent");
        load("answer");
        android.content.pm.ApplicationInfo info = getApplicationInfo();
        try {
            new dalvik.system.PathClassLoader(info.sourceDir, info.nativeLibraryDir, Object.class.getClassLoader())
                    .loadClass("p.App").getMethod("load", String.class).invoke(null, "answer");
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}"#;

/// Rust itself links with `cc`.
fn link(folder: &Path, name: &str, options: &[&str]) -> Vec<u8> {
    write(folder.join("answer.c"), "int Java_p_App_answer(void *env, void *class) { return 42; }");
    let cc = Command::new("cc")
        .args(["-shared", "-fPIC", "-o", name, "answer.c"])
        .args(options)
        .current_dir(folder)
        .status();
    assert!(cc.unwrap().success());
    fs::read(folder.join(name)).unwrap()
}

fn host_library(folder: &Path) -> Vec<u8> {
    link(folder, "libanswer.so", &[])
}

fn launch_with_library(folder: &Path, abi: &str, library: &[u8], api: &str) -> Vec<String> {
    let manifest = r#"<manifest package="p"><application android:name=".App"/></manifest>"#;
    let dex = dex_of(&[("p/App.java", NATIVE_APP)]);
    let apk = apk(manifest, &[("classes.dex", &dex), (&format!("lib/{abi}/libanswer.so"), library)]);
    let outcome = clinit(folder, &["app", "--allow-native", "--device=device", "--api", api, apk.to_str().unwrap()]);
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout.lines().map(String::from).collect()
}

#[test]
fn a_library_belongs_to_one_loader() {
    let stage = tempfile::tempdir().unwrap();
    let library = host_library(stage.path());
    let lines = launch_with_library(stage.path(), Abi::HOST.name, &library, "28");
    assert!(
        lines[0].starts_with("dalvik.system.PathClassLoader[") && lines[0].ends_with(r#"couldn't find "libabsent.so""#)
    );
    assert_eq!(lines[1], "42");
    assert!(lines[2].contains(r#"libanswer.so" already opened by ClassLoader 0x"#), "{}", lines[2]);

    let lines = launch_with_library(stage.path(), Abi::HOST.name, &library, "14");
    assert_eq!(lines[..2], ["Couldn't load absent: findLibrary returned null", "42"]);
}

#[test]
fn an_arm_library_is_called_one() {
    let stage = tempfile::tempdir().unwrap();
    let mut library = host_library(stage.path());
    library[18] = 40;
    let lines = launch_with_library(stage.path(), "armeabi-v7a", &library, "34");
    assert_eq!(lines[0], r#"dlopen failed: library "libabsent.so" not found"#);
    assert!(lines[1].contains("is built for 32-bit ARM"), "{}", lines[1]);
}

#[test]
fn a_library_for_androids_own_libraries_is_called_one() {
    let stage = tempfile::tempdir().unwrap();
    link(stage.path(), "liblog.so", &[]);
    let library = link(stage.path(), "libanswer.so", &["-Wl,--no-as-needed", "-L.", "-llog"]);
    let lines = launch_with_library(stage.path(), Abi::HOST.name, &library, "34");
    assert!(lines[1].contains("libanswer.so needs Android's liblog.so"), "{}", lines[1]);
}

#[test]
fn the_sdks_stubs_replace_no_class_that_works() {
    let stage = tempfile::tempdir().unwrap();
    let stub = r#"package android.text; public class TextUtils {
        public static boolean isEmpty(CharSequence text) { throw new RuntimeException("Stub!"); }
    }"#;
    let stubs = classes_of(&[("android/text/TextUtils.java", stub)]);
    let args =
        ["call", "--api=34", "--boot", stubs.to_str().unwrap(), "-cp", ".", "android.text.TextUtils.isEmpty", ""];
    assert_eq!(clinit(stage.path(), &args).stdout, "true\n");
}

#[test]
fn a_gap_in_a_provided_class_is_pointed_out() {
    let stage = tempfile::tempdir().unwrap();
    let fuller = "package android.text; public class TextUtils { public static CharSequence getReverse(CharSequence text, int start, int end) { return text; } }";
    let main = "public class Main { public static void main(String[] args) { android.text.TextUtils.getReverse(null, 0, 0); } }";
    let classes = classes_of(&[("android/text/TextUtils.java", fuller), ("Main.java", main)]);
    write(stage.path().join("main.dex"), fs::read(D8::new(14).input(&classes).convert().join("classes.dex")).unwrap());
    for api in ["--api=19", "--api=34"] {
        let outcome = clinit(stage.path(), &["run", api, "-cp", "main.dex", "Main"]);
        assert!(outcome.stderr.contains("clinit doesn't provide all of android.text.TextUtils"), "{}", outcome.stderr);
    }
    let boot = classes.to_str().unwrap();
    assert_eq!(clinit(stage.path(), &["run", "--boot", boot, "-cp", "main.dex", "Main"]).status, Some(0));
}
