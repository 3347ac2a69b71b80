//! A check's findings in SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use clinit_check::{Finding, Report, Unchecked, Use, readable};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::report::describe_levels;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'$');

pub fn render(report: &Report) -> String {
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
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

/// The first use is the result's place, and the others are related to it.
fn result(finding: &Finding) -> Value {
    let levels = finding.api.map(|levels| format!("On {}.", describe_levels(levels)));
    let text = [finding.thrown()].into_iter().chain(levels).chain(finding.notes.iter().chain(&finding.help).cloned());
    let related = finding.uses.iter().zip(0..).skip(1).map(|(entry, id)| {
        let mut location = location(entry);
        location["id"] = json!(id);
        location
    });
    let mut result = json!({
        "ruleId": finding.error,
        "level": finding.severity,
        "message": message(&text.collect::<Vec<_>>().join("\n")),
        "locations": finding.uses.iter().take(1).map(location).collect::<Vec<_>>(),
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"symbol/v1": finding.symbol},
    });
    if finding.path.len() > 1 {
        let steps: Vec<_> =
            finding.path.iter().map(|method| json!({"location": {"logicalLocations": [logical(method)]}})).collect();
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    result
}

fn notification(unchecked: &Unchecked) -> Value {
    json!({"level": "warning", "message": message(&format!("{} is unchecked: {}", unchecked.what, unchecked.reason))})
}

/// §3.11.5 and §3.11.6: braces are placeholders, and brackets are links.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")})
}

/// A source file is given from the root of its packages. Without one, the place is the input itself.
fn location(entry: &Use) -> Value {
    let class = entry.method.strip_prefix('L').and_then(|rest| rest.split(';').next()).unwrap_or_default();
    let folder = class.rfind('/').map_or("", |end| &class[..=end]);
    let input = entry.location.split('!').next().unwrap_or_default().replace('\\', "/");
    let path = entry.file.as_ref().map_or(input, |file| format!("{folder}{file}"));
    let mut physical = json!({"artifactLocation": {"uri": utf8_percent_encode(&path, ESCAPED).to_string()}});
    if let Some(line) = entry.line.filter(|&line| line > 0 && entry.file.is_some()) {
        physical["region"] = json!({"startLine": line});
    }
    json!({
        "physicalLocation": physical,
        "logicalLocations": [logical(&entry.method)],
        "message": message(&format!("{} in {}", readable(&entry.method), entry.location)),
    })
}

fn logical(symbol: &str) -> Value {
    let kind = if symbol.contains("->") { "member" } else { "type" };
    json!({"fullyQualifiedName": readable(symbol), "decoratedName": symbol, "kind": kind})
}
