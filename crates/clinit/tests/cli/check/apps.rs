//! What an APK's packaging and fields say about the code that runs.

use super::*;

const STUB: &str = "package android.util; public interface AttributeSet {}";
const APPLICATION: &str = r#"<application name="app.App"/>"#;

fn app_of(sources: &[&str], body: &str, more: &[Files]) -> Project {
    let classes =
        compile(sources).into_iter().filter(|(name, _)| !name.starts_with("android/") && !name.starts_with("host/"));
    let parts = [&[file("classes.dex", dex(21, &classes.collect()))], more].concat();
    Project::with(&[file("app.apk", apk(21, body, &parts))])
}

fn errors(project: &Project, options: &str) -> Vec<String> {
    let report = project.check(format!("app.apk {options}").trim_end());
    findings(&report).filter(|finding| finding["severity"] == "error").map(summary).collect()
}

/// `java.time` came with API 26.
const DURATION: &str = "error NoClassDefFoundError Ljava/time/Duration; 21..25";

#[test]
fn a_field_that_only_some_levels_set_is_a_guard() {
    let is_new = "android.os.Build.VERSION.SDK_INT >= 26";
    for (setting, is_guard) in [
        (format!("if ({is_new}) clock = this;"), true),
        (format!("clock = {is_new} ? this : null;"), true),
        (format!("if ({is_new}) set(); else clock = null;"), true),
        (format!("if ({is_new}) set(); if (clock != null) set();"), true),
        (format!("if ({is_new}) clock = this; set();"), false),
        ("if (android.os.Build.VERSION.SDK_INT < 26) set();".to_owned(), false),
        // Reflection may set it.
        (String::new(), false),
    ] {
        let source = format!(
            "package app; public class App extends android.app.Application {{
                Object clock;
                public void onCreate() {{ {setting} tick(); }}
                void set() {{ clock = this; }}
                void tick() {{ if (clock != null) java.time.Duration.ofDays(1); }}
            }}"
        );
        let expected = if is_guard { &[][..] } else { &[DURATION] };
        assert_eq!(errors(&app_of(&[&source], APPLICATION, &[]), ""), expected, "{setting}");
    }
}

#[test]
fn an_inflater_calls_only_the_constructor_with_two_arguments() {
    let layout = file("res/layout/main.xml", clinit_testkit::binary_manifest("<app.Badge/>"));
    let app = "package app; public class App extends android.app.Application {}";
    for (more, expected) in [(", int style, int theme", &[][..]), ("", &[DURATION])] {
        let badge = format!(
            "package app; public class Badge {{
                public Badge(android.content.Context context, android.util.AttributeSet set {more}) {{
                    java.time.Duration.ofDays(1);
                }}
            }}"
        );
        let project = app_of(&[app, &badge, STUB], APPLICATION, std::slice::from_ref(&layout));
        assert_eq!(errors(&project, ""), expected);
        if !expected.is_empty() {
            advises(&project.check("app.apk"), "app.Badge is named in app.apk!res/layout/main.xml");
        }
    }
}

#[test]
fn an_app_with_no_components_starts_in_its_own_package() {
    let library =
        "package org.other; public class Clock { public static void tick() { java.time.Duration.ofDays(1); } }";
    let calling = "package app; public class Tool { public void run() { org.other.Clock.tick(); } }";
    assert_eq!(errors(&app_of(&[library, "package app; public class Tool {}"], "", &[]), ""), [""; 0]);
    assert_eq!(errors(&app_of(&[library, calling], "", &[]), ""), [DURATION]);
}

#[test]
fn what_a_host_provides_is_unchecked() {
    let sources =
        ["package host; public interface Hook {}", "package app; public class Module implements host.Hook {}"];
    let bare = app_of(&sources, "", &[]);
    assert_eq!(errors(&bare, ""), ["error NoClassDefFoundError Lhost/Hook; 21..36"]);
    assert_eq!(bare.finds("app.apk --provided host", &[])["unchecked"][0]["what"], "Lhost/Hook;");
    let listed = app_of(&sources, "", &[file("assets/modules", "app.Module\r\n")]);
    assert_eq!(listed.finds("app.apk", &[])["unchecked"][0]["what"], "Lhost/Hook;");
}

#[test]
fn a_manifest_with_an_unknown_compression_method_is_read_as_stored() {
    let manifest =
        clinit_testkit::binary_manifest(r#"<manifest package="app"><application name="app.Gone"/></manifest>"#);
    let writer = clinit_testkit::ZipWriter::default().stored("AndroidManifest.xml", manifest);
    let mut bytes = writer.stored("classes.dex", dex(21, &new_lib())).finish();
    let central = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    (bytes[8], bytes[central + 10]) = (77, 77);
    let project = Project::with(&[file("app.apk", bytes)]);
    assert_eq!(errors(&project, "--api 34"), ["error ClassNotFoundException Lapp/Gone; 34..34"]);
}

#[cfg(target_os = "linux")]
#[test]
fn art_resolves_the_type_of_a_field_to_store_in_it() {
    use super::agreement::main_with;
    let old = compile(&[
        &main_with("held = new Thing();", "static Gone held;"),
        "interface Gone {} class Thing implements Gone {}",
    ]);
    let classes = [only(&old, "Main"), compile(&["class Thing {}"])].concat();
    let project = Project::with(&[file("main.dex", dex(14, &classes))]);
    assert!(project.thrown_at(34, "main.dex").unwrap().contains("NoClassDefFoundError"));
}

#[test]
fn what_a_patch_breaks_in_a_library_is_reported_though_nothing_reaches_it() {
    let caller = "package org.other; public class Caller { public static void go() { Callee.gone(); } }";
    let old = "package org.other; public class Callee { public static void gone() {} }";
    let app = "package app; public class App extends android.app.Application {}";
    let patch = file("patch.dex", dex(21, &compile(&["package org.other; public class Callee {}"])));
    let classes = file("classes.dex", dex(21, &compile(&[app, caller, old])));
    let project = Project::with(&[file("app.apk", apk(21, APPLICATION, &[classes])), patch]);
    project.finds("app.apk --patch patch.dex", &["warning NoSuchMethodError Lorg/other/Callee;->gone()V 21..36"]);
}
