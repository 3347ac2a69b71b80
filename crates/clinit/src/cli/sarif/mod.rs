//! A check's findings in SARIF 2.1.0, for code scanning.

mod line_hash;
mod sources;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use clinit_check::{Finding, Report, Unchecked, Use, readable};
use clinit_loaders::Smali;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use self::sources::Sources;
pub use self::sources::enclosing_repository;
use super::report::{count, describe_levels};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'$');

/// GitHub shows no more locations of one result, and refuses the whole log at ten times as many.
const MOST_LOCATIONS: usize = 100;

pub fn render(report: &Report, source_root: &Path) -> anyhow::Result<String> {
    let mut writer = ResultWriter { sources: Sources::under(source_root)?, line_hashes: HashMap::new() };
    let rules: BTreeSet<_> = report.findings.iter().map(|finding| &finding.error).collect();
    let rules: Vec<_> = rules.into_iter().map(|id| json!({"id": id, "shortDescription": {"text": id}})).collect();
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "clinit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": report.unchecked.iter().map(notification).collect::<Vec<_>>(),
            }],
            "results": report.findings.iter().map(|finding| writer.result(finding)).collect::<Vec<_>>(),
        }],
    });
    Ok(format!("{log:#}\n"))
}

/// A method or a class, and the file that has it.
struct Location {
    symbol: String,
    file: PathBuf,
    /// Whether the file is a source of the repository.
    is_found: bool,
    line: Option<u32>,
    description: String,
}

struct ResultWriter {
    sources: Sources,
    /// By source file, and then by line.
    line_hashes: HashMap<PathBuf, Vec<String>>,
}

impl ResultWriter {
    fn result(&mut self, finding: &Finding) -> Value {
        let mut locations = self.locations(finding);
        let left_out = locations.drain(locations.len().min(MOST_LOCATIONS)..).len();
        let levels = finding.api.map(|levels| format!("On {}.", describe_levels(levels)));
        let advice = finding.notes.iter().chain(&finding.help).cloned();
        let more = (left_out > 0).then(|| format!("It has {}.", count(left_out, "more use")));
        let text: Vec<_> = [finding.thrown()].into_iter().chain(levels).chain(advice).chain(more).collect();

        let related = locations.iter().zip(0..).skip(1).map(|(location, id)| {
            let mut location = location.to_json();
            location["id"] = json!(id);
            location
        });
        let line_hash = locations.first().and_then(|first| self.line_hash(first));
        let mut result = json!({
            "ruleId": finding.error,
            "level": finding.severity,
            "message": message(&text.join("\n")),
            "locations": locations.iter().take(1).map(Location::to_json).collect::<Vec<_>>(),
            "relatedLocations": related.collect::<Vec<_>>(),
            "partialFingerprints": {
                "primaryLocationLineHash": line_hash.unwrap_or_else(|| line_hash::of_text(&finding.symbol)),
                "symbol/v1": finding.symbol,
            },
        });
        if finding.path.len() > 1 {
            let steps = finding.path.iter().map(|method| json!({"location": self.of_step(method).to_json()}));
            result["codeFlows"] = json!([{"threadFlows": [{"locations": steps.collect::<Vec<_>>()}]}]);
        }
        result
    }

    /// The first is the result's own. It is in the repository if any use of the finding's severity is, and for a fault in
    /// a library it is the last of the repository's methods on the way there.
    fn locations(&self, finding: &Finding) -> Vec<Location> {
        let mut locations: Vec<_> = finding.uses.iter().map(|entry| self.of_use(entry)).collect();
        let is_fit = |(entry, location): (&Use, &Location)| location.is_found && entry.severity == finding.severity;
        match finding.uses.iter().zip(&locations).position(is_fit) {
            Some(place) => locations[..=place].rotate_right(1),
            None => {
                let caller = finding.path.iter().rev().map(|method| self.of_step(method)).find(|step| step.is_found);
                locations.splice(..0, caller);
            }
        }
        locations
    }

    /// A source that is not in the repository is given from the root of its packages. If the class names none, the place
    /// is the input itself.
    fn of_use(&self, entry: &Use) -> Location {
        let class = Smali::parse(&entry.method).class;
        let input = entry.location.split('!').next().unwrap_or_default();
        let found = self.sources.find(class, entry.file.as_deref(), input);
        let file = match (found, &entry.file) {
            (Some(source), _) => source.to_owned(),
            (None, Some(name)) => Path::new(class).with_file_name(name),
            (None, None) => self.sources.relative(input).unwrap_or_else(|| input.into()),
        };
        Location {
            symbol: entry.method.clone(),
            file,
            is_found: found.is_some(),
            line: entry.line.filter(|&line| line > 0 && entry.file.is_some()),
            description: format!("{} in {}", readable(&entry.method), entry.location),
        }
    }

    fn of_step(&self, method: &str) -> Location {
        let class = Smali::parse(method).class;
        let found = self.sources.find(class, None, "");
        let file = found.map_or_else(|| format!("{class}.class").into(), Path::to_owned);
        Location { symbol: method.into(), file, is_found: found.is_some(), line: None, description: readable(method) }
    }

    fn line_hash(&mut self, location: &Location) -> Option<String> {
        let line = location.line.filter(|_| location.is_found)?;
        let hash_file = |file: &PathBuf| line_hash::of_lines(&self.sources.text(file));
        self.line_hashes.entry(location.file.clone()).or_insert_with_key(hash_file).get(line as usize - 1).cloned()
    }
}

impl Location {
    fn to_json(&self) -> Value {
        let path = self.file.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let mut physical = json!({"artifactLocation": {"uri": utf8_percent_encode(&path, ESCAPED).to_string()}});
        if let Some(line) = self.line {
            physical["region"] = json!({"startLine": line});
        }
        let kind = if self.symbol.contains("->") { "member" } else { "type" };
        let logical = json!({"fullyQualifiedName": readable(&self.symbol), "decoratedName": self.symbol, "kind": kind});
        json!({"physicalLocation": physical, "logicalLocations": [logical], "message": message(&self.description)})
    }
}

fn notification(unchecked: &Unchecked) -> Value {
    json!({"level": "warning", "message": message(&format!("{} is unchecked: {}", unchecked.what, unchecked.reason))})
}

/// §3.11.5 and §3.11.6: braces are placeholders, and brackets are links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}
