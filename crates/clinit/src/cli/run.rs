//! `clinit run`: run a program, as `java` or `dalvikvm` would.

use std::process::ExitCode;

use super::java_options::JavaOptions;
use super::options::{JdkOption, LevelOptions, StorageOptions};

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
    words: Vec<String>,

    #[command(flatten)]
    jdk: JdkOption,

    #[command(flatten)]
    levels: LevelOptions,

    #[command(flatten)]
    storage: StorageOptions,

    #[command(flatten)]
    java: JavaOptions,

    #[command(flatten)]
    boot: BootOptions,
}

/// Options that change how the JDK boots, so that no snapshot can serve them.
#[derive(clap::Args)]
#[command(next_help_heading = "Boot options")]
struct BootOptions {
    /// (-Xbootclasspath/a:) Search these after the JDK's own classes
    #[arg(long, value_name = "PATH")]
    boot_append: Vec<String>,

    /// (-Xbootclasspath/p:) Search these before the JDK's own classes (JDK 8)
    #[arg(long, value_name = "PATH")]
    boot_prepend: Vec<String>,

    /// (-Xbootclasspath:) Search these instead of the JDK's own classes (JDK 8)
    #[arg(long, value_name = "PATH")]
    boot_class_path: Option<String>,

    /// Folders and jars of modules
    #[arg(short = 'p', long, value_name = "PATH")]
    module_path: Option<String>,

    /// Run the main class of this module
    #[arg(short, long, value_name = "MODULE[/MAIN]")]
    module: Option<String>,

    /// Resolve these modules too
    #[arg(long, value_name = "MODULE,...")]
    add_modules: Vec<String>,

    /// Export a package to another module, or to ALL-UNNAMED
    #[arg(long, value_name = "MODULE/PACKAGE=TARGET")]
    add_exports: Vec<String>,

    /// Open a package to reflection by another module, or by ALL-UNNAMED
    #[arg(long, value_name = "MODULE/PACKAGE=TARGET")]
    add_opens: Vec<String>,

    /// Let a module read another
    #[arg(long, value_name = "MODULE=TARGET")]
    add_reads: Vec<String>,
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("running code is not implemented yet")
}
