//! Starting a worker that is to run a VM: the supervisor's part.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use clinit_cache::{Shelf, cache_folder, create_private_folder};
use clinit_container::Jdk;
use clinit_device::{DeviceFolder, MachineOptions, platforms_folder};
use clinit_jdk::RunOptions;
use clinit_sandbox::{Files, Footprint, Notice, Plan, Policy, Printing, Role, StartError, Worker};
use clinit_vm::limits;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// How untrusted code is to be held.
#[derive(Clone, Debug)]
pub struct Containment {
    /// What it may do beside reading its inputs and the JDK. `None` for no sandbox.
    pub policy: Option<Policy>,
    pub timeout: Option<Duration>,
}

/// The VM that a worker is to start.
#[derive(Clone, Serialize, Deserialize)]
pub struct VmSettings {
    /// The home of a JDK that has been found.
    pub jdk: PathBuf,
    /// The class path, or the app.
    pub inputs: Vec<PathBuf>,
    pub device: MachineOptions,
    pub java: RunOptions,
}

impl VmSettings {
    pub fn new(jdk: PathBuf, inputs: Vec<PathBuf>, device: MachineOptions, mut java: RunOptions) -> VmSettings {
        // The worker cannot read its container's limit, and the supervisor must know the heap's.
        java.max_heap.get_or_insert_with(limits::default_max_heap);
        VmSettings { jdk, inputs, device, java }
    }

    pub fn open_jdk(&self) -> clinit_container::Result<Jdk> {
        Jdk::open(&self.jdk)
    }

    fn footprint(&self, policy: Option<&Policy>) -> Footprint {
        let heap = self.java.max_heap.map_or(limits::MAX_HEAP, |heap| heap.min(limits::MAX_HEAP));
        let java_stack = self.java.stack_size.unwrap_or(limits::DEFAULT_STACK).min(limits::MAX_STACK);
        let stacks = limits::NATIVE_STACK + java_stack + limits::STACK_RESERVE;
        // Both the VM and the class library may open an archive.
        let descriptors = 2 * (self.inputs.len() + self.device.boot.len()) as u64;
        let compiles = self.java.compiler.mode != clinit_vm::CompileMode::Never && policy.is_none_or(Policy::maps_code);
        let reserved = (limits::HEAP_RESERVATION + if compiles { limits::COMPILER_RESERVATION } else { 0 }) as u64;
        Footprint { descriptors, heap: heap as u64, reserved, stacks: stacks as u64 }
    }

    /// The inputs and the JDK. Distributions keep a JDK's configuration elsewhere, and link to it.
    fn readable(&self) -> Vec<PathBuf> {
        // These hold the passwords for managing a VM.
        let is_public = |entry: &walkdir::DirEntry| entry.file_name() != "management";
        let mut files = [&self.inputs[..], &self.device.boot, self.device.platform.as_slice()].concat();
        for folder in ["conf", "lib"] {
            let entries = WalkDir::new(self.jdk.join(folder)).into_iter().filter_entry(is_public).flatten();
            files.extend(entries.filter(|entry| entry.path_is_symlink()).map(|entry| entry.into_path()));
        }
        // JDK 8 has its `release` file beside its home.
        files.extend([self.jdk.clone(), self.jdk.with_file_name("release")]);
        files
    }
}

impl Containment {
    /// Starts a worker on `job`, which asks for the VM that `settings` describe, and waits until it is confined.
    pub fn start(
        &self,
        role: &'static Role,
        settings: &VmSettings,
        job: &impl Serialize,
        printing: Printing,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Worker, StartError> {
        let mut policy = self.policy.clone();
        if let Some(policy) = &mut policy {
            policy.files.read.extend(settings.readable());
        }
        // The worker must know where the files are that later runs trust.
        let home = |folder: Option<PathBuf>, depth| Some(folder?.ancestors().nth(depth)?.as_os_str().to_owned());
        let homes = [("XDG_CACHE_HOME", home(cache_folder(), 1)), ("XDG_DATA_HOME", home(platforms_folder(), 2))];
        let setup_variables = Vec::from_iter(homes.into_iter().filter_map(|(name, home)| Some((name.into(), home?))));
        let new_device = settings.device.folder.as_ref().filter(|folder| !folder.exists());
        let setup_files = Files { read: Vec::new(), write: make_setup_folders(&settings.device) };
        let footprint = settings.footprint(policy.as_ref());
        let plan = Plan { role, policy, setup_files, setup_variables, footprint, printing };
        Worker::start(plan, job, notify).inspect_err(|_| {
            // A refusal leaves no empty device behind. One that has been used stays.
            let _ = new_device.map(fs::remove_dir);
        })
    }
}

/// The cache and the device, which the worker fills before it runs any code. Landlock can only name what exists.
///
/// A folder that cannot be made is no error here: the worker does without it, or says what it needed it for.
fn make_setup_folders(options: &MachineOptions) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    if let Some(cache) = cache_folder().filter(|_| !options.no_cache) {
        let _ = create_private_folder(&cache);
        folders.extend(Shelf::ALL.into_iter().filter_map(Shelf::folder).chain([cache]));
    }
    let device = DeviceFolder::new(options.folder.as_deref());
    let _ = device.create_root();
    // The user may have made `sdcard` a link to a folder elsewhere.
    folders.extend(["", "sdcard"].into_iter().flat_map(|path| device.locate(path)));
    folders
}
