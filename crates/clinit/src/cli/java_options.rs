//! The options of `java` that every command which runs code takes. [`super::spelling`] has their usual spellings.

use std::path::PathBuf;

use clinit_jdk::{CompilerOptions, RunOptions};
use clinit_vm::CompileMode;

use super::terminal;

/// The VM's own word, which `-D` does not change.
const FIXED_PROPERTIES: &[&str] = &[
    "java.vm.name",
    "java.vm.vendor",
    "java.vm.version",
    "java.vm.specification.name",
    "java.vm.specification.vendor",
    "java.vm.specification.version",
    "jdk.boot.class.path.append",
    "jdk.debug",
];

/// These follow `jdk.module.` in the properties by which the module options reach the JDK.
const MODULE_PROPERTIES: &[&str] = &[
    "addexports",
    "addmods",
    "addopens",
    "addreads",
    "enable.native.access",
    "limitmods",
    "patch",
    "path",
    "upgrade.path",
];

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Java options")]
pub struct JavaOptions {
    /// Set a system property
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    pub properties: Vec<String>,

    /// (-Xmx) The most that the heap may hold, such as 512m
    #[arg(long, value_name = "SIZE", value_parser = heap_size, overrides_with = "max_heap")]
    pub max_heap: Option<usize>,

    /// (-Xss) The size of a thread's stack, such as 4m
    #[arg(long, value_name = "SIZE", value_parser = size, overrides_with = "stack_size")]
    pub stack_size: Option<usize>,

    /// (-ea[:NAME], -da[:NAME]) Turn assertions on (+) or off (-): all, those of a class, or of `package...`
    #[arg(long, value_name = "+|-[NAME]")]
    pub assertions: Vec<String>,

    #[arg(long, hide = true, overrides_with = "system_assertions")]
    pub system_assertions: Option<bool>,

    /// (-verbose:class) Print each class as it is loaded
    #[arg(long, overrides_with = "verbose_class")]
    pub verbose_class: bool,

    /// Write each class's loading, verification and initialisation to FILE, for Perfetto
    #[arg(long, value_name = "FILE", overrides_with = "trace")]
    pub trace: Option<PathBuf>,

    /// (-Xint, -Xmixed, -Xcomp) When to compile a method to machine code [default: when-hot]
    #[arg(long, value_name = "WHEN", overrides_with = "compile")]
    pub compile: Option<When>,

    /// (-XX:+PrintCompilation) Print each method as its machine code is made, loaded or dropped
    #[arg(long, overrides_with = "verbose_compiler")]
    pub verbose_compiler: bool,

    /// (-XX:+DumpPerfMapAtExit) List the compiled methods in /tmp/perf-PID.map, so that perf can name them
    #[arg(long, overrides_with = "perf_map")]
    pub perf_map: bool,

    /// (-Xverify:none) Trust the program's bytecode
    #[arg(long, overrides_with = "no_verify")]
    pub no_verify: bool,

    /// Accept class files that use the JDK's preview features
    #[arg(long, overrides_with = "enable_preview")]
    pub enable_preview: bool,

    #[arg(long, hide = true, value_parser = size, overrides_with = "max_direct_memory")]
    pub max_direct_memory: Option<usize>,

    #[command(flatten)]
    pub flags: Flags,

    /// Collect garbage all the time, to find references that the collector does not know of.
    #[arg(long, hide = true)]
    pub gc_stress: bool,

    /// Leave compiled code for the interpreter all the time, to find values that are lost on the way.
    #[arg(long, hide = true)]
    pub deopt_stress: bool,
}

