//! Signed bundles, and the installer that applies them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::LazyLock;

use clinit_container::{Rules, Zip};
use clinit_device::{Abi, Release};
use clinit_testkit::{D8, TESTED_PLATFORMS, android_all, files_under, jdk, native_library, workspace_root, write};
use serde_json::json;

use super::{Bench, classes, edited, installer_jar, key_pair, kinds};

static KEY: LazyLock<(String, String)> = LazyLock::new(key_pair);

const MANIFEST: &str = r#"<manifest package="org.shop">
    <uses-sdk android:minSdkVersion="14" android:targetSdkVersion="34"/>
    <application android:name="app.App"><activity android:name="app.Screen"/></application>
</manifest>"#;

const SOURCES: &[&str] = &[
    r#"package app; import clinit.hotfix.HotFix; public class App extends android.app.Application {
        static final String KEY = "PUBLIC_KEY";
        static String state;
        public String getState() { return state; }
        HotFix.Result result;
        protected void attachBaseContext(android.content.Context base) {
            super.attachBaseContext(base);
            result = HotFix.apply(this, base, KEY);
        }
        public void onCreate() {
            state = "created";
            if (System.getProperty("why") != null) System.out.println(result.reason());
            String file = System.getProperty("stage");
            if (file != null) System.out.println(HotFix.stage(this, new java.io.File(file), KEY).reason());
            /*more*/
        }
    }"#,
    r#"package app; public class Screen extends android.app.Activity {
        protected void onCreate(android.os.Bundle saved) {
            super.onCreate(saved);
            try {
                System.out.println(Text.of(this) + ", " + ((App) getApplication()).getState());
            } catch (Exception e) { throw new RuntimeException(e); }
            if (System.getProperty("crash") != null) throw new IllegalStateException();
            clinit.hotfix.HotFix.markHealthy(this);
        }
    }"#,
    r#"package app; class Text { static String of(android.content.Context context) throws Exception { return "old code"; } }"#,
];

const FIX: (&str, &str) = ("old code", "new code");

fn build(manifest: &str, edits: &[(&str, &str)], files: &[(&str, &[u8])]) -> Vec<u8> {
    let sources = edited(SOURCES, &[&[("PUBLIC_KEY", &KEY.1[..])], edits].concat());
    let code =
        fs::read(D8::new(14).input(classes(&sources)).input(installer_jar()).convert().join("classes.dex")).unwrap();
    fs::read(clinit_testkit::apk(manifest, &[&[("classes.dex", &code[..])], files].concat())).unwrap()
}

fn bench(old: Vec<u8>, new: Vec<u8>) -> Bench {
    Bench::with(&[("old.apk", &old), ("new.apk", &new), ("key.pem", KEY.0.as_bytes())])
}

/// The app, and a build with one fix.
fn fixed_app() -> Bench {
    let bench = bench(build(MANIFEST, &[], &[]), build(MANIFEST, &[FIX], &[]));
    bench.json("patch old.apk new.apk --key key.pem --serial 5 -o fix.patch", 0);
    bench
}

/// One device, on which `old.apk` is installed.
struct Phone<'b> {
    bench: &'b Bench,
    options: String,
}

impl Phone<'_> {
    fn at(bench: &Bench, level: u32) -> Phone<'_> {
        Phone { bench, options: format!("--api {level} --device phone{level}") }
    }

    /// The levels at which the installer changes its ways, and then those with Android's own framework.
    fn all(bench: &Bench) -> Vec<Phone<'_>> {
        let runs_here = |&level: &u32| u32::from(Release::installable(level).unwrap().oldest_jdk()) <= jdk().release;
        let real = TESTED_PLATFORMS.into_iter().filter(runs_here).map(|level| {
            let jar = format!("android-{level}.jar");
            std::os::unix::fs::symlink(android_all(level), bench.path(&jar)).unwrap();
            Phone { bench, options: format!("--api {level} --device real{level} --boot {jar}") }
        });
        [14, 19, 23, 24, 26, 34].into_iter().map(|level| Phone::at(bench, level)).chain(real).collect()
    }

    fn start(&self, options: &str) -> String {
        let command = format!("app {} --allow-native old.apk --activity app.Screen {options}", self.options);
        let outcome = self.bench.run(command.trim_end());
        assert_eq!(outcome.status, Some(options.contains("crash").into()), "{command}: {}", outcome.stderr);
        outcome.stdout
    }

    /// Gives the installer's reason.
    fn stage(&self, bundle: &str) -> String {
        self.start(&format!("--allow-read {bundle} -Dstage={bundle}")).lines().rev().nth(1).unwrap().to_owned()
    }

    fn staged_file(&self, name: &str) -> PathBuf {
        let device = self.bench.path(self.options.split(' ').nth(3).unwrap());
        device.join(files_under(&device).into_iter().find(|file| file.ends_with(name)).unwrap())
    }
}

