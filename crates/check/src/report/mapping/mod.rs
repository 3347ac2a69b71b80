//! The mapping file of R8 or ProGuard, by which obfuscated names are restored.
//!
//! The `proguard` crate is not used. Its mapper restores no field, and cannot tell overloads apart by their return
//! type. Only its parser of one line would serve, and the crate takes 8 seconds of CPU time to build.

mod members;
mod retrace;

use std::path::Path;

use clinit_container::read_text;
use clinit_loaders::Smali;
use clinit_model::descriptor::{binary_name, internal_name};
use rustc_hash::{FxHashMap, FxHashSet};

use self::retrace::Frame;
use super::{Finding, Report, Use};
use crate::{Error, Result};

/// A class's members are parsed only when one is asked for, since the mapping of a large app has millions.
#[derive(Debug)]
pub struct Mapping {
    text: String,
    /// By obfuscated name, with dots.
    classes: FxHashMap<Box<str>, MappedClass>,
    /// The obfuscated name for each original one.
    renamed: FxHashMap<Box<str>, Box<str>>,
}

#[derive(Debug)]
struct MappedClass {
    original: Box<str>,
    members: std::ops::Range<usize>,
}

impl Mapping {
    pub fn read(path: &Path) -> Result<Mapping> {
        let text = read_text(path)?;
        let (mut classes, mut renamed) = (FxHashMap::<Box<str>, MappedClass>::default(), FxHashMap::default());
        let (mut current, mut offset) = (None, 0);
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            offset += line.len();
            let refuse = || {
                Error::new(
                    format_args!("{}:{number}", path.display()),
                    "not a line of an R8 mapping, such as `com.example.Main -> a.b:`",
                )
            };
            let line = line.trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (original, obfuscated) = line.split_once("->").ok_or_else(refuse)?;
            if let Some(obfuscated) = obfuscated.strip_suffix(':').map(str::trim) {
                classes.insert(
                    obfuscated.into(),
                    MappedClass { original: original.trim().into(), members: offset..offset },
                );
                renamed.insert(original.trim().into(), obfuscated.into());
                current = classes.get_mut(obfuscated);
            } else {
                current.as_mut().ok_or_else(refuse)?.members.end = offset;
            }
        }
        if classes.is_empty() {
            return Err(Error::new(path.display(), "it maps no class; give R8's mapping.txt"));
        }
        Ok(Mapping { text, classes, renamed })
    }

    /// The name that a class has in the inputs, given its name in the source. Both have dots.
    pub fn obfuscated_name<'a>(&'a self, original: &'a str) -> &'a str {
        self.renamed.get(original).map_or(original, |name| name)
    }

    /// Restores the names in all but each finding's message, which stays the text that is thrown.
    pub fn apply(&self, report: &mut Report) {
        report.findings.iter_mut().for_each(|finding| self.restore_finding(finding));
        for unchecked in report.unchecked.iter_mut().filter(|unchecked| !unchecked.uses.is_empty()) {
            unchecked.what = self.restore(&unchecked.what);
            unchecked.uses = self.restore_uses(&unchecked.uses);
        }
    }

    fn restore_finding(&self, finding: &mut Finding) {
        finding.symbol = self.restore(&finding.symbol);
        finding.path = self.restore_path(finding);
        finding.uses = self.restore_uses(&finding.uses);
        finding.notes.iter_mut().chain(&mut finding.help).for_each(|text| *text = self.restore_text(text));
        let message = self.restore_text(&finding.message);
        if message != finding.message {
            finding.notes.insert(0, format!("with the classes' own names: {message}"));
        }
    }

    /// The path goes on through the methods that were inlined at the first use.
    fn restore_path(&self, finding: &Finding) -> Vec<String> {
        let mut path: Vec<_> = finding.path.iter().map(|method| self.restore(method)).collect();
        if let Some(first) = finding.uses.first().filter(|first| finding.path.last() == Some(&first.method))
            && let Some(position) = first.positions.first()
        {
            path.extend(self.retrace(&first.method, position).into_iter().skip(1).map(|frame| frame.method));
        }
        path
    }

    /// One use in obfuscated code may be several in the source, and one that was inlined in several places is one.
    fn restore_uses(&self, uses: &[Use]) -> Vec<Use> {
        let (mut restored, mut seen) = (Vec::new(), FxHashSet::default());
        for entry in uses {
            let retraced = entry.positions.iter().filter_map(|position| self.retrace(&entry.method, position).pop());
            let mut frames: Vec<_> = retraced.collect();
            if frames.is_empty() {
                frames.push(Frame { method: self.restore(&entry.method), line: entry.line });
            }
            for Frame { method, line } in frames {
                if seen.insert((method.clone(), line, &entry.location, &entry.throws)) {
                    let is_mapped = self.classes.contains_key(&*binary_name(Smali::parse(&entry.method).class));
                    let file = if is_mapped { Some(self.file_of(&method)) } else { entry.file.clone() };
                    let line = line.filter(|&line| line > 0);
                    let (location, throws, positions) = (entry.location.clone(), entry.throws.clone(), Vec::new());
                    restored.push(Use { method, line, file, location, throws, positions, ..*entry });
                }
            }
        }
        restored
    }

    /// The source file of a restored symbol.
    fn file_of(&self, symbol: &str) -> String {
        let class = binary_name(Smali::parse(symbol).class);
        let stated = self.classes.get(self.obfuscated_name(&class)).and_then(|class| self.source_file(class));
        let outermost = class.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
        stated.unwrap_or_else(|| format!("{outermost}.java"))
    }

    /// R8 writes `# {"id":"sourceFile","fileName":"Main.kt"}` under the class.
    fn source_file(&self, class: &MappedClass) -> Option<String> {
        let comment = self.text[class.members.start..].lines().next()?.trim().strip_prefix('#')?;
        Some(serde_json::from_str::<serde_json::Value>(comment).ok()?.get("fileName")?.as_str()?.to_owned())
    }

    fn class_name(&self, internal: &str) -> String {
        self.classes
            .get(&*binary_name(internal))
            .map_or_else(|| internal.to_owned(), |class| internal_name(&class.original))
    }

    /// Replaces each name of a class in a message, be it written with dots or as a descriptor.
    pub fn restore_text(&self, text: &str) -> String {
        let is_part = |c: char| c.is_alphanumeric() || matches!(c, '.' | '/' | '_' | '$');
        let restore = |piece: &str| {
            let word = piece.trim_end_matches(|c| !is_part(c));
            let rest = &piece[word.len()..];
            if let Some(start) = word.find('L').filter(|_| rest == ";") {
                return format!("{}{};", &word[..=start], self.class_name(&word[start + 1..]));
            }
            // A name without a package is too like an English word to be told from one.
            let ends = word.match_indices('.').map(|(at, _)| at).chain([word.len()]).rev();
            let mut known = ends
                .filter(|&end| word[..end].contains(['.', '/']))
                .filter_map(|end| Some((end, self.classes.get(&*binary_name(&word[..end]))?)));
            known
                .next()
                .filter(|(end, class)| binary_name(&word[..*end]) != *class.original)
                .map_or_else(|| piece.to_owned(), |(end, class)| format!("{}{}", class.original, &piece[end..]))
        };
        text.split_inclusive(|c| !is_part(c)).map(restore).collect()
    }
}
