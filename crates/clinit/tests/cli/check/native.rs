//! An app's native libraries, and the functions behind its `native` methods.

use super::*;

const APP: &str = r#"package app; public class App extends android.app.Application {
    static { System.loadLibrary("codec"); }
    static native int present();
    static native int absent();
    public void onCreate() { present(); absent(); }
}"#;
const LIBRARY: &str = r#"#[unsafe(no_mangle)] pub extern "C" fn Java_app_App_present() -> i32 { 1 }"#;

fn app_with(libraries: &[&str]) -> Project {
    let source = Project::with(&[file("codec.rs", LIBRARY)]);
    let library = fs::read(clinit_testkit::native_library(source.path("codec.rs"))).unwrap();
    let mut parts: Vec<_> = libraries.iter().map(|name| file(&format!("lib/{name}.so"), &library)).collect();
    parts.push(file("classes.dex", dex(26, &compile(&[APP]))));
    Project::with(&[file("app.apk", apk(34, r#"<application name="app.App"/>"#, &parts))])
}

#[test]
fn a_native_method_needs_its_function() {
    let project = app_with(&["x86_64/libcodec", "arm64-v8a/libcodec"]);
    let report = project.finds("--api 34 app.apk", &["error UnsatisfiedLinkError Lapp/App;->absent()I 34..34"]);
    let message = report["findings"][0]["message"].as_str().unwrap();
    // art `java_vm_ext.cc`, `FindNativeMethod`.
    assert!(message.starts_with("No implementation found for int app.App.absent() (tried Java_app_App_absent and"));
}

#[test]
fn a_library_that_one_abi_lacks_is_an_error_where_it_is_loaded() {
    let report = app_with(&["x86_64/libcodec", "arm64-v8a/libother"]).check("--api 34 app.apk");
    let all: Vec<_> = findings(&report).map(summary).collect();
    assert!(all.contains(&"error UnsatisfiedLinkError libcodec.so 34..34".to_owned()), "{all:?}");
    assert!(all.contains(&"warning missing-abi libother.so 34..34".to_owned()), "{all:?}");
}
