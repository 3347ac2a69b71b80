//! Calling one method, in a contained worker process.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use clinit_call::{Calls, Exception, Target};
use clinit_container::Jdk;
use clinit_device::MachineOptions;
use clinit_jdk::RunOptions;
use clinit_launch::{Containment, VmSettings};
use clinit_linker::Device;
use clinit_sandbox::{Ending, Policy, StartError, escape_controls};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A call of one method, on a VM of its own and in the sandbox of `clinit call`.
///
/// By default the code can read only its class path and the JDK, sees no environment, and has a minute. What it prints
/// goes to standard error, with control characters escaped.
///
/// The VM runs in a child process. That is your own program, started again, but its `main` never runs there. So any
/// thread may make a call at any time, and there is nothing to install or to set up.
///
/// ```no_run
/// let padded = clinit::Call::new(["app.apk"], "kotlin.text.StringsKt.padStart(String,int,char)")
///     .arguments(["7", "3", "0"])
///     .timeout(std::time::Duration::from_secs(5))
///     .run()?;
/// assert_eq!(padded.as_deref(), Some("007"));
/// # Ok::<(), clinit::CallError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Call {
    class_path: Vec<PathBuf>,
    method: String,
    arguments: Vec<String>,
    api: Option<u32>,
    jdk: Option<PathBuf>,
    max_heap: Option<usize>,
    timeout: Duration,
    policy: Policy,
    has_sandbox: bool,
    uses_platform: bool,
    starts_app: bool,
}

/// Why a [`Call`] has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The call could not be made: an input is damaged, there is no such method, an argument does not fit, or the
    /// kernel cannot enforce the sandbox.
    #[error("{}", escape_controls(.0.as_bytes()))]
    Refused(String),
    /// The method threw.
    #[error("{}", escape_controls(trace.trim_end().as_bytes()))]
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
    /// The [timeout](Call::timeout) ran out.
    #[error("the call timed out")]
    TimedOut,
    /// The VM crashed, or was killed for going past a cap. The text says which.
    #[error("the call {0}")]
    Stopped(String),
}

impl Call {
    /// `method` is `p.Class.method`, with parameter types if it is overloaded, or a smali signature.
    pub fn new(class_path: impl IntoIterator<Item = impl Into<PathBuf>>, method: impl Into<String>) -> Call {
        Call {
            class_path: class_path.into_iter().map(Into::into).collect(),
            method: method.into(),
            arguments: Vec::new(),
            api: None,
            jdk: None,
            max_heap: None,
            timeout: DEFAULT_TIMEOUT,
            policy: Policy::default(),
            has_sandbox: true,
            uses_platform: true,
            starts_app: false,
        }
    }

    /// Adds arguments, each of which is read by its parameter's type.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Call {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Selects Android, at this API level. Dex input selects the newest.
    pub fn api(self, api: u32) -> Call {
        Call { api: Some(api), ..self }
    }

    /// Uses the built-in Android classes, even if `clinit platform install` has installed the level's real ones.
    pub fn no_platform(self) -> Call {
        Call { uses_platform: false, ..self }
    }

    /// Starts the app's own `Application` and providers first. The code may then change the app's data folder.
    pub fn start_app(self) -> Call {
        Call { starts_app: true, ..self }
    }

    /// The JDK's home. By default it is `JAVA_HOME`, else that of the `java` on `PATH`.
    pub fn jdk(self, home: impl Into<PathBuf>) -> Call {
        Call { jdk: Some(home.into()), ..self }
    }

    /// How long the code may run, with the initialisers that it needs. The default is a minute.
    pub fn timeout(self, timeout: Duration) -> Call {
        Call { timeout, ..self }
    }

    /// Lets the code read a file or a folder, which must exist.
    pub fn allow_read(mut self, path: impl Into<PathBuf>) -> Call {
        self.policy.files.read.push(path.into());
        self
    }

    /// Lets the code read and change the files in a folder, which must exist.
    pub fn allow_write(mut self, folder: impl Into<PathBuf>) -> Call {
        self.policy.files.write.push(folder.into());
        self
    }

