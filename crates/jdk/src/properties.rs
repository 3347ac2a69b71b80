//! The system properties that HotSpot and the launcher would supply.

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clinit_os::locale::{self, LocaleName};
use clinit_vm::{CompileMode, Thread};
use nix::unistd::{Uid, User};

use crate::state::{OpenJdk, Property, open_jdk, run_options};

const MIXED_MODE: &str = "mixed mode";

/// `java.vm.info`, in HotSpot's words.
pub fn vm_info(mode: CompileMode) -> &'static str {
    match mode {
        CompileMode::Never => "interpreted mode",
        CompileMode::WhenHot => MIXED_MODE,
        CompileMode::AtFirstCall => "compiled mode",
    }
}

pub fn owned<'a>(properties: impl IntoIterator<Item = (&'a str, &'a str)>) -> impl Iterator<Item = Property> {
    properties.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned()))
}

pub fn join_paths(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(":")
}

/// What Java calls this machine's processor.
pub fn architecture() -> &'static str {
    match env::consts::ARCH {
        "x86_64" => "amd64",
        other => other,
    }
}

/// Every property, each overriding those before it.
pub fn all(t: &mut Thread) -> Vec<Property> {
    let opened = open_jdk(t);
    let of_process = of_process().into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let run = run_options(t);
    let class_path = ("java.class.path".to_owned(), run.class_path.clone().unwrap_or_default());
    let mut properties: Vec<_> = of_vm(&opened).into_iter().chain(of_process).chain([class_path]).collect();
    properties.extend((opened.release.properties)(&opened));
    properties.extend(opened.options.properties.clone());
    properties.extend(run.properties.iter().cloned());
    properties
}

fn of_vm(opened: &OpenJdk) -> Vec<Property> {
    let home = opened.jdk.home().to_string_lossy();
    owned([
        ("java.home", &*home),
        ("java.vm.info", MIXED_MODE),
        ("java.vm.name", concat!("OpenJDK 64-Bit VM (clinit ", env!("CARGO_PKG_VERSION"), ")")),
        ("java.vm.specification.name", "Java Virtual Machine Specification"),
        ("java.vm.specification.vendor", "Oracle Corporation"),
        ("java.vm.vendor", "clinit"),
        ("java.vm.version", opened.jdk.version()),
        ("file.separator", "/"),
        ("line.separator", "\n"),
        ("path.separator", ":"),
        ("os.arch", architecture()),
        ("os.name", "Linux"),
        ("sun.arch.data.model", "64"),
        ("sun.cpu.endian", "little"),
        ("sun.io.unicode.encoding", "UnicodeLittle"),
        ("sun.java.launcher", "SUN_STANDARD"),
    ])
    .collect()
}

/// The properties that differ from one process to the next. `None` means that this one lacks the property.
pub fn of_process() -> [(&'static str, Option<String>); 14] {
    let user = User::from_uid(Uid::current()).ok().flatten();
    let home = user.as_ref().map(|user| user.dir.to_string_lossy().into_owned()).or_else(|| env::var("HOME").ok());
    let (display, format) = (LocaleName::of("LC_MESSAGES"), LocaleName::of("LC_CTYPE"));
    let terminal_encoding = |is_terminal: bool| is_terminal.then(locale::encoding);
    let libraries = env::var("LD_LIBRARY_PATH").map(|path| path + ":").unwrap_or_default();
    [
        ("user.dir", Some(current_folder())),
        ("user.home", Some(home.unwrap_or_else(|| "?".into()))),
        ("user.name", Some(user.map_or_else(|| "?".into(), |user| user.name))),
        ("user.language.format", (format.language != display.language).then_some(format.language)),
        ("user.country.format", format.country.filter(|country| display.country.as_ref() != Some(country))),
        ("user.language", Some(display.language)),
        ("user.country", display.country),
        ("user.timezone", None),
        ("os.version", Some(rustix::system::uname().release().to_string_lossy().into_owned())),
        ("java.library.path", Some(libraries + &library_folders())),
        ("java.io.tmpdir", Some("/tmp".into())),
        ("sun.java.command", None),
        ("sun.stdout.encoding", terminal_encoding(io::stdout().is_terminal())),
        ("sun.stderr.encoding", terminal_encoding(io::stderr().is_terminal())),
    ]
}

pub fn current_folder() -> String {
    env::current_dir().map_or_else(|_| "/".into(), |folder| folder.to_string_lossy().into_owned())
}

/// OpenJDK's own list, and then the folders where Debian keeps JNI libraries.
fn library_folders() -> String {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    format!("/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib:{multiarch}/jni:{multiarch}:/usr/lib/jni")
}
