//! `clinit run`: run a program, as `java` or `dalvikvm` would.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clinit_android::Startup;
use clinit_container::{Jar, PathEntry, split_class_path};
use clinit_jdk::Main;
use clinit_model::descriptor::internal_name;
use clinit_vm::Thread;

use super::vm_options::VmOptions;
use super::{launch, zygote};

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

    /// Run in a fork of the zygote that listens here, by default with its class path and options
    #[arg(long, value_name = "SOCKET")]
    zygote: Option<PathBuf>,

    /// List the classes that the run initialised, for `zygote --preload`
    #[arg(long, value_name = "FILE")]
    write_preload: Option<PathBuf>,

    #[command(flatten)]
    pub vm: VmOptions,
}

/// What to run, once the command line has been read and its files opened.
pub struct Program {
    /// The class path, with wildcards expanded.
    pub path: Vec<PathBuf>,
    main: Main,
    arguments: Vec<String>,
    preload_list: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(socket) = &args.zygote {
        return zygote::request(socket);
    }
    let program = args.program(&[])?;
    let startup = program.complete(args.vm.startup(&program.path)?)?;
    launch::execute(&startup, |t| program.run(t))
}

impl Args {
    /// A zygote's `inherited` class path, if it has one, comes before the usual defaults.
    pub fn program(&self, inherited: &[PathBuf]) -> anyhow::Result<Program> {
        let mut arguments = self.words.iter().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let split = |path: &str| split_class_path(path.as_ref());
        let given = self.class_path.as_deref().map(split).or_else(|| (!inherited.is_empty()).then(|| inherited.into()));
        let given = given.or_else(|| env::var("CLASSPATH").ok().as_deref().map(split));
        let (main, path) = match (&self.jar, &self.vm.boot.module) {
            (Some(jar), _) => (main_of_jar(jar)?, vec![jar.into()]),
            (_, Some(module)) => (Main::Module(module.clone()), given.unwrap_or_default()),
            _ => (Main::Class(arguments.remove(0)), given.unwrap_or_else(|| split("."))),
        };
        Ok(Program { path, main, arguments, preload_list: self.write_preload.clone() })
    }
}

impl Program {
    /// Tells the VM what it will run, if its platform can.
    pub fn complete(&self, mut startup: Startup) -> anyhow::Result<Startup> {
        let (Main::Class(name) | Main::Jar(name) | Main::Module(name)) = &self.main;
        if startup.machine.is_some() && !matches!(self.main, Main::Class(_)) {
            bail!("{name}: Android has no -jar and no modules; use -cp PATH MAIN");
        }
        let command = [name].into_iter().chain(&self.arguments).map(String::as_str).collect::<Vec<_>>().join(" ");
        startup.run_options.properties.insert(0, ("sun.java.command".into(), command));
        Ok(startup)
    }

    /// In internal form.
    pub fn main_class(&self) -> Option<String> {
        match &self.main {
            Main::Class(name) => Some(internal_name(name)),
            Main::Jar(jar) => Jar::open(jar.as_ref(), 8).ok()?.manifest()?.main_class().map(internal_name),
            Main::Module(name) => name.split_once('/').map(|(_, class)| internal_name(class)),
        }
    }

    pub fn run(&self, t: &mut Thread) -> clinit_vm::Result<()> {
        if let Some(list) = &self.preload_list {
            zygote::preload::write_at_halt(t, list.clone(), self.main_class())?;
        }
        match &self.main {
            Main::Class(name) if t.platform.is_android() => clinit_android::run_main(t, name, &self.arguments),
            main => clinit_jdk::launch(t, main, &self.arguments),
        }
    }
}

/// Unlike an entry of the class path, the jar to run must be there and whole.
fn main_of_jar(jar: &str) -> anyhow::Result<Main> {
    match PathEntry::open(jar.as_ref())? {
        PathEntry::Jar(_) => Ok(Main::Jar(jar.into())),
        _ => bail!("{jar}: not a jar of class files; run it with -cp {jar} and the name of its main class"),
    }
}
