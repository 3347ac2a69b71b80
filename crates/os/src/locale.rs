//! The process's locale, as the C library sees it. A locale that is not installed counts as `C`, as it does for `java`.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::{env, ptr};

/// Reads one category of the locale that the environment names, if that is installed.
fn with_locale<T>(read: impl FnOnce(libc::locale_t) -> T) -> Option<T> {
    // SAFETY: the name is a C string, and a null base asks for a new locale.
    let locale = unsafe { libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), ptr::null_mut()) };
    // Freeing it would make the C library read its dozen files again for the next question, in a fork too.
    (!locale.is_null()).then(|| read(locale))
}

pub fn encoding() -> String {
    // SAFETY: the locale is alive, and in use only until the text has been copied.
    let codeset = with_locale(|locale| unsafe {
        let previous = libc::uselocale(locale);
        let codeset = CStr::from_ptr(libc::nl_langinfo(libc::CODESET)).to_string_lossy().into_owned();
        libc::uselocale(previous);
        codeset
    });
    codeset.unwrap_or_else(|| "ANSI_X3.4-1968".into())
}

/// A locale's name, taken apart as Java's properties have it.
#[derive(Debug, PartialEq, Eq)]
pub struct LocaleName {
    pub language: String,
    pub country: Option<String>,
}

impl LocaleName {
    /// The locale of a category such as `LC_MESSAGES`.
    pub fn of(category: &str) -> LocaleName {
        let name = ["LC_ALL", category, "LANG"]
            .into_iter()
            .filter_map(|variable| env::var(variable).ok())
            .find(|value| !value.is_empty());
        LocaleName::parse(name.as_deref().filter(|_| with_locale(drop).is_some()).unwrap_or("C"))
    }

    /// Parses `language_COUNTRY.encoding@modifier`.
    fn parse(name: &str) -> LocaleName {
        let name = if matches!(name, "C" | "POSIX") { "en_US" } else { name };
        let mut parts = name.split(['.', '@']).next().unwrap_or_default().split('_').map(String::from);
        let language = parts.next().filter(|language| language != "C").unwrap_or_else(|| "en".into());
        LocaleName { language, country: parts.next() }
    }
}

#[cfg(test)]
mod tests {
    use super::LocaleName;

    #[test]
    fn names_are_parsed_as_java_does() {
        let cases = [("C", "en", Some("US")), ("C.UTF-8", "en", None), ("de_AT.UTF-8@euro", "de", Some("AT"))];
        for (name, language, country) in cases {
            let expected = LocaleName { language: language.into(), country: country.map(String::from) };
            assert_eq!(LocaleName::parse(name), expected);
        }
    }
}
