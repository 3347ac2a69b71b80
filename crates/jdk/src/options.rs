//! What the user asked for, parted by whether it can change once the JDK has booted.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clinit_os::locale;
use clinit_vm::CompileMode;

/// Everything besides the JDK that shapes a booted VM. Runs with equal options can share a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BootOptions {
    /// The system properties that the JDK may read as it boots.
    pub properties: BTreeMap<String, String>,
    /// The locale's character set, in which file names, arguments and the environment are.
    pub encoding: String,
    /// `-Xbootclasspath`, which only JDK 8 has.
    pub class_path: Option<Vec<PathBuf>>,
    /// `-Xbootclasspath/p`, which only JDK 8 has.
    pub prepend: Vec<PathBuf>,
    /// `-Xbootclasspath/a`.
    pub append: Vec<PathBuf>,
    /// `-esa`.
    pub system_assertions: bool,
}

/// The starts of the names of the properties that the JDK reads while it boots and then keeps.
const READ_AT_BOOT: &[&str] = &[
    "file.encoding",
    "java.endorsed.",
    "java.home",
    "java.lang.",
    "java.nio.file.spi.",
    "java.protocol.",
    "java.security.debug",
    "java.security.manager",
    "java.system.",
    "java.util.concurrent.",
    "jdk.attach.",
    "jdk.internal.",
    "jdk.io.",
    "jdk.jar.",
    "jdk.module.",
    "jdk.net.",
    "jdk.reflect.",
    "jdk.util.",
    "sun.boot.",
    "sun.io.",
    "sun.misc.",
    "sun.nio.",
    "sun.reflect.",
    "sun.std",
];

/// With one of these, booting loads classes from the class path.
const LOAD_USER_CODE: &[&str] = &["java.security.manager", "java.system.class.loader", "java.nio.file.spi."];

/// With one of these, booting reads files that are not the JDK's.
const NAME_FILES: &[&str] =
    &["java.class.path", "java.endorsed.", "jdk.module.path", "jdk.module.upgrade.", "jdk.module.patch.", "sun.boot."];

/// The properties by which HotSpot hands options to the module system. Those that end in a dot take a count.
const MODULE_OPTIONS: [(&str, &str); 10] = [
    ("--module-path", "jdk.module.path"),
    ("--upgrade-module-path", "jdk.module.upgrade.path"),
    ("--patch-module", "jdk.module.patch."),
    ("--limit-modules", "jdk.module.limitmods"),
    ("--add-modules", "jdk.module.addmods."),
    ("--add-exports", "jdk.module.addexports."),
    ("--add-opens", "jdk.module.addopens."),
    ("--add-reads", "jdk.module.addreads."),
    ("--enable-native-access", "jdk.module.enable.native.access."),
    ("--illegal-native-access", "jdk.module.illegal.native.access"),
];

fn module_property(option: &str) -> &'static str {
    MODULE_OPTIONS.iter().find(|(name, _)| *name == option).expect("an option of the module system").1
}

fn starts_with_any(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
}

impl BootOptions {
    /// The options that `run` needs in this process's locale.
    pub fn for_run(run: &RunOptions) -> BootOptions {
        let loads_user_code = run.properties.iter().any(|(name, _)| starts_with_any(name, LOAD_USER_CODE));
        let needed = run.properties.iter().filter(|(name, _)| loads_user_code || starts_with_any(name, READ_AT_BOOT));
        let mut properties: BTreeMap<_, _> = needed.cloned().collect();
        if loads_user_code {
            properties.insert("java.class.path".into(), run.class_path.clone().unwrap_or_default());
        }
        BootOptions {
            properties,
            encoding: locale::encoding(),
            class_path: None,
            prepend: Vec::new(),
            append: Vec::new(),
            system_assertions: run.system_assertions,
        }
    }

    /// Adds an option of the module system, such as `--add-opens`.
    pub fn add_module_option(&mut self, option: &str, value: &str) {
        let (property, count) = (module_property(option), self.module_option(option).count());
        let name = if property.ends_with('.') { format!("{property}{count}") } else { property.to_owned() };
        self.properties.insert(name, value.to_owned());
    }

