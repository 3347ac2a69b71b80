//! Reading a stack trace or a logcat as it was pasted.

use clinit_model::descriptor::binary_name;
use serde::Serialize;

pub(super) const CLASS_NOT_FOUND: &str = "java.lang.ClassNotFoundException";
pub(super) const NO_CLASS_DEF: &str = "java.lang.NoClassDefFoundError";
pub(super) const CLASS_CAST: &str = "java.lang.ClassCastException";
const FAILED_INITIALIZER: &str = "java.lang.ExceptionInInitializerError";
const FAILED_BOOTSTRAP: &str = "java.lang.BootstrapMethodError";
const FAILED_SERVICE: &str = "java.util.ServiceConfigurationError";
const SECURITY: &str = "java.lang.SecurityException";

const LOADING_FAULTS: &[&str] = &[
    CLASS_NOT_FOUND,
    NO_CLASS_DEF,
    CLASS_CAST,
    FAILED_INITIALIZER,
    FAILED_BOOTSTRAP,
    FAILED_SERVICE,
    SECURITY,
    "java.lang.AbstractMethodError",
    "java.lang.ClassCircularityError",
    "java.lang.ClassFormatError",
    "java.lang.IllegalAccessError",
    "java.lang.IllegalAccessException",
    "java.lang.IncompatibleClassChangeError",
    "java.lang.InstantiationError",
    "java.lang.LayerInstantiationException",
    "java.lang.LinkageError",
    "java.lang.NoSuchFieldError",
    "java.lang.NoSuchFieldException",
    "java.lang.NoSuchMethodError",
    "java.lang.NoSuchMethodException",
    "java.lang.UnsatisfiedLinkError",
    "java.lang.UnsupportedClassVersionError",
    "java.lang.VerifyError",
    "java.lang.module.FindException",
    "java.lang.module.ResolutionException",
    "java.lang.reflect.InaccessibleObjectException",
];

/// A `SecurityException` is about loading only if it has one of these. Most are about a permission.
const WORDS_OF_LOADING: [&str; 8] = [
    "sealing violation",
    "signer information",
    "digest",
    "signature file",
    "signature block",
    "manifest section",
    "Prohibited package name",
    "Writable dex file",
];

/// The lines that begin the trace of an exception that nothing caught.
const FATAL: [&str; 2] = ["FATAL EXCEPTION", "Exception in thread"];
const PLATFORM_PACKAGES: [&str; 4] = ["java.", "jdk.", "sun.", "dalvik."];

/// A fault of class loading, as a log has it.
#[derive(Clone, Debug, Serialize)]
pub struct Crash {
    pub error: String,
    pub message: String,
    /// As `p.C.m`: the initialiser that threw, or else the first frame outside the platform's loaders.
    pub frame: Option<String>,
}

impl Crash {
    /// The first fault of loading in the log's fatal exception, or without one, in the whole log. Whatever a logger
    /// has put in front of each line is passed over.
    pub fn find(log: &str) -> Option<Crash> {
        let fatal = FATAL.iter().filter_map(|marker| log.find(marker)).min();
        fatal.and_then(|start| Crash::first_in(&log[start..])).or_else(|| Crash::first_in(log))
    }

    fn first_in(log: &str) -> Option<Crash> {
        let mut lines = log.lines();
        let mut wrapper: Option<Crash> = None;
        while let Some(line) = lines.next() {
            let Some((error, message)) = fault_in(line) else { continue };
            let initializer = (error == FAILED_INITIALIZER).then(|| failed_initializer(lines.clone())).flatten();
            let is_own = |frame: &&str| !PLATFORM_PACKAGES.iter().any(|package| frame.starts_with(package));
            let frame = initializer.or_else(|| next_frames(lines.clone()).find(is_own));
            let crash = Crash { error: error.into(), message: message.into(), frame: frame.map(str::to_owned) };
            // These two are only the wrapping of their cause, if that is a fault of loading too.
            if ![FAILED_INITIALIZER, FAILED_BOOTSTRAP].contains(&error) {
                return Some(crash);
            }
            if wrapper.is_some() {
                break;
            }
            wrapper = Some(crash);
        }
        wrapper
    }

    pub(super) fn is_of_initializer(&self) -> bool {
        self.error == FAILED_INITIALIZER || self.message.starts_with("Could not initialize")
    }

    /// The names in the message, in order and with dots. A descriptor gives the classes in it.
    pub(super) fn names(&self) -> Vec<String> {
        let message = self.message.split(" on path:").next().unwrap_or_default();
        let message = message.split(" (declaration of").next().unwrap_or_default();
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '.' | '/' | '_' | '$');
        let name = |piece: &str| {
            let word = piece.trim_end_matches(|c| !is_part(c));
            let word = word.split_once('L').filter(|_| piece.ends_with(';')).map_or(word, |(_, name)| name);
            binary_name(word.trim_matches('.'))
        };
        message.split_inclusive(|c| !is_part(c)).map(name).filter(|name| !name.is_empty()).collect()
    }

    /// The class that was not found, in any runtime's wording.
    pub(super) fn missing_class(&self) -> Option<String> {
        let names = self.names();
        let position = match self.message.split(' ').next()? {
            _ if self.error == FAILED_SERVICE && self.message.ends_with(" not found") => {
                names.iter().position(|word| word == "Provider")? + 1
            }
            _ if ![CLASS_NOT_FOUND, NO_CLASS_DEF].contains(&&*self.error) => return None,
            "Failed" | "Could" | "Didn't" => names.len().checked_sub(1)?,
            _ => 0,
        };
        names.into_iter().nth(position)
    }

    /// The two classes of a failed cast: the object's, and the one that was wanted.
    pub(super) fn cast(&self) -> Option<[&str; 2]> {
        let (from, to) = self.message.split_once(" cannot be cast to ").filter(|_| self.error == CLASS_CAST)?;
        Some([from.rsplit(' ').next()?, to.trim_start_matches("class ").split(' ').next()?])
    }
}

/// The first error of loading that a line names, and its message.
fn fault_in(line: &str) -> Option<(&'static str, &str)> {
    let found = LOADING_FAULTS.iter().filter_map(|&error| Some((line.find(error)?, error))).min();
    let (start, error) = found.filter(|_| frame_in(line).is_none())?;
    let message = line[start + error.len()..].trim_start_matches(':').trim();
    (error != SECURITY || WORDS_OF_LOADING.iter().any(|words| message.contains(words))).then_some((error, message))
}

/// The frames of the next stack trace among these lines.
fn next_frames<'l>(lines: impl Iterator<Item = &'l str>) -> impl Iterator<Item = &'l str> {
    lines.skip_while(|line| frame_in(line).is_none()).map_while(frame_in)
}

/// The trace of an `ExceptionInInitializerError` starts at the class's user. Only its cause shows the initialiser.
fn failed_initializer<'l>(lines: impl Iterator<Item = &'l str>) -> Option<&'l str> {
    next_frames(lines.skip_while(|line| !line.contains("Caused by:"))).find(|frame| frame.ends_with(".<clinit>"))
}

/// The method of a line such as `at java.base/p.C.m(C.java:1)`.
fn frame_in(line: &str) -> Option<&str> {
    let (head, _) = line.split_once('(')?;
    let mut words = head.split_whitespace().rev();
    let method = words.next().filter(|_| words.next().is_some_and(|word| word == "at" || word.ends_with(":at")))?;
    method.rsplit('/').next()
}
