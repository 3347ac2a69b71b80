//! `clinit run`: run a program, as `java` or `dalvikvm` would.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use clinit_android::Startup;
use clinit_container::{Jdk, PathEntry, split_class_path};
use clinit_jdk::{Main, RunOptions};

use super::boot_options::BootOptions;
use super::java_options::JavaOptions;
use super::launch::{self, DeviceOptions};
use super::options::JdkOption;
use super::terminal;

const EXAMPLES: &str = "\
Options may also come from files, as @FILE.

Examples:
  clinit run -cp app.jar:lib/* com.example.Main input.txt
  clinit run -Xmx1g -verbose:class -jar tool.jar
  clinit run --api 23 -cp patch.dex:app.apk com.example.Main";

/// Run a program, as java or dalvikvm would
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "\
clinit run [OPTIONS] [-cp PATH] MAIN [ARG]...
       clinit run [OPTIONS] -jar FILE [ARG]...")]
pub struct Args {
    /// (-cp, -classpath) Folders, jars, dex files and APKs, parted by `:` [default: CLASSPATH, else .]
    #[arg(long, value_name = "PATH", overrides_with = "class_path")]
    class_path: Option<String>,

    /// (-jar) Run the Main-Class of this jar
    #[arg(long, value_name = "FILE")]
    jar: Option<String>,

    /// The main class, then the program's arguments
    #[arg(value_name = "MAIN [ARG]", required_unless_present_any = ["jar", "module"])]
    words: Vec<OsString>,

    #[command(flatten)]
    jdk: JdkOption,

    #[command(flatten)]
    device: DeviceOptions,

    #[command(flatten)]
    java: JavaOptions,

    #[command(flatten)]
    boot: BootOptions,
}

/// What to run, once the command line has been read and its files opened.
pub struct Program {
    /// The class path, with wildcards expanded.
    pub path: Vec<PathBuf>,
    pub main: Main,
    pub arguments: Vec<String>,
    pub options: RunOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let program = args.program()?;
    let jdk = Jdk::find(args.jdk.jdk.as_deref())?;
    if jdk.release() == 8 && !args.boot.module_properties().is_empty() {
        bail!("{}: JDK 8 has no modules; pass --jdk DIR or set JAVA_HOME to a later one", jdk.home().display());
    }
    let has_dex = program.path.iter().filter_map(|entry| open_or_warn(entry)).filter(PathEntry::is_android).count() > 0;
    let is_android = has_dex || args.device.levels.api.is_some();
    let machine = is_android.then(|| args.device.install(&jdk, &program.path)).transpose()?.map(|path| path.machine);
    let mut startup = Startup::new(jdk, machine, program.options, args.device.uses_cache());
    startup.boot_options = args.boot.for_run(&startup.run_options);
    match &program.main {
        main if !is_android => launch::execute(&startup, |t| clinit_jdk::launch(t, main, &program.arguments)),
        Main::Class(name) => launch::execute(&startup, |t| clinit_android::run_main(t, name, &program.arguments)),
        Main::Jar(name) | Main::Module(name) => bail!("{name}: Android has no -jar and no modules; use -cp PATH MAIN"),
    }
}

impl Args {
    fn program(&self) -> anyhow::Result<Program> {
        let mut arguments = self.words.iter().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let given = self.class_path.clone().or_else(|| env::var("CLASSPATH").ok());
        let split = |path: &str| split_class_path(path.as_ref());
        let (main, path) = match (&self.jar, &self.boot.module) {
            (Some(jar), _) => (main_of_jar(jar)?, vec![jar.into()]),
            (_, Some(module)) => (Main::Module(module.clone()), given.as_deref().map(split).unwrap_or_default()),
            _ => (Main::Class(arguments.remove(0)), split(given.as_deref().unwrap_or("."))),
        };
        let (Main::Class(name) | Main::Jar(name) | Main::Module(name)) = &main;
        let command = [name].into_iter().chain(&arguments).map(String::as_str).collect::<Vec<_>>().join(" ");
        let mut options = self.java.run_options();
        options.class_path = Some(env::join_paths(&path)?.to_string_lossy().into_owned());
        options.properties.insert(0, ("sun.java.command".into(), command));
        Ok(Program { path, main, arguments, options })
    }
}

/// Unlike an entry of the class path, the jar to run must be there and whole.
fn main_of_jar(jar: &str) -> anyhow::Result<Main> {
    match PathEntry::open(jar.as_ref())? {
        PathEntry::Jar(_) => Ok(Main::Jar(jar.into())),
        _ => bail!("{jar}: not a jar of class files; run it with -cp {jar} and the name of its main class"),
    }
}

/// `java` passes over an entry that it cannot read. So does `run`, but it says so unless the entry is simply absent.
fn open_or_warn(entry: &Path) -> Option<PathEntry> {
    let warn = |error: &clinit_container::Error| {
        if !error.is_not_found() {
            terminal::warning(format_args!("{error}; no class can be loaded from it"));
        }
    };
    PathEntry::open(entry).inspect_err(warn).ok()
}