    /// Lets the code see one of this process's environment variables.
    pub fn allow_env(mut self, name: impl Into<String>) -> Call {
        self.policy.variables.push(name.into());
        self
    }

    /// Lets the code open Internet sockets.
    pub fn allow_network(mut self) -> Call {
        self.policy.network = true;
        self
    }

    /// Lets the code start processes, which stay in the sandbox.
    pub fn allow_processes(mut self) -> Call {
        self.policy.processes = true;
        self
    }

    /// Lets the code load native libraries.
    pub fn allow_native(mut self) -> Call {
        self.policy.native_code = true;
        self
    }

    /// The most bytes that the heap may hold, as `-Xmx` gives it.
    pub fn max_heap(self, bytes: usize) -> Call {
        Call { max_heap: Some(bytes), ..self }
    }

    /// The most bytes of memory outside the heap. The default is 1 GiB.
    pub fn max_memory(mut self, bytes: u64) -> Call {
        self.policy.caps.memory = bytes;
        self
    }

    /// The most threads and processes that may run at once. The default is 512.
    pub fn max_threads(mut self, count: u64) -> Call {
        self.policy.caps.threads = count;
        self
    }

    /// The most bytes that the code may print, and the largest result. The default is 64 MiB.
    pub fn max_output(mut self, bytes: u64) -> Call {
        self.policy.caps.output = bytes;
        self
    }

    /// The most bytes that the code may write to files. The default is 1 GiB.
    pub fn max_disk(mut self, bytes: u64) -> Call {
        self.policy.caps.disk = bytes;
        self
    }

    /// Runs the code with all of this process's rights and no caps. The timeout still holds.
    pub fn no_sandbox(self) -> Call {
        Call { has_sandbox: false, ..self }
    }

    /// Gives the result as text, or `None` for `void`.
    pub fn run(&self) -> Result<Option<String>, CallError> {
        let calls = self.describe().map_err(|error| CallError::Refused(format!("{error:#}")))?;
        let outcome = calls.once_for_text(&self.arguments, &mut drop).map_err(|error| match error {
            StartError::Ended(ending) => stopped(ending),
            StartError::Unenforceable(_) => {
                CallError::Refused(format!("{error}; `no_sandbox` runs code that you trust"))
            }
            error => CallError::Refused(error.to_string()),
        })?;
        outcome.map_err(|error| match error {
            clinit_call::CallError::Refused(reason) => CallError::Refused(reason),
            clinit_call::CallError::Threw(Exception { class, message, trace }) => {
                CallError::Threw { class, message, trace }
            }
            clinit_call::CallError::Exited(_) => CallError::Exited,
            clinit_call::CallError::Stopped(ending) => stopped(ending),
        })
    }

    fn describe(&self) -> anyhow::Result<Calls> {
        let levels = Device::OLDEST_API..=Device::NEWEST_API;
        ensure!(self.api.is_none_or(|api| levels.contains(&api)), "the API level must be in {levels:?}");
        for path in self.policy.files.read.iter().chain(&self.policy.files.write) {
            path.metadata().with_context(|| path.display().to_string())?;
        }
        let device = MachineOptions { api: self.api, ..MachineOptions::default() };
        Ok(Calls {
            settings: VmSettings::new(
                Jdk::find(self.jdk.as_deref())?.home().to_owned(),
                self.class_path.clone(),
                if self.uses_platform { device.with_installed_platform() } else { device },
                RunOptions { max_heap: self.max_heap, ..RunOptions::default() },
            ),
            containment: Containment {
                policy: self.has_sandbox.then(|| self.policy.clone()),
                timeout: Some(self.timeout),
            },
            target: Target { method: self.method.clone(), ..Target::default() },
            starts_app: self.starts_app,
        })
    }
}

fn stopped(ending: Ending) -> CallError {
    match ending {
        Ending::TimedOut(_) => CallError::TimedOut,
        other => CallError::Stopped(other.to_string()),
    }
}
