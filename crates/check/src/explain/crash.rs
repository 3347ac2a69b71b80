//! Reading a stack trace or a logcat as it was pasted, and finding its cause among the inputs.

use clinit_loaders::{Smali, thrown_text};
use clinit_model::descriptor::{binary_name, internal_name};
use serde::Serialize;

use super::Resolution;
use crate::Result;
use crate::read::Codebase;
use crate::report::{Finding, Mapping};

const CLASS_NOT_FOUND: &str = "java.lang.ClassNotFoundException";
const NO_CLASS_DEF: &str = "java.lang.NoClassDefFoundError";
const CLASS_CAST: &str = "java.lang.ClassCastException";
const FAILED_INITIALIZER: &str = "java.lang.ExceptionInInitializerError";

const LOADING_FAULTS: &[&str] = &[
    CLASS_NOT_FOUND,
    NO_CLASS_DEF,
    CLASS_CAST,
    FAILED_INITIALIZER,
    "java.lang.AbstractMethodError",
    "java.lang.ClassCircularityError",
    "java.lang.ClassFormatError",
    "java.lang.IllegalAccessError",
    "java.lang.IncompatibleClassChangeError",
    "java.lang.InstantiationError",
    "java.lang.LayerInstantiationException",
    "java.lang.LinkageError",
    "java.lang.NoSuchFieldError",
    "java.lang.NoSuchMethodError",
    "java.lang.UnsatisfiedLinkError",
    "java.lang.UnsupportedClassVersionError",
    "java.lang.VerifyError",
    "java.lang.module.FindException",
    "java.lang.module.ResolutionException",
];

/// The lines that begin the trace of an exception that nothing caught.
const FATAL: [&str; 2] = ["FATAL EXCEPTION", "Exception in thread"];

/// A fault of class loading, as a log has it.
#[derive(Clone, Debug, Serialize)]
pub struct Crash {
    pub error: String,
    pub message: String,
    /// The first frame outside the platform's loaders, as `p.C.m`.
    pub frame: Option<String>,
}

/// A crash, set against the inputs.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub crash: Crash,
    /// In a sentence, whether the inputs account for it.
    pub verdict: String,
    pub findings: Vec<Finding>,
    /// The class that the crash is about, if it names one.
    #[serde(flatten)]
    pub resolution: Option<Resolution>,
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
        let mut first: Option<Crash> = None;
        while let Some(line) = lines.next() {
            let found = LOADING_FAULTS.iter().filter_map(|&error| Some((line.find(error)?, error))).min();
            let Some((start, error)) = found.filter(|_| frame_in(line).is_none()) else { continue };
            let message = line[start + error.len()..].trim_start_matches(':').trim();
            let frames = lines.clone().skip_while(|line| frame_in(line).is_none()).map_while(frame_in);
            let mut frames =
                frames.filter(|frame| !["java.", "jdk.", "sun.", "dalvik."].iter().any(|own| frame.starts_with(own)));
            let crash = Crash { error: error.into(), message: message.into(), frame: frames.next().map(str::to_owned) };
            // A failed initialiser is only the wrapping of its cause, if that is a fault of loading too.
            if error != FAILED_INITIALIZER {
                return Some(crash);
            }
            if first.replace(crash).is_some() {
                break;
            }
        }
        first
    }

    /// The names in the message, in order and with dots. A descriptor gives the classes in it.
    fn names(&self) -> Vec<String> {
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
    fn missing_class(&self) -> Option<String> {
        let names = self.names();
        let position = match self.message.split(' ').next()? {
            _ if ![CLASS_NOT_FOUND, NO_CLASS_DEF].contains(&&*self.error) => return None,
            "Failed" | "Could" | "Didn't" => names.len().checked_sub(1)?,
            _ => 0,
        };
        names.into_iter().nth(position)
    }
}

/// The method of a line such as `at java.base/p.C.m(C.java:1)`.
fn frame_in(line: &str) -> Option<&str> {
    let (head, _) = line.split_once('(')?;
    let mut words = head.split_whitespace().rev();
    let method = words.next().filter(|_| words.next().is_some_and(|word| word == "at" || word.ends_with(":at")))?;
    method.rsplit('/').next()
}

