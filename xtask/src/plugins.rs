//! `cargo xtask plugins`: builds the Maven and Gradle plugins, and tests them with the real tools on `plugins/samples`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::ensure;
use clinit_testkit::{D8, Javac, binary_manifest, copy_folder, jar, write};

/// What `java` throws when the sample `conflict` runs with the old Guava.
const THROWN: &str = "java.lang.NoSuchMethodError: 'java.lang.String com.google.common.base.Strings.lenientFormat(";
const LOSER: &str = "com.google.guava:guava:33.5.0-jre lost, and is wanted by shop:app:1.0 -> shop:core:1.0";

#[derive(clap::Args)]
pub struct Args {
    /// The executable that the plugins run
    #[arg(long, default_value = "target/debug/clinit")]
    clinit: PathBuf,
}

/// A copy of `plugins/`, so that the tools write nothing into the checkout.
struct Bench {
    folder: PathBuf,
    clinit: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let folder = crate::workspace_root().join("target/plugins under test");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    copy_folder(&crate::workspace_root().join("plugins"), &folder);
    let bench = Bench { folder, clinit: args.clinit.canonicalize()? };
    bench.test_maven()?;
    let outcome = bench.test_gradle().and_then(|()| bench.test_android());
    bench.run("gradle", "gradle --stop")?.passes(&[])?;
    outcome
}

impl Bench {
    fn test_maven(&self) -> anyhow::Result<()> {
        self.run("maven", "mvn --batch-mode install")?.passes(&[])?;
        let maven = |arguments: &str| self.run("samples/conflict", &format!("mvn --batch-mode {arguments}"));
        maven("verify -Dclinit.sarif")?.fails(&[
            THROWN,
            "(Prices.java:10) in shop:core:1.0",
            "com.google.guava:guava:20.0 is chosen by shop:app:1.0 -> shop:legacy:1.0",
            LOSER,
            "pin com.google.guava:guava to 33.5.0-jre in <dependencyManagement>",
            ": 1 error",
        ])?;
        let sarif = fs::read_to_string(self.folder.join("samples/conflict/app/target/clinit/report.sarif"))?;
        ensure!(sarif.contains("core/src/main/java/shop/core/Prices.java"), "SARIF lacks the source:\n{sarif}");
        maven("verify -Ppin")?.passes(&["Not checked, since there are no classes", ": 0 errors"])?;
        maven("compile clinit:check -Dclinit.writeBaseline")?.passes(&[])?;
        maven("compile clinit:check")?.passes(&["1 suppressed"])?;
        Ok(fs::remove_file(self.folder.join("samples/conflict/app/clinit-baseline.json"))?)
    }

    fn test_gradle(&self) -> anyhow::Result<()> {
        self.run("gradle", "gradle validatePlugins")?.passes(&[])?;
        let gradle = |arguments: &str| self.gradle("samples/conflict", arguments);
        gradle("check")?.fails(&[
            THROWN,
            "com.google.guava:guava:20.0 is chosen by shop:app:1.0\n",
            LOSER,
            "implementation(\"com.google.guava:guava:33.5.0-jre!!\")",
            ": 1 error",
        ])?;
        gradle("check -Ppin=33.5.0-jre")?.passes(&[": 0 errors"])?;
        gradle("check -Ppin=33.5.0-jre")?.passes(&["Reusing configuration cache", ":app:clinitCheck UP-TO-DATE"])?;
        gradle(":app:clinitCheck --write-baseline")?.passes(&[])?;
        gradle("check")?.passes(&["1 suppressed"])?;
        gradle("check -Pclinit.executable=absent")?.fails(&["absent"])
    }

    fn test_android(&self) -> anyhow::Result<()> {
        self.write_android_outputs()?;
        let gradle = |arguments: &str| self.gradle("samples/android", arguments);
        gradle(":app:check")?.fails(&[
            ":app:releasePackage",
            "clinitCheckRelease FAILED",
            "shop.Clock.tick",
            "API 21 to 25",
        ])?;
        gradle(":app:clinitCheckDebug")?.fails(&["a.A.run", "API 21 to 25"])?;
        gradle(":library:check")?.fails(&["clinitCheckRelease FAILED", "a.A.run", "API 21 to 25"])
    }

    /// An app and a library for API 21, which use a class of API 26.
    fn write_android_outputs(&self) -> anyhow::Result<()> {
        const SOURCE: &str = "package a; public class A { public void run() { java.time.Duration.ofDays(1); } }";
        const MANIFEST: &str = r#"<manifest package="a"><uses-sdk minSdkVersion="21"/></manifest>"#;
        let (classes, sample) =
            (Javac::new(8).source("a/A.java", SOURCE).compile(), self.folder.join("samples/android"));
        let (apk, aar) = (sample.join("unpacked/apk"), sample.join("unpacked/aar"));
        copy_folder(&D8::new(21).input(&classes).convert(), &apk);
        write(apk.join("AndroidManifest.xml"), binary_manifest(MANIFEST));
        write(aar.join("classes.jar"), fs::read(jar(classes))?);
        write(aar.join("AndroidManifest.xml"), MANIFEST.replace("minSdk", "android:minSdk"));
        for variant in ["debug", "release"] {
            write(sample.join("app/outputs").join(variant).join("app.apk"), fs::read(jar(&apk))?);
        }
        write(sample.join("app/outputs/release/mapping.txt"), "shop.Clock -> a.A:\n    void tick() -> run\n");
        write(sample.join("library/outputs/release/lib.aar"), fs::read(jar(&aar))?);
        Ok(())
    }

    fn gradle(&self, sample: &str, arguments: &str) -> anyhow::Result<Build> {
        self.run(sample, &format!("gradle --configuration-cache --warning-mode=fail --console=plain {arguments}"))
    }

    /// Runs a tool with clinit on its `PATH`.
    fn run(&self, folder: &str, line: &str) -> anyhow::Result<Build> {
        println!("{folder}: {line}");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = self.clinit.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&inherited));
        let (tool, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let mut command = Command::new(tool);
        command.args(arguments.split(' ')).current_dir(self.folder.join(folder)).env("PATH", env::join_paths(path)?);
        let outcome = clinit_testkit::run(&mut command);
        Ok(Build { has_passed: outcome.status == Some(0), output: outcome.stdout + &outcome.stderr })
    }
}

struct Build {
    has_passed: bool,
    output: String,
}

impl Build {
    fn passes(&self, texts: &[&str]) -> anyhow::Result<()> {
        ensure!(self.has_passed, "the build has failed:\n{}", self.output);
        self.has_printed(texts)
    }

    fn fails(&self, texts: &[&str]) -> anyhow::Result<()> {
        ensure!(!self.has_passed, "the build has passed:\n{}", self.output);
        self.has_printed(texts)
    }

    fn has_printed(&self, texts: &[&str]) -> anyhow::Result<()> {
        for text in texts {
            ensure!(self.output.contains(text), "the build has not printed `{text}`:\n{}", self.output);
        }
        Ok(())
    }
}
