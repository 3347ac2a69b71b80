//! Archives built byte by byte, and the installed JDK. The verdicts are those of `ZipFile` and of libziparchive's source.

use std::fs;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use clinit_container::*;
use clinit_testkit::{zip, zip64};

fn patched(mut bytes: Vec<u8>, offset: usize, value: u8) -> Vec<u8> {
    bytes[offset] = value;
    bytes
}

fn open(bytes: Vec<u8>, rules: Rules) -> Result<Zip> {
    Zip::parse(bytes.into(), "test.zip".into(), rules)
}

#[test]
fn each_platform_has_its_own_verdict_on_odd_zips() {
    use ZipFault::*;
    let plain = || zip(&[("a", "one")]);
    let central = 34;
    let cases = [
        ("plain", plain(), Ok("one"), Ok("one")),
        ("zip64", zip64(&[("a", "one")]), Ok("one"), Ok("one")),
        ("script in front", [b"#!/bin/sh\n".to_vec(), plain()].concat(), Ok("one"), Err(Surrounded)),
        ("padding behind", [plain(), vec![0; 9]].concat(), Ok("one"), Err(Surrounded)),
        ("duplicate", zip(&[("a", "one"), ("a", "two")]), Ok("two"), Err(Duplicate)),
        ("NUL in a name", zip(&[("a", "one"), ("\0", "")]), Ok("one"), Err(BadName)),
        ("encryption flag", patched(plain(), central + 8, 1), Err(Encrypted), Ok("one")),
        ("local method", patched(plain(), 8, 99), Ok("one"), Ok("one")),
        ("central method", patched(plain(), central + 10, 99), Err(Method(99)), Err(Method(99))),
        ("local name", patched(plain(), 30, b'b'), Ok("one"), Err(Inconsistent)),
        ("local CRC", patched(plain(), 14, 7), Ok("one"), Err(Inconsistent)),
        ("cut short", plain()[..60].to_vec(), Err(NoEndRecord), Err(NoEndRecord)),
    ];
    for (name, bytes, java, android) in cases {
        for (rules, expected) in [(Rules::Java, java), (Rules::Android, android)] {
            let outcome = match open(bytes.clone(), rules).and_then(|zip| zip.read("a")) {
                Ok(content) => Ok(content.unwrap()),
                Err(Error { kind: ErrorKind::Zip { fault, .. }, .. }) => Err(fault),
                Err(error) => panic!("{name}: {error}"),
            };
            assert_eq!(outcome, expected.map(Bytes::from), "{name}, {rules:?}");
        }
    }
}

#[test]
fn no_damaged_byte_panics_or_yields_more_than_the_file() {
    let good = zip64(&[("META-INF/MANIFEST.MF", "A: b\n"), ("classes.dex", "dex")]);
    for (offset, value) in (0..good.len()).flat_map(|offset| [0, 8, 0x7f, 0xff].map(|value| (offset, value))) {
        for rules in [Rules::Java, Rules::Android] {
            let Ok(zip) = open(patched(good.clone(), offset, value), rules) else { continue };
            assert!(zip.entries().filter_map(|entry| entry.read().ok()).all(|content| content.len() < good.len()));
        }
    }
}

