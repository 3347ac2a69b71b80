//! Rewrites `java`'s spellings of options, such as `-cp` and `-Xmx1g`, into the long options that clap parses.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::slice;

use anyhow::{Context, bail, ensure};
use clinit_container::read_text;

use super::argument_file::read_argument_file;
use super::hotspot_flags;
use super::option_variables::{self, Variable};

/// Whole words, and what they stand for. An empty meaning is a hint to HotSpot that has no bearing here.
const WORDS: &[(&str, &str)] = &[
    ("-cp", "--class-path"),
    ("-classpath", "--class-path"),
    ("-jar", "--jar"),
    ("-version", "--java-version"),
    ("-showversion", "--show-version-on-stderr"),
    ("-verbose", "--verbose-class"),
    ("-verbose:class", "--verbose-class"),
    ("-Xlog:class+load", "--verbose-class"),
    ("-Xlog:class+load=info", "--verbose-class"),
    ("-ea", "--assertions=+"),
    ("-enableassertions", "--assertions=+"),
    ("-da", "--assertions=-"),
    ("-disableassertions", "--assertions=-"),
    ("-esa", "--system-assertions=true"),
    ("-enablesystemassertions", "--system-assertions=true"),
    ("-dsa", "--system-assertions=false"),
    ("-disablesystemassertions", "--system-assertions=false"),
    ("-noverify", "--no-verify"),
    ("-Xverify:none", "--no-verify"),
    ("-Xverify:remote", ""),
    ("-Xverify:all", ""),
    ("-Xverify", ""),
    ("-Xcheck:jni", ""),
    ("-Xdiag", ""),
    ("-Xdebug", ""),
    ("-d64", ""),
    ("-client", ""),
    ("-server", ""),
    ("-Xint", "--compile=never"),
    ("-Xmixed", "--compile=when-hot"),
    ("-Xbatch", ""),
    ("-Xrs", ""),
    ("-Xcomp", "--compile=at-first-call"),
    ("-Xlog:disable", ""),
];

/// The same for the starts of words, whose rest is the option's value.
const PREFIXES: &[(&str, &str)] = &[
    ("-Xmx", "--max-heap="),
    ("-Xss", "--stack-size="),
    ("-ea:", "--assertions=+"),
    ("-enableassertions:", "--assertions=+"),
    ("-da:", "--assertions=-"),
    ("-disableassertions:", "--assertions=-"),
    ("-javaagent:", "--java-agent="),
    ("--sun-misc-unsafe-memory-access=", "-Dsun.misc.unsafe.memory.access="),
    ("-Xbootclasspath:", "--boot-class-path="),
    ("-Xbootclasspath/a:", "--boot-append="),
    ("-Xbootclasspath/p:", "--boot-prepend="),
    ("-Xms", ""),
    ("-Xmn", ""),
    ("-Xshare:", ""),
    ("--illegal-access=", "-Djdk.module.illegalAccess="),
];

/// The starts of the other options that ask for one of HotSpot's logs.
const LOGS: &[&str] = &["-Xlog", "-verbose:gc", "-verbose:jni", "-verbose:module"];

const OPTIONS_FILE: &str = "-XX:VMOptionsFile=";

/// Rewrites the process's arguments. Those that belong to the program being run are left as they are.
pub fn normalise(cli: &clap::Command, args: &[OsString], variables: &[Variable]) -> anyhow::Result<Vec<OsString>> {
    let Some(command) = args.get(1).and_then(|name| cli.find_subcommand(name)) else { return Ok(args.to_vec()) };
    let (last, first): (Vec<_>, Vec<_>) = variables.iter().rev().partition(|variable| variable.is_last);
    let mut done = args[..2].to_vec();
    let mut words = Words::new(&first, &args[2..], command.get_name() == "run")?;
    let start_of_program = take_options(command, &mut words, &mut done)?;
    take_options(command, &mut Words::new(&last, &[], false)?, &mut done)?;
    done.extend(start_of_program);
    done.extend(words.from_file.into_iter().map(Into::into).chain(words.typed.cloned()));
    Ok(done)
}

/// Moves options from `words` to `done`. Gives what is to stand between them and the words that are left.
fn take_options(command: &clap::Command, words: &mut Words, done: &mut Vec<OsString>) -> anyhow::Result<Vec<OsString>> {
    let is_launcher = command.get_name() == "run";
    while let Some(word) = words.next()? {
        let text = word.to_string_lossy().into_owned();
        if let Some(path) = text.strip_prefix(OPTIONS_FILE) {
            words.insert_options_file(path)?;
            continue;
        }
        if text == "--" || (is_launcher && !text.starts_with('-')) {
            ensure!(words.has_reached_typed, "{text}: JAVA_TOOL_OPTIONS and its like may hold only options");
            return Ok(["--".into()].into_iter().chain((text != "--").then_some(word)).collect());
        }
        let option = match (text.strip_prefix("-XX:"), text.strip_prefix("-Djava.class.path=")) {
            (Some(flag), _) => Some(hotspot_flags::respell(flag)?),
            (_, Some(path)) if is_launcher => Some(format!("--class-path={path}")),
            _ => respell(&text),
        };
        match &option {
            Some(option) if option.is_empty() => continue,
            Some(option) => done.push(option.into()),
            None if is_launcher && is_unknown(command, &text) => {
                bail!("{text}: clinit has no such option; `clinit run --help` lists those that it has")
            }
            None => done.push(word),
        }
        let option = option.unwrap_or(text);
        if awaits_value(command, &option) {
            done.extend(words.next()?);
        }
        if is_launcher && matches!(option.split('=').next(), Some("--jar" | "--module" | "-m")) {
            return Ok(vec!["--".into()]);
        }
    }
    Ok(Vec::new())
}

