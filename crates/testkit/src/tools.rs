//! The client of `Tools.java`, which keeps javac and D8 warm in one JVM.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, iter};

use clinit_device::RELEASES;

use crate::cache::{self, Key};
use crate::{jdk, run};

pub(crate) struct R8Release {
    pub version: &'static str,
    sha256: &'static str,
}

/// D8 must run on the JDK and read its class library, and no one release does both for every JDK.
pub(crate) fn r8_release() -> R8Release {
    let (version, sha256) = match jdk().release {
        8 => ("4.0.48", "f77d9a9ebda9e32092eac4dd8e11644a7362dfa60ed6a3a9d0d32de570bbf524"),
        ..=21 => ("8.5.35", "4733945987ee0a840fafc34080b135259e01678412e07212b23f706334290294"),
        _ => ("8.13.25", "0d4f2f68c4fcbc9434eff122f41feb6fb1d98efd2faa530cec1abacab1cea03d"),
    };
    R8Release { version, sha256 }
}

/// The jar that holds D8 and R8: the one that `CLINIT_TEST_R8` names, else one fetched once from Maven Central.
pub fn r8_jar() -> &'static Path {
    static JAR: LazyLock<PathBuf> = LazyLock::new(|| env::var_os("CLINIT_TEST_R8").map_or_else(fetch_r8, Into::into));
    &JAR
}

fn fetch_r8() -> PathBuf {
    let R8Release { version, sha256 } = r8_release();
    let artifact = format!("com.android.tools:r8:{version}");
    fetch(&artifact, sha256).unwrap_or_else(|cause| {
        panic!("cannot fetch {artifact}; set CLINIT_TEST_R8 to an Android SDK's d8.jar\n{cause}")
    })
}

/// The jar of `GROUP:NAME:VERSION`, fetched once from Maven Central.
pub fn maven_jar(artifact: &str, sha256: &str) -> PathBuf {
    fetch(artifact, sha256).unwrap_or_else(|cause| panic!("cannot fetch {artifact}\n{cause}"))
}

/// The levels whose real frameworks the suite downloads. `cargo xtask oracle` takes the others too.
pub const TESTED_PLATFORMS: [u32; 5] = [19, 23, 28, 34, 36];

/// The real framework of an API level.
pub fn android_all(level: u32) -> PathBuf {
    let release = RELEASES.iter().find(|release| release.level == level).expect("the level has a framework");
    maven_jar(&format!("org.robolectric:android-all:{}", release.version), release.sha256)
}

fn fetch(artifact: &str, sha256: &str) -> Result<PathBuf, String> {
    let name: Vec<_> = artifact.split(':').skip(1).collect();
    let jar = cache::root().join(name.join("-") + ".jar");
    if !jar.exists() {
        try_call("fetch", &[artifact.into(), sha256.into(), (&jar).into()])?;
    }
    Ok(jar)
}

pub(crate) fn call(tool: &str, args: &[OsString]) {
    try_call(tool, args).unwrap_or_else(|messages| panic!("{tool} failed:\n{messages}"));
}

fn try_call(tool: &str, args: &[OsString]) -> Result<(), String> {
    // It ends with this process, when its standard input closes.
    static JVM: LazyLock<Mutex<Child>> = LazyLock::new(|| Mutex::new(start()));
    let mut jvm = JVM.lock().unwrap_or_else(PoisonError::into_inner);

    let words: Vec<_> = iter::once(tool).chain(args.iter().map(|arg| arg.to_str().expect("UTF-8"))).collect();
    writeln!(jvm.stdin.as_mut().unwrap(), "{}", words.join("\0")).expect("the tools' JVM is running");
    let mut reply = Vec::new();
    BufReader::new(jvm.stdout.as_mut().unwrap()).read_until(0, &mut reply).unwrap();
    if reply == b"\0" { Ok(()) } else { Err(String::from_utf8_lossy(&reply).replace('\0', "")) }
}

fn start() -> Child {
    let source = [Path::new(env!("CARGO_MANIFEST_DIR")).join("src/Tools.java")];
    let classes = Key::new(("tools", &jdk().home)).contents(&source).folder(|classes| {
        let outcome = run(Command::new(jdk().tool("javac")).arg("-d").arg(classes).args(&source));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    });
    Command::new(jdk().tool("java"))
        .args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
        .arg(classes)
        .arg("Tools")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("cannot start java")
}
