//! The options that `java` takes from the environment.

use std::env;

use anyhow::{bail, ensure};

use super::terminal::Safe;

/// A variable that is set.
pub struct Variable {
    name: &'static str,
    /// The words in which `java` announces it.
    announcement: &'static str,
    value: String,
    /// Whether its options come after the command line's.
    pub is_last: bool,
}

impl Variable {
    /// Those that `java` would read, in the order in which it announces them.
    pub fn all(is_jdk_8: impl FnOnce() -> bool) -> Vec<Variable> {
        let read = |name, announcement, is_last| {
            let value = env::var_os(name)?.to_string_lossy().into_owned();
            Some(Variable { name, announcement, value, is_last })
        };
        let of_launcher = read("JDK_JAVA_OPTIONS", "NOTE: Picked up", false).filter(|_| !is_jdk_8());
        let of_vm = [read("JAVA_TOOL_OPTIONS", "Picked up", false), read("_JAVA_OPTIONS", "Picked up", true)];
        of_launcher.into_iter().chain(of_vm.into_iter().flatten()).collect()
    }

    pub fn words(&self) -> anyhow::Result<Vec<String>> {
        split(&self.value, self.name)
    }

    pub fn announce(&self) {
        eprintln!("{} {}: {}", self.announcement, self.name, Safe(&self.value));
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
