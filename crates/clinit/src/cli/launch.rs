//! What the commands that run code share: choosing the platform, and running a VM to the end of the process.

use std::path::PathBuf;
use std::process::{self, ExitCode};

use clinit_container::Jdk;
use clinit_device::{ClassPath, MachineOptions};
use clinit_jdk::BootError;
use clinit_launch::{Compilation, Startup};
use clinit_vm::Thread;

use super::options::{BootPathOption, LevelOptions, StorageOptions};
use super::terminal;

/// The options that describe a device.
#[derive(clap::Args, Clone, PartialEq)]
pub struct DeviceOptions {
    #[command(flatten)]
    pub levels: LevelOptions,

    #[command(flatten)]
    pub storage: StorageOptions,

    #[command(flatten)]
    pub boot_path: BootPathOption,
}

impl DeviceOptions {
    pub fn machine(&self) -> MachineOptions {
        let StorageOptions { device, no_cache } = self.storage.clone();
        MachineOptions { folder: device, no_cache, ..self.boot_path.machine(&self.levels) }
    }

    pub fn uses_cache(&self) -> bool {
        !self.storage.no_cache
    }

    /// A device with `path` installed.
    pub fn install(&self, jdk: &Jdk, path: &[PathBuf]) -> anyhow::Result<ClassPath> {
        let installed = ClassPath::install(jdk.clone(), &self.machine(), path)?;
        installed.notices.iter().for_each(terminal::warning);
        Ok(installed)
    }
}

/// Runs `main` as the program's main thread, and ends the process when the VM halts.
pub fn execute(
    startup: &Startup,
    main: impl FnOnce(&mut Thread) -> clinit_vm::Result<()> + Send,
) -> anyhow::Result<ExitCode> {
    clinit_jdk::tune_malloc();
    clinit_jdk::on_vm_stack(|| Ok(execute_here(startup, main)?.into()))?
}

/// The same on a thread that has a VM's stack.
pub fn execute_here(startup: &Startup, main: impl FnOnce(&mut Thread) -> clinit_vm::Result<()>) -> anyhow::Result<u8> {
    Ok(run_to_exit(&mut start(startup)?, startup, main))
}

/// Runs the program on a VM that is ready for it, and that will not be forked.
pub fn run_to_exit(t: &mut Thread, startup: &Startup, main: impl FnOnce(&mut Thread) -> clinit_vm::Result<()>) -> u8 {
    Compilation::open(startup).into_iter().for_each(|compilation| compilation.start(t));
    clinit_jdk::run_to_exit(t, main) as u8
}

/// A VM that is ready for the program, and that ends the process when it halts.
pub fn start(startup: &Startup) -> anyhow::Result<Thread> {
    let mut t = match startup.boot() {
        Err(BootError::Refused(status)) => process::exit(status),
        booted => booted?,
    };
    clinit_jdk::at_halt(&mut t, |_, status| process::exit(status));
    startup.prepare(&mut t)?;
    Ok(t)
}
