//! Generates `crates/platform/data/android-api.bin`. The README beside it describes the sources and their licences.

mod definitions;
mod merge;
mod r8;
mod signatures;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clinit_container::Jdk;
use clinit_platform::api::format::JDK_RELEASES;

const R8: &str = "com.android.tools:r8:8.13.25:jar";

/// The levels whose animal-sniffer signatures are read, with the version of each package.
const SIGNATURES: &[(u32, &str)] = &[
    (14, "4.0_r4"),
    (16, "4.1.2_r5"),
    (19, "4.4.2_r4"),
    (21, "5.0.1_r2"),
    (23, "6.0_r3"),
    (24, "7.0_r2"),
    (26, "8.0.0_r2"),
    (32, "12_r1"),
];

/// Robolectric's builds of the framework, by level.
const FRAMEWORKS: &[(u32, &str)] = &[
    (16, "4.1.2_r1-robolectric-r1"),
    (17, "4.2.2_r1.2-robolectric-r1"),
    (18, "4.3_r2-robolectric-r1"),
    (19, "4.4_r1-robolectric-r2"),
    (21, "5.0.2_r3-robolectric-r0"),
    (22, "5.1.1_r9-robolectric-r2"),
    (23, "6.0.1_r3-robolectric-r1"),
    (24, "7.0.0_r1-robolectric-r1"),
    (25, "7.1.0_r7-robolectric-r1"),
    (26, "8.0.0_r4-robolectric-r1"),
    (27, "8.1.0-robolectric-4611349"),
    (28, "9-robolectric-4913185-2"),
    (29, "10-robolectric-5803371"),
    (30, "11-robolectric-6757853"),
    (31, "12-robolectric-7732740"),
    (32, "12.1-robolectric-8229987"),
    (33, "13-robolectric-9030017"),
    (34, "14-robolectric-10818077"),
    (35, "15-robolectric-13954326"),
    (36, "16-robolectric-13921718"),
];

/// The JDK that Android's newest `java.*` follows.
const JDK_RELEASE: u16 = 21;

/// A name and a descriptor.
type Member = (&'static str, &'static str);

/// A class as one source has it at one level.
#[derive(Clone, Default)]
struct Declaration {
    access: Option<u16>,
    superclass: Option<&'static str>,
    interfaces: Vec<&'static str>,
    members: BTreeMap<Member, Option<u16>>,
}

impl Declaration {
    fn supertypes(&self) -> impl Iterator<Item = &'static str> {
        self.superclass.into_iter().chain(self.interfaces.iter().copied())
    }
}

type Classes = BTreeMap<&'static str, Declaration>;

/// Keeps one copy of each name until the process ends.
#[derive(Default)]
struct Names(BTreeSet<&'static str>);

impl Names {
    fn keep(&mut self, name: &str) -> &'static str {
        self.0.get(name).copied().unwrap_or_else(|| {
            let kept: &str = String::leak(name.into());
            self.0.insert(kept);
            kept
        })
    }
}

pub fn run(homes: &[PathBuf]) -> Result<()> {
    let mut jdks = homes.iter().map(|home| Jdk::open(home)).collect::<Result<Vec<_>, _>>()?;
    jdks.sort_by_key(Jdk::release);
    ensure!(jdks.iter().map(Jdk::release).eq(JDK_RELEASES), "give one home for each of the JDKs {JDK_RELEASES:?}");
    let jdk = jdks.iter().find(|jdk| jdk.release() == JDK_RELEASE).context("one of them gives the flags of java.*")?;
    let names = &mut Names::default();
    let r8 = fetch(R8)?;
    let mut sources = merge::Sources {
        first_levels: r8::first_levels(&r8, names)?,
        backports: r8::backports(&r8, jdk, names)?,
        ..Default::default()
    };
    for &(level, version) in SIGNATURES {
        let file = fetch(&format!("net.sf.androidscents.signature:android-api-level-{level}:{version}:signature"))?;
        sources.signatures.insert(level, signatures::read(&file, names)?);
    }
    let public = sources.public_classes();
    sources.jdk = definitions::of_jdk(jdk, &public, names)?;
    for jdk in &jdks {
        sources.all_jdks.push(definitions::of_jdk(jdk, &public, names)?);
        sources.non_sdk_classes.extend(definitions::internals_of_jdk(jdk, &public)?);
    }
    for &(level, version) in FRAMEWORKS {
        let jar = fetch(&format!("org.robolectric:android-all:{version}:jar"))?;
        let (classes, others) = definitions::of_framework(&jar, &public, names)?;
        sources.frameworks.insert(level, classes);
        sources.non_sdk_classes.extend(others);
    }
    let path = crate::workspace_root().join("crates/platform/data/android-api.bin");
    Ok(clinit_container::write_whole(&path, &sources.encode()?)?)
}

/// Gets `group:artifact:version:type` through Maven.
fn fetch(coordinates: &str) -> Result<PathBuf> {
    let folder = crate::workspace_root().join("target/api-table");
    let [_, artifact, version, kind] = coordinates.split(':').collect::<Vec<_>>()[..] else { unreachable!() };
    let file = folder.join(format!("{artifact}-{version}.{kind}"));
    if !file.exists() {
        let status = Command::new("mvn")
            .args(["--quiet", "--batch-mode", "dependency:copy", &format!("-Dartifact={coordinates}")])
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .status()
            .context("cannot run mvn")?;
        ensure!(status.success(), "cannot fetch {coordinates}");
    }
    Ok(file)
}
