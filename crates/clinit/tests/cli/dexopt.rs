//! Optimised dex: where each level puts it, when it is rebuilt, and `dexopt`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use clinit_testkit::{D8, files_under, jar, write};
use tempfile::TempDir;

use crate::android::{classes_of, dex_of};
use crate::{clinit, command};

const MAIN: &str = r#"
import dalvik.system.*;
public class Main {
    public static void main(String[] args) throws Exception {
        ClassLoader app = Main.class.getClassLoader();
        ClassLoader loader = args.length == 0
                ? new PathClassLoader("plugin.jar", app)
                : new DexClassLoader("plugin.jar", args[0], null, app);
        try {
            System.out.println(loader.loadClass("Plugin").newInstance());
        } catch (ClassNotFoundException e) {
            System.out.println(e.getSuppressed()[0].getMessage());
        }
    }
}"#;

fn write_plugin(folder: &Path, version: &str, min_api: u32) {
    let source = format!(r#"public class Plugin {{ public String toString() {{ return "{version}"; }} }}"#);
    let dex = D8::new(min_api).input(classes_of(&[("Plugin.java", &source)])).convert();
    write(folder.join("plugin.jar"), fs::read(jar(dex)).unwrap());
}

fn stage() -> TempDir {
    let stage = tempfile::tempdir().unwrap();
    write(stage.path().join("main.dex"), dex_of(&[("Main.java", MAIN)]));
    write_plugin(stage.path(), "one", 14);
    fs::create_dir(stage.path().join("out")).unwrap();
    stage
}

fn run(folder: &Path, options: &[&str], args: &[&str]) -> String {
    let outcome = clinit(folder, &[&["run", "--device=device"], options, &["-cp", "main.dex", "Main"], args].concat());
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    outcome.stdout
}

#[test]
fn each_level_has_its_place() {
    let isa = clinit_device::Abi::HOST.instruction_set;
    let cases: &[(&[&str], &[&str], &str)] = &[
        (&["--api=19"], &["out"], "out/plugin.dex"),
        (&["--api=19"], &[], "device/data/dalvik-cache/STAGE@plugin.jar@classes.dex"),
        (&["--api=25"], &[], "device/data/dalvik-cache/ISA/STAGE@plugin.jar@classes.dex"),
        (&["--api=26"], &["out"], "oat/ISA/plugin.odex"),
        (&["--api=29"], &["out"], ""),
        (&["--api=25", "--no-cache"], &["out"], ""),
    ];
    for &(options, args, expected) in cases {
        let stage = stage();
        assert_eq!(run(stage.path(), options, args), "one\n");
        let flattened = stage.path().canonicalize().unwrap().to_str().unwrap()[1..].replace('/', "@");
        let written = files_under(stage.path()).into_iter().map(|file| file.display().to_string());
        let written = written.filter(|file| !["main.dex", "plugin.jar", "device/clinit-device"].contains(&&**file));
        let expected = expected.replace("ISA", isa).replace("STAGE", &flattened);
        assert_eq!(written.collect::<Vec<_>>().join(" "), expected, "{options:?}");
    }
}

#[test]
fn it_is_kept_unless_it_is_damaged_or_stale() {
    let stage = stage();
    let (run, odex) = (|| run(stage.path(), &["--api=23"], &["out"]), stage.path().join("out/plugin.dex"));
    run();
    let (sound, inode) = (fs::read(&odex).unwrap(), fs::metadata(&odex).unwrap().ino());
    assert_eq!((run().as_str(), fs::metadata(&odex).unwrap().ino()), ("one\n", inode));

    for offset in [0, 30, sound.len() - 50] {
        let mut damaged = sound.clone();
        damaged[offset] ^= 1;
        fs::write(&odex, damaged).unwrap();
        assert_eq!((run().as_str(), &fs::read(&odex).unwrap()), ("one\n", &sound), "byte {offset}");
    }
    write_plugin(stage.path(), "two", 14);
    assert_eq!(run(), "two\n");
}

#[test]
fn no_code_is_taken_from_a_file_that_a_program_could_have_forged() {
    let stage = stage();
    let (run, odex) = (|| run(stage.path(), &["--api=23"], &["out"]), stage.path().join("out/plugin.dex"));
    let start_of_dex = |file: &[u8]| file.windows(6).position(|bytes| bytes == b"dex\n03").unwrap();
    write_plugin(stage.path(), "two", 14);
    run();
    let other = fs::read(&odex).unwrap();
    write_plugin(stage.path(), "one", 14);
    run();
    let sound = fs::read(&odex).unwrap();
    assert_eq!(sound.len() - start_of_dex(&sound), other.len() - start_of_dex(&other));

    fs::write(&odex, [&sound[..start_of_dex(&sound)], &other[start_of_dex(&other)..]].concat()).unwrap();
    assert_eq!(run(), "one\n");
}

#[test]
fn processes_may_write_it_at_once() {
    let stage = stage();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(run(stage.path(), &["--api=23"], &["out"]), "one\n"));
        }
    });
    assert_eq!(files_under(&stage.path().join("out")), [Path::new("plugin.dex")]);
}

#[test]
fn a_level_refuses_a_newer_dex_even_from_its_optimised_file() {
    let stage = stage();
    write_plugin(stage.path(), "new", 24);
    assert_eq!(run(stage.path(), &["--api=24"], &["out"]), "new\n");
    assert!(run(stage.path(), &["--api=23"], &["out"]).contains("Unrecognized version number"));
    assert_eq!(run(stage.path(), &["--api=19"], &["out"]), "unable to open DEX file\n");
}

#[test]
fn dexopt_leaves_a_run_nothing_to_write() {
    let (stage, cache) = (stage(), tempfile::tempdir().unwrap());
    let clinit =
        |args: &[&str]| clinit_testkit::run(command(stage.path()).env("XDG_CACHE_HOME", cache.path()).args(args));
    assert_eq!(clinit(&["dexopt", "plugin.jar"]).stdout, "plugin.jar: 1 verified, 0 left for run time, 0 rejected\n");
    let shelf = cache.path().join("clinit/dex");
    let inodes =
        || files_under(&shelf).iter().map(|file| fs::metadata(shelf.join(file)).unwrap().ino()).collect::<Vec<_>>();
    let before = inodes();
    assert_eq!(clinit(&["run", "-cp", "plugin.jar", "Plugin"]).status, Some(1), "it has no main");
    assert_eq!((before.len(), inodes()), (1, before));
}

#[test]
fn bad_input_is_named() {
    let stage = stage();
    write(stage.path().join("cut.dex"), &fs::read(stage.path().join("main.dex")).unwrap()[..200]);
    write(stage.path().join("classes.jar"), fs::read(jar(classes_of(&[("A.java", "class A {}")]))).unwrap());
    let cases: &[(&[&str], i32, &str)] = &[
        (&["dexopt", "absent.apk"], 2, "absent.apk: No such file"),
        (&["dexopt", "--api=34", "classes.jar"], 2, "classes.jar: holds no dex"),
        (&["dexopt", "cut.dex"], 2, "cut.dex: damaged dex: Bad file size"),
        (&["run", "-cp", "cut.dex", "Main"], 2, "cut.dex: damaged dex: Bad file size"),
        (&["run", "--api=34", "-cp", "classes.jar", "A"], 1, "classes.jar: Android loads no class files"),
    ];
    for &(args, status, message) in cases {
        let outcome = clinit(stage.path(), args);
        assert!(outcome.status == Some(status) && outcome.stderr.contains(message), "{args:?}: {outcome:?}");
    }
}
