//! Sets of API levels.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};
use std::str::FromStr;

use clinit_linker::{Device, Rule};
use serde::{Deserialize, Serialize};

const OLDEST: u32 = Device::OLDEST_API;
const NEWEST: u32 = Device::NEWEST_API;

/// A set of Android API levels. A check for the JVM has one level, which by convention is the newest.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Levels(u32);

impl Levels {
    pub const NONE: Levels = Levels(0);
    pub const ALL: Levels = Levels::between(OLDEST, NEWEST);
    pub const NEWEST: Levels = Levels::only(NEWEST);

    /// The known levels from `first` to `last`, both included.
    pub const fn between(first: u32, last: u32) -> Levels {
        const fn below(level: u32) -> u32 {
            let level = if level > NEWEST { NEWEST + 1 } else { level };
            (1 << level.saturating_sub(OLDEST)) - 1
        }
        Levels(below(last.saturating_add(1)) & !below(first))
    }

    pub const fn only(level: u32) -> Levels {
        Levels::between(level, level)
    }

    pub const fn since(first: u32) -> Levels {
        Levels::between(first, NEWEST)
    }

    /// The levels at which a device has `rule`.
    pub fn with(rule: Rule) -> Levels {
        Levels::such_that(|api| Device { api, target_sdk: None }.has(rule))
    }

    pub fn such_that(mut test: impl FnMut(u32) -> bool) -> Levels {
        Levels::ALL.iter().filter(|&level| test(level)).map(Levels::only).collect()
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, level: u32) -> bool {
        self.meets(Levels::only(level))
    }

    pub fn meets(self, other: Levels) -> bool {
        !(self & other).is_empty()
    }

    pub fn covers(self, other: Levels) -> bool {
        (other - self).is_empty()
    }

    pub fn lowest(self) -> Option<u32> {
        (!self.is_empty()).then(|| OLDEST + self.0.trailing_zeros())
    }

    pub fn highest(self) -> Option<u32> {
        self.0.checked_ilog2().map(|bit| OLDEST + bit)
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u32> {
        (OLDEST..=NEWEST).filter(move |&level| self.contains(level))
    }

    /// The levels that are, like `level`, in the set or out of it.
    pub fn side_of(self, level: u32) -> Levels {
        if self.contains(level) { self } else { Levels::ALL - self }
    }

    /// Each run of consecutive levels as its first and last, lowest first.
    pub fn runs(self) -> impl Iterator<Item = (u32, u32)> {
        let firsts = self.iter().filter(move |level| !self.contains(level - 1));
        firsts.zip(self.iter().filter(move |level| !self.contains(level + 1)))
    }
}

impl BitAnd for Levels {
    type Output = Levels;
    fn bitand(self, other: Levels) -> Levels {
        Levels(self.0 & other.0)
    }
}

impl BitOr for Levels {
    type Output = Levels;
    fn bitor(self, other: Levels) -> Levels {
        Levels(self.0 | other.0)
    }
}

impl Sub for Levels {
    type Output = Levels;
    fn sub(self, other: Levels) -> Levels {
        Levels(self.0 & !other.0)
    }
}

impl BitAndAssign for Levels {
    fn bitand_assign(&mut self, other: Levels) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for Levels {
    fn bitor_assign(&mut self, other: Levels) {
        self.0 |= other.0;
    }
}

impl FromIterator<Levels> for Levels {
    fn from_iter<I: IntoIterator<Item = Levels>>(sets: I) -> Levels {
        sets.into_iter().fold(Levels::NONE, BitOr::bitor)
    }
}

/// Reads `21`, `21..34`, `21..` or `..25`.
impl FromStr for Levels {
    type Err = String;

    fn from_str(text: &str) -> Result<Levels, String> {
        let level = |text: &str| {
            let level = text.trim().parse().ok().filter(|level| (OLDEST..=NEWEST).contains(level));
            level.ok_or_else(|| format!("give a level from {OLDEST} to {NEWEST}, or a range such as 21..34"))
        };
        let end = |text: &str, open| if text.is_empty() { Ok(open) } else { level(text) };
        let Some((first, last)) = text.split_once("..") else { return level(text).map(Levels::only) };
        let (first, last) = (end(first, OLDEST)?, end(last, NEWEST)?);
        if first > last {
            return Err(format!("the range is empty; write {last}..{first}"));
        }
        Ok(Levels::between(first, last))
    }
}

/// Writes `21..23, 26`.
impl fmt::Display for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |(first, last)| if first == last { format!("{first}") } else { format!("{first}..{last}") };
        f.write_str(&self.runs().map(run).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for Levels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}

#[cfg(test)]
mod tests {
    use super::Levels;

    #[test]
    fn ranges_are_read_and_written() {
        for (text, shown) in [("21", "21"), ("21..23", "21..23"), ("34..", "34..36"), ("..15", "14..15")] {
            assert_eq!(text.parse::<Levels>().unwrap().to_string(), shown);
        }
        for text in ["", "13", "37", "23..21", "21-23", "a..b"] {
            assert!(text.parse::<Levels>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_set_has_two_sides() {
        let set = Levels::between(1, 16) | Levels::between(21, 25);
        assert_eq!(set.to_string(), "14..16, 21..25");
        assert_eq!(set.side_of(16), set);
        assert_eq!(set.side_of(20).to_string(), "17..20, 26..36");
    }
}