/// What [`super::hotspot_flags`] turns flags into.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct Flags {
    #[arg(long, hide = true, value_parser = heap_size, overrides_with = "max_ram")]
    max_ram: Option<usize>,
    #[arg(long, hide = true, value_parser = percentage, overrides_with = "max_ram_percentage")]
    max_ram_percentage: Option<f64>,
    #[arg(long, hide = true, overrides_with = "processors")]
    processors: Option<i32>,
    #[arg(long, hide = true, overrides_with = "exit_on_out_of_memory")]
    exit_on_out_of_memory: Option<bool>,
    #[arg(long, hide = true, overrides_with = "explicit_gc")]
    explicit_gc: Option<bool>,
    #[arg(long, hide = true, overrides_with = "attach")]
    attach: Option<bool>,
    #[arg(long, hide = true)]
    unheeded: Vec<String>,
}

impl Flags {
    fn max_heap(&self) -> Option<usize> {
        let is_given = self.max_ram.is_some() || self.max_ram_percentage.is_some();
        is_given.then(|| clinit_vm::limits::share_of_memory(self.max_ram, self.max_ram_percentage))
    }
}

fn percentage(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|share| (0.0..=100.0).contains(share)).ok_or_else(|| "expected 0 to 100".to_owned())
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
pub enum When {
    Never,
    WhenHot,
    AtFirstCall,
}

impl JavaOptions {
    pub fn warn_of_unheeded(&self) {
        self.flags.unheeded.iter().for_each(|flag| terminal::warning(format_args!("{flag} has no effect on clinit")));
        for (name, _) in self.named_properties().filter(|(name, _)| is_module_property(name)) {
            terminal::warning(format_args!(
                "Ignoring system property option -D{name}, which is reserved for internal use"
            ));
        }
    }

    fn named_properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().map(|text| text.split_once('=').unwrap_or((text, "")))
    }

    /// With no class path.
    pub fn run_options(&self) -> RunOptions {
        let is_settable = |name: &str| !FIXED_PROPERTIES.contains(&name) && !is_module_property(name);
        let properties = self.named_properties().filter(|(name, _)| is_settable(name));
        RunOptions {
            class_path: None,
            properties: properties.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            assertions: self.assertions.clone(),
            system_assertions: self.system_assertions.unwrap_or_default(),
            agents: Vec::new(),
            max_heap: self.max_heap.or_else(|| self.flags.max_heap()),
            processors: self.flags.processors.filter(|&count| count > 0),
            exits_when_out_of_memory: self.flags.exit_on_out_of_memory == Some(true),
            ignores_explicit_gc: self.flags.explicit_gc == Some(false),
            refuses_attach: self.flags.attach == Some(false),
            max_direct_memory: self.max_direct_memory,
            stack_size: self.stack_size,
            verbose_class: self.verbose_class,
            trace: self.trace.clone(),
            reports: Vec::new(),
            enable_preview: self.enable_preview,
            no_verify: self.no_verify,
            gc_stress: self.gc_stress,
            compiler: CompilerOptions {
                mode: match self.compile {
                    Some(When::Never) => CompileMode::Never,
                    Some(When::WhenHot) | None => CompileMode::WhenHot,
                    Some(When::AtFirstCall) => CompileMode::AtFirstCall,
                },
                writes_perf_map: self.perf_map,
                logs: self.verbose_compiler,
                exits_at_random: self.deopt_stress,
            },
        }
    }
}

/// An option that is given several times has a number after its name.
fn is_module_property(name: &str) -> bool {
    let rest = |known: &&str| name.strip_prefix("jdk.module.")?.strip_prefix(known);
    MODULE_PROPERTIES.iter().filter_map(rest).any(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn heap_size(text: &str) -> Result<usize, String> {
    Some(size(text)?).filter(|&bytes| bytes >= 2 << 20).ok_or_else(|| "the heap must be at least 2m".to_owned())
}

/// Parses a number of bytes, with `java`'s suffixes.
pub fn size(text: &str) -> Result<usize, String> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let power = ["", "k", "m", "g", "t"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]));
    let bytes =
        power.and_then(|power| digits.parse::<usize>().ok()?.checked_mul(1024_usize.checked_pow(power as u32)?));
    bytes.ok_or_else(|| "expected a size such as 4096k, 512m or 2g".to_owned())
}
