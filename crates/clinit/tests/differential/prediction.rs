//! The invariant: what `check` predicts is what `run` throws.

use std::collections::HashSet;

use clinit_testkit::{Jdk, jdk, jdks};
use regex_lite::Regex;

use crate::batch::{Batch, Record, seeds};

#[test]
fn check_predicts_the_jvm() {
    jdks().iter().for_each(|jdk| compare(jdk, None));
}

#[test]
fn check_predicts_art() {
    compare(jdk(), Some(34));
}

#[test]
fn check_predicts_dalvik() {
    compare(jdk(), Some(19));
}

/// One use of a finding.
struct Prediction {
    /// The finding's root cause, in smali form.
    symbol: String,
    /// In smali form.
    method: String,
    /// As `Throwable.toString` gives it.
    text: String,
}

fn compare(jdk: &Jdk, api: Option<u32>) {
    let batch = Batch::build(seeds(60), jdk, api, false);
    let (records, findings) = (batch.run_on_clinit(), findings(&batch));
    let consequence = consequences(api);
    let thrown: Vec<_> =
        records.iter().filter_map(|record| Some((&record.probe, with_plain_loader(first_thrown(record)?)))).collect();
    let mut differences = Vec::new();

    let predicted: HashSet<_> = findings.iter().flatten().map(|site| &site.text).collect();
    for (probe, text) in thrown.iter().filter(|(_, text)| !predicted.contains(text) && !consequence.is_match(text)) {
        differences.push(format!("{probe} was not predicted to throw {text}"));
    }

    // A use cannot throw if its probe has already thrown something else, or if a class that it needs is broken.
    let texts: HashSet<_> = thrown.iter().map(|(_, text)| text).collect();
    let failed: HashSet<_> = thrown.iter().map(|(probe, _)| without_package(probe)).collect();
    let is_masked =
        |site: &Prediction| [&site.method, &site.symbol].into_iter().flat_map(|symbol| owners(symbol)).any(|owner| failed.contains(&owner));
    for uses in findings.iter().filter(|uses| !uses.iter().any(|site| texts.contains(&site.text))) {
        differences
            .extend(uses.iter().find(|site| !is_masked(site)).map(|site| format!("{} never threw {}", site.method, site.text)));
    }
    assert!(texts.len() > records.len() / 20, "the edits break too little");
    batch.conclude(&differences);
}

fn findings(batch: &Batch) -> Vec<Vec<Prediction>> {
    let report = batch.check();
    // The other findings are hazards, which need not throw.
    let is_error = |finding: &&serde_json::Value| finding["error"].as_str().unwrap().ends_with("Error");
    let errors = report["findings"].as_array().unwrap().iter().filter(is_error);
    let findings = errors.map(|finding| {
        let [error, message, symbol] = ["error", "message", "symbol"].map(|key| finding[key].as_str().unwrap());
        let usual = if message.is_empty() { error.into() } else { format!("{error}: {message}") };
        let uses = finding["uses"].as_array().unwrap().iter().map(|site| {
            let text = site["throws"].as_str().unwrap_or(&usual).replace('\n', "\\n");
            let method = site["method"].as_str().unwrap().into();
            Prediction { symbol: symbol.into(), method, text: with_plain_loader(&batch.without_accidents(&text)) }
        });
        uses.collect()
    });
    findings.collect()
}

/// `check` takes a plugin's loader for a `URLClassLoader`.
fn with_plain_loader(text: &str) -> String {
    text.replace("Driver$ChildFirst", "java.net.URLClassLoader").replace("java/net/URL", "java.net.URL")
}

fn first_thrown(record: &Record) -> Option<&str> {
    record.lines.iter().find_map(|line| line.strip_prefix("throws "))
}

/// What no one can predict: the exceptions of running code, and what follows once a class has failed.
fn consequences(api: Option<u32>) -> Regex {
    let erroneous = match api {
        None => r"NoClassDefFoundError: (Could not initialize class )?s\d+\.",
        Some(..=20) => r"NoClassDefFoundError: s\d+/",
        Some(_) => r"NoClassDefFoundError: s\d+\.|sub-type erroneous class",
    };
    Regex::new(&format!(r"^java.lang.(\w+Exception|ExceptionInInitializerError)|{erroneous}")).unwrap()
}

/// `s1 C2` for the class `s1.a.C2`.
fn without_package(class: &str) -> String {
    let parts: Vec<_> = class.split(['.', '/']).collect();
    format!("{} {}", parts[0], parts[parts.len() - 1])
}

/// The class that a symbol is in, and for a method such as `p2`, the probe `P2` that calls it.
fn owners(symbol: &str) -> impl Iterator<Item = String> {
    let (class, member) = symbol[1..].split_once(';').unwrap();
    let number = member.strip_prefix("->p").and_then(|rest| rest.strip_suffix("()V"));
    let probe = number.map(|number| without_package(&format!("{class}/P{number}")));
    probe.into_iter().chain([without_package(class)])
}