impl Codebase {
    /// Sets a crash against the inputs. With a mapping, the crash may have either set of names.
    pub fn diagnose(&self, crash: &Crash, from: Option<&str>, mapping: Option<&Mapping>) -> Result<Diagnosis> {
        let stored = |name: &str| internal_name(mapping.map_or(name, |mapping| mapping.obfuscated_name(name)));
        let names = crash.names();
        let frame = crash.frame.as_deref().and_then(|frame| frame.rsplit_once('.'));
        let frame = frame.map(|(class, method)| (stored(class), method));
        // A name is a class's, or a member's with its class in front.
        let owners = names.iter().flat_map(|name| [Some(&**name), name.rsplit_once('.').map(|(class, _)| class)]);
        let known = owners.flatten().map(stored).filter(|class| self.has_class(class));
        let classes: Vec<_> = crash.missing_class().map(|name| stored(&name)).into_iter().chain(known).collect();

        let mut report = self.check()?;
        let clues = Clues { crash, names: &names, classes: &classes, frame: frame.as_ref() };
        let best = report.findings.iter().map(|finding| clues.score(finding)).max().filter(|&score| score > 0);
        report.findings.retain(|finding| Some(clues.score(finding)) == best);
        let of_finding = report.findings.first().filter(|_| crash.missing_class().is_none());
        let of_finding = of_finding.map(|finding| Smali::parse(&finding.symbol).class.to_owned());
        let subject = of_finding.or(classes.first().cloned()).or(frame.map(|(class, _)| class));
        let resolution = subject.map(|class| self.which(&class, from)).transpose()?;
        mapping.inspect(|mapping| mapping.apply(&mut report));
        let verdict = match &resolution {
            _ if !report.findings.is_empty() => "these inputs have the fault",
            Some(resolution) if resolution.loader.is_none() => "the class does not load from these inputs either",
            _ if crash.error == FAILED_INITIALIZER || crash.message.starts_with("Could not initialize") => {
                "the class loads, but its initialiser threw; the first ExceptionInInitializerError in the log says what"
            }
            _ => {
                "these inputs do not have the fault, so the crash came from other versions, another order or another loader"
            }
        };
        Ok(Diagnosis { crash: crash.clone(), verdict: verdict.into(), findings: report.findings, resolution })
    }
}

struct Clues<'a> {
    crash: &'a Crash,
    names: &'a [String],
    /// In internal form.
    classes: &'a [String],
    /// A class in internal form, and a method's name.
    frame: Option<&'a (String, &'a str)>,
}

impl Clues<'_> {
    /// How well a finding fits, or zero if it does not. The wording may be another version's or another runtime's.
    fn score(&self, finding: &Finding) -> u32 {
        let Smali { class, member } = Smali::parse(&finding.symbol);
        let is_named = |class: &str| self.classes.iter().any(|named| named == class);
        let thrown = thrown_text(&self.crash.error, &self.crash.message);
        let has_text = finding.thrown().lines().next() == Some(&thrown)
            || finding.uses.iter().any(|entry| entry.throws.as_ref() == Some(&thrown));
        let users = || finding.uses.iter().map(|entry| Smali::parse(&entry.method));
        let is_in_frame = self.frame.is_some_and(|(class, method)| {
            users().any(|user| user.class == class && user.member.is_some_and(|(name, _)| name == *method))
        });
        let is_missing = |error: &str| [CLASS_NOT_FOUND, NO_CLASS_DEF].contains(&error);
        let fits = match member {
            _ if self.crash.error == CLASS_CAST => {
                is_named(class) && [CLASS_CAST, "duplicate-class"].contains(&&*finding.error)
            }
            // A class whose initialiser failed, or whose supertype is missing, is reported under its own name.
            _ if is_missing(&self.crash.error)
                && users().any(|user| {
                    self.classes.first().is_some_and(|first| first == user.class)
                        && user.member.is_none_or(|(name, _)| name == "<clinit>")
                }) =>
            {
                finding.error.starts_with("java.")
            }
            _ if finding.error != self.crash.error
                && !(is_missing(&finding.error) && is_missing(&self.crash.error)) =>
            {
                false
            }
            Some((name, _)) => {
                self.names.iter().any(|word| word.rsplit('.').next() == Some(name.trim_matches(['<', '>'])))
                    && (is_named(class) || is_in_frame || self.classes.is_empty())
            }
            None => is_named(class) || self.classes.is_empty() && is_in_frame,
        };
        if fits || has_text { 1 + u32::from(is_in_frame) + 2 * u32::from(has_text) } else { 0 }
    }
}
