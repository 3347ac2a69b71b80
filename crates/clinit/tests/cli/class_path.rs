//! The app loader's short cut gives what `java` gives, on a class path with everything that a jar can be.

use std::fs;
use std::path::Path;
use std::process::Command;

use clinit_testkit::{ClassWriter, jar, javac, jdk, jdks, run, write};

const MAIN: &str = r#"
public class Main {
    public static void main(String[] names) {
        for (String name : names) {
            try {
                Class<?> type = Class.forName(name);
                Package in = type.getPackage();
                java.security.ProtectionDomain domain = type.getProtectionDomain();
                System.out.println(name + " " + type.getDeclaredFields()[0].getName() + " " + domain.getCodeSource().getLocation()
                    + " " + in.getImplementationVersion() + " " + in.isSealed() + " " + (type.getSigners() != null)
                    + " " + (domain.getClassLoader() == Main.class.getClassLoader()));
            } catch (Throwable thrown) {
                System.out.println(name + " " + thrown);
                // HotSpot sees a class that extends itself before it asks the loader again.
                if (thrown instanceof ClassCircularityError) continue;
                for (StackTraceElement frame : thrown.getStackTrace()) {
                    System.out.println("    " + frame.getClassName() + "." + frame.getMethodName());
                }
            }
        }
    }
}"#;

/// A class whose one field says which copy it is.
fn class(name: &str, superclass: &str, copy: &str) -> Vec<u8> {
    let mut writer = ClassWriter::new(52, 0x21, name, superclass, &[""; 0]);
    writer.add_field(0, copy, "I");
    writer.finish()
}

fn fill(folder: &Path, copy: &str, classes: &str) {
    for name in classes.split(' ') {
        write(folder.join(format!("{name}.class")), class(name, "java/lang/Object", copy));
    }
}

fn pack(to: &Path, manifest: &str, classes: &str, add: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("META-INF/MANIFEST.MF"), format!("Manifest-Version: 1.0\n{manifest}\n"));
    fill(folder.path(), "base", classes);
    add(folder.path());
    write(to, fs::read(jar(folder.path())).unwrap());
}

fn sign(folder: &Path, jar: &str) {
    let store = ["-J-XX:TieredStopAtLevel=1", "-keystore", "keys", "-storepass", "secret"];
    let steps = [
        ("keytool", vec!["-genkeypair", "-keyalg", "EC", "-alias", "me", "-dname", "CN=Test"]),
        ("jarsigner", vec![jar, "me"]),
    ];
    for (tool, arguments) in steps {
        let outcome = run(Command::new(jdk().tool(tool)).current_dir(folder).args(store).args(arguments));
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
    }
}

#[test]
fn classes_come_from_where_java_takes_them() {
    if clinit_testkit::skips_before_jdk(17) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let first = "Implementation-Version: 1.2\nClass-Path: lib/named%20one.jar gone.jar lib/classes/ first.jar\n\n\
                 Name: sealed/\nSealed: true\nImplementation-Version: 3\n";
    pack(&at("first.jar"), first, "p/A p/B sealed/A sealed/B mixed/A", |root| {
        write(root.join("p/Orphan.class"), class("p/Orphan", "p/Gone", "base"));
        write(root.join("p/Heir.class"), class("p/Heir", "p/Orphan", "base"));
        write(root.join("p/Loop.class"), class("p/Loop", "p/Loop", "base"));
        write(root.join("p/Misnamed.class"), class("p/Other", "java/lang/Object", "base"));
        write(root.join("p/Cut.class"), [0xca, 0xfe]);
    });
    pack(&at("lib/named one.jar"), "Sealed: true\n", "p/Late q/A q/Shadowed", |_| {});
    fill(&at("lib/classes"), "folder", "r/A r/B Top");
    pack(&at("versions.jar"), "Multi-Release: true\n", "v/A v/B q/Shadowed sealed/Intruder", |root| {
        fill(&root.join("META-INF/versions/11"), "eleven", "v/B");
        fill(&root.join("META-INF/versions/99"), "future", "v/A v/B");
    });
    pack(&at("signed.jar"), "", "s/A s/B mixed/B", |_| {});
    sign(folder.path(), "signed.jar");
    write(at("broken.jar"), "no archive");
    pack(&at("last.jar"), "", "z/A", |_| {});

    let main = javac(&[("Main.java", MAIN)]);
    let path = format!("{}:first.jar:absent:versions.jar:signed.jar:broken.jar:last.jar", main.display());
    let names = "p.A p.B p.Late q.A q.Shadowed r.A r.B Top v.A v.B sealed.A sealed.B sealed.Intruder mixed.A mixed.B \
                 s.A s.B z.A p.Heir p.Heir p.Loop p.Misnamed p.Cut p.Gone p/A";
    for jdk in jdks().into_iter().filter(|jdk| jdk.release >= 17) {
        let arguments = ["-cp", &path, "Main"].into_iter().chain(names.split(' '));
        let theirs = run(Command::new(jdk.tool("java")).current_dir(&folder).args(arguments.clone()));
        assert!(theirs.stdout.contains("v.B eleven") && theirs.stdout.contains("sealing violation"), "{theirs:?}");
        let ours = run(super::command(folder.path()).args(["run", "--jdk"]).arg(&jdk.home).args(arguments));
        assert_eq!(ours.stdout, theirs.stdout, "{}", ours.stderr);
    }
}

#[test]
fn a_deep_hierarchy_with_no_root_fails_without_delay() {
    let folder = tempfile::tempdir().unwrap();
    for level in 0..60 {
        let (name, superclass) = (format!("C{level}"), format!("C{}", level + 1));
        write(folder.path().join(format!("{name}.class")), class(&name, &superclass, "only"));
    }
    let path = format!("{}:.", javac(&[("Main.java", MAIN)]).display());
    let outcome = super::clinit(folder.path(), &["run", "-cp", &path, "Main", "C0"]);
    assert!(outcome.stdout.starts_with("C0 java.lang.NoClassDefFoundError: C60\n"), "{outcome:?}");
}
