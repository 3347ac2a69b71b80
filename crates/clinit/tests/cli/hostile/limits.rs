//! Input that is past the limits of docs/limits.md. Without them, most of these would break a cap.

use clinit_patch::tree::{Annotation, Record, Value};
use clinit_testkit::zip;

use super::*;

const MIB: usize = 1 << 20;
const BOMB: &str = "it inflates to over";

fn with_zeros(archive: ZipWriter, name: &str, mebibytes: usize) -> ZipWriter {
    archive.deflated(name, vec![0; MIB], mebibytes)
}

/// Eight entries, each of which would pass alone. `#` in the name stands for a number from 2.
fn with_many(archive: ZipWriter, name: &str) -> ZipWriter {
    (2..10).fold(archive, |archive, number| with_zeros(archive, &name.replace('#', &number.to_string()), 60))
}

#[test]
fn dex_files_that_inflate_too_far() {
    Case::new("one.apk", with_zeros(apk(), "classes.dex", 1000).finish()).is_refused(EVERY_COMMAND, BOMB);
    let many = with_many(apk().stored("classes.dex", good_dex()), "classes#.dex");
    Case::new("many.apk", many.finish()).is_refused(EVERY_COMMAND, BOMB);
}

#[test]
fn class_files_that_inflate_too_far() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let one = Case::new("one.jar", with_zeros(ZipWriter::default(), "p/Main.class", 1000).finish());
    one.throws(&[RUN, CALL, CHECK, WHICH], "one.jar!p/Main.class: larger than the limit of 64 MiB");
    Case::new("many.jar", with_many(jar(), "C#.class").finish()).is_refused(&[CHECK, WHICH], BOMB);
}

#[test]
fn native_libraries_that_inflate_too_far() {
    let app = with_many(apk().stored("classes.dex", good_dex()), "lib/x86/lib#.so");
    Case::new("app.apk", app.finish()).is_refused(&[APP], BOMB);
}

#[test]
fn manifests_that_are_too_large() {
    let app = with_zeros(ZipWriter::default(), "AndroidManifest.xml", 1000).stored("classes.dex", good_dex());
    Case::new("app.apk", app.finish()).is_refused(&[APP, CHECK, WHICH, PATCH, MULTIDEX], "the limit of 16 MiB");
    let headers = jar().deflated("META-INF/MANIFEST.MF", "a: b\n".repeat(1000), 3000);
    Case::new("app.jar", headers.finish())
        .is_refused(&["run -Xmx64m -jar INPUT", CHECK], "more headers than the limit");
}

#[test]
fn service_files_that_name_too_much() {
    let providers: String = (0..10_000).map(|number| format!("C{number}\n")).collect();
    let service = format!("META-INF/services/{}", "s".repeat(60_000));
    Case::new("app.jar", jar().stored(&service, providers).finish()).is_refused(&[CHECK, WHICH], "more entry points");
    Case::new("many.jar", with_many(jar(), "META-INF/services/s#").finish()).is_refused(&[CHECK, WHICH], BOMB);
}

#[test]
fn nesting_gains_nothing() {
    let inner = with_many(apk(), "classes#.dex").finish();
    let set = ZipWriter::default().deflated("base.apk", &inner, 1);
    Case::new("set.apks", set.finish()).is_refused(&[APP, CHECK, WHICH, PATCH, MULTIDEX], BOMB);
    let fat = jar().deflated("BOOT-INF/lib/a.jar", &inner, 1);
    Case::new("fat.jar", fat.finish()).is_refused(&[CHECK, WHICH], BOMB);
}

#[test]
fn only_one_level_of_archives_is_opened() {
    let nested = (0..500).fold(jar().finish(), |inner, _| jar().stored("BOOT-INF/lib/a.jar", inner).finish());
    let outcome = Case::new("fat.jar", nested).run("check --api 34 INPUT --format json");
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["classes"], 2);
    assert_eq!(report["unchecked"][0]["what"], "fat.jar!BOOT-INF/lib/a.jar!BOOT-INF/lib/a.jar");
}