/// The variables' words and then the typed ones, with each `@file` replaced by what it holds.
struct Words<'a> {
    from_file: VecDeque<String>,
    from_variables: VecDeque<String>,
    typed: slice::Iter<'a, OsString>,
    has_reached_typed: bool,
    expands_files: bool,
}

impl<'a> Words<'a> {
    fn new(variables: &[&Variable], typed: &'a [OsString], expands_files: bool) -> anyhow::Result<Words<'a>> {
        let words: Vec<_> = variables.iter().map(|variable| variable.words()).collect::<anyhow::Result<_>>()?;
        let from_variables = words.concat().into();
        Ok(Words {
            from_file: VecDeque::new(),
            from_variables,
            typed: typed.iter(),
            has_reached_typed: false,
            expands_files,
        })
    }

    fn next(&mut self) -> anyhow::Result<Option<OsString>> {
        while self.from_file.is_empty() {
            self.has_reached_typed = self.from_variables.is_empty();
            let word = self.from_variables.pop_front().map(OsString::from).or_else(|| self.typed.next().cloned());
            match word.as_ref().and_then(|word| word.to_str()?.strip_prefix('@')).filter(|_| self.expands_files) {
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.into())),
                Some(path) => {
                    self.from_file = read_argument_file(path.as_ref()).context("cannot read the argument file")?.into()
                }
                None => return Ok(word),
            }
        }
        Ok(self.from_file.pop_front().map(Into::into))
    }

    fn insert_options_file(&mut self, path: &str) -> anyhow::Result<()> {
        let options = option_variables::split(&read_text(path.as_ref())?, path)?;
        if let Some(word) = options.iter().find(|word| !word.starts_with('-') || word.starts_with(OPTIONS_FILE)) {
            bail!("{path}: {word} is not allowed in a file of VM options");
        }
        options.into_iter().rev().for_each(|option| self.from_file.push_front(option));
        Ok(())
    }
}

fn respell(word: &str) -> Option<String> {
    let whole = WORDS.iter().find(|(spelling, _)| *spelling == word).map(|(_, meaning)| (*meaning).to_owned());
    let log = || LOGS.iter().any(|start| word.starts_with(start)).then(|| format!("--unheeded={word}"));
    whole.or_else(log).or_else(|| {
        let (meaning, value) =
            PREFIXES.iter().find_map(|(prefix, meaning)| Some((meaning, word.strip_prefix(prefix)?)))?;
        Some(if meaning.is_empty() { String::new() } else { format!("{meaning}{value}") })
    })
}

/// Whether clap would take one of `java`'s words for a run of short options.
fn is_unknown(command: &clap::Command, word: &str) -> bool {
    let is_short = |letter| letter == 'h' || command.get_arguments().any(|option| option.get_short() == Some(letter));
    word.chars().nth(1).is_some_and(|letter| letter != '-' && !is_short(letter))
}

/// Whether the next argument is this option's value.
fn awaits_value(command: &clap::Command, word: &str) -> bool {
    let is_named = |option: &&clap::Arg| {
        option.get_long().is_some_and(|long| word.strip_prefix("--") == Some(long))
            || option.get_short().is_some_and(|short| word == format!("-{short}"))
    };
    command.get_arguments().find(is_named).is_some_and(|option| option.get_action().takes_values())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn only_the_launchers_own_options_are_rewritten() {
        let cases = [
            (
                "run -cp a -server -Xmx1g -ea:p... M -cp @x",
                "run --class-path a --max-heap=1g --assertions=+p... -- M -cp @x",
            ),
            ("run --jdk j -Da=b -jar a.jar -ea --help", "run --jdk j -Da=b --jar a.jar -- -ea --help"),
            ("run -p mods --module=m/M -x", "run -p mods --module=m/M -- -x"),
            ("run -cp @@a M", "run --class-path @a -- M"),
        ];
        for (typed, parsed) in cases {
            let args = Vec::from_iter(["clinit"].into_iter().chain(typed.split(' ')).map(Into::into));
            let args = super::normalise(&crate::cli::Cli::command(), &args, &[]).unwrap();
            assert_eq!(args[1..].join(" ".as_ref()), parsed);
        }
    }
}
