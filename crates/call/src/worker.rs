//! The worker of `call`: it opens the class path, starts a VM, and answers each request.

use std::env;

use anyhow::Context;
use clinit_container::{Jdk, PathEntry};
use clinit_device::{ClassPath, holds_dex};
use clinit_launch::{Startup, VmSettings, start_confined};
use clinit_sandbox::{Files, Notice, Role, Supervisor, worker_role};
use clinit_vm::Thread;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::caller::{Caller, Form, Package, Request};
use crate::protocol::{CallError, Job, Reply, Target};

worker_role! {
    pub(crate) static CALL_WORKER = Role { name: "call", stack_size: clinit_vm::limits::NATIVE_STACK, work };
}

/// A request as the user writes it. An array stands for one with only `args`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    /// The supervisor echoes it.
    #[serde(rename = "id")]
    _id: Option<IgnoredAny>,
    method: Option<String>,
    #[serde(default)]
    args: Vec<Json>,
    new: Option<Vec<Json>>,
    #[serde(default)]
    tagged: bool,
}

fn work(mut supervisor: Supervisor) {
    clinit_jdk::tune_malloc();
    let job: Job = supervisor.job();
    let (startup, package, files) = open(&job, &supervisor).unwrap_or_else(|error| supervisor.fail(error));
    let end_with = supervisor.last_reply();
    let at_halt = move |status| end_with(Reply::<Json>::Failed(CallError::Exited(status)));
    match start_confined(&mut supervisor, startup, files, at_halt) {
        Ok(mut t) => drop(clinit_jdk::run_to_exit(&mut t, |t| serve(t, &mut supervisor, &job, Caller::new(package)))),
        Err(error) => {
            let refusal = Reply::<Json>::Failed(CallError::Refused(format!("{error:#}")));
            while supervisor.receive(&mut Vec::new()).is_some() {
                supervisor.reply(&refusal);
            }
        }
    }
}

/// Also gives the files that have been installed for the code.
fn open(job: &Job, supervisor: &Supervisor) -> anyhow::Result<(Startup, Option<Package>, Files)> {
    let settings = &job.settings;
    let jdk = settings.open_jdk()?;
    let mut installed = install(&jdk, settings)?;
    let mut files = Files::default();
    if let Some(path) = &mut installed {
        for notice in &path.notices {
            supervisor.notify(Notice::Warning(notice.to_string()));
        }
        if supervisor.policy().is_none_or(|policy| policy.native_code) {
            path.extract_libraries()?;
        }
        files.read.extend(path.apks.iter().cloned().chain(path.machine.library_path.as_ref().map(Into::into)));
    }
    let package = installed.as_ref().map(|path| Package::of(path, job.starts_app));
    if job.starts_app {
        let app = installed.as_ref().and_then(|path| Some((path.app.as_ref()?, &path.machine)));
        let (app, machine) = app.context("--start-app needs an APK on the class path")?;
        // An app does not start without its data folder.
        let (folder, package) = (&machine.store.folder, app.package()?);
        let waiting = format!("waiting for another build of {package} to end; --device DIR would keep them apart");
        app.take_data_folder(machine.device(), folder, || supervisor.notify(Notice::Note(waiting)))?;
        files.write.extend([folder.create(&format!("data/data/{package}"))?, folder.create("sdcard")?]);
    }
    let mut java = settings.java.clone();
    java.class_path = Some(env::join_paths(&settings.inputs)?.to_string_lossy().into_owned());
    Ok((Startup::new(jdk, installed.map(|path| path.machine), java, !settings.device.no_cache), package, files))
}

/// A device with the class path installed, or `None` for the JVM. Unlike `run`, a call needs every entry to be sound.
fn install(jdk: &Jdk, settings: &VmSettings) -> anyhow::Result<Option<ClassPath>> {
    let VmSettings { inputs, device, .. } = settings;
    let mut is_android = device.api.is_some();
    for entry in inputs {
        is_android |= holds_dex(entry, &PathEntry::open(entry)?)?;
    }
    Ok(is_android.then(|| ClassPath::install(jdk.clone(), device, inputs)).transpose()?)
}

fn serve(t: &mut Thread, supervisor: &mut Supervisor, job: &Job, mut caller: Caller) -> clinit_vm::Result<()> {
    let mut buffer = Vec::new();
    // The code's own threads run while we wait.
    while let Some(line) = t.blocking(|| supervisor.receive(&mut buffer)) {
        let reply = match read_request(line, &job.target).map(|request| caller.call(t, &request)) {
            Ok(Ok(returned)) if job.wants_text => Reply::Text(returned.text),
            Ok(Ok(returned)) => Reply::Json(returned.json),
            Ok(Err(error)) => Reply::Failed(error),
            Err(reason) => Reply::Unreadable(reason),
        };
        supervisor.reply(&reply);
    }
    // This writes the trace, if there is one, and waits for no thread and no shutdown hook.
    t.call_static("java/lang/Shutdown", "halt", "(I)V", (0,))
}

fn read_request(text: &[u8], defaults: &Target) -> Result<Request, String> {
    let line = match text.first() {
        Some(b'[') => serde_json::from_slice(text).map(|args| Line { args, ..Line::default() }),
        _ => serde_json::from_slice(text),
    };
    let Line { method, args, new, tagged, .. } = line.map_err(|error| error.to_string().replace(" line 1 ", " "))?;
    let method = method.unwrap_or_else(|| defaults.method.clone());
    if method.is_empty() {
        return Err("no method is named, here or on the command line".into());
    }
    let constructor_arguments = new.unwrap_or_else(|| defaults.constructor_arguments.clone());
    let form = if tagged { Form::Tagged } else { Form::Plain };
    Ok(Request { target: Target { method, constructor_arguments }, arguments: args, form })
}
