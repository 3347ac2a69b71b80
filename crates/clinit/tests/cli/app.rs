//! `clinit app`.

use std::fs;
use std::path::Path;

use clinit_testkit::{Outcome, apk, jar, write};
use tempfile::TempDir;

use crate::android::dex_of;
use crate::clinit;

const MANIFEST: &str = r#"
<manifest package="org.shop" android:versionCode="7">
    <uses-sdk android:minSdkVersion="19" android:targetSdkVersion="28"/>
    <application android:name=".App">
        <meta-data android:name="channel" android:value="beta"/>
        <provider android:name=".App$Files" android:authorities="files"/>
        <activity android:name=".App$Home"/>
        <activity android:name=".App$Fancy"/>
        <activity android:name=".App$Busy"/>
    </application>
</manifest>"#;

const APP: &str = r#"
package org.shop;
import android.content.*;
import android.content.pm.*;
import android.os.*;
import android.text.TextUtils;
import android.util.*;

public class App extends android.app.Application {
    public static class Files extends ContentProvider {
        public boolean onCreate() {
            System.out.println("provider of " + getContext().getPackageName());
            return true;
        }
    }

    public static class Home extends android.app.Activity {
        protected void onCreate(Bundle state) {
            super.onCreate(state);
            System.out.println(TextUtils.join("+", new Object[] {"activity", Base64.encodeToString(new byte[] {-1}, Base64.NO_WRAP)}));
        }
    }

    public static class Fancy extends android.app.Activity {
        protected void onCreate(Bundle state) {
            super.onCreate(state);
            System.out.println(android.widget.Toast.text());
        }
    }

    public static class Busy extends android.app.Activity {
        protected void onCreate(Bundle state) {
            super.onCreate(state);
            HandlerThread worker = new HandlerThread("worker");
            worker.start();
            Handler main = new Handler();
            Runnable report = () -> System.out.println("back on " + Thread.currentThread().getName());
            java.util.concurrent.Executors.newCachedThreadPool().execute(() -> {
                SystemClock.sleep(100);
                new Handler(worker.getLooper()).post(() -> main.post(report));
                if (Boolean.getBoolean("crash")) throw new IllegalStateException("crashed");
            });
        }
    }

    protected void attachBaseContext(Context base) {
        super.attachBaseContext(base);
        System.out.println("attach " + getApplicationContext());
    }

    public void onCreate() {
        SharedPreferences preferences = getSharedPreferences("counts", MODE_PRIVATE);
        int launch = preferences.getInt("a <launch>", 0) + 1;
        preferences.edit().putInt("a <launch>", launch).commit();
        getExternalFilesDir("patches");
        Log.i("Shop", "created");
        Handler handler = new Handler(getMainLooper());
        handler.postDelayed(() -> Log.i("Shop", "tomorrow"), 86_400_000);
        handler.post(() -> Log.i("Shop", "posted"));
        try {
            PackageInfo info = getPackageManager().getPackageInfo(getPackageName(), PackageManager.GET_META_DATA);
            System.out.println("launch " + launch + " of " + info.versionCode + info.applicationInfo.metaData.getString("channel"));
            System.out.println(Class.forName("Extra").getName());
        } catch (Exception e) {
            System.out.println("no Extra");
        }
    }
}"#;

const TOAST: &str = r#"package android.widget; public class Toast { public static String text() { return "toast"; } }"#;

fn base(more: &[(&str, &[u8])]) -> Vec<u8> {
    let classes = tempfile::tempdir().unwrap();
    let compiled = crate::android::classes_of(&[("org/shop/App.java", APP), ("android/widget/Toast.java", TOAST)]);
    clinit_testkit::copy_folder(&compiled.join("org"), &classes.path().join("org"));
    let dex = fs::read(clinit_testkit::D8::new(14).input(classes.path()).convert().join("classes.dex")).unwrap();
    fs::read(apk(MANIFEST, &[&[("classes.dex", &dex[..])], more].concat())).unwrap()
}

fn extra() -> Vec<u8> {
    dex_of(&[(
        "Extra.java",
        "class Extra { static String name(android.content.Context c) { return c.getPackageName(); } }",
    )])
}

fn stage() -> TempDir {
    let stage = tempfile::tempdir().unwrap();
    write(stage.path().join("shop.apk"), base(&[("classes2.dex", &extra())]));
    stage
}

fn app(folder: &Path, args: &[&str]) -> Outcome {
    clinit(folder, &[&["app", "--device=device"], args].concat())
}

#[test]
fn components_start_in_order_and_data_lasts() {
    let stage = stage();
    let first = app(stage.path(), &["shop.apk", "--activity", ".App$Home"]);
    assert_eq!(
        first.stdout, "attach null\nprovider of org.shop\nlaunch 1 of 7beta\nExtra\nactivity+/w==\n",
        "{}",
        first.stderr
    );
    assert!(first.stderr.ends_with("I/Shop: created\nI/Shop: posted\n"), "{}", first.stderr);
    assert!(app(stage.path(), &["shop.apk", "--api=19"]).stdout.ends_with("launch 2 of 7beta\nno Extra\n"));
    assert!(stage.path().join("device/data/app/org.shop-1.apk").is_file());
    assert!(stage.path().join("device/data/data/org.shop/shared_prefs/counts.xml").is_file());
    assert!(stage.path().join("device/sdcard/Android/data/org.shop/files/patches").is_dir());
}

