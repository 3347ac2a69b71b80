//! Finding the cause of a crash among the inputs.

use clinit_linker::load;
use clinit_loaders::{CopyId, Smali, thrown_text};
use clinit_model::descriptor::internal_name;
use serde::Serialize;

use super::Resolution;
use super::crash::{CLASS_CAST, CLASS_NOT_FOUND, Crash, NO_CLASS_DEF};
use crate::Result;
use crate::read::Codebase;
use crate::report::{Finding, Mapping};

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
        let wanted = crash.cast().map(|[_, wanted]| stored(wanted)).filter(|class| self.is_defined_twice(class));
        let subject = of_finding.and_then(class_of).or(wanted.clone());
        let subject = subject.or(classes.first().cloned()).or(frame.map(|(class, _)| class));
        let resolution = subject.map(|class| self.which(&class, from)).transpose()?;
        mapping.inspect(|mapping| mapping.apply(&mut report));
        let verdict = match &resolution {
            _ if !report.findings.is_empty() => "these inputs have the fault",
            Some(resolution) if resolution.loader.is_none() => "the class does not load from these inputs either",
            _ if wanted.is_some() => "two loaders define the class, and an object of one is no instance of the other",
            _ if crash.cast().is_some_and(|[from, to]| from == to) => {
                "two loaders defined the class; name each with --plugin to see which"
            }
            _ if crash.is_of_initializer() => {
                "the class loads, but its initialiser threw; the first ExceptionInInitializerError in the log says what"
            }
            _ => {
                "these inputs do not have the fault, so the crash came from other versions, another order or another loader"
            }
        };
        Ok(Diagnosis { crash: crash.clone(), verdict: verdict.into(), findings: report.findings, resolution })
    }

    fn is_defined_twice(&self, class: &str) -> bool {
        let loaders = &self.loaders;
        let mut probe = loaders.probe(loaders.newest_level());
        let is_defined = |&&copy: &&CopyId| {
            load(&mut probe, loaders.loader_of(copy), class).is_ok_and(|loaded| loaders.copy_of(&loaded) == Some(copy))
        };
        loaders.copies_of(class).iter().filter(is_defined).count() > 1
    }
}

/// The class that a finding is about. One about a package or a library goes by the class that uses it.
fn class_of(finding: &Finding) -> Option<String> {
    let is_of_class = finding.symbol.contains(';') && !finding.symbol.ends_with("*;");
    let symbol = if is_of_class { &finding.symbol } else { &finding.uses.first()?.method };
    Some(Smali::parse(symbol).class.to_owned())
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
        // The finding may be a wrapper, whose text ends with that of its cause.
        let is_thrown = |text: &str| text.lines().next().is_some_and(|line| line.ends_with(&thrown));
        let has_text = is_thrown(&finding.thrown())
            || finding.uses.iter().any(|entry| entry.throws.as_deref().is_some_and(is_thrown));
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
