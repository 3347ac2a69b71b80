//! An app on the real framework. The values are those that Android's reference gives.

use std::fs;
use std::path::Path;
use std::process::Command;

use clinit_testkit::{TESTED_PLATFORMS, apk, binary_manifest, jdk};

use super::{clinit, dex_for, home_with};

const MANIFEST: &str = r#"
<manifest package="org.shop" android:versionCode="7">
    <uses-sdk android:minSdkVersion="19" android:targetSdkVersion="28"/>
    <uses-permission android:name="android.permission.INTERNET"/>
    <application android:name=".App" android:label="Shop">
        <meta-data android:name="channel" android:value="beta"/>
        <provider android:name=".App$Items" android:authorities="items"/>
        <activity android:name=".App$Home">
            <intent-filter>
                <action android:name="android.intent.action.MAIN"/>
                <category android:name="android.intent.category.LAUNCHER"/>
            </intent-filter>
        </activity>
    </application>
</manifest>"#;

/// The references are `@android:string/ok`, `@android:id/icon` and `@android:drawable/ic_delete`.
const LAYOUT: &str = r#"
<LinearLayout android:layout_width="-1" android:layout_height="-1">
    <view class="org.shop.App$Badge" android:layout_width="-2" android:layout_height="-2" android:text="@0x0104000a"/>
    <ImageView android:id="@0x01020006" android:layout_width="-2" android:layout_height="-2" android:src="@0x0108001d"/>
    <EditText android:layout_width="-2" android:layout_height="-2"/>
    <Switch android:layout_width="-2" android:layout_height="-2"/>
    <ProgressBar android:layout_width="-2" android:layout_height="-2"/>
    <Spinner android:layout_width="-2" android:layout_height="-2"/>
    <ListView android:layout_width="-2" android:layout_height="-2"/>
</LinearLayout>"#;

const OUTPUT: &str = "\
provider: [org.shop]
package: [7, beta, org.shop.App$Home]
launcher: [org.shop.App$Home]
permissions: [0, -1]
absent: [org.absent]
resolver: [true, hat]
loader: [dalvik.system.PathClassLoader, java.lang.BootClassLoader]
strings: [Cancel, Annuler]
names: [android:color/white, true]
array: [Home, 144]
theme: [ffffffff, false]
assets: [true, first]
preferences: [STARTS, true]
cursor: [3000, true, hat2999, 749.75, 1000]
constraint: [SQLiteConstraintException]
folders: [true, true]
parcel: [AgAAAGgAaQAAAAAABwAAAA==]
intent: [shop://hats, true]
graphics: [1.0, 3.0, ff00ff00]
cache: [[b], true]
pixels: [android.graphics.Bitmap.getPixel: clinit doesn't provide this part of Android]
custom view: [OK, true]
activity: [Shop, true, DecorView]
looper: [main]
";

fn write_app(home: &Path) {
    let dex = dex_for(28, "org/shop/App.java", include_str!("App.java"));
    let files = [
        ("classes.dex", &dex[..]),
        ("res/layout/home.xml", &binary_manifest(LAYOUT)),
        ("assets/notes/a.txt", b"first"),
    ];
    fs::copy(apk(MANIFEST, &files), home.join("shop.apk")).unwrap();
}

#[test]
fn an_app_starts_on_each_level_with_and_without_the_snapshot() {
    let all_levels = clinit_device::Release::all_installable().map(|release| release.level).collect();
    let levels =
        if std::env::var_os("CLINIT_TEST_ALL_PLATFORMS").is_some() { all_levels } else { TESTED_PLATFORMS.to_vec() };
    for level in levels {
        let Some(home) = home_with(level) else { continue };
        write_app(home.path());
        for (starts, options) in ["", "", " --no-cache"].into_iter().enumerate() {
            let line =
                format!("app --api {level} -Dlevel={level} --device device --activity .App$Home shop.apk{options}");
            let outcome = clinit(home.path(), &line);
            assert_eq!(outcome.stdout, OUTPUT.replace("STARTS", &starts.to_string()), "{line}\n{}", outcome.stderr);
            assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        }
        let snapshots = fs::read_dir(home.path().join("cache/clinit/snapshots")).unwrap();
        assert_eq!(snapshots.count(), 1, "the preloaded framework of API {level} was not kept");
    }
}

#[test]
fn call_takes_androids_values_and_can_start_the_app() {
    let Some(home) = home_with(28) else { return };
    write_app(home.path());
    let call =
        "call --api 28 -Dlevel=28 --device device -cp shop.apk org.shop.App.describe shop://hats/red org.shop/.Home";
    assert_eq!(clinit(home.path(), call).stdout, "hats org.shop.Home false\n");
    assert_eq!(clinit(home.path(), &format!("{call} --start-app")).stdout, "hats org.shop.Home true\n");
    let built_in = clinit(home.path(), &format!("{call} --no-platform"));
    assert_ne!(built_in.status, Some(0));
}

#[test]
fn the_package_manager_gives_the_signers_certificate() {
    let Some(home) = home_with(23) else { return };
    write_app(home.path());
    for (tool, line) in [
        (
            "keytool",
            "-genkeypair -keystore keys -storepass secret -keypass secret -alias shop -keyalg RSA -dname CN=Shop",
        ),
        ("keytool", "-exportcert -keystore keys -storepass secret -alias shop -file shop.der"),
        ("jarsigner", "-keystore keys -storepass secret shop.apk shop"),
    ] {
        let outcome = clinit_testkit::run(Command::new(jdk().tool(tool)).current_dir(&home).args(line.split(' ')));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    }
    let certificate = fs::read(home.path().join("shop.der")).unwrap();
    let hash = certificate.iter().fold(1_i32, |hash, &byte| hash.wrapping_mul(31).wrapping_add((byte as i8).into()));
    let outcome = clinit(home.path(), "call --api 23 --device device -cp shop.apk org.shop.App.signatures");
    assert_eq!(outcome.stdout, format!("{hash}\n"), "{}", outcome.stderr);
}
