//! What must hold of every program. Each property has a file, and gives the places where it does not hold.

mod java;
mod prediction;
mod range;
mod which;

pub use java::run_does_what_java_does;
pub use prediction::check_predicts_run;
pub use range::range_is_union_of_levels;
pub use which::which_names_the_file;

use crate::batch::Record;

pub struct Disagreement {
    pub seed: u64,
    pub what: String,
}

/// Whether a text is that of a failure to load or to link, and not an exception of code that ran.
pub fn is_linkage_error(thrown: &str) -> bool {
    let class = thrown.split(':').next().unwrap_or_default();
    class.ends_with("Error") && class != "java.lang.ExceptionInInitializerError"
}

/// Whether a step only reports that a class failed in one of the `earlier` steps. Its text names the class, not a fault.
fn is_aftermath(thrown: &str, earlier: &[Record], api: Option<u32>) -> bool {
    let names_class = |separator| {
        let name = thrown.strip_prefix("java.lang.NoClassDefFoundError: s");
        name.is_some_and(|name| name.trim_start_matches(char::is_numeric).starts_with(separator))
    };
    let has_the_words = match api {
        None => thrown.starts_with("java.lang.NoClassDefFoundError: Could not initialize class") || names_class('.'),
        Some(..=20) => names_class('/'),
        Some(_) => names_class('.') || thrown.contains(" erroneous class s"),
    };
    has_the_words && earlier.iter().any(|record| record.thrown().is_some())
}
