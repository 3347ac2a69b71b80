//! Finding or installing one JDK of each supported release, for the tests.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, ensure};
use clinit_container::Jdk;
use clinit_testkit::JDK_RELEASES;

const SYSTEM_FOLDER: &str = "/usr/lib/jvm";

/// Prints the homes as `CLINIT_TEST_JDKS` takes them.
pub fn run() -> anyhow::Result<()> {
    let homes = JDK_RELEASES.into_iter().map(|release| installed(release).map_or_else(|| install(release), Ok));
    println!("{}", env::join_paths(homes.collect::<anyhow::Result<Vec<_>>>()?)?.display());
    Ok(())
}

fn installed(release: u16) -> Option<PathBuf> {
    let homes = fs::read_dir(SYSTEM_FOLDER).ok()?.flatten().map(|entry| entry.path());
    homes.filter(|home| Jdk::open(home).is_ok_and(|jdk| jdk.release() == release)).min()
}

fn install(release: u16) -> anyhow::Result<PathBuf> {
    let prefix = crate::workspace_root().join(format!("target/jdks/{release}"));
    let java = prefix.join("bin/java");
    if !java.exists() {
        let mut command = Command::new("micromamba");
        command.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(&prefix);
        let status = command.arg(format!("openjdk={release}")).stdout(Stdio::null()).status();
        let status =
            status.with_context(|| format!("JDK {release} is not in {SYSTEM_FOLDER}, and micromamba won't run"))?;
        ensure!(status.success(), "micromamba could not install JDK {release}");
    }
    Ok(java.canonicalize()?.ancestors().nth(2).context("bin/java has a home")?.to_owned())
}
