//! `patch` and `multidex`.

mod bundle;
mod guide;
mod multidex;
mod patch;
mod random_edits;
mod stale;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clinit_testkit::{D8, Javac, Outcome, jdk, run, workspace_root};
use serde_json::Value;
use tempfile::TempDir;

/// Puts a dex in front of the app's own, as hot-fix libraries do.
const INSTALLER: &str = r#"package app;
public class Installer {
    public static void install(ClassLoader loader, String dex, java.io.File folder) {
        try {
            Object own = field(dalvik.system.BaseDexClassLoader.class, "pathList").get(loader);
            Object added = field(dalvik.system.BaseDexClassLoader.class, "pathList")
                    .get(new dalvik.system.DexClassLoader(dex, folder.getPath(), null, loader));
            java.lang.reflect.Field elements = field(own.getClass(), "dexElements");
            Object[] first = (Object[]) elements.get(added), rest = (Object[]) elements.get(own);
            Object[] all = java.util.Arrays.copyOf(first, first.length + rest.length);
            System.arraycopy(rest, 0, all, first.length, rest.length);
            elements.set(own, all);
        } catch (Exception e) {
            throw new RuntimeException(e);
        }
    }

    private static java.lang.reflect.Field field(Class<?> owner, String name) throws Exception {
        java.lang.reflect.Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}"#;

/// Compiles sources, each of which goes in a file named for its first type.
fn classes(sources: &[impl AsRef<str>]) -> PathBuf {
    let javac = Javac::new(8).option("-g").class_path(workspace_root().join("crates/framework/framework.jar"));
    let javac = javac.class_path(installer_jar());
    let add = |javac: Javac, (place, text): (usize, &str)| {
        let name = text.split_whitespace().skip_while(|word| !matches!(*word, "class" | "interface")).nth(1).unwrap();
        javac.source(format!("{place}/{name}.java"), text)
    };
    sources.iter().map(AsRef::as_ref).enumerate().fold(javac, add).compile()
}

fn dex(sources: &[impl AsRef<str>]) -> Vec<u8> {
    fs::read(D8::new(14).input(classes(sources)).convert().join("classes.dex")).unwrap()
}

fn installer_jar() -> PathBuf {
    workspace_root().join("crates/patch/installer.jar")
}

/// A new private key as `openssl genpkey` writes it, and its public key as the installer takes it.
fn key_pair() -> (String, String) {
    const SOURCE: &str = r#"public class Keys { public static void main(String[] args) throws Exception {
        java.security.KeyPairGenerator generator = java.security.KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        java.security.KeyPair pair = generator.generateKeyPair();
        System.out.println(java.util.Base64.getEncoder().encodeToString(pair.getPublic().getEncoded()));
        System.out.print(java.util.Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded()));
    } }"#;
    let classes = Javac::new(8).source("Keys.java", SOURCE).compile();
    let printed = run(Command::new(jdk().tool("java")).arg("-cp").arg(classes).arg("Keys")).stdout;
    let (public, private) = printed.split_once('\n').unwrap();
    (format!("-----BEGIN PRIVATE KEY-----\n{private}\n-----END PRIVATE KEY-----\n"), public.to_owned())
}

/// `old.dex`, and `new.dex` from the same sources with some text replaced.
fn builds(sources: &[&str], edits: &[(&str, &str)]) -> Bench {
    Bench::with(&[("old.dex", &dex(sources)), ("new.dex", &dex(&edited(sources, edits)))])
}

fn edited(sources: &[&str], edits: &[(&str, &str)]) -> Vec<String> {
    sources.iter().map(|&text| edits.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))).collect()
}

/// An app whose `Application` is `app.App`.
fn apk(min_sdk: u32, files: &[(&str, &[u8])]) -> Vec<u8> {
    let manifest = format!(
        r#"<manifest package="app"><uses-sdk minSdkVersion="{min_sdk}"/><application name=".App"></application></manifest>"#
    );
    fs::read(clinit_testkit::apk(&manifest, files)).unwrap()
}

/// A folder to run commands in.
struct Bench(TempDir);

impl Bench {
    fn with(files: &[(&str, &[u8])]) -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| clinit_testkit::write(bench.path(name), bytes));
        bench
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, command: &str) -> Outcome {
        crate::clinit(self.0.path(), &Vec::from_iter(command.split(' ')))
    }

    #[track_caller]
    fn json(&self, command: &str, status: i32) -> Value {
        let outcome = self.run(&format!("{command} --format json"));
        assert_eq!(outcome.status, Some(status), "{}{}", outcome.stdout, outcome.stderr);
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// Expects exit status 2, with this in the message.
    #[track_caller]
    fn fails(&self, command: &str, message: &str) {
        let outcome = self.run(command);
        assert!(outcome.status == Some(2) && outcome.stderr.contains(message), "{outcome:?}");
    }

    /// The names of the classes in a dex file.
    fn classes_in(&self, name: &str) -> Vec<String> {
        let dex = clinit_dex::DexFile::parse(fs::read(self.path(name)).unwrap().into()).unwrap();
        dex.classes().map(|class| dex.class_name(class).unwrap().into()).collect()
    }
}

fn kinds(problems: &Value) -> Vec<&str> {
    problems.as_array().unwrap().iter().map(|problem| problem["kind"].as_str().unwrap()).collect()
}
