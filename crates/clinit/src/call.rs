//! Calling one method, in this process.

use std::env;
use std::path::PathBuf;

use clinit_call::{Caller, Package, Request};
use clinit_container::{Jdk, PathEntry};
use clinit_device::{ClassPath, MachineOptions, holds_dex};
use clinit_jdk::RunOptions;
use clinit_launch::Startup;
use clinit_linker::Device;

/// A call of one method on a VM of its own, as `clinit call` makes it but **with no sandbox and no time limit**.
///
/// ```no_run
/// let padded = clinit::Call::new(["app.apk"], "kotlin.text.StringsKt.padStart(String,int,char)")
///     .arguments(["7", "3", "0"])
///     .run()?;
/// assert_eq!(padded.as_deref(), Some("007"));
/// # Ok::<(), clinit::CallError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Call {
    class_path: Vec<PathBuf>,
    request: Request,
    api: Option<u32>,
    jdk: Option<PathBuf>,
}

/// Why a [`Call`] has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The call could not be made: an input is damaged, there is no such method, or an argument does not fit.
    #[error("{0}")]
    Refused(String),
    /// The method threw.
    #[error("{}", trace.trim_end())]
    #[non_exhaustive]
    Threw {
        /// The exception's class, with dots.
        class: String,
        /// What its `getMessage` gives.
        message: Option<String>,
        /// What its `printStackTrace` prints.
        trace: String,
    },
    /// The code called `System.exit`, which ends only its own VM.
    #[error("the code exited")]
    Exited,
}

impl Call {
    /// `method` is `p.Class.method`, with parameter types if it is overloaded, or a smali signature.
    pub fn new(class_path: impl IntoIterator<Item = impl Into<PathBuf>>, method: impl Into<String>) -> Call {
        let request = Request { method: method.into(), ..Request::default() };
        Call { class_path: class_path.into_iter().map(Into::into).collect(), request, api: None, jdk: None }
    }

    /// Adds arguments, each of which is read by its parameter's type.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Call {
        self.request.arguments.extend(arguments.into_iter().map(|text| text.into().into()));
        self
    }

    /// Selects Android, at this API level. Dex input selects the newest.
    pub fn api(self, api: u32) -> Call {
        Call { api: Some(api), ..self }
    }

    /// The JDK's home. By default it is `JAVA_HOME`, else that of the `java` on `PATH`.
    pub fn jdk(self, home: impl Into<PathBuf>) -> Call {
        Call { jdk: Some(home.into()), ..self }
    }

    /// Gives the result as text, or `None` for `void`.
    pub fn run(&self) -> Result<Option<String>, CallError> {
        match self.try_run().map_err(|error| CallError::Refused(format!("{error:#}")))? {
            Ok(returned) => Ok(returned.text),
            Err(clinit_call::CallError::Request(reason)) => Err(CallError::Refused(reason)),
            Err(clinit_call::CallError::Threw(clinit_call::Exception { class, message, trace })) => {
                Err(CallError::Threw { class, message, trace })
            }
            Err(clinit_call::CallError::Exited) => Err(CallError::Exited),
        }
    }

    fn try_run(&self) -> anyhow::Result<Result<clinit_call::Returned, clinit_call::CallError>> {
        let levels = Device::OLDEST_API..=Device::NEWEST_API;
        anyhow::ensure!(self.api.is_none_or(|api| levels.contains(&api)), "the API level must be in {levels:?}");
        let jdk = Jdk::find(self.jdk.as_deref())?;
        let device = MachineOptions { api: self.api, ..MachineOptions::default() };
        let installed = install(&jdk, &device, &self.class_path)?;
        let package = installed.as_ref().map(Package::of);
        let options = with_class_path(RunOptions::default(), &self.class_path)?;
        let startup = Startup::new(jdk, installed.map(|path| path.machine), options, true);
        clinit_jdk::on_vm_stack(|| {
            let mut t = startup.boot()?;
            startup.prepare(&mut t)?;
            let outcome = match t.run_queued_threads() {
                Ok(()) => Caller::new(package).call(&mut t, &self.request),
                Err(thrown) => anyhow::bail!(clinit_jdk::describe(&mut t, thrown)),
            };
            t.halt(0);
            Ok(outcome)
        })?
    }
}

/// A device with the path installed, or `None` for the JVM. Unlike `run`, a call needs every entry to be sound.
pub(crate) fn install(jdk: &Jdk, device: &MachineOptions, path: &[PathBuf]) -> anyhow::Result<Option<ClassPath>> {
    let mut is_android = device.api.is_some();
    for entry in path {
        is_android |= holds_dex(entry, &PathEntry::open(entry)?)?;
    }
    Ok(is_android.then(|| ClassPath::install(jdk.clone(), device, path)).transpose()?)
}

pub(crate) fn with_class_path(options: RunOptions, path: &[PathBuf]) -> anyhow::Result<RunOptions> {
    Ok(RunOptions { class_path: Some(env::join_paths(path)?.to_string_lossy().into_owned()), ..options })
}