#[test]
fn a_hierarchy_that_is_too_deep() {
    let names = Vec::from_iter(
        [OBJECT.into()].into_iter().chain((0..3000).map(|level| format!("C{level}"))).chain(["p/Main".into()]),
    );
    let chain = Vec::from_iter(names.windows(2).map(|pair| (pair[1].clone(), pair[0].clone())));

    let app = Case::new("deep.apk", apk().stored("classes.dex", dex_of(&chain, |_, _| {})).finish());
    app.throws(&[RUN, CALL, APP, CHECK, WHICH], "java.lang.StackOverflowError");
    let of_classes = Case::new("deep.dex", dex_of(&chain, |_, _| {}));
    let of_interfaces = Case::new(
        "deep.dex",
        dex_of(&chain, |class, pool| {
            class.access_flags |= clinit_dex::access::INTERFACE | clinit_dex::access::ABSTRACT;
            let object = pool.add_type("Ljava/lang/Object;");
            class.interfaces.extend(class.superclass.replace(object).filter(|&parent| parent != object));
        }),
    );
    for case in [&app, &of_classes, &of_interfaces] {
        case.is_refused(&[PATCH, MULTIDEX], "past clinit's limits on a hierarchy's depth");
    }
    let optimised = app.run(DEXOPT);
    assert!(optimised.stdout.ends_with(" left for run time, 0 rejected\n"), "{optimised:?}");

    let add = |jar: ZipWriter, (name, superclass): &(String, String)| {
        jar.stored(&format!("{name}.class"), class_file(name, superclass))
    };
    let jar = Case::new("deep.jar", chain.iter().fold(ZipWriter::default(), add).finish());
    jar.throws(&[RUN, CALL, CHECK, WHICH], "java.lang.StackOverflowError");
}

/// The writer would refuse these files, so a sound one is edited, and given its new checksum.
fn edited(mut dex: Vec<u8>, edit: impl FnOnce(&mut [u8])) -> Vec<u8> {
    edit(&mut dex);
    let checksum = clinit_dex::checksum(&dex);
    dex[8..12].copy_from_slice(&checksum.to_le_bytes());
    zip(&[("AndroidManifest.xml", binary_manifest(r#"<manifest package="p"/>"#)), ("classes.dex", dex)])
}

#[test]
fn an_annotation_that_is_too_deep() {
    const DEPTH: usize = 100_000;
    let flat = dex_of(&[("p/Main".into(), OBJECT.into())], |class, pool| {
        let elements = vec![(pool.add_string("value"), Value::Array(vec![Value::Byte(0x55); DEPTH]))];
        let record = Record { ty: class.ty, elements };
        class.annotations.push(Annotation { visibility: clinit_dex::Visibility::Runtime, record });
    });
    let nested = edited(flat, |dex| {
        let (byte, array_of_one) = ([0x00, 0x55], [0x1c, 1]);
        let start = dex.windows(8).position(|window| window == byte.repeat(4)).unwrap();
        dex[start..][..2 * DEPTH].copy_from_slice(&array_of_one.repeat(DEPTH));
    });
    Case::new("app.apk", nested).is_refused(EVERY_COMMAND, "nest deeper than 64");
}

#[test]
fn a_list_that_too_many_classes_share() {
    let classes = Vec::from_iter((0..1000).map(|number| (format!("C{number}"), OBJECT.into())));
    let dex = dex_of(&classes, |class, pool| {
        let count = if pool.descriptor(class.ty) == "LC0;" { 4000 } else { 0 };
        class.interfaces.extend((0..count).map(|number| pool.add_type(&format!("LI{number};"))));
    });
    let table = clinit_dex::DexFile::parse(dex.clone().into()).unwrap().header().class_defs.offset as usize;
    let shared = edited(dex, |dex| {
        let interfaces_of = |class: usize| table + 32 * class + 12;
        (1..classes.len())
            .for_each(|class| dex.copy_within(interfaces_of(0)..interfaces_of(0) + 4, interfaces_of(class)));
    });
    Case::new("app.apk", shared).is_refused(EVERY_COMMAND, "share their items beyond clinit's limit");
}
