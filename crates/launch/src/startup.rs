//! Starting a VM for either platform.

use std::env;
use std::path::PathBuf;

use clinit_container::Jdk;
use clinit_device::Machine;
use clinit_jdk::{BootError, BootOptions, RunOptions, Setup, describe, prepare_run};
use clinit_linker::Platform;
use clinit_vm::Thread;

/// All that a VM starts from.
#[derive(Clone)]
pub struct Startup {
    pub jdk: Jdk,
    /// `None` for the JVM.
    pub machine: Option<Machine>,
    pub boot_options: BootOptions,
    pub run_options: RunOptions,
    /// The class path, or the app.
    pub program_files: Vec<PathBuf>,
    pub use_cache: bool,
}

impl Startup {
    pub fn new(jdk: Jdk, machine: Option<Machine>, mut run_options: RunOptions, use_cache: bool) -> Startup {
        machine.iter().for_each(|machine| clinit_android::add_properties(machine, jdk.release(), &mut run_options));
        let program_files = run_options.class_path.iter().flat_map(env::split_paths).collect();
        Startup {
            jdk,
            machine,
            boot_options: BootOptions::for_run(&run_options),
            run_options,
            program_files,
            use_cache,
        }
    }

    /// The step that is the same for every run. The calling thread needs a VM's stack.
    pub fn boot(&self) -> Result<Thread, BootError> {
        let (platform, extension) = match &self.machine {
            Some(machine) => (Platform::Android(machine.device()), Some(clinit_android::extension(machine.clone()))),
            None => (Platform::Jvm { release: self.jdk.release().into() }, None),
        };
        let (jdk, options) = (self.jdk.clone(), self.boot_options.clone());
        clinit_jdk::boot(Setup { jdk, platform, options, extension, use_snapshot: self.use_cache })
    }

    /// The step that makes a booted VM this run's own. None of the program's code runs.
    pub fn prepare(&self, t: &mut Thread) -> Result<(), BootError> {
        let prepared = prepare_run(t, &self.run_options);
        let started =
            prepared.and_then(|()| self.machine.clone().map_or(Ok(()), |machine| clinit_android::start(t, machine)));
        started.map_err(|thrown| BootError::Java { home: self.jdk.home().to_owned(), cause: describe(t, thrown) })
    }
}
