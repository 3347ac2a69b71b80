//! The options that `java` takes from the environment.

use std::env;

use anyhow::{bail, ensure};

use super::terminal::Safe;

/// Each with the words in which `java` announces it. Later options override earlier ones, and the command line all.
const VARIABLES: [(&str, &str); 2] = [("JAVA_TOOL_OPTIONS", "Picked up"), ("JDK_JAVA_OPTIONS", "NOTE: Picked up")];

fn value_of(name: &str) -> Option<String> {
    env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn read() -> anyhow::Result<Vec<String>> {
    let words = VARIABLES.into_iter().map(|(name, _)| split(&value_of(name).unwrap_or_default(), name));
    Ok(words.collect::<anyhow::Result<Vec<_>>>()?.concat())
}

pub fn announce() {
    for (name, words) in VARIABLES.into_iter().rev() {
        value_of(name).inspect(|value| eprintln!("{words} {name}: {}", Safe(value)));
    }
}

/// The syntax of these variables and of `-XX:VMOptionsFile`. Unlike an argument file's, it has no escapes or comments.
pub fn split(text: &str, source: &str) -> anyhow::Result<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in text.chars() {
        match (c, quote) {
            (_, Some(opening)) if c == opening => quote = None,
            ('"' | '\'', None) => (quote, word) = (Some(c), word.or(Some(String::new()))),
            (_, None) if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    ensure!(quote.is_none(), "{source}: a quote is not closed");
    words.extend(word);
    if let Some(word) = words.iter().find(|word| matches!(word.as_str(), "-jar" | "-m" | "--module")) {
        bail!("{source}: {word} is allowed only on the command line");
    }
    Ok(words)
}
