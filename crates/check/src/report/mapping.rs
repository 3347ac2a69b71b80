//! The mapping file of R8 or ProGuard, by which obfuscated names are restored.
//!
//! The `proguard` crate is not used. Its mapper restores no field, and cannot tell overloads apart by their return
//! type. Only its parser of one line would serve, and the crate takes 8 seconds of CPU time to build.

use std::ops::RangeInclusive;
use std::path::Path;

use clinit_container::read_text;
use clinit_loaders::{Smali, class_symbol, member_symbol};
use clinit_model::Primitive;
use clinit_model::descriptor::{binary_name, internal_name};
use rustc_hash::FxHashMap;

use super::{Report, Use};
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

/// A line such as `3:5:void run(int):40:42 -> a`.
struct MappedMember<'a> {
    lines: Option<RangeInclusive<u32>>,
    result: &'a str,
    /// With its class in front if the method came from another.
    name: &'a str,
    /// `None` for a field.
    parameters: Option<&'a str>,
    original_lines: Option<(u32, Option<u32>)>,
    obfuscated: &'a str,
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
        for finding in &mut report.findings {
            finding.symbol = self.restore(&finding.symbol, None).0;
            finding.uses.iter_mut().for_each(|entry| self.restore_use(entry));
            finding.path.iter_mut().for_each(|method| *method = self.restore(method, None).0);
            finding.notes.iter_mut().chain(&mut finding.help).for_each(|text| *text = self.restore_text(text));
            let message = self.restore_text(&finding.message);
            if message != finding.message {
                finding.notes.insert(0, format!("with the classes' own names: {message}"));
            }
        }
        for unchecked in report.unchecked.iter_mut().filter(|unchecked| !unchecked.uses.is_empty()) {
            unchecked.what = self.restore(&unchecked.what, None).0;
            unchecked.uses.iter_mut().for_each(|entry| self.restore_use(entry));
        }
    }

    fn restore_use(&self, entry: &mut Use) {
        let class = self.classes.get(&*binary_name(Smali::parse(&entry.method).class));
        (entry.method, entry.line) = self.restore(&entry.method, entry.line);
        if class.is_some() {
            let owner = binary_name(Smali::parse(&entry.method).class);
            let stated = self.classes.get(self.obfuscated_name(&owner)).and_then(|class| self.source_file(class));
            let simple = owner.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
            entry.file = Some(stated.unwrap_or_else(|| format!("{simple}.java")));
        }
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

    /// Restores a symbol in smali form, and a line in it. For inlined code, it gives the method that was inlined.
    fn restore(&self, symbol: &str, line: Option<u32>) -> (String, Option<u32>) {
        let Smali { class, member } = Smali::parse(symbol);
        let original = self.class_name(class);
        let Some((name, descriptor)) = member else { return (class_symbol(&original), line) };
        let descriptor = self.restore_text(descriptor);
        let section = self.classes.get(&*binary_name(class)).map_or("", |class| &self.text[class.members.clone()]);
        let is_method = descriptor.starts_with('(');
        let members = section.lines().filter_map(MappedMember::parse);
        let namesakes: Vec<_> =
            members.filter(|member| member.obfuscated == name && member.parameters.is_some() == is_method).collect();
        // The lines of one range go from the innermost inlined method to the one that holds them all.
        let stacks = || namesakes.chunk_by(|a, b| a.lines.is_some() && a.lines == b.lines);
        let is_typed_alike =
            |stack: &&[MappedMember]| stack.last().is_some_and(|member| member.descriptor() == descriptor);
        let has_line = |stack: &&[MappedMember]| {
            stack[0].lines.as_ref().zip(line).is_some_and(|(lines, line)| lines.contains(&line))
        };
        let at_line = stacks().filter(has_line).min_by_key(|stack| !is_typed_alike(stack)).map(|stack| &stack[0]);
        let found = at_line.or_else(|| stacks().min_by_key(|stack| !is_typed_alike(stack))?.last());
        let Some(found) = found else { return (member_symbol(&original, name, &descriptor), line) };
        let (owner, name) =
            found.name.rsplit_once('.').map_or((original, found.name), |(owner, name)| (internal_name(owner), name));
        (
            member_symbol(&owner, name, &found.descriptor()),
            line.map(|line| at_line.map_or(line, |member| member.original_line(line))),
        )
    }
}

impl<'a> MappedMember<'a> {
    fn parse(line: &'a str) -> Option<MappedMember<'a>> {
        let (original, obfuscated) = line.trim().rsplit_once("->").filter(|_| !line.trim_start().starts_with('#'))?;
        let (head, signature) = original.trim().split_once(' ')?;
        let (lines, result) = match head.split(':').collect::<Vec<_>>()[..] {
            [first, last, result] => (Some(first.parse().ok()?..=last.parse().ok()?), result),
            _ => (None, head),
        };
        let (name, rest) =
            signature.split_once('(').map_or((signature, None), |(name, rest)| (name, rest.split_once(')')));
        let mut numbers =
            rest.into_iter().flat_map(|(_, after)| after.split(':')).filter_map(|number| number.parse().ok());
        let original_lines = numbers.next().map(|first| (first, numbers.next()));
        Some(MappedMember {
            lines,
            result,
            name,
            parameters: rest.map(|(parameters, _)| parameters),
            original_lines,
            obfuscated: obfuscated.trim(),
        })
    }

    fn descriptor(&self) -> String {
        let result = type_descriptor(self.result);
        let Some(parameters) = self.parameters else { return result };
        let parameters: String = parameters.split_terminator(',').map(type_descriptor).collect();
        format!("({parameters}){result}")
    }

    fn original_line(&self, line: u32) -> u32 {
        match (self.original_lines, &self.lines) {
            (Some((first, Some(last))), Some(lines)) if last > first => {
                first.saturating_add(line - lines.start()).min(last)
            }
            (Some((first, _)), _) => first,
            (None, _) => line,
        }
    }
}

/// The descriptor of a type as Java source writes it.
fn type_descriptor(java: &str) -> String {
    let element = java.trim().trim_end_matches("[]");
    let descriptor = match Primitive::ALL.iter().find(|primitive| primitive.name() == element) {
        Some(primitive) => primitive.descriptor().to_owned(),
        None if element == "void" => "V".to_owned(),
        None => class_symbol(&internal_name(element)),
    };
    "[".repeat((java.trim().len() - element.len()) / 2) + &descriptor
}
