//! Sources to class files, and class files to jars and dex.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::cache::Key;
use crate::{files_under, jdk, jdks, run, tools};

/// Compiles `(file name, text)` pairs for Java 17, or with JDK 8 for Java 8, and returns the folder of classes.
pub fn javac(sources: &[(&str, &str)]) -> PathBuf {
    sources.iter().fold(Javac::new(jdk().release.min(17)), |javac, (name, text)| javac.source(name, text)).compile()
}

/// One run of javac.
#[derive(Clone, Debug, Default)]
pub struct Javac {
    release: Option<u32>,
    sources: Vec<(PathBuf, String)>,
    class_path: Vec<PathBuf>,
    source_path: Vec<PathBuf>,
    options: Vec<String>,
}

impl Javac {
    /// Compiles with `--release`. [`Javac::default`] compiles against the JDK's own classes, internal ones too.
    pub fn new(release: u32) -> Javac {
        Javac { release: Some(release), ..Javac::default() }
    }

    pub fn source(mut self, name: impl AsRef<Path>, text: impl AsRef<str>) -> Javac {
        self.sources.push((name.as_ref().into(), text.as_ref().into()));
        self
    }

    /// Adds every `.java` file under `folder`.
    pub fn folder(self, folder: impl AsRef<Path>) -> Javac {
        let folder = folder.as_ref();
        let sources = files_under(folder).into_iter().filter(|file| file.extension().is_some_and(|e| e == "java"));
        sources.fold(self, |javac, file| javac.source(&file, fs::read_to_string(folder.join(&file)).unwrap()))
    }

    pub fn class_path(mut self, entry: impl Into<PathBuf>) -> Javac {
        self.class_path.push(entry.into());
        self
    }

    /// Adds a folder of sources that may be referred to, but are not compiled.
    pub fn source_path(mut self, folder: impl Into<PathBuf>) -> Javac {
        self.source_path.push(folder.into());
        self
    }

    pub fn option(mut self, option: impl Into<String>) -> Javac {
        self.options.push(option.into());
        self
    }

    /// Returns the folder of classes.
    pub fn compile(self) -> PathBuf {
        let key = Key::new(("javac", &jdk().home, self.release, &self.sources, &self.options));
        key.contents(&self.class_path).contents(&self.source_path).folder(|classes| {
            let sources = tempfile::tempdir().unwrap();
            let mut args: Vec<OsString> =
                ["-nowarn", "-proc:none", "-implicit:none", "-encoding", "UTF-8"].map(Into::into).into();
            // JDK 8's javac has no such option, and needs none.
            let release = self.release.filter(|&release| release.max(jdk().release) > 8);
            args.extend(release.map(|release| format!("--release={release}").into()));
            args.extend(self.options.iter().map(Into::into));
            args.extend(["-d".into(), classes.into()]);
            args.extend(["-cp".into(), env::join_paths(&self.class_path).unwrap()]);
            let source_path = self.source_path.iter().map(PathBuf::as_path).chain([sources.path()]);
            args.extend(["-sourcepath".into(), env::join_paths(source_path).unwrap()]);
            for (name, text) in &self.sources {
                crate::write(sources.path().join(name), text);
                args.push(sources.path().join(name).into());
            }
            match self.release.filter(|&release| release > jdk().release) {
                Some(release) => newer_javac(release, &args),
                None => tools::call("javac", &args),
            }
        })
    }
}

/// Runs the javac of one of the other [`jdks`], for sources that the default one is too old for.
fn newer_javac(release: u32, args: &[OsString]) {
    let jdk = jdks().into_iter().find(|jdk| jdk.release >= release);
    let jdk = jdk.unwrap_or_else(|| panic!("the test needs JDK {release}, and must ask `skips_before_jdk` first"));
    let outcome = run(Command::new(jdk.tool("javac")).arg("-J-XX:TieredStopAtLevel=1").args(args));
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

/// Packs a folder as it is, with no manifest added, and returns the archive.
pub fn jar(folder: impl Into<PathBuf>) -> PathBuf {
    const NAME: &str = "packed.jar";
    let folder = [folder.into()];
    let pack = |out: &Path| tools::call("zip", &[out.join(NAME).into(), (&folder[0]).into()]);
    Key::new("jar").contents(&folder).folder(pack).join(NAME)
}

/// A shared library for the host, from one file of Rust.
pub fn native_library(source: impl Into<PathBuf>) -> PathBuf {
    const NAME: &str = "libnative.so";
    let source = [source.into()];
    let compile = |out: &Path| {
        let mut rustc = std::process::Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=debuginfo", "-o"]).arg(out.join(NAME));
        let outcome = crate::run(rustc.arg(&source[0]));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    };
    Key::new("rustc").contents(&source).folder(compile).join(NAME)
}

/// One run of D8.
#[derive(Clone, Debug)]
pub struct D8 {
    min_api: u32,
    inputs: Vec<PathBuf>,
    class_path: Vec<PathBuf>,
    options: Vec<String>,
}

impl D8 {
    pub fn new(min_api: u32) -> D8 {
        D8 { min_api, inputs: Vec::new(), class_path: Vec::new(), options: Vec::new() }
    }

    /// Adds a folder of classes, a jar, a class file or a dex.
    pub fn input(mut self, path: impl Into<PathBuf>) -> D8 {
        self.inputs.push(path.into());
        self
    }

    /// Adds classes that desugaring may look at, but that are not converted.
    pub fn class_path(mut self, path: impl Into<PathBuf>) -> D8 {
        self.class_path.push(path.into());
        self
    }

    pub fn option(mut self, option: impl Into<String>) -> D8 {
        self.options.push(option.into());
        self
    }

    /// Returns the folder that holds `classes.dex`; [`jar`] makes an archive of it.
    pub fn convert(self) -> PathBuf {
        let key = Key::new(("d8", tools::r8_release().version, &jdk().home, self.min_api, &self.options));
        key.contents(&self.inputs).contents(&self.class_path).folder(|out| {
            let mut args: Vec<OsString> = vec![crate::r8_jar().into(), "--output".into(), out.into()];
            args.extend(["--min-api".into(), self.min_api.to_string().into(), "--lib".into(), (&jdk().home).into()]);
            args.extend(self.options.iter().map(Into::into));
            args.extend(self.class_path.iter().flat_map(|entry| ["--classpath".into(), entry.into()]));
            args.extend(self.inputs.iter().map(|input| if input.is_dir() { jar(input).into() } else { input.into() }));
            tools::call("d8", &args);
        })
    }
}

/// Shrinks a folder of classes with R8, under these rules. Returns the folder that holds `classes.dex` and `mapping.txt`.
pub fn r8(min_api: u32, classes: &Path, rules: &str) -> PathBuf {
    let key = Key::new(("r8", tools::r8_release().version, &jdk().home, min_api, rules));
    key.contents(&[classes.to_owned()]).folder(|out| {
        crate::write(out.join("rules.pro"), rules);
        let mut args: Vec<OsString> = vec![crate::r8_jar().into(), "--release".into(), "--output".into(), out.into()];
        args.extend(["--min-api".into(), min_api.to_string().into(), "--lib".into(), (&jdk().home).into()]);
        args.extend(["--pg-conf".into(), out.join("rules.pro").into()]);
        args.extend(["--pg-map-output".into(), out.join("mapping.txt").into(), jar(classes).into()]);
        tools::call("r8", &args);
    })
}
