//! `cargo xtask oracle`: holds the built-in loaders and app classes against the real ones, at every level that has a jar.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Context, ensure};
use clinit_container::{Rules, Zip};
use clinit_device::RELEASES;
use clinit_framework::{Framework, is_helper};
use clinit_model::{AccessFlags, ClassDef};
use clinit_platform::Levels;
use clinit_testkit::android_all;

/// Code probes these by reflection to tell what to do, so they have all the real members.
const WHOLE: &[&str] = &[
    "dalvik/system/BaseDexClassLoader",
    "dalvik/system/DexClassLoader",
    "dalvik/system/DexFile",
    "dalvik/system/DexPathList",
    "dalvik/system/PathClassLoader",
];
/// These have only some of the real members, and no others.
const PARTIAL: &[&str] =
    &["dalvik/system/", "android/app/ActivityThread", "android/app/ContextImpl", "android/app/LoadedApk"];

/// The real field is an `ArrayMap`, which the built-in classes lack. Whoever reflects on it takes it for a `Map`.
const OTHER_TYPE: &str = "mPackages Ljava/util/Map;";

/// By name and descriptor: whether the member is static, and who may use it.
type Members = BTreeMap<String, AccessFlags>;

pub fn run() -> anyhow::Result<()> {
    let framework = Framework::default();
    let compared = Vec::from_iter(framework.names().filter(|name| PARTIAL.iter().any(|start| name.starts_with(start))));
    let mut differences = BTreeMap::<String, Levels>::new();
    let mut count = 0;
    for release in RELEASES {
        let jar = Zip::open(&android_all(release.level), Rules::Java)?;
        for &name in &compared {
            let real = jar.read(&format!("{name}.class"))?.map(ClassDef::parse).transpose().context(name.to_owned())?;
            let (Some(ours), Some(real)) = (framework.class(name, release.level), real) else { continue };
            count += members(&ours, release.level).len();
            for difference in compare(name, &members(&ours, release.level), &members(&real, release.level)) {
                *differences.entry(format!("{name}: {difference}")).or_insert(Levels::NONE) |=
                    Levels::only(release.level);
            }
        }
    }
    differences.iter().for_each(|(difference, levels)| println!("{difference} at {levels}"));
    println!("{count} members compared over {} levels: {} differences", RELEASES.len(), differences.len());
    ensure!(differences.is_empty(), "the built-in classes differ from the real ones");
    run_scenarios_on_real_frameworks()
}

/// The suite runs them at five levels, and this at every level that they name.
fn run_scenarios_on_real_frameworks() -> anyhow::Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--workspace", "--test", "scenarios", "--", "::real"]).env("CLINIT_TEST_ALL_PLATFORMS", "1");
    ensure!(cargo.current_dir(crate::workspace_root()).status()?.success(), "a scenario fails on a real framework");
    Ok(())
}

/// Those that reflection shows, less what a compiler adds.
fn members(class: &ClassDef, level: u32) -> Members {
    let shape = AccessFlags::STATIC | AccessFlags::PUBLIC | AccessFlags::PROTECTED;
    let fields =
        class.fields().map(|field| (field.name(), field.descriptor(), field.access(), field.class_file_member()));
    let methods =
        class.methods().map(|method| (method.name(), method.descriptor(), method.access(), method.class_file_member()));
    let shown = fields.chain(methods).filter(|&(name, _, access, member)| {
        name != "<clinit>" && !access.contains(AccessFlags::SYNTHETIC) && !is_helper(class, member, level)
    });
    shown.map(|(name, descriptor, access, _)| (format!("{name} {descriptor}"), access & shape)).collect()
}

fn compare(class: &str, ours: &Members, real: &Members) -> Vec<String> {
    let all = BTreeSet::from_iter(ours.keys().chain(real.keys()));
    let difference = |member: &String| match (ours.get(member), real.get(member)) {
        (Some(_), None) if member == OTHER_TYPE => None,
        (Some(_), None) => Some(format!("only ours has {member}")),
        (None, _) if WHOLE.contains(&class) => Some(format!("ours lacks {member}")),
        (Some(ours), Some(real)) if ours != real => Some(format!("{member} is {ours:?}, not {real:?}")),
        _ => None,
    };
    all.into_iter().filter_map(difference).collect()
}
