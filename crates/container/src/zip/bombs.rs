//! Refusing a zip bomb by its stated sizes, before any of it is inflated. No entry is inflated past its stated size.

use super::{Archive, Entry, Rules, Zip};
use crate::{Error, ErrorKind, Result, limits};

impl Zip {
    /// Call it with the entries that are about to be read.
    pub fn check_total_size<'a>(&self, entries: impl IntoIterator<Item = Entry<'a>>) -> Result<()> {
        let (size, limit) = (total_size(entries), limits::INFLATED_TOTAL);
        let verdict = if size > limit { Err(ErrorKind::TooLarge { limit }) } else { self.0.check_inflation(size) };
        verdict.map_err(|kind| Error::new(self.location(), kind))
    }

    /// Opens entries that are archives themselves. What they hold counts against this one, so nesting gains nothing.
    pub fn open_nested(&self, entries: &[Entry], rules: Rules) -> Result<Vec<Zip>> {
        self.check_total_size(entries.iter().copied())?;
        let nested = entries.iter().map(|entry| Zip::of(entry.open()?, rules));
        let nested: Vec<_> = nested.collect::<Result<_>>()?;
        let size = total_size(nested.iter().flat_map(Zip::entries));
        self.0.check_inflation(size).map(|()| nested).map_err(|kind| Error::new(self.location(), kind))
    }
}

impl Archive {
    pub(super) fn check_inflation(&self, size: u64) -> Result<(), ErrorKind> {
        let limit = limits::INFLATION_FLOOR.max(limits::INFLATION_RATIO * self.file.size() as u64);
        if size > limit { Err(ErrorKind::Bomb { limit }) } else { Ok(()) }
    }
}

fn total_size<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> u64 {
    entries.into_iter().map(|entry| entry.size()).fold(0, u64::saturating_add)
}
