//! `clinit patch --prove`: start the old app with its installer and a bundle, and see that the patch takes effect.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use clinit_check::Levels;
use clinit_container::{Jdk, PathEntry};
use clinit_device::{App, DeviceFolder, MachineOptions};
use clinit_launch::{AppEnd, AppLaunch, Containment, Question, VmSettings};
use clinit_linker::{Device, Rule};
use clinit_model::descriptor::{class_name_of, java_type};
use clinit_patch::{Patch, Problem, ProblemKind, SigningKey};
use clinit_sandbox::Policy;

use crate::cli::sandbox::{describe_ending, show_notice};

/// How long one start may take.
const TIMEOUT: Duration = Duration::from_secs(120);

/// Notes the levels in `patch`, or refuses it at the first where it fails.
pub fn prove(patch: &mut Patch, old: &Path, key: &SigningKey) -> anyhow::Result<()> {
    let Some(content) = &patch.content else { return Ok(()) };
    let scratch = tempfile::tempdir().context("cannot make a folder for --prove")?;
    let bundle = scratch.path().join("fix.patch");
    content.save(&bundle)?;
    let app = App::of(old, &PathEntry::open(old)?)?.with_context(|| format!("{}: not an APK", old.display()))?;
    let (jdk, classes) = (Jdk::find(None)?, Vec::from_iter(patch.classes.iter().map(|class| class.descriptor.clone())));
    let installable = patch.levels & Levels::since(app.manifest().min_sdk.unwrap_or(Device::OLDEST_API));

    for level in levels_that_differ(installable, app.manifest().target_sdk) {
        let device = scratch.path().join(format!("api-{level}"));
        let faults = Trial { app: &app, jdk: &jdk, level, device: &device, bundle: &bundle }.run(key, &classes)?;
        let problem = Problem::new(
            ProblemKind::Unproven,
            format!("the patch was not seen to take effect on API {level}"),
            format!(
                "`clinit app --api {level}` starts the app alone; `clinit platform install {level}` gives it more of Android"
            ),
        );
        if let Some(problem) = problem.about(faults) {
            patch.refusals.push(problem);
            (patch.content, patch.proven) = (None, Levels::NONE);
            break;
        }
        patch.proven |= Levels::only(level);
    }
    Ok(())
}

/// The lowest level of each run that has the same rules, and the highest of all.
fn levels_that_differ(levels: Levels, target_sdk: Option<u32>) -> Vec<u32> {
    let rules = |api| Vec::from_iter(Rule::all().map(|(_, rule)| Device { api, target_sdk }.has(rule)));
    let mut chosen = Vec::from_iter(levels.iter());
    chosen.dedup_by_key(|&mut level| rules(level));
    chosen.extend(levels.highest().filter(|highest| !chosen.contains(highest)));
    chosen
}

/// Two starts on a new device: one that stages the bundle, and one that applies it.
struct Trial<'a> {
    app: &'a App,
    jdk: &'a Jdk,
    level: u32,
    device: &'a Path,
    bundle: &'a Path,
}

impl Trial<'_> {
    /// What went wrong. `classes` are the descriptors of the patch's.
    fn run(&self, key: &SigningKey, classes: &[String]) -> anyhow::Result<Vec<String>> {
        let question = Question::Stages { bundle: self.bundle.display().to_string(), public_key: key.public_key() };
        let faults = self.start(question, "the app, without the patch,")?;
        if !faults.is_empty() {
            return Ok(faults);
        }
        // The worst that a device can do is to have every patched class in the app image.
        let image = Vec::from_iter(classes.iter().map(|class| class_name_of(class).to_owned()));
        self.app.save_image(&DeviceFolder::new(Some(self.device)), &image)?;
        let classes = classes.iter().map(|class| java_type(class)).collect();
        self.start(Question::RunsPatched { classes }, "the patched app")
    }

    fn start(&self, question: Question, subject: &str) -> anyhow::Result<Vec<String>> {
        let device = MachineOptions { api: Some(self.level), folder: Some(self.device.into()), ..Default::default() };
        let (jdk, inputs) = (self.jdk.home().to_owned(), vec![self.app.path().to_owned()]);
        let settings = VmSettings::new(jdk, inputs, device.with_installed_platform(), Default::default());
        let mut policy = Policy::default();
        policy.files.read.push(self.bundle.to_owned());
        // It is the user's own app, and a patch may be to its libraries.
        policy.native_code = true;
        let containment = Containment { policy: Some(policy), timeout: Some(TIMEOUT) };
        let launch = AppLaunch { settings, activity: None, starts_providers: true, question: Some(question) };
        Ok(match launch.run(&containment, &mut show_notice)? {
            AppEnd::Idle(faults) => faults,
            AppEnd::Failed(reason) => bail!(reason),
            AppEnd::Exited(status) => vec![format!("{subject} ended with status {status} before it was idle")],
            AppEnd::Stopped(ending) => vec![describe_ending(subject, &ending)],
        })
    }
}
