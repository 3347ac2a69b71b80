//! Input that is empty, cut short or damaged.

use clinit_testkit::zip;

use super::*;

#[test]
fn a_file_that_is_no_archive_is_refused() {
    let whole = apk().stored("classes.dex", good_dex()).finish();
    Case::new("empty.apk", "").is_refused(EVERY_COMMAND, "the file is empty");
    Case::new("page.apk", "<html>Not Found</html>").is_refused(EVERY_COMMAND, "not a jar, zip, APK, dex or class file");
    Case::new("cut.apk", &whole[..whole.len() / 2]).is_refused(EVERY_COMMAND, "cut short");
}

#[test]
fn a_damaged_dex_is_refused() {
    let good = good_dex();
    let mut changed = good.clone();
    changed[0x10] ^= 1;
    for (dex, cause) in [(&good[..20], "truncated"), (&good[..150], "Bad file size"), (&changed, "Bad checksum")] {
        Case::new("bad.dex", dex).is_refused(&[RUN, CALL, CHECK, WHICH, PATCH, MULTIDEX, DEXOPT], cause);
        let second = apk().stored("classes.dex", &good).stored("classes2.dex", dex);
        Case::new("bad.apk", second.finish()).is_refused(EVERY_COMMAND, cause);
    }
}

#[test]
fn an_entry_that_does_not_inflate_is_refused() {
    const FIRST_DATA: usize = 30 + "classes.dex".len();
    let archive = ZipWriter::default().deflated("classes.dex", good_dex(), 1);
    let mut bytes = archive.stored("AndroidManifest.xml", binary_manifest(r#"<manifest package="p"/>"#)).finish();
    bytes[FIRST_DATA] = 0xff;
    Case::new("bad.apk", bytes).is_refused(EVERY_COMMAND, "does not inflate");
}

#[test]
fn a_damaged_manifest_is_refused_by_the_commands_that_need_it() {
    let app =
        Case::new("bad.apk", zip(&[("AndroidManifest.xml", b"<manifest/>".to_vec()), ("classes.dex", good_dex())]));
    app.is_refused(&[APP, CHECK, WHICH, PATCH, MULTIDEX], "damaged binary manifest");
    let jar = Case::new("bad.jar", jar().stored("META-INF/MANIFEST.MF", "Main-Class p.Main\n").finish());
    jar.is_refused(&["run -Xmx64m -jar INPUT", CHECK, WHICH], "invalid header field (line 1)");
}

#[test]
fn run_passes_over_a_damaged_jar_that_is_not_its_only_entry() {
    let stderr = Case::new("cut.jar", "PK").run("run -Xmx64m -cp INPUT:. p.Main").stderr;
    assert!(
        stderr.starts_with("warning: cut.jar: damaged zip") && stderr.contains("Could not find or load main class"),
        "{stderr}"
    );
}

#[test]
fn a_text_file_in_a_legacy_encoding_is_refused_with_its_line() {
    let commands = [
        "run @INPUT",
        "zygote --socket out --preload INPUT",
        "check good.dex --mapping INPUT",
        "check good.dex --baseline INPUT",
        "check good.dex --ignore-file INPUT",
        "check --loaders INPUT",
        "multidex good.dex --main-dex-list INPUT -o out",
    ];
    Case::new("list.txt", b"#\r\n# caf\xe9\r\n").is_refused(&commands, "not UTF-8 text (line 2)");
}

#[test]
fn a_crash_log_may_come_from_powershell() {
    let log = "\u{feff}java.lang.NoClassDefFoundError: Failed resolution of: Lp/Main;\r\n";
    let case = Case::new("crash.txt", Vec::from_iter(log.encode_utf16().flat_map(u16::to_le_bytes)));
    let outcome = case.run("which -cp good.dex --crash INPUT");
    assert!(outcome.stdout.contains("p.Main comes from good.dex"), "{outcome:?}");
}
