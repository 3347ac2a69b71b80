//! The dex files of an archive.

use super::{Entry, Zip};
use crate::Result;

/// `classes.dex` for 0, `classes2.dex` for 1, and so on.
pub fn dex_entry_name(index: usize) -> String {
    if index == 0 { "classes.dex".into() } else { format!("classes{}.dex", index + 1) }
}

/// Whether the name is `classes.dex`, or that with a number before the dot.
pub fn is_dex_entry_name(name: &str) -> bool {
    let number = name.strip_prefix("classes").and_then(|rest| rest.strip_suffix(".dex"));
    number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

impl Zip {
    /// The dex files that ART loads, in its order: it stops at the first gap in the numbers. Dalvik takes only the first.
    pub fn dex_entries(&self) -> Result<Vec<Entry<'_>>> {
        let entries: Vec<_> = (0..).map_while(|index| self.find(&dex_entry_name(index))).collect();
        self.check_total_size(entries.iter().copied())?;
        Ok(entries)
    }
}