#[test]
fn an_app_ends_when_it_is_idle_or_a_thread_crashes() {
    let stage = stage();
    let idle = app(stage.path(), &["shop.apk", "--activity", ".App$Busy"]);
    assert!(idle.status == Some(0) && idle.stdout.ends_with("back on main\n"), "{idle:?}");
    let crashed = app(stage.path(), &["shop.apk", "--activity", ".App$Busy", "-Dcrash=true"]);
    assert!(crashed.status == Some(1) && crashed.stderr.contains("IllegalStateException: crashed"), "{crashed:?}");
}

#[test]
fn providers_can_be_left_out() {
    let outcome = app(stage().path(), &["shop.apk", "--no-providers"]);
    assert_eq!(outcome.stdout, "attach null\nlaunch 1 of 7beta\nExtra\n", "{}", outcome.stderr);
}

#[test]
fn splits_install_from_a_folder_or_an_archive() {
    let stage = tempfile::tempdir().unwrap();
    let manifest = r#"
        <manifest package="org.shop" split="extra">
            <application><provider android:name=".App$Files" android:authorities="more"/></application>
        </manifest>"#;
    let split = apk(manifest, &[("classes.dex", &extra())]);
    write(stage.path().join("set/one.apk"), fs::read(split).unwrap());
    write(stage.path().join("set/two.apk"), base(&[]));
    write(stage.path().join("shop.xapk"), fs::read(jar(stage.path().join("set"))).unwrap());
    for set in ["set", "shop.xapk"] {
        let stdout = app(stage.path(), &[set, "--api=23"]).stdout;
        assert!(stdout.matches("provider").count() == 2 && stdout.ends_with("\nExtra\n"), "{set}: {stdout}");
        assert!(stage.path().join("device/data/app/org.shop-1/split_extra.apk").is_file());
    }
    assert!(app(stage.path(), &["set/two.apk", "--api=23"]).stdout.ends_with("no Extra\n"));
    assert!(!stage.path().join("device/data/app/org.shop-1/split_extra.apk").exists());
    assert!(app(stage.path(), &["set/one.apk"]).stderr.contains("only the split"));
    let called = clinit(stage.path(), &["call", "--device=device", "-cp", "shop.xapk", "Extra.name"]);
    assert_eq!(called.stdout, "org.shop\n", "{}", called.stderr);
}

#[test]
fn the_user_can_supply_a_class_that_is_not_provided() {
    let stage = stage();
    let without = app(stage.path(), &["shop.apk", "--activity", "org.shop.App$Fancy"]);
    assert_eq!(without.status, Some(1));
    assert!(without.stderr.contains("android.widget.Toast: clinit doesn't provide"), "{}", without.stderr);
    write(stage.path().join("toast.dex"), dex_of(&[("android/widget/Toast.java", TOAST)]));
    let with = app(stage.path(), &["shop.apk", "--activity", "org.shop.App$Fancy", "--boot", "toast.dex"]);
    assert!(with.stdout.ends_with("toast\n"), "{}", with.stderr);
}

#[test]
fn what_cannot_be_installed_is_refused() {
    let stage = stage();
    write(stage.path().join("escape.apk"), fs::read(apk(r#"<manifest package="../../up"/>"#, &[])).unwrap());
    write(stage.path().join("extra.dex"), extra());
    write(stage.path().join("future/clinit-device"), "99\n");
    let cases: &[(&[&str], &str)] = &[
        (&["shop.apk", "--api=18"], "INSTALL_FAILED_OLDER_SDK"),
        (&["shop.apk", "--activity", "Nowhere"], "org.shop.App$Home"),
        (&["escape.apk"], "is not a valid name"),
        (&["extra.dex"], "extra.dex: not an APK"),
    ];
    for &(args, message) in cases {
        let outcome = app(stage.path(), args);
        assert!(outcome.status == Some(2) && outcome.stderr.contains(message), "{args:?}: {outcome:?}");
    }
    assert!(!stage.path().join("device").exists());
    assert!(clinit(stage.path(), &["app", "--device=future", "shop.apk"]).stderr.contains("another version of clinit"));
}

#[test]
fn an_app_s_own_loader_is_in_its_report_and_is_no_leak() {
    let folder = stage();
    let outcome = app(folder.path(), &["--leaks", "leaks.txt", "--report", "app.html", "shop.apk"]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("leaks.txt"), "Class loaders that were still reachable at exit: 0\n", "{outcome:?}");
    assert!(read("app.html").contains("<td>org.shop.App<td>dalvik.system.PathClassLoader"));
}