    pub(crate) fn module_option(&self, option: &str) -> impl Iterator<Item = &str> {
        let property = module_property(option);
        self.properties.iter().filter(move |(name, _)| name.starts_with(property)).map(|(_, value)| value.as_str())
    }

    /// The options of the module system, as `java` would be given them.
    pub(crate) fn as_arguments(&self) -> impl Iterator<Item = String> {
        let options = MODULE_OPTIONS.into_iter().map(|(option, _)| option);
        options.flat_map(|option| self.module_option(option).map(move |value| format!("{option}={value}")))
    }

    /// Whether booting reads only the JDK's files, so that its outcome holds for as long as the JDK does.
    pub fn is_reusable(&self) -> bool {
        let names_files = self.properties.keys().any(|name| starts_with_any(name, NAME_FILES));
        !names_files && self.class_path.is_none() && self.prepend.is_empty() && self.append.is_empty()
    }
}

/// What each run sets for itself.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct RunOptions {
    /// The app loader's path, with wildcards expanded. `None` leaves it as it is.
    pub class_path: Option<String>,
    /// `-D`, in order.
    pub properties: Vec<(String, String)>,
    /// `-ea` and `-da`, in order: `+` or `-`, then nothing, a class, or a package and `...`.
    pub assertions: Vec<String>,
    /// `-esa`.
    pub system_assertions: bool,
    pub agents: Vec<Agent>,
    pub max_heap: Option<usize>,
    /// `-XX:ActiveProcessorCount`.
    pub processors: Option<i32>,
    pub exits_when_out_of_memory: bool,
    pub ignores_explicit_gc: bool,
    pub refuses_attach: bool,
    pub max_direct_memory: Option<usize>,
    pub stack_size: Option<usize>,
    pub verbose_class: bool,
    /// `--trace`: the file to write when the run ends.
    pub trace: Option<PathBuf>,
    /// `--leaks` and `--report`.
    pub reports: Vec<clinit_report::Output>,
    pub enable_preview: bool,
    pub no_verify: bool,
    pub gc_stress: bool,
    pub compiler: CompilerOptions,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct CompilerOptions {
    pub mode: CompileMode,
    /// `--perf-map`.
    pub writes_perf_map: bool,
    /// `--verbose-compiler`.
    pub logs: bool,
    pub exits_at_random: bool,
}

impl RunOptions {
    /// These options as `java` would be given them, for a program that starts another like itself.
    pub(crate) fn as_arguments(&self) -> Vec<String> {
        let properties = self.properties.iter().filter(|(name, _)| name != "sun.java.command");
        let properties = properties.map(|(name, value)| format!("-D{name}={value}"));
        let assertions = self.assertions.iter().map(|rule| {
            let option = if rule.starts_with('-') { "-da" } else { "-ea" };
            format!("{option}:{}", rule.trim_start_matches(['+', '-'])).trim_end_matches(':').to_owned()
        });
        let sizes = [("-Xmx", self.max_heap), ("-Xss", self.stack_size)];
        let sizes = sizes.into_iter().filter_map(|(option, bytes)| Some(format!("{option}{}", bytes?)));
        let agents = self.agents.iter().map(|Agent { jar, options }| {
            let options = options.as_ref().map(|options| format!("={options}")).unwrap_or_default();
            format!("-javaagent:{}{options}", jar.display())
        });
        let preview = self.enable_preview.then(|| "--enable-preview".to_owned());
        let mode = match self.compiler.mode {
            CompileMode::Never => Some("-Xint".to_owned()),
            CompileMode::WhenHot => None,
            CompileMode::AtFirstCall => Some("-Xcomp".to_owned()),
        };
        properties.chain(assertions).chain(sizes).chain(agents).chain(preview).chain(mode).collect()
    }
}

/// What `-javaagent:JAR=OPTIONS` names.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Agent {
    pub jar: PathBuf,
    pub options: Option<String>,
}

impl Agent {
    /// `text` is `JAR` or `JAR=OPTIONS`.
    pub fn named(text: &str) -> Agent {
        let (jar, options) = text.split_once('=').unzip();
        Agent { jar: jar.unwrap_or(text).into(), options: options.map(str::to_owned) }
    }
}