#[test]
fn multidex_stops_at_the_first_gap() {
    let apk = zip(&[("classes2.dex", ""), ("classes4.dex", ""), ("classes.dex", ""), ("classes1.dex", "")]);
    let Ok(PathEntry::Apk(apk)) = PathEntry::parse(apk.into(), "app.jar".into()) else { panic!("not an APK") };
    let names: Vec<_> = apk.dex_entries().unwrap().iter().map(Entry::name).collect();
    assert_eq!(names, ["classes.dex", "classes2.dex"]);
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_that_applies() {
    let bytes = zip(&[
        ("META-INF/MANIFEST.MF", "multi-release: TRUE\r\n"),
        ("A.class", "base"),
        ("META-INF/versions/11/A.class", "11"),
        ("META-INF/versions/21/A.class", "21"),
        ("META-INF/versions/21/B.class", "new"),
    ]);
    for (release, expected) in [(8, &["base"][..]), (17, &["11"]), (25, &["21", "new"])] {
        let jar = Jar::new(open(bytes.clone(), Rules::Java).unwrap(), release).unwrap();
        assert_eq!(jar.classes().map(|(_, entry)| entry.read().unwrap()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_manifest_has_folded_lines_sections_and_a_class_path() {
    let text =
        "Class-Path: lib/a%20b.j\r\n ar http://host/x.jar file:/c/\r\n\r\nName: p/\nSealed: true\n\nName: q/\nX: y";
    let jar = Jar::new(open(zip(&[("META-INF/MANIFEST.MF", text)]), Rules::Java).unwrap(), 17).unwrap();
    assert_eq!(jar.class_path(Path::new("app/main.jar")), ["app/lib/a b.jar", "/c/"].map(PathBuf::from));
    assert_eq!(jar.manifest().unwrap().section("p/").unwrap().get("sealed"), Some("true"));
    assert_eq!(jar.manifest().unwrap().section("q/").unwrap().get("X"), None);
}

#[test]
fn folders_wildcards_and_text_files() {
    let root = tempfile::tempdir().unwrap();
    let path = |name| root.path().join(name);
    fs::create_dir(path("p q")).unwrap();
    for name in ["b.jar", "A.JAR", "p q/notes.txt"] {
        write_whole(&path(name), b"\xEF\xBB\xBFone\r\ntwo").unwrap();
    }
    assert!(write_whole_with(&path("b.jar"), |_| Err(std::io::ErrorKind::StorageFull.into())).is_err());
    assert_eq!(read_text(&path("b.jar")).unwrap(), "one\ntwo");
    let mut jars = expand_wildcard(path("*"));
    jars.sort();
    assert_eq!(jars, [path("A.JAR"), path("b.jar")]);
    assert_eq!(Folder::new(root.path()).files().unwrap(), ["A.JAR", "b.jar", "p q/notes.txt"]);
    assert_eq!(Folder::new(path("p q")).read("../b.jar").unwrap(), None);
}

#[test]
fn text_may_be_utf16_by_its_mark_but_is_never_guessed_at() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        read_text(file.path()).map_err(|error| error.kind.to_string())
    };
    assert_eq!(read(b"\xFF\xFEa\0\r\0\n\0\xE9\0\r\0").unwrap(), "a\n\u{e9}\n");
    assert_eq!(read(b"a\r\ncaf\xE9\r\n").unwrap_err(), "not UTF-8 text (line 2); save it as UTF-8");
    for unmarked in [b"a\0\n\0", b"\0a\0\n"] {
        assert!(read(unmarked).unwrap_err().contains("UTF-16 without a byte-order mark"));
    }
}

#[test]
fn the_installed_jdk_has_its_classes() {
    let classes = Jdk::find(None).unwrap().boot_classes().unwrap();
    assert!(classes.find("java/sql/Date").unwrap().unwrap().bytes.starts_with(b"\xCA\xFE\xBA\xBE"));
    assert!(classes.find("java/sql/Absent").unwrap().is_none());
    if let Some(image) = classes.image() {
        assert_eq!(image.module_of("java/awt/color"), Some("java.desktop"));
        assert_eq!(image.module_of("java"), None);
        assert_eq!(image.module_infos()[0].module, "java.base");
    }
}

#[test]
fn a_file_that_is_rewritten_in_place_gives_errors_and_none_of_its_new_bytes() {
    let build = |letter: u8| zip(&[("padding", vec![0; 100_000]), ("a", vec![letter; 10])]);
    for rewritten in [Vec::new(), build(b'2')] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, build(b'1')).unwrap();
        // On a system with a coarse clock, two writes in quick succession would have the same time.
        file.as_file().set_modified(std::time::UNIX_EPOCH).unwrap();
        let zip = Zip::open(file.path(), Rules::Java).unwrap();
        let first = zip.read("a").unwrap().unwrap();

        fs::write(&file, rewritten).unwrap();
        assert_eq!((first, zip.entries().count()), ("1111111111".into(), 2));
        for error in
            [zip.read("a").unwrap_err(), zip.file().read_all().unwrap_err(), zip.file().checksum().unwrap_err()]
        {
            assert!(matches!(error.kind, ErrorKind::Changed), "{error}");
        }
    }
}
