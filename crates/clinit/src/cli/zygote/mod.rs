//! `clinit zygote`: boot once, preload, and fork for each `run --zygote`.

mod child;
mod inherit;
mod loader;
pub mod preload;
mod stamps;

use std::path::{self, Path, PathBuf};
use std::process::{self, ExitCode};
use std::{env, io};

use anyhow::anyhow;
use clinit_container::{Jdk, expand_wildcard};
use clinit_launch::Startup;
use clinit_vm::{JavaType, Obj, Thread};
use clinit_zygote::Server;

use self::preload::PreloadList;
use self::stamps::Stamps;
use super::launch;
use super::vm_options::VmOptions;

const EXAMPLES: &str = "\
It serves until it is sent SIGINT or SIGTERM.

Examples:
  clinit run --write-preload preload.txt -cp tool.jar com.example.Main sample.txt
  clinit zygote --socket tool.sock --preload preload.txt -cp tool.jar &
  clinit run --zygote tool.sock com.example.Main input.txt";

/// Keep a VM booted, and fork it for each `run --zygote`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The socket to listen on. It appears once the zygote is ready
    #[arg(long, value_name = "FILE")]
    socket: PathBuf,

    /// Classes to load and initialise beforehand, one a line
    #[arg(long, value_name = "FILE")]
    preload: Option<PathBuf>,

    /// (-cp, -classpath) Folders, jars, dex files and APKs that every program sees, parted by `:`
    #[arg(long, value_name = "PATH", overrides_with = "class_path")]
    class_path: Option<String>,

    #[command(flatten)]
    vm: VmOptions,
}

/// A VM that is ready to fork, and what it was started with.
struct Zygote {
    t: Thread,
    options: VmOptions,
    startup: Startup,
    /// The system loader, which is rooted for good.
    loader: Obj,
    /// Absolute, since children work in other folders.
    path: Vec<PathBuf>,
    /// The same before its wildcards were expanded.
    path_patterns: Vec<PathBuf>,
    stamps: Stamps,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let list = args.preload.as_deref().map(PreloadList::read).transpose()?.unwrap_or_default();
    let path_patterns = absolute(&Vec::from_iter(args.class_path.iter().flat_map(env::split_paths)))?;
    let path = expanded(&path_patterns);
    let code_paths = [path.clone(), args.vm.boot.paths(), args.vm.device.boot_path.entries()].concat();
    let mut stamps = Stamps::of_paths(&Jdk::find(args.vm.jdk.jdk.as_deref())?, absolute(&code_paths)?);
    let startup = args.vm.startup(&path)?;
    let options = inherit::settle(args.vm, &startup)?;
    let server = Server::new(&args.socket)?;
    clinit_jdk::tune_malloc();
    clinit_jdk::on_vm_stack(|| {
        server.take_signals()?;
        let mut t = launch::start(&startup)?;
        in_vm(&mut t, |t| list.load(t, !path.is_empty()))?;
        in_vm(&mut t, clinit_jdk::rehearse)?;
        let loader = in_vm(&mut t, loader::system)?;
        stamps.add_loaded_classes(&startup.jdk, &t);
        t.collect_garbage();
        t.stop_others().heap.seal();
        let zygote = Zygote { t, options, startup, loader, path, path_patterns, stamps };
        server.serve(|arguments| zygote.run_child(arguments))?;
        // Threads that were started during the preload have never run, so the VM has no shutdown to go through.
        process::exit(0)
    })?
}

/// Has a zygote's child do what this process was asked to.
pub fn request(socket: &Path) -> anyhow::Result<ExitCode> {
    Ok(clinit_zygote::request(socket, super::arguments().collect())?.into())
}

/// Runs Java code that has no caller to throw to.
fn in_vm<T: JavaType>(t: &mut Thread, work: impl FnOnce(&mut Thread) -> clinit_vm::Result<T>) -> anyhow::Result<T> {
    t.scope(work).map_err(|thrown| anyhow!(clinit_jdk::describe(t, thrown)))
}

fn absolute(path: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    path.iter().map(|entry| path::absolute(Path::new(".").join(entry))).collect()
}

fn expanded(patterns: &[PathBuf]) -> Vec<PathBuf> {
    patterns.iter().cloned().flat_map(expand_wildcard).collect()
}
