//! Each kind of input, good and bad.

use clinit_testkit::binary_manifest;

use super::*;

/// A short field of a protocol buffer, which is what a bundle's manifest is.
fn field(number: u8, content: impl AsRef<[u8]>) -> Vec<u8> {
    [&[number << 3 | 2, u8::try_from(content.as_ref().len()).unwrap()], content.as_ref()].concat()
}

fn proto_element(name: &str, attributes: &[(&str, &str)], child: &[u8]) -> Vec<u8> {
    let attributes = attributes.iter().flat_map(|(key, value)| field(4, [field(2, key), field(3, value)].concat()));
    field(1, [field(3, name), attributes.collect(), field(5, child)].concat())
}

#[test]
fn every_container_gives_up_its_classes() {
    let (lib, app_dex, lib_dex) = (zip(&[new_lib()]), dex(21, &app()), dex(21, &new_lib()));
    let base = file("base.apk", apk(24, "", &[file("classes.dex", &app_dex)]));
    let split = file("AndroidManifest.xml", binary_manifest(r#"<manifest package="app" split="lib"/>"#));
    let splits = [base, file("split_lib.apk", zip(&[split, file("classes.dex", &lib_dex)]))].concat();
    let (package, uses_sdk) = (("package", "app"), proto_element("uses-sdk", &[("minSdkVersion", "25")], &[]));
    let bundle = [
        file("base/manifest/AndroidManifest.xml", proto_element("manifest", &[package], &uses_sdk)),
        file("base/dex/classes.dex", &app_dex),
        file("extra/manifest/AndroidManifest.xml", proto_element("manifest", &[package, ("split", "x")], &[])),
        file("extra/dex/classes.dex", &lib_dex),
    ];
    let aar_manifest = r#"<manifest package="app"><uses-sdk android:minSdkVersion="23"/></manifest>"#;
    let aar = [file("AndroidManifest.xml", aar_manifest), file("classes.jar", zip(&[app()])), file("libs/l.jar", &lib)];
    let war = [under("WEB-INF/classes", &app()), file("WEB-INF/lib/l.jar", &lib)];
    let start_class = file(MANIFEST, "Start-Class: app.Main\n");
    let boot = [start_class, under("BOOT-INF/classes", &app()), file("BOOT-INF/lib/l.jar", &lib)];
    let project = Project::drifted(&[
        under("folder", &app()),
        file("libs/L.JAR", &lib),
        file("linked.jar", zip(&[app(), file(MANIFEST, "Class-Path: new.jar absent.jar\n")])),
        file("app.dex", &app_dex),
        file("lib.dex", &lib_dex),
        file("app.apk", apk(22, "", &[file("classes.dex", &app_dex), file("classes2.dex", &lib_dex)])),
        under("splits", &splits),
        file("app.apks", zip(&[splits])),
        file("app.aab", zip(&bundle)),
        file("app.aar", zip(&aar)),
        file("app.war", zip(&war)),
        under("exploded", &war.concat()),
        file("boot.jar", zip(&boot)),
    ]);
    for (inputs, location, min_sdk) in [
        ("main.jar new.jar", "main.jar", None),
        ("folder libs/*", "folder", None),
        ("folder/app/Main.class new.jar", "folder/app/Main.class", None),
        ("linked.jar", "linked.jar", None),
        ("app.war", "app.war!WEB-INF/classes", None),
        ("exploded", "exploded/WEB-INF/classes", None),
        ("boot.jar", "boot.jar!BOOT-INF/classes", None),
        ("app.dex lib.dex", "app.dex", Some(36)),
        ("app.apk", "app.apk!classes.dex", Some(22)),
        ("splits", "splits/base.apk!classes.dex", Some(24)),
        ("splits/base.apk splits/split_lib.apk", "splits/base.apk!classes.dex", Some(24)),
        ("app.apks", "app.apks!base.apk!classes.dex", Some(24)),
        ("app.aab", "app.aab!base/dex/classes.dex", Some(25)),
        ("app.aar", "app.aar!classes.jar", Some(23)),
    ] {
        let report = project.check(inputs);
        let finding = findings(&report).find(|finding| finding["symbol"] == SIZE).unwrap_or_else(|| panic!("{inputs}"));
        assert_eq!((&report["classes"], &finding["severity"]), (&2.into(), &"error".into()), "{inputs}");
        assert_eq!(finding["uses"][0]["location"].as_str().unwrap().replace('\\', "/"), location);
        assert_eq!(finding["api"][0].as_u64(), min_sdk, "{inputs}");
    }
}

#[test]
fn a_multi_release_jar_gives_the_version_that_the_jdk_would() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let versions = [new_lib(), under("META-INF/versions/11", &old_lib()), under("META-INF/versions/99", &new_lib())];
    let multi = file("multi.jar", zip(&[versions.concat(), file(MANIFEST, "Multi-Release: true\n")]));
    let project = Project::drifted(&[multi, file("plain.jar", zip(&versions))]);
    project.finds("main.jar multi.jar", &[]);
    assert_eq!(project.check("main.jar plain.jar")["findings"][0]["symbol"], SIZE);
}

#[test]
fn a_damaged_class_is_a_finding_and_the_rest_is_checked() {
    let mut future = only(&old_lib(), "lib/Gone");
    future[0].1[7] = 200;
    let damaged = file("damaged.jar", zip(&[app(), new_lib(), file("app/Torn.class", b"\xca\xfe\xba\xbe\0"), future]));
    Project::with(&[damaged]).finds(
        "damaged.jar",
        &[
            "error ClassFormatError Lapp/Torn;",
            "error UnsupportedClassVersionError Llib/Gone;",
            "error NoSuchMethodError Llib/Lib;->size(I)I",
        ],
    );
}

#[test]
fn code_that_no_loader_reads_is_listed_as_unchecked() {
    let nested = file("nested.jar", zip(&[old_lib(), file("plugins/inner.jar", zip(&[app()]))]));
    let report = Project::with(&[nested]).finds("nested.jar", &[]);
    assert_eq!(report["unchecked"][0]["what"], "nested.jar!plugins/inner.jar");
}

#[test]
fn input_that_cannot_be_checked_is_refused() {
    let (jar, dex) = (zip(&[app()]), dex(21, &app()));
    let project = Project::drifted(&[
        file("empty.jar", ""),
        file("text.jar", "<html>404</html>"),
        file("torn.jar", &jar[..jar.len() / 2]),
        file("torn.dex", &dex[..dex.len() / 2]),
        file("sources.jar", zip(&[file("app/Main.java", MAIN)])),
        file("nothing/README", ""),
        under("classes", &app()),
    ]);
    for input in ["absent.jar", "empty.jar", "text.jar", "torn.jar", "torn.dex"] {
        project.refuses(&format!("check main.jar {input}"), input);
    }
    project.refuses("check sources.jar", "sources.jar: no classes");
    project.refuses("check nothing", "nothing: no classes");
    project.refuses("check classes/app", "give the folder at the root of the packages");
    project.refuses("check main.jar --api 34..21", "write 21..34");
    project.refuses("check main.jar --jdk nothing", "nothing");
}
