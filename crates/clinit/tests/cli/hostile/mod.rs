//! Damaged and hostile input, given to each command as a user would. Every run has a cap on its memory and time.

mod damage;
mod escapes;
mod limits;
mod names;
mod products;

use std::process::Command;

use clinit_dex::access::PUBLIC;
use clinit_patch::tree::{Class, Pool};
use clinit_testkit::{ClassWriter, Outcome, ZipWriter, binary_manifest};
use tempfile::TempDir;

/// `INPUT` stands for the file under test.
const RUN: &str = "run -Xmx64m -cp INPUT p.Main";
const CALL: &str = "call -Xmx64m -cp INPUT p.Main.main []";
const APP: &str = "app -Xmx64m --device device INPUT";
const CHECK: &str = "check INPUT";
const WHICH: &str = "which -cp INPUT p.Main";
const PATCH: &str = "patch good.dex INPUT -o out";
const MULTIDEX: &str = "multidex INPUT -o out";
const DEXOPT: &str = "dexopt INPUT";
const EVERY_COMMAND: &[&str] = &[RUN, CALL, APP, CHECK, WHICH, PATCH, MULTIDEX, DEXOPT];

const CPU_SECONDS: u32 = 20;
/// It includes the stacks of two workers.
const MEMORY_MIB: u32 = 512;
/// The addresses that a VM reserves for its heap count as memory too. It takes half of what it can get.
const HEAP_ADDRESSES_MIB: u32 = 256;

const OBJECT: &str = "java/lang/Object";

/// A folder with one file under test.
struct Case {
    folder: TempDir,
    name: &'static str,
}

impl Case {
    fn new(name: &'static str, bytes: impl AsRef<[u8]>) -> Case {
        let folder = tempfile::tempdir().unwrap();
        clinit_testkit::write(folder.path().join(name), bytes);
        clinit_testkit::write(folder.path().join("good.dex"), good_dex());
        Case { folder, name }
    }

    fn run(&self, command: &str) -> Outcome {
        let has_vm = command.contains("-Xmx") || command == DEXOPT;
        let memory = MEMORY_MIB + if has_vm { HEAP_ADDRESSES_MIB } else { 0 };
        let caps = format!(r#"ulimit -t {CPU_SECONDS} && ulimit -d {} && exec "$@""#, memory << 10);
        let mut shell = Command::new("sh");
        shell.args(["-c", &caps, "sh", env!("CARGO_BIN_EXE_clinit")]);
        shell.args(command.replace("INPUT", self.name).split(' ')).current_dir(&self.folder);
        clinit_testkit::run(shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("RAYON_NUM_THREADS", "2"))
    }

    /// Each command exits with 2, names the file and the cause, and leaves no result.
    #[track_caller]
    fn is_refused(&self, commands: &[&str], cause: &str) {
        for command in commands {
            let Outcome { status, stdout, stderr } = self.run(command);
            let is_explained = stderr.contains(self.name) && stderr.contains(cause);
            assert!(
                status == Some(2) && is_explained && stdout.is_empty(),
                "{command}, {}: {status:?} {stderr}",
                self.name
            );
            assert!(!self.folder.path().join("out").exists());
        }
    }

    /// Each command exits with 1, and names the error that the program gets.
    #[track_caller]
    fn throws(&self, commands: &[&str], error: &str) {
        for command in commands {
            let Outcome { status, stdout, stderr } = self.run(command);
            let text = stdout + &stderr;
            assert!(status == Some(1) && text.contains(error), "{command}, {}: {status:?} {text:.500}", self.name);
        }
    }
}

/// A dex of classes without members, each given with its superclass.
fn dex_of(classes: &[(String, String)], edit: impl Fn(&mut Class, &mut Pool)) -> Vec<u8> {
    let mut pool = Pool::default();
    let classes = classes.iter().map(|(name, superclass)| {
        let [ty, superclass] = [name, superclass].map(|name| pool.add_type(&format!("L{name};")));
        let mut class = Class::new(ty, PUBLIC, Some(superclass));
        edit(&mut class, &mut pool);
        class
    });
    let classes = Vec::from_iter(classes);
    clinit_patch::write::write(&pool, &classes, 35).unwrap().bytes().to_vec()
}

fn good_dex() -> Vec<u8> {
    dex_of(&[("p/Main".into(), OBJECT.into())], |_, _| {})
}

fn class_file(name: &str, superclass: &str) -> Vec<u8> {
    ClassWriter::new(52, PUBLIC as u16, name, superclass, &[""; 0]).finish()
}

/// An APK that has yet to get its code.
fn apk() -> ZipWriter {
    let manifest = r#"<manifest package="p"><application name=".Main"/></manifest>"#;
    ZipWriter::default().stored("AndroidManifest.xml", binary_manifest(manifest))
}

/// A jar that has yet to get what is wrong with it.
fn jar() -> ZipWriter {
    ZipWriter::default().stored("p/Main.class", class_file("p/Main", OBJECT))
}
