//! Taking the findings that a rule names out of a report.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;

use clinit_container::read_text;
use clinit_loaders::{Smali, readable};
use clinit_model::descriptor::binary_name;
use rustc_hash::FxHashMap;

use super::Report;
use crate::{Error, Result};

/// Names findings to leave out: `SYMBOL`, or `SYMBOL from USER` for only the uses that `USER` makes.
///
/// Each is a class or a member, written as in Java (`p.C.m`) or in smali form. A class stands for its members too, and
/// a final `*` for any ending.
#[derive(Clone, Debug)]
pub struct IgnoreRule {
    text: String,
    symbol: String,
    user: Option<String>,
}

impl FromStr for IgnoreRule {
    type Err = String;

    fn from_str(text: &str) -> Result<IgnoreRule, String> {
        let compact = text.replace(", ", ",");
        let (symbol, user) = match compact.split_whitespace().collect::<Vec<_>>()[..] {
            [symbol] => (symbol, None),
            [symbol, "from", user] => (symbol, Some(user)),
            _ => return Err("write SYMBOL or `SYMBOL from USER`, such as `org.slf4j.* from com.example.Log`".into()),
        };
        if symbol == "*" && user.is_none_or(|user| user == "*") {
            return Err("this would ignore everything; name a package, a class or a member".into());
        }
        if [symbol].iter().chain(&user).any(|pattern| pattern.trim_end_matches('*').contains('*')) {
            return Err("`*` may stand only at the end of a name".into());
        }
        Ok(IgnoreRule { text: text.trim().to_owned(), symbol: symbol.to_owned(), user: user.map(str::to_owned) })
    }
}

impl std::fmt::Display for IgnoreRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl IgnoreRule {
    /// Reads one rule from each line. Blank lines, and all after a `#`, are skipped.
    pub fn read_all(path: &Path) -> Result<Vec<IgnoreRule>> {
        let text = read_text(path)?;
        let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default()).zip(1..);
        let parse = |(line, number): (&str, u32)| {
            line.parse().map_err(|cause| Error::new(format_args!("{}:{number}", path.display()), cause))
        };
        lines.filter(|(line, _)| !line.trim().is_empty()).map(parse).collect()
    }
}

impl Report {
    /// Takes out the uses that the rules name, and gives the rules that name none.
    pub fn ignore<'r>(&mut self, rules: &'r [IgnoreRule]) -> Vec<&'r IgnoreRule> {
        if rules.is_empty() {
            return Vec::new();
        }
        let symbols = Patterns::of(rules.iter().map(|rule| &*rule.symbol));
        let users = Patterns::of(rules.iter().filter_map(|rule| rule.user.as_deref()));
        let key = |rule: &'r IgnoreRule| (&*rule.symbol, rule.user.as_deref());
        let mut has_matched: FxHashMap<_, _> = rules.iter().map(|rule| (key(rule), false)).collect();
        self.suppress(|finding, entry| {
            let mut is_named = false;
            for symbol in symbols.matching(&finding.symbol) {
                for user in users.matching(&entry.method).into_iter().map(Some).chain([None]) {
                    if let Some(has_matched) = has_matched.get_mut(&(symbol, user)) {
                        (*has_matched, is_named) = (true, true);
                    }
                }
            }
            is_named
        });
        rules.iter().filter(|&rule| !has_matched[&key(rule)]).collect()
    }
}

/// Every pattern is the start of what it matches, so those of one symbol are found by looking its beginnings up.
struct Patterns<'r> {
    /// By their text without the `*`.
    by_start: FxHashMap<&'r str, BTreeSet<&'r str>>,
    start_lengths: BTreeSet<usize>,
}

impl<'r> Patterns<'r> {
    fn of(patterns: impl Iterator<Item = &'r str>) -> Patterns<'r> {
        let mut by_start = FxHashMap::<_, BTreeSet<_>>::default();
        for pattern in patterns {
            by_start.entry(pattern.trim_end_matches('*')).or_default().insert(pattern);
        }
        Patterns { start_lengths: by_start.keys().map(|start| start.len()).collect(), by_start }
    }

    fn matching(&self, symbol: &str) -> Vec<&'r str> {
        let mut found = Vec::new();
        for (text, is_smali) in [(symbol, true), (&readable(symbol).replace(", ", ","), false)] {
            let lengths = self.start_lengths.range(..=text.len());
            for (start, rest) in lengths.filter_map(|&length| text.split_at_checked(length)) {
                let patterns = self.by_start.get(start).into_iter().flatten();
                let in_this_form = patterns.filter(|pattern| pattern.contains([';', '/']) == is_smali);
                found.extend(
                    in_this_form.filter(|pattern| pattern.ends_with('*') || is_whole_name(symbol, start, rest)),
                );
            }
        }
        found
    }
}

/// Whether `start` names the symbol, its class or its outer class, given the `rest` of the symbol's text.
fn is_whole_name(symbol: &str, start: &str, rest: &str) -> bool {
    let is_member = rest.starts_with('.') && binary_name(Smali::parse(symbol).class) == start;
    rest.is_empty() || is_member || rest.starts_with(['(', '$', ':']) || rest.starts_with("->")
}
