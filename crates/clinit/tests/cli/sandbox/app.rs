//! `clinit app` in the sandbox, and what one run leaves for the next.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use clinit_device::Abi;
use clinit_testkit::{apk, files_under, jar, run, wait_until, write};

use super::Stage;
use crate::android::dex_of;

const APP: &str = r#"
package p;
import java.io.*;

public class App extends android.app.Application {
    static String writes(File file) {
        try {
            new FileOutputStream(file, true).close();
            return "yes";
        } catch (IOException refused) {
            return "no";
        }
    }

    /** Once `out/go` exists, reads which build its installed APK is. */
    public static String build(android.content.Context context) throws Exception {
        new File("out/started-" + System.getProperty("name")).createNewFile();
        while (!new File("out/go").exists()) Thread.sleep(10);
        java.util.zip.ZipFile apk = new java.util.zip.ZipFile(context.getApplicationInfo().sourceDir);
        return new BufferedReader(new InputStreamReader(apk.getInputStream(apk.getEntry("assets/build")))).readLine();
    }

    public void onCreate() {
        try {
            switch (System.getProperty("do", "")) {
                case "files":
                    File data = new File(getApplicationInfo().dataDir);
                    System.out.println("data " + writes(new File(getFilesDir(), "a")));
                    System.out.println("temporary " + File.createTempFile("abc", "").getParent().equals(getCacheDir().getPath()));
                    System.out.println("sdcard " + writes(new File(android.os.Environment.getExternalStorageDirectory(), "a")));
                    System.out.println("apk " + writes(new File(getApplicationInfo().sourceDir)));
                    System.out.println("other " + new File(data, "../other").list() + " " + writes(new File(data, "../other/a")));
                    System.out.println("host " + new File(".").list() + " " + writes(new File("out/a")));
                    break;
                case "print": System.out.println("\033[2J"); android.util.Log.i("Tag", "\033[2J"); break;
                case "exit": System.exit(0);
                case "spin": while (true) {}
                case "build": System.out.println(build(this));
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}"#;

/// Has two builds of one package, `one.apk` and `two.apk`.
fn stage() -> Stage {
    let (stage, dex) = (Stage::new(), dex_of(&[("p/App.java", APP)]));
    let manifest = r#"<manifest package="p"><application android:name=".App"/></manifest>"#;
    let library = format!("lib/{}/libx.so", Abi::HOST.name);
    for build in ["one", "two"] {
        let files = [("classes.dex", &dex[..]), ("assets/build", build.as_bytes()), (&library, b"library")];
        write(stage.path(&format!("{build}.apk")), fs::read(apk(manifest, &files)).unwrap());
    }
    stage
}

fn app(stage: &Stage, args: &[&str]) -> Command {
    let mut command = crate::command(&stage.path(""));
    command.args(["app", "--device=device"]).args(args);
    command
}

#[test]
fn an_app_has_its_own_data_and_the_shared_storage() {
    let stage = stage();
    write(stage.path("device/data/data/other/file"), "");
    let own = "data yes\ntemporary true\nsdcard yes\napk no\nother null no\n";
    assert_eq!(run(&mut app(&stage, &["-Ddo=files", "one.apk"])).stdout, format!("{own}host null no\n"));
    let allowed = run(&mut app(&stage, &["-Ddo=files", "--allow-write=out", "one.apk"]));
    assert_eq!(allowed.stdout, format!("{own}host null yes\n"));
}

#[test]
fn the_supervisor_owns_the_output_and_the_status() {
    let stage = stage();
    let printed = run(&mut app(&stage, &["-Ddo=print", "one.apk"]));
    assert_eq!((&*printed.stdout, &*printed.stderr), ("\\u{1b}[2J\n", "I/Tag: \\u{1b}[2J\n"));
    assert_eq!(run(&mut app(&stage, &["-Ddo=exit", "one.apk"])).status, Some(1));
    assert_eq!(run(&mut app(&stage, &["-Ddo=spin", "--timeout=0.3", "one.apk"])).status, Some(124));
}

#[test]
fn links_in_the_data_folder_do_not_lead_the_installer_astray() {
    let stage = stage();
    let libraries = stage.path("device/data/data/p/lib");
    let install = || assert_eq!(run(&mut app(&stage, &["--api=14", "one.apk"])).status, Some(0));
    install();
    write(stage.path("device/system/lib64/libsystem.so"), "system");

    fs::remove_file(libraries.join("libx.so")).unwrap();
    symlink(stage.path("device/system/lib64/libsystem.so"), libraries.join("libx.so")).unwrap();
    install();
    fs::remove_dir_all(&libraries).unwrap();
    symlink(stage.path("device/system/lib64"), &libraries).unwrap();
    install();

    assert_eq!(files_under(&stage.path("device/system/lib64")).len(), 1);
    assert_eq!(fs::read(stage.path("device/system/lib64/libsystem.so")).unwrap(), b"system");
    assert_eq!(fs::read(libraries.join("libx.so")).unwrap(), b"library");
}

/// Starts a run that reads its build once it is told to.
fn start(mut command: Command, name: &str) -> std::process::Child {
    command.args(["--allow-write=out", "--timeout=100", &format!("-Dname={name}")]);
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_for_start(stage: &Stage, name: &str) {
    wait_until("the app starts", || stage.path(&format!("out/started-{name}")).exists());
}

fn builds_of(stage: &Stage, runs: Vec<std::process::Child>) -> String {
    write(stage.path("out/go"), "");
    runs.into_iter().map(|run| String::from_utf8(run.wait_with_output().unwrap().stdout).unwrap()).collect()
}

#[test]
fn runs_of_one_build_share_a_device_and_another_build_waits() {
    let stage = stage();
    let mut runs = Vec::from(["a", "b"].map(|name| start(app(&stage, &["-Ddo=build", "one.apk"]), name)));
    ["a", "b"].into_iter().for_each(|name| wait_for_start(&stage, name));

    let mut other = start(app(&stage, &["-Ddo=build", "two.apk"]), "c");
    let note = BufReader::new(other.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(note.contains("waiting for another build of p"), "{note}");
    runs.push(other);
    assert_eq!(builds_of(&stage, runs), "one\none\ntwo\n");
}

#[test]
fn calls_into_two_builds_of_split_apks_run_side_by_side() {
    let stage = stage();
    let runs = ["one", "two"].map(|build| {
        write(stage.path(&format!("{build}/base.apk")), fs::read(stage.path(&format!("{build}.apk"))).unwrap());
        write(stage.path(&format!("{build}.xapk")), fs::read(jar(stage.path(build))).unwrap());
        let run = start(stage.command(&["--device=device", "-cp", &format!("{build}.xapk"), "p.App.build"]), build);
        wait_for_start(&stage, build);
        run
    });
    assert_eq!(builds_of(&stage, runs.into()), "one\ntwo\n");
}
