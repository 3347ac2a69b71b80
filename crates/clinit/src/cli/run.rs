//! `clinit run`: run a program, as `java` or `dalvikvm` would.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clinit_container::{Jar, PathEntry, split_class_path};
use clinit_jdk::{Agent, Main, ReportOutput, Stream};
use clinit_launch::Startup;
use clinit_model::descriptor::internal_name;
use clinit_vm::Thread;

use super::run_reports::ReportOptions;
use super::vm_options::VmOptions;
use super::{launch, zygote};

const EXAMPLES: &str = "\
Options may also come from files, as @FILE.

Examples:
  clinit run -cp app.jar:lib/* com.example.Main input.txt
  clinit run -Xmx1g -verbose:class -jar tool.jar
  clinit run Hello.java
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

    /// The main class or a source file, then the program's arguments
    #[arg(value_name = "MAIN [ARG]", required_unless_present_any = ["jar", "module", "java_version", "version"])]
    words: Vec<OsString>,

    /// Run MAIN as a source file of this Java release, whatever its name
    #[arg(long, value_name = "RELEASE", conflicts_with_all = ["jar", "module"])]
    source: Option<String>,

    /// (-javaagent:) Start this agent before the program
    #[arg(long, value_name = "JAR[=OPTIONS]")]
    java_agent: Vec<String>,

    /// (-version) Print the JDK's version instead of running a program
    #[arg(long, conflicts_with = "zygote")]
    java_version: bool,

    /// The same on standard output
    #[arg(long, hide = true, conflicts_with = "zygote")]
    version: bool,

    /// Print the JDK's version before running the program
    #[arg(long, hide = true, overrides_with = "show_version")]
    show_version: bool,

    #[arg(long, hide = true, overrides_with = "show_version_on_stderr")]
    show_version_on_stderr: bool,

    /// Run in a fork of the zygote that listens here, by default with its class path and options
    #[arg(long, value_name = "SOCKET")]
    zygote: Option<PathBuf>,

    /// List the classes that the run initialised, for `zygote --preload`
    #[arg(long, value_name = "FILE")]
    write_preload: Option<PathBuf>,

    #[command(flatten)]
    reports: ReportOptions,

    #[command(flatten)]
    pub vm: VmOptions,
}

/// What to run, once the command line has been read and its files opened.
pub struct Invocation {
    /// The class path, with wildcards expanded.
    pub path: Vec<PathBuf>,
    main: Main,
    arguments: Vec<String>,
    source_release: Option<String>,
    agents: Vec<Agent>,
    preload_list: Option<PathBuf>,
    reports: Vec<ReportOutput>,
    /// Where to print the JDK's version first.
    version_stream: Option<Stream>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(socket) = &args.zygote {
        return zygote::request(socket);
    }
    if args.java_version || args.version {
        let stream = if args.version { Stream::Output } else { Stream::Error };
        return launch::execute(&args.vm.startup(&[])?, |t| clinit_jdk::print_version(t, stream));
    }
    let program = args.program(&[])?;
    let startup = program.complete(args.vm.startup(&program.path)?)?;
    launch::execute(&startup, |t| program.run(t))
}

impl Args {
    /// A zygote's `inherited` class path, if it has one, comes before the usual defaults.
    pub fn program(&self, inherited: &[PathBuf]) -> anyhow::Result<Invocation> {
        let mut arguments = self.words.iter().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>();
        let split = |path: &str| split_class_path(path.as_ref());
        let given = self.class_path.as_deref().map(split).or_else(|| (!inherited.is_empty()).then(|| inherited.into()));
        let given = given.or_else(|| env::var("CLASSPATH").ok().as_deref().map(split));
        let (main, path) = match (&self.jar, &self.vm.boot.module) {
            (Some(jar), _) => (main_of_jar(jar)?, vec![jar.into()]),
            (_, Some(module)) => (Main::Module(module.clone()), given.unwrap_or_default()),
            _ => (self.main_named(arguments.remove(0))?, given.unwrap_or_else(|| split("."))),
        };
        let agents = self.java_agent.iter().map(|agent| open_agent(agent)).collect::<anyhow::Result<_>>()?;
        let (source_release, preload_list) = (self.source.clone(), self.write_preload.clone());
        let version_stream =
            self.show_version.then_some(Stream::Output).or(self.show_version_on_stderr.then_some(Stream::Error));
        let reports = self.reports.outputs();
        Ok(Invocation { path, main, arguments, source_release, agents, preload_list, reports, version_stream })
    }

    fn main_named(&self, name: String) -> anyhow::Result<Main> {
        let is_file = Path::new(&name).is_file();
        match name.rsplit_once('.').map(|(_, extension)| extension) {
            _ if self.source.is_some() => Ok(Main::Source(name)),
            Some("java") if is_file => Ok(Main::Source(name)),
            Some("jar") if is_file => bail!("{name}: a jar is not a main class; run it with -jar {name}"),
            Some("dex" | "apk") if is_file => bail!("{name}: not a main class; use -cp {name} and a class's name"),
            _ => Ok(Main::Class(name)),
        }
    }
}

impl Invocation {
    /// Tells the VM what it will run, if its platform can.
    pub fn complete(&self, mut startup: Startup) -> anyhow::Result<Startup> {
        let (Main::Class(name) | Main::Jar(name) | Main::Module(name) | Main::Source(name)) = &self.main;
        if startup.machine.is_some() && !matches!(self.main, Main::Class(_)) {
            bail!("{name}: Android runs no -jar, module or source file; use -cp PATH MAIN");
        }
        if let (Some(agent), Some(_)) = (self.agents.first(), &startup.machine) {
            bail!("{}: Android has no Java agents", agent.jar.display());
        }
        if startup.jdk.release() == 8 && matches!(self.main, Main::Source(_)) {
            bail!("{name}: JDK 8 cannot run a source file; compile it, or pass --jdk DIR with a later one");
        }
        let has_few_modules = matches!(self.main, Main::Module(_))
            || startup.boot_options.properties.contains_key("jdk.module.limitmods");
        if has_few_modules && !self.agents.is_empty() {
            startup.boot_options.add_module_option("--add-modules", "java.instrument");
        }
        let source_release = self.source_release.clone().map(|release| ("jdk.internal.javac.source".into(), release));
        startup.run_options.properties.extend(source_release);
        startup.run_options.agents = self.agents.clone();
        startup.run_options.reports = self.reports.clone();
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
            Main::Source(_) => None,
        }
    }

    pub fn run(&self, t: &mut Thread) -> clinit_vm::Result<()> {
        if let Some(stream) = self.version_stream {
            clinit_jdk::print_version(t, stream)?;
        }
        if let Some(list) = &self.preload_list {
            zygote::preload::write_at_halt(t, list.clone(), self.main_class())?;
        }
        match &self.main {
            Main::Class(name) if t.platform.is_android() => clinit_android::run_main(t, name, &self.arguments),
            main => clinit_jdk::launch(t, main, &self.arguments),
        }
    }
}

fn open_agent(text: &str) -> anyhow::Result<Agent> {
    let agent = Agent::named(text);
    let jar = Jar::open(&agent.jar, 8)?;
    let premain = jar.manifest().and_then(|manifest| manifest.main.get("Premain-Class"));
    premain.with_context(|| format!("{}: not an agent: its manifest names no Premain-Class", agent.jar.display()))?;
    Ok(agent)
}

/// Unlike an entry of the class path, the jar to run must be there and whole.
fn main_of_jar(jar: &str) -> anyhow::Result<Main> {
    match PathEntry::open(jar.as_ref())? {
        PathEntry::Jar(zip) => Ok(Jar::new(zip, 8).map(|_| Main::Jar(jar.into()))?),
        _ => bail!("{jar}: not a jar of class files; run it with -cp {jar} and the name of its main class"),
    }
}
