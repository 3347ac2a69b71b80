//! No name in an archive or a manifest leads a write out of the folder that it is meant for.

use std::path::PathBuf;

use clinit_testkit::{files_under, zip};

use super::*;

/// So deep that every `..` below stays within the case's folder, where a stray file would be seen.
const DEVICE: &str = "1/2/3/4/5/6/7/8/device";
const UP: &str = "../../../../../../../../";

fn app_with(manifest: &str, names: &[String]) -> Vec<u8> {
    let archive = ZipWriter::default().stored("AndroidManifest.xml", binary_manifest(manifest));
    names.iter().fold(archive.stored("classes.dex", good_dex()), |archive, name| archive.stored(name, "x")).finish()
}

fn install(api: u32) -> String {
    format!("app -Xmx64m --api {api} --device {DEVICE} INPUT")
}

fn files(case: &Case) -> Vec<PathBuf> {
    files_under(case.folder.path())
}

#[test]
fn entry_names_are_not_followed() {
    let elsewhere = tempfile::tempdir().unwrap();
    let names = [
        "lib/x86/libsound.so".into(),
        format!("lib/x86/{UP}libescaped.so"),
        format!("lib/x86/libsound.so/{UP}libescaped.so"),
        format!("lib/x86/lib{}escaped.so", UP.replace('/', "\\")),
        format!("lib/x86/{}/libescaped.so", elsewhere.path().display()),
        format!("{}/escaped.dex", elsewhere.path().display()),
    ];
    let base = app_with(r#"<manifest package="p"/>"#, &names);
    let set = zip(&[(&*format!("{UP}escaped.apk"), &base)]);
    for case in [Case::new("app.apk", base), Case::new("app.apks", set)] {
        for command in [install(19), install(34), format!("multidex INPUT -o {DEVICE}/dex")] {
            let outcome = case.run(&command);
            assert_eq!(outcome.status, Some(0), "{command}: {}", outcome.stderr);
        }
        let files = files(&case);
        assert_eq!(files.iter().filter(|file| file.ends_with("libsound.so")).count(), 2);
        assert_eq!(files.iter().filter(|file| !file.starts_with(DEVICE)).count(), 2, "{files:?}");
        assert!(!files.iter().any(|file| file.to_string_lossy().contains("escaped")), "{files:?}");
    }
    assert_eq!(files_under(elsewhere.path()), [""; 0].map(PathBuf::from));
}

#[test]
fn a_package_or_split_name_that_is_a_path_is_refused() {
    let elsewhere = tempfile::tempdir().unwrap();
    let call = format!("call -Xmx64m --allow-native --device {DEVICE} -cp INPUT p.Main.main");
    for name in [format!("{UP}escaped"), format!("a/{UP}escaped"), "..".into(), elsewhere.path().display().to_string()]
    {
        let app = Case::new("app.apk", app_with(&format!(r#"<manifest package="{name}"/>"#), &[]));
        app.is_refused(&[&install(19), &install(34), &call], "is not a valid name");

        let manifests = [r#"<manifest package="p"/>"#, &format!(r#"<manifest package="p" split="{name}"/>"#)];
        let [base, split] = manifests.map(|manifest| app_with(manifest, &[]));
        let set = Case::new("app.apks", zip(&[("base.apk", base), ("split.apk", split)]));
        set.is_refused(&[&install(34)], "is not a valid name");
        assert_eq!((files(&app).len(), files(&set).len()), (2, 2));
    }
    assert_eq!(files_under(elsewhere.path()), [""; 0].map(PathBuf::from));
}
