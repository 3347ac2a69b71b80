//! Holds what `check` predicts for a scenario against the errors that its run prints.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::scenario::CheckSettings;

/// A `LinkageError` as `Throwable.toString` gives it, to the end of the line. An initialiser's failure is not one of
/// linking, and nor is a library's.
static LINKAGE_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = "AbstractMethod|BootstrapMethod|ClassCircularity|ClassFormat|IllegalAccess|IncompatibleClassChange|\
                 Instantiation|Linkage|NoClassDefFound|NoSuchField|NoSuchMethod|UnsupportedClassVersion|Verify";
    Regex::new(&format!(r"java\.lang\.({kinds})Error\b.*")).unwrap()
});

/// The failure of a look-up by reflection. `check` predicts it only if the name is a constant.
static FAILED_LOOKUP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"java\.lang\.NoSuch(Field|Method)Exception\b.*").unwrap());

/// What `check` cannot know of a run: an identity hash, and the class of a parent loader that the program wrote itself.
static UNKNOWABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(@|0x)+([0-9a-f]+\b|HASH)|, parent loader [^;)]*").unwrap());

/// `report` is the JSON of `check`, and `output` what the run prints.
pub fn disagreements(report: &Value, output: &str, settings: &CheckSettings) -> Vec<String> {
    let output = UNKNOWABLE.replace_all(output, "@");
    let thrown: Vec<_> = LINKAGE_ERROR.find_iter(&output).map(|found| found.as_str()).collect();
    let findings: Vec<_> = report["findings"].as_array().unwrap().iter().map(predictions).collect();

    let mut disagreements = Vec::new();
    for error in &thrown {
        let is_predicted = findings.iter().flatten().any(|prediction| is_same(error, prediction));
        if !is_predicted && !settings.unforeseen.keys().any(|text| error.contains(text)) {
            disagreements.push(format!("not predicted: {error}"));
        }
    }
    let lookups = FAILED_LOOKUP.find_iter(&output).map(|found| found.as_str());
    let thrown: Vec<_> = thrown.into_iter().chain(lookups).collect();
    let pasted = thrown.iter().copied().chain(findings.iter().flatten().map(String::as_str));
    let unread = pasted.filter(|error| clinit_check::Crash::find(error).is_none());
    disagreements.extend(unread.map(|error| format!("not understood by `which --crash`: {error}")));
    for predictions in findings.iter().filter(|predictions| !predictions.is_empty()) {
        let is_thrown = |prediction: &String| thrown.iter().any(|error| is_same(error, prediction));
        let is_excused = |prediction: &String| settings.unprinted.keys().any(|text| prediction.contains(text));
        if !predictions.iter().any(|prediction| is_thrown(prediction) || is_excused(prediction)) {
            disagreements.push(format!("not thrown: {}", predictions[0]));
        }
    }
    disagreements
}

/// The first line of what each use of a finding throws. A scenario catches an error in order to print it, so a linkage
/// error that is caught counts as well.
fn predictions(finding: &Value) -> Vec<String> {
    let usual = match [&finding["error"], &finding["message"]].map(|value| value.as_str().unwrap()) {
        [error, ""] => error.to_owned(),
        [error, message] => format!("{error}: {message}"),
    };
    let mut predictions = Vec::new();
    for place in finding["uses"].as_array().unwrap() {
        let text = place["throws"].as_str().unwrap_or(&usual).lines().next().unwrap();
        if place["severity"] == "error" || place["excuse"] == "caught" && LINKAGE_ERROR.is_match(text) {
            predictions.push(UNKNOWABLE.replace_all(text, "@").into_owned());
        }
    }
    predictions
}

/// A scenario may go on to give the error's cause, or leave out ART's details: a verifier's reason, and the file.
fn is_same(printed: &str, prediction: &str) -> bool {
    let printed = printed.split(", because").next().unwrap();
    let is_detail = |rest: &str| rest.starts_with(": void ") || rest.starts_with(" (declaration");
    prediction.strip_prefix(printed).is_some_and(|rest| rest.is_empty() || is_detail(rest))
}