#[test]
fn the_installer_links_at_every_level() {
    let bench = Bench::with(&[]);
    assert_eq!(bench.run("patch --installer installer.jar").status, Some(0));
    fs::copy(D8::new(14).input(bench.path("installer.jar")).convert().join("classes.dex"), bench.path("a.dex"))
        .unwrap();
    let report = bench.json("check --api 14.. --fail-on warning --entry clinit.hotfix.* a.dex", 0);
    assert_eq!(report["unchecked"], json!([]));
}

#[test]
fn a_staged_patch_applies_from_the_next_start_whatever_the_app_image_holds() {
    let bench = fixed_app();
    for phone in Phone::all(&bench) {
        assert_eq!(phone.stage("fix.patch"), "patch 0.5 is staged for the next start");
        assert_eq!(bench.run(&format!("dexopt {} old.apk", phone.options)).status, Some(0));
        assert_eq!(phone.start("-Dwhy"), "patch 0.5 is applied\nnew code, created\n", "{}", phone.options);
        assert_eq!(fs::metadata(phone.staged_file("patch.zip")).unwrap().permissions().mode() & 0o222, 0);
    }
}

#[test]
fn an_application_that_uses_patched_code_is_made_again_before_the_providers_start() {
    let manifest =
        MANIFEST.replace("<activity", r#"<provider android:name="app.Early" android:authorities="a"/><activity"#);
    let provider = r#"public class Early extends android.content.ContentProvider {
        public boolean onCreate() { System.out.println("provider, " + ((App) getContext()).getState()); return true; }
    } class Text {"#;
    // The handler keeps it from being inlined into the `Application`.
    let uses_text = [
        ("/*more*/", "try { state = Text.of(this); } catch (Exception e) {}"),
        ("{ return \"old", "{ try { System.gc(); } catch (Error e) { return null; } return \"old"),
        ("class Text {", provider),
    ];
    let apk = |edits: &[_]| {
        let bench = Bench::with(&[("a.apk", &build(&manifest, edits, &[]))]);
        bench.json("multidex a.apk --no-preverify -o out", 0);
        let [first, second] = ["out/classes.dex", "out/classes2.dex"].map(|name| fs::read(bench.path(name)).unwrap());
        fs::read(clinit_testkit::apk(&manifest, &[("classes.dex", &first), ("classes2.dex", &second)])).unwrap()
    };
    let bench = bench(apk(&uses_text), apk(&[&uses_text[..], &[FIX]].concat()));
    assert!(
        bench.run("patch old.apk new.apk --key key.pem -o fix.patch").stdout.contains("attachBaseContext runs twice")
    );
    for phone in Phone::all(&bench) {
        phone.stage("fix.patch");
        assert_eq!(bench.run(&format!("dexopt {} old.apk", phone.options)).status, Some(0));
        assert_eq!(phone.start(""), "provider, null\nnew code, new code\n", "{}", phone.options);
    }
}

#[test]
fn a_bundle_that_is_damaged_foreign_or_older_is_rejected_with_the_reason() {
    let bench = fixed_app();
    write(bench.path("theirs.pem"), key_pair().0);
    write(bench.path("other.apk"), build(MANIFEST, &[], &[("assets/a", b"a")]));
    bench.json("patch old.apk new.apk --key theirs.pem -o foreign.patch", 0);
    bench.json("patch other.apk new.apk --key key.pem -o other.patch", 0);
    bench.json("patch old.apk new.apk --key key.pem --serial 4 -o older.patch", 0);
    let mut bytes = fs::read(bench.path("fix.patch")).unwrap();
    write(bench.path("cut.patch"), &bytes[..bytes.len() / 2]);
    write(bench.path("empty.patch"), "");
    bytes[100] ^= 1;
    write(bench.path("changed.patch"), bytes);

    let phone = Phone::at(&bench, 34);
    for (bundle, reason) in [
        ("foreign.patch", "another key"),
        ("changed.patch", "has been changed"),
        ("cut.patch", "damaged"),
        ("empty.patch", "damaged"),
        ("other.patch", "for another build"),
    ] {
        assert!(phone.stage(bundle).contains(reason), "{bundle}");
    }
    assert_eq!(phone.start("-Dwhy"), "no patch is staged\nold code, created\n");
    phone.stage("fix.patch");
    assert_eq!(phone.stage("older.patch"), "patch 0.4 is older than patch 0.5, which the app has had");
    assert_eq!(phone.start(""), "new code, created\n");

    let staged = phone.staged_file("patch.zip");
    fs::remove_file(&staged).unwrap();
    fs::copy(bench.path("changed.patch"), staged).unwrap();
    assert!(phone.start("-Dwhy").ends_with("changed since it was signed\nold code, created\n"));
    phone.stage("fix.patch");
    assert_eq!(phone.start(""), "new code, created\n");

    fs::copy(bench.path("other.apk"), bench.path("old.apk")).unwrap();
    assert_eq!(phone.start("-Dwhy"), "patch 0.5 is for another build of the app\nold code, created\n");
}

#[test]
fn three_deaths_in_a_row_drop_a_patch_for_good() {
    let bench = fixed_app();
    bench.json("patch old.apk new.apk --key key.pem --serial 6 -o next.patch", 0);
    let phone = Phone::at(&bench, 23);
    phone.stage("fix.patch");
    for options in ["-Dcrash", "-Dcrash", "", "-Dcrash", "-Dcrash", "-Dcrash"] {
        assert_eq!(phone.start(options), "new code, created\n");
    }
    assert!(phone.stage("fix.patch").contains("dropped after 3 starts"));
    assert_eq!(phone.start(""), "old code, created\n");
    phone.stage("next.patch");
    assert_eq!(phone.start(""), "new code, created\n");
}

#[test]
fn processes_that_start_and_stage_at_once_all_run_the_patch() {
    let bench = fixed_app();
    bench.json("patch old.apk new.apk --key key.pem --serial 6 -o next.patch", 0);
    let phone = Phone::at(&bench, 34);
    phone.stage("fix.patch");
    // What a process leaves if it is killed while it stages.
    let leftover = phone.staged_file("current").with_file_name("killed");
    write(leftover.join("patch.zip"), "half");
    std::thread::scope(|scope| {
        for options in ["", "--allow-read next.patch -Dstage=next.patch"].repeat(4) {
            let phone = &phone;
            scope.spawn(move || assert!(phone.start(options).ends_with("new code, created\n")));
        }
    });
    assert_eq!(phone.start("-Dwhy"), "patch 0.6 is applied\nnew code, created\n");
    assert!(!leftover.exists());
}

/// The table of the package `p`, with some of its text replaced by text of the same length.
fn resource_table(edits: &[(&str, &str)]) -> Vec<u8> {
    let apk = workspace_root().join("tests/scenarios/android-resource-table/files/resources.apk");
    let mut table = Zip::open(&apk, Rules::Android).unwrap().read("resources.arsc").unwrap().unwrap().to_vec();
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    edits.iter().for_each(|(from, to)| replace(&mut table, &utf16(from), &utf16(to)));
    table
}

fn replace(bytes: &mut [u8], from: &[u8], to: &[u8]) {
    let start = bytes.windows(from.len()).position(|window| window == from).unwrap();
    bytes[start..start + to.len()].copy_from_slice(to);
}

#[test]
fn assets_resources_and_native_libraries_are_replaced() {
    let reads_files = [(
        r#"return "old code"; } }"#,
        r#"android.content.res.Resources resources = context.getResources();
        return resources.getString(resources.getIdentifier("greeting", "string", "p"), "you")
            + " " + (char) resources.openRawResource(resources.getIdentifier("secret", "raw", "p")).read()
            + " " + (char) context.getApplicationContext().getAssets().open("d/a").read()
            + " " + java.util.Arrays.asList(context.getAssets().list("d")) + " " + Native.version() + " old code"; } }
        class Native { static { System.loadLibrary("native"); } static native int version(); }"#,
    )];
    let old_library =
        fs::read(native_library(workspace_root().join("crates/clinit/tests/cli/hotfix/library.rs"))).unwrap();
    let mut new_library = old_library.clone();
    replace(&mut new_library, b"version=1", b"version=2");
    let (library, secret) = (&format!("lib/{}/libnative.so", Abi::HOST.name)[..], ("res/raw/secret.txt", &b"k"[..]));
    let (old_table, new_table) = (resource_table(&[]), resource_table(&[("llo %s", "y!! %s")]));
    let old_files = [
        ("resources.arsc", &old_table[..]),
        secret,
        ("assets/d/a", b"1"),
        ("assets/d/b", b""),
        (library, &old_library),
    ];
    let new_files = [
        ("resources.arsc", &new_table[..]),
        secret,
        ("assets/d/a", b"2"),
        ("assets/d/c", b""),
        (library, &new_library),
    ];

    for (fix, code) in [(FIX, "new code"), (("", ""), "old code")] {
        let new = build(MANIFEST, &[reads_files[0], fix], &new_files);
        let bench = bench(build(MANIFEST, &reads_files, &old_files), new);
        assert_eq!(
            bench.json("patch old.apk new.apk --key key.pem -o fix.patch", 0)["files"].as_array().unwrap().len(),
            5
        );
        for phone in Phone::all(&bench) {
            assert_eq!(phone.start(""), "héllo you k 1 [a, b] 1 old code, created\n", "{}", phone.options);
            phone.stage("fix.patch");
            assert_eq!(phone.start(""), format!("héy!! you k 2 [a, c] 2 {code}, created\n"), "{}", phone.options);
        }
        let phone = Phone::at(&bench, 34);
        fs::remove_file(phone.staged_file("resources.apk")).unwrap();
        assert!(phone.start("-Dwhy").ends_with("since it was staged\nhéllo you k 1 [a, b] 1 old code, created\n"));
    }
}

