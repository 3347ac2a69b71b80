//! Installing an app and running it, in a contained worker.

use std::cell::Cell;
use std::fs;
use std::rc::Rc;

use anyhow::{Context, bail};
use clinit_android::{Components, launch_app, use_app_image};
use clinit_apk::ComponentKind;
use clinit_container::PathEntry;
use clinit_device::{App, InstalledApp, Machine, Profile};
use clinit_sandbox::{Ending, Files, Notice, Printing, Role, StartError, Supervisor, worker_role};
use clinit_vm::Thread;
use serde::{Deserialize, Serialize};

use crate::{Containment, Question, Startup, VmSettings, start_confined};

worker_role! {
    static APP_WORKER = Role { name: "app", stack_size: clinit_vm::limits::NATIVE_STACK, work };
}

/// An app to start.
#[derive(Serialize, Deserialize)]
pub struct AppLaunch {
    /// Its one input is the app.
    pub settings: VmSettings,
    /// An activity to start, as the user named it.
    pub activity: Option<String>,
    pub starts_providers: bool,
    /// What to ask of the app once it is idle.
    pub question: Option<Question>,
}

/// How an app's run ended. It is the worker's one reply.
#[derive(Serialize, Deserialize)]
pub enum AppEnd {
    /// With what was wrong, if there was a question.
    Idle(Vec<String>),
    /// The app ended its VM with this status. It is 1 after an exception that nothing caught.
    Exited(i32),
    /// The VM could not be started.
    Failed(String),
    #[serde(skip)]
    Stopped(Ending),
}

impl AppLaunch {
    /// Runs the app until it is idle or ends. What it prints goes to this process's streams.
    pub fn run(&self, containment: &Containment, notify: &mut dyn FnMut(Notice)) -> Result<AppEnd, StartError> {
        let printing = if self.question.is_some() { Printing::BesideJson } else { Printing::Through };
        let mut worker = containment.start(&APP_WORKER, &self.settings, self, printing, notify)?;
        worker.start_clock(containment.timeout);
        Ok(worker.next_reply().unwrap_or_else(AppEnd::Stopped))
    }
}

/// An app that is ready to start.
struct Installation {
    startup: Startup,
    app: InstalledApp,
    components: Components,
    /// The classes of its app image, and where to record the next. `None` if the device makes none.
    image: Option<(Vec<String>, Profile)>,
    /// What a device lets the app use.
    files: Files,
}

fn work(mut supervisor: Supervisor) {
    clinit_jdk::tune_malloc();
    let launch = supervisor.job();
    let installation = install(&launch, &supervisor).unwrap_or_else(|error| supervisor.fail(error));
    let Installation { startup, app, components, image, files } = installation;

    let answer = Rc::new(Cell::new(None));
    let (given_answer, end_with) = (answer.clone(), supervisor.last_reply());
    let at_halt = move |status| match given_answer.take() {
        Some(faults) if status == 0 => end_with(AppEnd::Idle(faults)),
        _ => end_with(AppEnd::Exited(status)),
    };
    let mut t = match start_confined(&mut supervisor, startup, files, at_halt) {
        Ok(t) => t,
        Err(error) => return supervisor.reply(&AppEnd::Failed(format!("{error:#}"))),
    };
    image.into_iter().for_each(|(classes, profile)| use_app_image(&mut t, &app, classes, profile));
    let when_idle = move |t: &mut Thread| {
        answer.set(Some(launch.question.map_or(Ok(Vec::new()), |question| question.ask(t))?));
        Ok(())
    };
    clinit_jdk::run_to_exit(&mut t, |t| launch_app(t, &app, &components, when_idle));
}

fn install(launch: &AppLaunch, supervisor: &Supervisor) -> anyhow::Result<Installation> {
    let VmSettings { inputs, device, java, .. } = &launch.settings;
    let path = inputs.first().context("no app is named")?;
    let app = App::of(path, &PathEntry::open(path)?)?.with_context(|| {
        format!("{}: not an APK or a set of them; for code without a manifest, use `clinit run`", path.display())
    })?;
    let activity = launch.activity.as_deref().map(|name| declared_activity(&app, name)).transpose()?;

    let jdk = launch.settings.open_jdk()?;
    let mut machine = Machine::new(jdk.clone(), device, Some(app.manifest()))?;
    let waiting = format!("waiting for another build of {} to end; --device DIR would keep them apart", app.package()?);
    app.take_data_folder(machine.device(), &machine.store.folder, || supervisor.notify(Notice::Note(waiting)))?;
    let installed = machine.install(&app)?;

    // As on a device, the app's temporary files go to its own cache folder.
    let temporary = installed.data_folder.join("cache");
    // An app that has put a file there has done without the folder before.
    let _ = fs::create_dir(&temporary);
    let mut java = java.clone();
    java.properties.insert(0, ("java.io.tmpdir".into(), temporary.display().to_string()));
    machine.store.folder.unpack_libraries_in(installed.data_folder.join("code_cache/unpacked-libraries"));

    let profile = app.profile(machine.device(), &machine.store.folder)?;
    let image = profile.clone().map(|profile| app.image(&machine.store.folder).map(|classes| (classes, profile)));
    let mut files = Files {
        read: installed.apks.iter().chain([&installed.library_folder]).cloned().collect(),
        write: vec![installed.data_folder.clone(), machine.store.folder.create("sdcard")?],
    };
    files.write.extend(profile.map(|profile| profile.folder));
    let startup = Startup { program_files: inputs.clone(), ..Startup::new(jdk, Some(machine), java, !device.no_cache) };
    Ok(Installation {
        startup,
        app: installed,
        components: Components { providers: launch.starts_providers, activity },
        image: image.transpose()?,
        files,
    })
}

/// A device starts only an activity that the manifest declares.
fn declared_activity(app: &App, name: &str) -> anyhow::Result<String> {
    let components = app.manifests().flat_map(|manifest| &manifest.components);
    let activities = components.filter(|component| component.kind == ComponentKind::Activity);
    let classes: Vec<_> = activities.map(|activity| activity.class.as_str()).collect();
    let qualified = app.manifest().qualify(name);
    match classes.iter().find(|&&class| class == name || class == qualified) {
        Some(class) => Ok(class.to_string()),
        None if classes.is_empty() => bail!("{name}: the manifest declares no activity"),
        None => bail!("{name}: the manifest declares no such activity; it has\n{}", classes.join("\n")),
    }
}