#[test]
fn moved_resource_ids_are_refused_with_the_flag_that_keeps_them() {
    let swapped = resource_table(&[("german", "------"), ("answer", "german"), ("------", "answer")]);
    let [old, new] = [resource_table(&[]), swapped].map(|table| build(MANIFEST, &[], &[("resources.arsc", &table)]));
    let refusals = &bench(old, new).json("patch old.apk new.apk --key key.pem -o fix.patch", 1)["refusals"];
    assert_eq!(kinds(refusals), ["resources"]);
    assert!(refusals[0]["remedy"].as_str().unwrap().contains("--stable-ids"));
    assert!(
        refusals[0]["details"][0].as_str().unwrap().ends_with("was string/german, and is string/answer"),
        "{refusals}"
    );
}

#[test]
fn a_library_that_the_application_loads_first_cannot_be_replaced() {
    let loads = [("HotFix.Result result;", r#"HotFix.Result result; static { System.loadLibrary("a"); }"#)];
    let [old, new] = [b"1", b"2"].map(|content| build(MANIFEST, &loads, &[("lib/x86/liba.so", content)]));
    let refusals = &bench(old, new).json("patch old.apk new.apk --key key.pem -o fix.patch", 1)["refusals"];
    assert_eq!(refusals[0]["details"], json!(["liba.so (changed): the Application loads it"]));
}

#[test]
fn a_proof_passes_only_with_the_apps_own_key() {
    let bench = fixed_app();
    let report = bench.json("patch old.apk new.apk --key key.pem -o proven.patch --api 23..24 --prove", 0);
    assert_eq!(report["proven"], json!([23, 24]));

    write(bench.path("theirs.pem"), key_pair().0);
    let report = bench.json("patch old.apk new.apk --key theirs.pem -o foreign.patch --api 34 --prove", 1);
    assert_eq!(kinds(&report["refusals"]), ["unproven"]);
    assert!(report["refusals"][0]["details"][0].as_str().unwrap().contains("another key"), "{report}");
    assert!(!bench.path("foreign.patch").exists());
}

#[test]
fn a_bundle_needs_a_key_and_is_the_same_for_the_same_serial() {
    let bench = fixed_app();
    let first = fs::read(bench.path("fix.patch")).unwrap();
    write(bench.path("saved.pem"), format!("\u{feff}{}", KEY.0.replace("\r\n", "\n").replace('\n', "\r\n")));
    bench.json("patch old.apk new.apk --key saved.pem --serial 5 -o fix.patch", 0);
    assert_eq!(fs::read(bench.path("fix.patch")).unwrap(), first);

    write(bench.path("public.pem"), KEY.0.replace("PRIVATE", "PUBLIC"));
    bench.fails("patch old.apk new.apk --key public.pem -o a.patch", "public.pem: it has no valid `BEGIN PRIVATE KEY`");
    bench.fails("patch old.apk new.apk -o a.patch", "pass --key");
    bench.fails("patch old.apk new.apk --key key.pem -o a.dex", "only a bundle is signed");
    bench.fails("patch --installer old.apk", "is not a jar of the installer");
}
